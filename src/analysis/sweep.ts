import { groupBy } from "../common/group-by.ts";
import { isSameList } from "../common/lists.ts";
import { type JoinStrategy, operatorsOf, SHUFFLE_KINDS } from "../engines/facts.ts";
import type { Measurement } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import type { AxisValue, SweepRecord } from "../record/sweep.ts";
import { type CellAnalysis, cellsOf, leadersOf, type RunAnalysis, type TargetAnalysis } from "./analyse-run.ts";

export interface SweepPoint {
  value: AxisValue;
  folder: string;
  analysis: RunAnalysis;
}

export interface SweepAnalysis {
  record: SweepRecord;
  /** Those that have begun, of which there is at least one. */
  points: SweepPoint[];
}

/** One engine at one point. */
export interface TargetPoint extends TargetAnalysis {
  value: AxisValue;
  record: RunRecord;
}

/** The run that stands for the sweep where one is needed: the largest size, or the slowest link, that has begun. */
export const lastRun = ({ points }: SweepAnalysis): RunAnalysis => (points.at(-1) as SweepPoint).analysis;

export function sweepState({ record, points }: SweepAnalysis): Pick<Measurement, "state" | "failure"> {
  const unfinished = points.map(({ analysis }) => analysis.record).find(({ state }) => state !== "complete");
  const state = unfinished?.state ?? (points.length < record.points.length ? "interrupted" : "complete");
  return { state, failure: unfinished?.failure ?? null };
}

/** For each engine, the points that it has finished. */
export function pointsByTarget({ points }: SweepAnalysis): TargetPoint[][] {
  const all = points.flatMap(({ value, analysis: { record, targets } }) =>
    targets.filter(({ target }) => target.done).map((target) => ({ ...target, value, record })),
  );
  return [...groupBy(all, ({ target }) => target.id).values()];
}

export const cellAt = (point: TargetAnalysis, layout: string, query: string): CellAnalysis | undefined =>
  cellsOf(point).find((cell) => cell.layout === layout && cell.query === query && cell.status === "ok");

export interface WinnerChange {
  between: [AxisValue, AxisValue];
  before: string[];
  after: string[];
}

/** The winner changes once every layout that has led so far is beaten. A tie that forms or resolves is no change. */
export function winnerChanges(points: readonly TargetPoint[]): { changes: WinnerChange[]; unbeaten: string[] } {
  const ranked = points.filter(({ ranking }) => ranking.length > 0);
  const changes: WinnerChange[] = [];
  let stretch: TargetPoint[] = [];
  let unbeaten: string[] = [];
  for (const point of ranked) {
    const after = leadersOf(point);
    const leadsHere = (name: string) => after.includes(name);
    if (unbeaten.some(leadsHere)) {
      unbeaten = unbeaten.filter(leadsHere);
      stretch.push(point);
      continue;
    }
    // At a point where the old and the new leader tie, the change may or may not have happened yet.
    const from = stretch.findLast((earlier) => !leadersOf(earlier).some(leadsHere)) ?? stretch[0];
    if (from) changes.push({ between: [from.value, point.value], before: unbeaten, after });
    [stretch, unbeaten] = [[point], after];
  }
  return { changes, unbeaten: changes.length > 0 ? [] : unbeaten };
}

/** What of a plan decides how rows move. */
export interface PlanShape {
  /** Sorted. */
  joins: JoinStrategy[];
  shuffles: number;
}

/** Undefined when the plan is unknown. */
function planShape({ facts }: CellAnalysis): PlanShape | undefined {
  if (facts.operators.length === 0) return undefined;
  const joins = operatorsOf(facts, "join").map(({ strategy }) => strategy);
  const shuffles = operatorsOf(facts, "exchange").filter(({ distribution }) => SHUFFLE_KINDS.includes(distribution));
  return { joins: joins.sort(), shuffles: shuffles.length };
}

export interface PlanChange {
  layout: string;
  query: string;
  between: [AxisValue, AxisValue];
  before: PlanShape;
  after: PlanShape;
}

export function planChanges(points: readonly TargetPoint[]): PlanChange[] {
  return points
    .slice(-1)
    .flatMap(cellsOf)
    .flatMap(({ layout, query }) => {
      const known = points.flatMap((point) => {
        const cell = cellAt(point, layout, query);
        const shape = cell && planShape(cell);
        return shape ? { value: point.value, shape } : [];
      });
      return known.flatMap(({ value, shape: after }, index): PlanChange[] => {
        const earlier = known[index - 1];
        if (!earlier) return [];
        const before = earlier.shape;
        const same = isSameList(before.joins, after.joins) && before.shuffles === after.shuffles;
        return same ? [] : [{ layout, query, between: [earlier.value, value], before, after }];
      });
    });
}
