import {
  type Declined,
  LEAST_SPAN,
  MAX_REACH,
  type ProjectedFigure,
  type ProjectedMetric,
  type Projection,
} from "../../analysis/projection.ts";
import { formatDuration, formatList } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import { unique } from "../../common/lists.ts";
import type { Axis } from "../../record/sweep.ts";
import { type Content, finding, list, remark, section, table } from "../document.ts";
import { LAYOUT_METRICS, type Metric, QUERY_METRICS, rounded } from "../metrics.ts";
import type { ResultRow } from "../result-rows.ts";
import { groupedByCell } from "../run-text.ts";
import { type Cell, type Table, tabulate, tallCell } from "../tables.ts";
import { pointsText } from "./wording.ts";

const TIME: Metric = { key: "medianMs", heading: "Time", csv: "median_ms", format: formatDuration };

export const metricOf = (key: ProjectedMetric): Metric =>
  [...QUERY_METRICS, ...LAYOUT_METRICS].find((metric) => metric.key === key) ?? TIME;

const CAUSES: Record<Declined["cause"], string> = {
  "too-few-sizes": `A projection needs two smaller sizes, one at least ${LEAST_SPAN} times the other, to separate fixed costs from those that grow with the data.`,
  "too-far": `That size is over ${MAX_REACH} times the largest size that was measured.`,
  "plan-changing": "The plan is still changing among the largest sizes.",
  "exceeds-memory": "The layout would no longer fit in memory, so its time would depend on the disk's speed.",
};

const NOTE =
  "These figures were not measured. Each is the sum of a fixed part and a part that grows with the data, with an interval that allows for noise and for growth that is not quite in proportion. They hold for the same cluster, bucket counts and plans: a broadcast that becomes a shuffle, or a join that begins to spill, is not foreseen.";

const declinedText = (axis: Axis, { cause, next }: Declined): string =>
  `${CAUSES[cause]} Measure ${pointsText(axis, next)} next.`;

export function projectionConclusion(axis: Axis, { size, declined, contenders, figures }: Projection): string[] {
  const at = pointsText(axis, size);
  if (declined) return [`No projection to ${at}.`, declinedText(axis, declined)];
  if (!contenders) {
    const isAlone = unique(figures.map(({ layout }) => layout)).length === 1;
    const reason = isAlone ? "there is only one" : "it does not have the times of every layout";
    return [`The projection to ${at} names no fastest layout, as ${reason}.`];
  }
  const timed = figures.filter(({ metric, estimate }) => metric === "medianMs" && estimate);
  if (contenders.length >= unique(timed.map(({ layout }) => layout)).length) {
    return [`The projection to ${at} cannot tell which layout is fastest.`];
  }
  const subject = contenders.length > 1 ? `One of ${formatList(contenders)}` : contenders[0];
  return [`${subject} is projected to be fastest at ${at}.`];
}

function figureCell(figure: ProjectedFigure | undefined): Cell {
  if (!figure) return "";
  const { estimate, measured, metric } = figure;
  const { format } = metricOf(metric);
  return tallCell([
    estimate ? `≈ ${format(estimate.value)}` : "declined",
    estimate && estimate.high > 0 && `${format(estimate.low)} – ${format(estimate.high)}`,
    estimate && metric === "medianMs" && `${format(estimate.fixed)} fixed`,
    measured !== null && `measured ${format(measured)}`,
  ]);
}

function figureTable(query: string | null, figures: ProjectedFigure[]): Table {
  return tabulate(`Projected: ${query ?? "storage"}`, unique(figures.map(({ layout }) => layout)), [
    { heading: "Layout", text: String },
    ...[...groupBy(figures, ({ metric }) => metric)].map(([metric, own]) => ({
      heading: metricOf(metric).heading,
      numeric: true,
      text: (layout: string) => figureCell(own.find((figure) => figure.layout === layout)),
    })),
  ]);
}

export function projectionSection(axis: Axis, projection: Projection): Content {
  const { size, from, figures } = projection;
  const byQuery = [...groupBy(figures, ({ query }) => query)];
  const queries = unique(figures.flatMap(({ query }) => query ?? []));
  const reasons = figures.flatMap(({ layout, query, declined }) =>
    declined ? { layout, query, text: declinedText(axis, declined) } : [],
  );
  return section(
    `Projection to ${pointsText(axis, size)}`,
    finding(projectionConclusion(axis, projection)),
    byQuery.map(([query, own]) => table(figureTable(query, own))),
    list(groupedByCell(reasons, queries.length), "Declined"),
    figures.length > 0 && remark(`Projected from ${pointsText(axis, ...from)}.`, NOTE),
  );
}

/** Kept apart from `results.csv`, so that no program takes them for measurements. */
export function projectionRows(axis: Axis, { target, size, figures }: Projection): ResultRow[] {
  return figures.map(({ layout, query, metric, estimate, declined, measured }) => ({
    target,
    [axis]: size,
    layout,
    query,
    figure: metricOf(metric).csv,
    projected: rounded(estimate?.value),
    projected_low: rounded(estimate?.low),
    projected_high: rounded(estimate?.high),
    projected_fixed: rounded(estimate?.fixed),
    measured: rounded(measured),
    declined: declined && declinedText(axis, declined),
  }));
}
