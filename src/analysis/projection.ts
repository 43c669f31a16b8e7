import type { CellAnalysis, LayoutAnalysis } from "./analyse-run.ts";
import { type Allowances, type Estimate, extrapolate, type Observation } from "./extrapolate.ts";
import { controlTime, shareControl } from "./machine-speed.ts";
import { locate, mean } from "./statistics.ts";
import { cellAt, planChanges, type TargetPoint } from "./sweep.ts";
import { RUN_TO_RUN, RUN_TO_RUN_BEYOND_CONTROL } from "./unpaired.ts";

/** How many times the largest measured size may be projected to. */
export const MAX_REACH = 10;
/** Sizes closer together than this factor do not show what grows. */
export const LEAST_SPAN = 2;
/** The largest sizes say most about the next. */
const MOST_SIZES = 3;
/** From one size of a sweep to the next. */
const STEP = 3;

const ALLOWANCES = {
  medianMs: { exponent: 0.25, noise: RUN_TO_RUN },
  // A partial aggregate sends its groups once from each task, and either number may stay level or grow with the data.
  shuffleBytes: { exponent: 1, noise: 0.05 },
  coordinatorRows: { exponent: 1, noise: 0.02 },
  rowsScanned: { exponent: 0.25, noise: 0.02 },
  storedBytes: { exponent: 0.1, noise: 0.02 },
} satisfies Record<string, Allowances>;

/** Between layouts, the machine's speed and most of the bend are shared. */
const BETWEEN_LAYOUTS: Allowances = { exponent: 0.1, noise: RUN_TO_RUN_BEYOND_CONTROL };

export type ProjectedMetric = keyof typeof ALLOWANCES;
type QueryMetric = Exclude<ProjectedMetric, "storedBytes">;

export interface Declined {
  cause: "too-few-sizes" | "too-far" | "plan-changing" | "exceeds-memory";
  /** The size to measure next. */
  next: number;
}

export interface ProjectedFigure {
  layout: string;
  /** Null for the stored size. */
  query: string | null;
  metric: ProjectedMetric;
  /** Exactly one of these two is null. */
  estimate: Estimate | null;
  declined: Declined | null;
  /** What was measured at that size, if the sweep has it. The estimate is made without it. */
  measured: number | null;
}

export interface Projection {
  target: string;
  size: number;
  /** The measured sizes that it may draw on: those below `size`. */
  from: number[];
  /** Why nothing at all is projected. */
  declined: Declined | null;
  figures: ProjectedFigure[];
  /** The layouts that no other is projected to beat. Null unless every ranked layout's times are projected. */
  contenders: string[] | null;
}

const sizeOf = (point: TargetPoint | undefined): number => point?.value ?? 0;
const rounded = (size: number): number => Number(size.toPrecision(6));
const spans = (points: readonly TargetPoint[]): boolean =>
  points.length > 1 && sizeOf(points.at(-1)) >= LEAST_SPAN * sizeOf(points[0]);

/** The largest few, and more where those lie too close together. */
function largestSizes(points: readonly TargetPoint[]): TargetPoint[] {
  let count = MOST_SIZES;
  while (count < points.length && !spans(points.slice(-count))) count++;
  return points.slice(-count);
}

function decline(cause: Declined["cause"], points: readonly TargetPoint[], size: number): Declined {
  if (cause === "too-far" || points.length === 0) return { cause, next: rounded(size / MAX_REACH) };
  // The next size must stay below the projected one to be of use to it.
  const larger = [STEP, LEAST_SPAN].map((factor) => rounded(factor * sizeOf(points.at(-1))));
  return { cause, next: larger.find((next) => next < size) ?? size };
}

function cellFigure(cell: CellAnalysis | undefined, metric: QueryMetric): number | null {
  return (metric === "medianMs" ? cell?.medianMs : cell?.facts[metric]) ?? null;
}

/** Each size has a start and a load of its own, and the control workload shows how far the machine moved meanwhile. */
function runError(point: TargetPoint, last: TargetPoint): number {
  if (!shareControl([point, last])) return RUN_TO_RUN;
  return Math.hypot(RUN_TO_RUN_BEYOND_CONTROL, controlTime(point.target).at - controlTime(last.target).at);
}

function observeTime(point: TargetPoint, cell: CellAnalysis | undefined, runError: number): Observation {
  const { variance } = locate([...(cell?.series.values() ?? [])]);
  return { size: sizeOf(point), value: cell?.medianMs ?? 0, error: Math.hypot(Math.sqrt(variance), runError) };
}

/** The points at which the cell had its last plan. */
function withLastPlan(points: readonly TargetPoint[], { layout, query }: CellAnalysis): TargetPoint[] {
  const change = planChanges(points).findLast((each) => each.layout === layout && each.query === query);
  return points.filter((point) => sizeOf(point) >= (change?.between[1] ?? 0));
}

interface Task {
  /** Below `size`, in ascending order. */
  points: TargetPoint[];
  size: number;
  heldBack: TargetPoint | undefined;
}

