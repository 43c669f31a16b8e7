import { cellsOf, type RunAnalysis } from "../../analysis/analyse-run.ts";
import { matrixConclusion, matrixNotes, matrixTables } from "../matrix.ts";
import { targetTitle } from "../run-text.ts";
import { conclusionBox, loadPens, remark, stateBox } from "./blocks.ts";
import { figuresOnly } from "./figures-only.ts";
import { type Content, html, htmlList, htmlTable, isEmpty, page } from "./markup.ts";
import { type ReadFile, runSetup } from "./setup.ts";
import { targetSection } from "./target-section.ts";

export interface HtmlOptions {
  read: ReadFile;
  /** False leaves figures only, with the names of the scenario, its layouts and its queries. */
  details: boolean;
}

const targetId = (index: number) => `engine-${index + 1}`;

function matrixSection(analysis: RunAnalysis): Content {
  const body = [
    conclusionBox(matrixConclusion(analysis)),
    matrixTables(analysis).map(htmlTable),
    htmlList(matrixNotes(analysis)),
  ];
  const links = analysis.targets.map(
    ({ target }, index) => html`<a href="#${targetId(index)}">${targetTitle(target)}</a>`,
  );
  return !isEmpty(body) && html`<section><h2>All engines</h2>\n${body}<nav>${links}</nav></section>\n`;
}

/** The whole run as one page that needs neither a network nor JavaScript. */
export async function htmlReport(run: RunAnalysis, { read, details }: HtmlOptions): Promise<string> {
  const analysis = details ? run : figuresOnly(run);
  const { record, targets } = analysis;
  const plans = details && targets.flatMap(cellsOf).some(({ facts }) => facts.operators.length > 0);
  const context = { analysis, pens: await loadPens({ plans }), read: details ? read : undefined };
  const { name, description } = record.scenario;
  return page({
    title: `${name} · layoutbench`,
    body: html`<header><h1>${name}</h1>
${description && html`<p>${description}</p>`}
${!details && remark("This page holds figures only. SQL, plans, table names and the engine's messages are withheld.")}
${stateBox(record)}</header>
${matrixSection(analysis)}
${targets.map((target, index) => targetSection(context, target, targetId(index)))}
${runSetup(record, details)}`,
  });
}
