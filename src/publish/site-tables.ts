import { type CellAnalysis, cellsOf, type TargetAnalysis } from "../analysis/analyse-run.ts";
import type { Comparison } from "../analysis/verdict.ts";
import { plural } from "../common/format.ts";
import { inNumericOrder } from "../common/lists.ts";
import { formatInterval, formatMedian, formatRatio, NOT_TIMED } from "../report/figures.ts";
import { type Content, html, type Markup } from "../report/html/markup.ts";
import { hardwareText, targetName } from "../report/run-text.ts";
import { ratioText, type Table } from "../report/tables.ts";
import { type Facets, facetsOf, shownFor } from "./filters.ts";
import type { PublicRun } from "./public-run.ts";
import { summaryRows, summaryTable } from "./summary.ts";
import { pointTexts, type Trend, trendTable } from "./trends.ts";

function siteTable(columns: Table["columns"], rows: { facets?: Facets; cells: Content }[]): Markup {
  const headings = columns.map(
    ({ heading, numeric }) => html`<th scope="col" class="${numeric && "number"}">${heading}</th>`,
  );
  return html`<div class="scroll" tabindex="0"><table><thead><tr>${headings}</tr></thead>
<tbody>${rows.map(({ facets, cells }) => html`<tr ${facets && shownFor([facets])}>${cells}</tr>\n`)}</tbody></table></div>\n`;
}

const small = (text: Content): Content => text && html`<small>${text}</small>`;

/** The tint repeats the verdict, which stands in words. */
interface Figure {
  tint?: Comparison["verdict"] | "failed";
  lines: Content[];
}

/** A phone shows `label` in place of the column's heading. */
function figureCell({ tint, lines: [first, ...rest] }: Figure, label = ""): Markup {
  return html`<td class="number ${tint}" data-label="${label}">${first}${rest.map(small)}</td>`;
}

function timeFigure({ status, medianMs, comparison, isBaseline, unchecked }: CellAnalysis): Figure {
  if (status !== "ok") return { tint: status === "unsupported" ? undefined : "failed", lines: [status] };
  const judged = comparison && `${ratioText(comparison)} ${comparison.verdict}`;
  const time = `${formatMedian(medianMs)}${unchecked === undefined ? "" : ", unchecked"}`;
  return { tint: comparison?.verdict, lines: [time, isBaseline ? "baseline" : judged] };
}

/** The README's table, with room for intervals. */
export function runTable(run: PublicRun): Markup {
  const { columns, rows } = summaryTable(run.analysis);
  const firstQuery = columns.findIndex(({ numeric }) => numeric);
  const lines = summaryRows(run.analysis).map(({ target, layout }, row) => ({
    facets: facetsOf(run, target),
    cells: rows[row]?.map((text, column) => {
      if (column < firstQuery) return html`<td>${text}</td>`;
      const cell = layout.cells[column - firstQuery];
      return figureCell(cell ? timeFigure(cell) : { lines: [text] });
    }),
  }));
  return siteTable(columns, lines);
}

export function versionsTable(trend: Trend): Markup {
  const rows = trend.lines.map((line) => ({
    cells: html`<td>${line.layout}</td>${trend.versions.map((version) => figureCell({ lines: pointTexts(line, version) }))}`,
  }));
  return siteTable(trendTable(trend).columns, rows);
}

function standing({ layouts, ranking, timed }: TargetAnalysis, name: string): Figure {
  const layout = layouts.find((each) => each.name === name);
  if (!layout) return { lines: ["", "not run"] };
  const failed = layout.cells.find(({ status }) => status !== "ok");
  if (failed) return timeFigure(failed);
  if (!timed) return { lines: [NOT_TIMED] };
  const { overBaseline, leads } = ranking.find((each) => each.name === name) ?? {};
  const star = leads && ranking.length > 1 && "★ ";
  if (layout.isBaseline) return { lines: [[star, "1×"], "baseline"] };
  if (!overBaseline) return { lines: [star, "no baseline"] };
  const { ratio, interval, verdict } = overBaseline;
  return { tint: verdict, lines: [[star, formatRatio(ratio)], verdict, interval && formatInterval(interval)] };
}

function matrixRow(run: PublicRun, target: TargetAnalysis, layouts: readonly string[]): Content {
  const { dataset, hardware, state, tasks } = run.analysis.record;
  const queries = tasks.length === 1 ? tasks[0]?.name : `${tasks.length} queries`;
  const rounds = plural(Math.max(0, ...cellsOf(target).map(({ series }) => series.size)), "round");
  return html`<td><a href="#${run.id}">${targetName(target.target)}</a>
${small(dataset.scale === null ? "own data" : `scale ${dataset.scale}`)}
${state !== "complete" && html`<small class="flag">partial run</small>`}</td>
${layouts.map((name) => figureCell(standing(target, name), name))}
<td class="conditions">${small(`${queries}, ${rounds}, ${plural(target.target.nodes, "node")}; ${hardwareText(hardware)}`)}</td>`;
}

/** One scenario's layouts, on every engine, version and scale that it ran on. */
export function matrixTable(runs: readonly PublicRun[]): Markup {
  const layouts = [
    ...new Set(runs.flatMap(({ analysis }) => analysis.record.scenario.layouts.map(({ name }) => name))),
  ];
  const rows = runs.flatMap((run) =>
    run.analysis.targets.map((target) => ({
      facets: facetsOf(run, target.target),
      cells: matrixRow(run, target, layouts),
    })),
  );
  return siteTable(
    [{ heading: "Engine" }, ...layouts.map((heading) => ({ heading, numeric: true })), { heading: "Conditions" }],
    rows.sort(
      ({ facets: a }, { facets: b }) =>
        Number(a.scale) - Number(b.scale) ||
        inNumericOrder(`${a.scale} ${a.engine} ${a.version}`, `${b.scale} ${b.engine} ${b.version}`),
    ),
  );
}