function projectStorage({ points, size, heldBack }: Task, layout: string): ProjectedFigure[] {
  const bytesAt = (point?: TargetPoint) => point?.layouts.find(({ name }) => name === layout)?.storedBytes ?? null;
  const known = largestSizes(points.filter((point) => bytesAt(point) !== null));
  if (!spans(known) || known.at(-1) !== points.at(-1)) return [];
  const allowed = ALLOWANCES.storedBytes;
  const seen = known.map((point) => ({ size: sizeOf(point), value: bytesAt(point) ?? 0, error: allowed.noise }));
  const estimate = extrapolate(seen, size, allowed);
  return [{ layout, query: null, metric: "storedBytes", estimate, declined: null, measured: bytesAt(heldBack) }];
}

/** `comparable` is the time again, with the narrower interval by which layouts are compared. */
function projectCell({ points, size, heldBack }: Task, cell: CellAnalysis, metric: QueryMetric, fitsMemory: boolean) {
  const { layout, query } = cell;
  const at = (point: TargetPoint) => cellAt(point, layout, query);
  const last = points.at(-1) as TargetPoint;
  const known = points.filter((point) => cellFigure(at(point), metric) !== null);
  const used = largestSizes(withLastPlan(known, cell));
  const base = { layout, query, metric, measured: cellFigure(heldBack && at(heldBack), metric) };
  const declining = (cause: Declined["cause"]) => ({ ...base, estimate: null, declined: decline(cause, points, size) });
  if (!spans(used)) return { figure: declining(spans(known) ? "plan-changing" : "too-few-sizes") };
  if (metric === "medianMs" && !fitsMemory) return { figure: declining("exceeds-memory") };

  const allowed = ALLOWANCES[metric];
  const seen = used.map((point) =>
    metric === "medianMs"
      ? observeTime(point, at(point), runError(point, last))
      : { size: sizeOf(point), value: cellFigure(at(point), metric) ?? 0, error: allowed.noise },
  );
  const figure = { ...base, estimate: extrapolate(seen, size, allowed), declined: null };
  if (metric !== "medianMs") return { figure };
  const paired = used.map((point) => observeTime(point, at(point), BETWEEN_LAYOUTS.noise));
  return { figure, comparable: extrapolate(paired, size, BETWEEN_LAYOUTS) };
}

function projectLayout(task: Task, { name, cells, storedBytes }: LayoutAnalysis) {
  const { target, record } = task.points.at(-1) as TargetPoint;
  const storage = projectStorage(task, name);
  const memory = target.memoryBytes ?? Number.POSITIVE_INFINITY;
  // Times that were measured from memory say nothing about times from disk.
  const fitsMemory = (storage[0]?.estimate?.value ?? 0) <= memory || (storedBytes ?? 0) > memory;
  const metrics: QueryMetric[] = ["medianMs", "shuffleBytes", "coordinatorRows", "rowsScanned"];
  // Where keys vary, bytes and rows are those of one draw, which is another at each size.
  const keysVary = ({ query }: CellAnalysis) => record.tasks.some(({ name, draw }) => name === query && draw);
  const projected = cells
    .filter(({ status }) => status === "ok")
    .flatMap((cell) =>
      metrics
        .filter((metric) => metric === "medianMs" || !keysVary(cell))
        .filter((metric) => cellFigure(cell, metric) !== null && (metric !== "shuffleBytes" || target.shuffles))
        .map((metric) => projectCell(task, cell, metric, fitsMemory)),
    );
  const times = projected.flatMap(({ comparable }) => comparable ?? []);
  const overall = (end: "low" | "high") => mean(times.map((time) => Math.log(time[end])));
  return {
    name,
    figures: [...projected.map(({ figure }) => figure), ...storage],
    logTime: times.length === cells.length ? { low: overall("low"), high: overall("high") } : undefined,
  };
}

/** One engine's figures at `size`, from the smaller sizes of its sweep alone. docs/sweeps.md has the method. */
export function project(all: readonly TargetPoint[], size: number): Projection {
  const points = all.filter((point) => sizeOf(point) < size);
  const last = points.at(-1);
  const base = { target: all[0]?.target.id ?? "", size, from: points.map(sizeOf) };
  const nothing = (cause: Declined["cause"]) => ({
    ...base,
    declined: decline(cause, points, size),
    figures: [],
    contenders: null,
  });
  if (last && rounded(size / MAX_REACH) > sizeOf(last)) return nothing("too-far");
  if (!last || !spans(points)) return nothing("too-few-sizes");

  const task = { points, size, heldBack: all.find((point) => point.value === size) };
  const layouts = last.layouts.map((layout) => projectLayout(task, layout));
  const ranked = layouts.filter(({ name }) => last.ranking.some((each) => each.name === name));
  const times = ranked.flatMap(({ name, logTime }) => (logTime ? { name, ...logTime } : []));
  const best = Math.min(...times.map(({ high }) => high));
  const comparable = ranked.length > 1 && times.length === ranked.length;
  return {
    ...base,
    declined: null,
    figures: layouts.flatMap(({ figures }) => figures),
    contenders: comparable ? times.filter(({ low }) => low <= best).map(({ name }) => name) : null,
  };
}
