import {
  type CellAnalysis,
  cellsOf,
  hasCoordinator,
  type LayoutAnalysis,
  type TargetAnalysis,
} from "../../analysis/analyse-run.ts";
import { formatDuration } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import { operatorsOf } from "../../engines/facts.ts";
import { NOT_TIMED, UNKNOWN } from "../figures.ts";
import {
  knownIn,
  LAYOUT_METRICS,
  metricColumns,
  QUERY_METRICS,
  type QueryMetric,
  queryMetrics,
  queryValues,
} from "../metrics.ts";
import { ratioText, type Table, tabulate } from "../tables.ts";

const RATIO_HEADING = "Time ÷ baseline (95% CI)";

export const cellsFor = (target: TargetAnalysis, query: string): CellAnalysis[] =>
  cellsOf(target).filter((cell) => cell.query === query);

/** Fastest first, and unranked layouts last. */
export function inRankOrder({ layouts, ranking }: TargetAnalysis): LayoutAnalysis[] {
  const ranked = ranking.flatMap(({ name }) => layouts.filter((layout) => layout.name === name));
  return [...ranked, ...layouts.filter((layout) => !ranked.includes(layout))];
}

/** Behind a coordinator, the rows that reach it are measured instead of the bytes of exchanges. */
const countsExchanges = (analysis: TargetAnalysis): boolean =>
  analysis.target.shuffles && !hasCoordinator(cellsOf(analysis));

/** The metrics beside each query's time. The first is the one that a layout is meant to reduce. */
export function mainMetrics(analysis: TargetAnalysis): QueryMetric[] {
  const exchanges = countsExchanges(analysis);
  const coordinator = hasCoordinator(cellsOf(analysis));
  // Without times, the bytes are the result.
  const untimed = exchanges && !analysis.timed;
  const main = queryMetrics("query", exchanges).filter(({ key }) => coordinator || key !== "coordinatorRows");
  return QUERY_METRICS.filter((metric) => main.includes(metric) || (untimed && metric.key === "broadcastBytes"));
}

export function loadMetrics(analysis: TargetAnalysis): typeof LAYOUT_METRICS {
  const applicable = LAYOUT_METRICS.filter(({ needsExchanges }) => !needsExchanges || countsExchanges(analysis));
  return applicable.filter(({ key }) => analysis.timed || key !== "loadMs");
}

export function verdictOf({ isBaseline, status, comparison, medianMs }: CellAnalysis): string {
  if (status !== "ok") return "";
  if (medianMs === null) return NOT_TIMED;
  return isBaseline ? "baseline" : (comparison?.verdict ?? "");
}

export function verdictText(cell: CellAnalysis): string {
  if (cell.status !== "ok") return cell.status;
  const verdict = verdictOf(cell);
  return cell.unchecked === undefined ? verdict : [verdict, "unchecked"].filter(Boolean).join(", ");
}

/** As in "2 broadcast, colocate". */
export function countedList(words: readonly string[]): string {
  const counted = [...groupBy(words, String)].map(([word, { length }]) => (length > 1 ? `${length} ${word}` : word));
  return counted.join(", ");
}

export function joinsText({ facts }: Pick<CellAnalysis, "facts">): string {
  if (facts.operators.length === 0) return UNKNOWN;
  return countedList(operatorsOf(facts, "join").map(({ strategy }) => strategy));
}

export function queryTable(analysis: TargetAnalysis, query: string): Table {
  const isOk = ({ status }: CellAnalysis) => status === "ok";
  return tabulate("", cellsFor(analysis, query), [
    { heading: "Layout", text: ({ layout }) => layout },
    { heading: "Median", numeric: true, text: ({ medianMs }) => (medianMs === null ? "" : formatDuration(medianMs)) },
    { heading: RATIO_HEADING, numeric: true, text: ({ comparison }) => ratioText(comparison) },
    { heading: "Verdict", text: verdictText },
    ...metricColumns(mainMetrics(analysis), (cell: CellAnalysis) => (isOk(cell) ? queryValues(cell) : undefined)),
    { heading: "Joins", text: (cell) => (isOk(cell) && analysis.target.shuffles ? joinsText(cell) : "") },
    { heading: "Expectation", text: ({ expectation }) => expectation.outcome ?? "" },
  ]);
}

/** Empty for a layout that another beats. */
export function rankText({ ranking, timed }: TargetAnalysis, layout: string): string {
  if (!timed) return NOT_TIMED;
  const ranked = ranking.find(({ name }) => name === layout);
  if (!ranked) return "unranked";
  if (!ranked.leads) return "";
  return ranking.filter(({ leads }) => leads).length > 1 ? "tied best" : "best";
}

export function layoutTable(analysis: TargetAnalysis): Table {
  const overBaseline = (layout: string) => analysis.ranking.find(({ name }) => name === layout)?.overBaseline;
  return tabulate("All queries", inRankOrder(analysis), [
    { heading: "Layout", text: ({ name }) => name },
    { heading: "Rank", text: ({ name }) => rankText(analysis, name) },
    {
      heading: RATIO_HEADING,
      numeric: true,
      text: ({ name, isBaseline }) => (isBaseline && analysis.timed ? "baseline" : ratioText(overBaseline(name))),
    },
    { heading: "Verdict", text: ({ name }) => overBaseline(name)?.verdict ?? "" },
    ...metricColumns(loadMetrics(analysis), (layout: LayoutAnalysis) => (layout.variant.tables ? layout : undefined)),
  ]);
}

/** The measured work behind each time. */
export function workTable(analysis: TargetAnalysis): Table {
  const cells = cellsOf(analysis).filter(({ status }) => status === "ok");
  const metrics = knownIn(queryMetrics("work", analysis.target.shuffles), cells.map(queryValues));
  return tabulate("", cells, [
    { heading: "Layout", text: ({ layout }) => layout },
    { heading: "Query", text: ({ query }) => query },
    {
      heading: "Median's 95% interval",
      numeric: true,
      text: ({ intervalMs }) =>
        intervalMs ? `${formatDuration(intervalMs.low)} – ${formatDuration(intervalMs.high)}` : "",
    },
    ...metricColumns(metrics, (cell: CellAnalysis) => queryValues(cell)),
  ]);
}

/** With a column for each metric that stages have. */
export function stageTable(analysis: TargetAnalysis): Table {
  const stages = cellsOf(analysis).flatMap((cell) => cell.facts.stages.map((stage) => ({ cell, stage })));
  return tabulate("", stages, [
    { heading: "Layout", text: ({ cell }) => cell.layout },
    { heading: "Query", text: ({ cell }) => cell.query },
    { heading: "Stage", text: ({ stage }) => stage.name },
    ...metricColumns(QUERY_METRICS, ({ stage }: (typeof stages)[number]) => stage),
  ]);
}
