import type { CellAnalysis } from "../analysis/analyse-run.ts";
import { formatDuration } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { inNumericOrder } from "../common/lists.ts";
import type { TargetRecord } from "../record/record.ts";
import type { LineChart } from "../report/charts.ts";
import { orUnknown } from "../report/figures.ts";
import { hardwareText } from "../report/run-text.ts";
import { type Table, tabulate, tallCell } from "../report/tables.ts";
import type { LayoutRun } from "./layout-run.ts";
import { runTitle, shortCaveats } from "./summary.ts";

export interface Point {
  version: string;
  run: LayoutRun;
  target: TargetRecord;
  cell: CellAnalysis;
}

interface Line {
  layout: string;
  points: Point[];
}

/** One query on the same data, engine and hardware. */
export interface Trend {
  title: string;
  /** Ascending. */
  versions: string[];
  /** A layout that was redefined under its name has a line for each definition. */
  lines: Line[];
}

function pointsOf(run: LayoutRun): { chart: string; line: string; point: Point }[] {
  const { analysis, identity } = run;
  const { name, queries, layouts } = analysis.record.scenario;
  return analysis.targets.flatMap(({ target, layouts: measured }, index) =>
    measured
      .flatMap(({ cells }) => cells)
      .flatMap((cell) => {
        if (target.version === null || analysis.record.method.rounds === 0) return [];
        const query = identity.queries[queries.findIndex((each) => each.name === cell.query)];
        const layout = identity.layouts[layouts.findIndex((each) => each.name === cell.layout)];
        return {
          chart: JSON.stringify([name, cell.query, query, identity.targets[index]]),
          line: JSON.stringify([cell.layout, layout]),
          point: { version: target.version, run, target, cell },
        };
      }),
  );
}

/** Of runs that measured the same: a complete one, then one that ran more engines side by side, then the latest. */
function preferred({ run: a }: Point, { run: b }: Point): number {
  const [first, second] = [a.analysis.record, b.analysis.record];
  return (
    Number(second.state === "complete") - Number(first.state === "complete") ||
    second.targets.length - first.targets.length ||
    Date.parse(second.startedAt) - Date.parse(first.startedAt)
  );
}

export function trendsOf(runs: readonly LayoutRun[]): Trend[] {
  return [...groupBy(runs.flatMap(pointsOf), ({ chart }) => chart).values()].flatMap((entries) => {
    const versions = [...new Set(entries.map(({ point }) => point.version))].sort(inNumericOrder);
    const first = entries[0]?.point;
    if (!first || versions.length < 2) return [];
    const names: string[] = [];
    const lines = [...groupBy(entries, ({ line }) => line).values()].map((line) => {
      const candidates = line.map(({ point }) => point).sort(preferred);
      const name = candidates[0]?.cell.layout ?? "";
      names.push(name);
      const definition = names.filter((each) => each === name).length;
      return {
        layout: definition > 1 ? `${name} (definition ${definition})` : name,
        points: versions.flatMap((version) => candidates.find((point) => point.version === version) ?? []),
      };
    });
    const title = `${runTitle(first.run.analysis)} on ${first.target.engine}: ${first.cell.query}`;
    return { title, versions, lines };
  });
}

export const runsOf = ({ lines }: Trend): LayoutRun[] => [
  ...new Set(lines.flatMap(({ points }) => points.map(({ run }) => run))),
];

/** The median or the status, then what qualifies it. */
function pointTexts({ points }: Line, version: string): string[] {
  const point = points.find((each) => each.version === version);
  if (!point) return ["not run"];
  const { status, medianMs, intervalMs, unchecked } = point.cell;
  return [
    status === "ok" ? orUnknown(medianMs, formatDuration) : status,
    ...(intervalMs ? [`${formatDuration(intervalMs.low)} – ${formatDuration(intervalMs.high)}`] : []),
    ...(unchecked === undefined ? [] : ["unchecked"]),
    ...(point.run.analysis.record.state === "complete" ? [] : ["in a partial run"]),
  ];
}

export function trendTable({ versions, lines }: Trend): Table {
  return tabulate("", lines, [
    { heading: "Layout", text: ({ layout }) => layout },
    ...versions.map((heading) => ({
      heading,
      numeric: true,
      text: (line: Line) => tallCell(pointTexts(line, heading)),
    })),
  ]);
}

/** Undefined when nothing was timed. */
export function trendChart({ versions, lines }: Trend): LineChart | undefined {
  const timeAt = ({ points }: Line, version: string) => {
    const cell = points.find((point) => point.version === version)?.cell;
    return cell?.medianMs ? { value: cell.medianMs, interval: cell.intervalMs } : null;
  };
  const drawn = lines.map((line) => ({ label: line.layout, points: versions.map((version) => timeAt(line, version)) }));
  if (!drawn.some(({ points }) => points.some(Boolean))) return undefined;
  const steps = versions.map((label, at) => ({ label, at }));
  return { type: "lines", measure: "time", axis: "version", steps, lines: drawn };
}

export function trendConditions(trend: Trend): string {
  const runs = runsOf(trend);
  const first = trend.lines[0]?.points[0];
  if (!first) return "";
  const { dataset, hardware } = first.run.analysis.record;
  const setting = [dataset.description, first.target.topology, hardwareText(hardware)].filter(Boolean).join("; ");
  return [
    `Median times with their 95% intervals. ${setting}.`,
    runs.length > 1
      ? "The points come from separate runs, which differ by more than their intervals show; layoutbench compare tells whether such a difference is more than noise."
      : "All points come from one run, whose report tells whether the differences are more than noise.",
    ...new Set(runs.flatMap(shortCaveats)),
  ].join(" ");
}
