import type { CellAnalysis, RunAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import { type Payback, paybacks } from "../../analysis/payback.ts";
import { formatCount, formatDuration } from "../../common/format.ts";
import { conclusion } from "../conclusion.ts";
import { bucketTable, concurrencyTable } from "../layout-tables.ts";
import { conditions, problems, runNotes, targetNotes, whyNot } from "../notes.ts";
import { layoutTable, queryTable, stageTable, workTable } from "../query-tables.ts";
import { targetTitle } from "../run-text.ts";
import { type Table, tabulate } from "../tables.ts";
import {
  bareTable,
  conclusionBox,
  explained,
  folded,
  type Pens,
  panels,
  problemsBox,
  remark,
  titled,
} from "./blocks.ts";
import { type Content, html, htmlList, htmlTable, isEmpty, type Markup } from "./markup.ts";
import { planFigures } from "./plan-figures.ts";
import { layoutSetup, type ReadFile } from "./setup.ts";
import { cellsFor, rankingFigure, timeFigures } from "./time-figures.ts";
import {
  bucketFigures,
  loadFigures,
  savedWorkFigure,
  stageFigure,
  throughputFigure,
  volumeFigures,
} from "./volume-figures.ts";

function paybackTable(target: TargetAnalysis): Table {
  const found = paybacks(target);
  const rivals = target.ranking.filter(({ overBaseline }) => overBaseline);
  const after = (heading: string, cost: Exclude<keyof Payback, "savedMs">) => ({
    heading,
    numeric: true,
    text({ name }: { name: string }) {
      const queries = found.get(name)?.[cost];
      if (queries === undefined) return "";
      return queries === 0 ? "no extra load" : `${formatCount(queries)} ${queries === 1 ? "query" : "queries"}`;
    },
  });
  return tabulate("When a layout has paid for its load", rivals, [
    { heading: "Layout", text: ({ name }) => name },
    {
      heading: "Saves per query",
      numeric: true,
      text({ name }) {
        const payback = found.get(name);
        return payback ? formatDuration(payback.savedMs) : "no proven gain";
      },
    },
    after("Extra load paid after", "extraLoad"),
    after("Whole load paid after", "wholeLoad"),
  ]);
}

function paybackBlock(target: TargetAnalysis): Content {
  const table = paybackTable(target);
  const legend =
    "The counts are rough: a load is timed once, and the queries are taken to run equally often. The extra load, beyond the baseline's, is the price for a new table; the whole load is the price of rewriting one.";
  return [htmlTable(table), table.columns.length > 2 && remark(legend)];
}

export interface TargetContext {
  analysis: RunAnalysis;
  pens: Pens;
  /** Absent when the page holds figures only. */
  read: ReadFile | undefined;
}

function partsOf({ analysis, pens, read }: TargetContext, target: TargetAnalysis): [title: string, body: Content][] {
  const { record } = analysis;
  const { shuffles } = target.target;
  const perQuery = (block: (query: string, cells: CellAnalysis[]) => Content) =>
    record.tasks.map(({ name }) => block(name, cellsFor(target, name)));
  const underLoad = concurrencyTable(target, record);
  const timeBlock = (query: string, cells: CellAnalysis[]) =>
    titled(
      query,
      remark(record.scenario.queries.find(({ name }) => name === query)?.description ?? ""),
      target.timed && panels(timeFigures(pens, cells)),
      bareTable(queryTable(target, query)),
    );
  const planLegend = `Rows flow upwards. ${shuffles ? "A thick frame is a shuffle, and a dashed one is another exchange. " : ""}Filters, projections, sorts and other operators with one input are left out.`;

  return [
    [target.timed ? "Times" : "Queries", perQuery(timeBlock)],
    [
      shuffles ? "Shuffle and scans" : "Scans",
      [
        perQuery((query, cells) => titled(query, panels(volumeFigures(pens, cells, shuffles)))),
        folded("All the work of each query", bareTable(workTable(target))),
      ],
    ],
    ["Load and size", [panels(loadFigures(pens, target.layouts)), paybackBlock(target)]],
    ["Rows per bucket", [bucketFigures(pens, target.layouts), bareTable(bucketTable(target, record))]],
    [underLoad.title, [panels(perQuery((query, cells) => throughputFigure(pens, query, cells))), bareTable(underLoad)]],
    [
      "Stages",
      [
        panels(perQuery((query, cells) => stageFigure(pens, query, cells))),
        folded("Every stage", bareTable(stageTable(target))),
      ],
    ],
    [
      "Plans",
      read &&
        explained(
          planLegend,
          perQuery((query, cells) => titled(query, planFigures(pens, cells, target.ranking, shuffles))),
        ),
    ],
    ["Why buckets went unused", htmlList(whyNot(target))],
    ["Notes", htmlList([...targetNotes(target, record), ...runNotes(analysis)])],
    ["DDL and settings", read && layoutSetup(target, record, read)],
  ];
}

/** All that one engine's results say, from the conclusion down to the evidence. `id` is unique in the page. */
export function targetSection(context: TargetContext, target: TargetAnalysis, id: string): Markup {
  const { pens, analysis } = context;
  const parts = partsOf(context, target)
    .filter(([, body]) => !isEmpty(body))
    .map(([title, body]) => ({ title, body, anchor: `${id}-${title.toLowerCase().replaceAll(" ", "-")}` }));
  return html`<section id="${id}"><h2>${targetTitle(target.target)}</h2>
${conclusionBox(conclusion(target))}
${problemsBox(problems(target))}
${panels(rankingFigure(pens, target), savedWorkFigure(pens, target))}
${bareTable(layoutTable(target))}
${remark(conditions(analysis.record, target))}
<nav>${parts.map(({ title, anchor }) => html`<a href="#${anchor}">${title}</a>`)}</nav>
${parts.map(({ title, body, anchor }) => html`<h3 id="${anchor}">${title}</h3>\n${body}`)}</section>\n`;
}
