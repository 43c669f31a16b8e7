import type { LayoutAnalysis } from "../../analysis/analyse-run.ts";
import { cellAt, type TargetPoint } from "../../analysis/sweep.ts";
import type { Axis } from "../../record/sweep.ts";
import type { LineChart, LineFigure } from "../charts.ts";
import { formatMedian } from "../figures.ts";
import { metricColumns, metricText, queryValues } from "../metrics.ts";
import { overallResult } from "../overall-result.ts";
import { loadMetrics, mainMetrics } from "../run/query-tables.ts";
import { type Cell, type Table, type TableColumn, tabulate, tallCell } from "../tables.ts";
import { AXIS_NOUNS, pointsText, valueText } from "./wording.ts";

// The charts and tables of one engine over the points of a sweep.

type Points = readonly TargetPoint[];

export const RATIO_LEGEND =
  "Each figure is a layout's time divided by the baseline's in the same rounds, for all queries together, with its 95% interval. ★ marks the fastest layout and those that no other beats.";

const layoutsOf = (points: Points): LayoutAnalysis[] => points.at(-1)?.layouts ?? [];

function lineChart(
  axis: Axis,
  points: Points,
  measure: LineChart["measure"],
  figureAt: (point: TargetPoint, layout: LayoutAnalysis) => LineChart["lines"][number]["points"][number],
): LineChart | undefined {
  const lines = layoutsOf(points)
    .map((layout) => ({ label: layout.name, points: points.map((point) => figureAt(point, layout)) }))
    .filter((line) => line.points.some(Boolean));
  // Sizes are spaced by their ratios. An unlimited link has no place on such an axis.
  const steps = points.map(({ value }, index) => ({
    label: valueText(axis, value),
    at: axis === "network" ? index : Math.log(value ?? 1),
  }));
  return lines.length > 0 && steps.length > 1
    ? { type: "lines", measure, axis: AXIS_NOUNS[axis], steps, lines }
    : undefined;
}

export function ratioFigure(axis: Axis, points: Points): LineFigure | undefined {
  const chart = lineChart(axis, points, "ratio", ({ ranking }, { name, isBaseline }) => {
    const ranked = ranking.find((each) => each.name === name);
    if (ranked?.overBaseline) return { value: ranked.overBaseline.ratio, interval: ranked.overBaseline.interval };
    return ranked && isBaseline ? { value: 1, interval: null } : null;
  });
  const caption = "Lower is faster. The bars are 95% intervals, and the band is ±5%.";
  return chart && { title: `Time ÷ the baseline's, by ${AXIS_NOUNS[axis]}`, caption, chart };
}

export function timeFigure(axis: Axis, points: Points, query: string): LineFigure | undefined {
  const chart = lineChart(axis, points, "time", (point, { name }) => {
    const cell = cellAt(point, name, query);
    return cell?.medianMs ? { value: cell.medianMs, interval: cell.intervalMs } : null;
  });
  return chart && { title: "Median time", caption: "with its 95% interval", chart };
}

function byPoint(axis: Axis, points: Points, cell: (point: TargetPoint, layout: string) => Cell) {
  const columns: TableColumn<LayoutAnalysis>[] = points.map((point) => ({
    heading: pointsText(axis, point.value),
    numeric: true,
    text: ({ name }) => cell(point, name),
  }));
  return [{ heading: "Layout", text: ({ name }: LayoutAnalysis) => name }, ...columns];
}

/** Each layout's overall result at each point, and what it stores at the last. */
export function ratioTable(axis: Axis, points: Points): Table {
  const last = points.at(-1) as TargetPoint;
  const atSize = axis === "network" ? "" : ` at ${pointsText(axis, last.value)}`;
  const stored = loadMetrics(last)
    .filter(({ key }) => key === "storedBytes")
    .map((metric) => ({ ...metric, heading: metric.heading + atSize }));
  const table = tabulate("", last.layouts, [
    ...byPoint(axis, points, overallResult),
    ...metricColumns(stored, (layout: LayoutAnalysis) => (layout.variant.tables ? layout : undefined)),
  ]);
  return { ...table, stacks: true };
}

/** The median, and the work that a layout is meant to reduce. */
export function timeTable(axis: Axis, points: Points, query: string): Table {
  const [metric] = mainMetrics(points.at(-1) as TargetPoint);
  const columns = byPoint(axis, points, ({ layouts }, layout) => {
    const cell = layouts.find(({ name }) => name === layout)?.cells.find((each) => each.query === query);
    if (cell?.status !== "ok") return cell?.status ?? "";
    const unchecked = cell.unchecked !== undefined && "unchecked";
    return tallCell([formatMedian(cell.medianMs), metric ? metricText(metric, queryValues(cell)) : "", unchecked]);
  });
  return tabulate(`Median time and ${metric?.heading.toLowerCase()}`, layoutsOf(points), columns);
}
