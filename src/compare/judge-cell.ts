import type { CellAnalysis } from "../analysis/analyse-run.ts";
import type { CellChange, Side } from "../analysis/between-engines.ts";
import { shuffled } from "../analysis/expectation.ts";
import { ALPHA } from "../analysis/statistics.ts";
import type { CellTimes } from "../analysis/timed-cells.ts";
import type { Measurement, TimedCell } from "../record/measurement.ts";

/** Shuffle is counted after compression, so its size moves with the order in which rows arrive. */
export const SHUFFLE_TOLERANCE = 0.1;

/** A cell that may be this much slower never passes the gate, even if the noise could explain it. */
export const UNDECIDED_RATIO = 1.2;

export type Outcome = "regression" | "undecided" | "not shown safe" | "safe";
export type Regression = "slower" | "more shuffle" | "newly wrong" | "newly failing" | "no longer timed";

/** A cell with the engine and run that it is from. */
export interface Placed {
  side: Side;
  cell: CellAnalysis;
}

type State = "timed" | "wrong" | "failing" | "untimed";

export const isBroken = (state: State): boolean => state === "wrong" || state === "failing";

/** The analysis calls a cell that the run never reached an error; only the record tells it from one that failed. */
export function stateFrom(cell: CellTimes, { status }: Pick<TimedCell, "status">): State {
  if (cell.status === "ok") return cell.medianMs === null ? "untimed" : "timed";
  if (status === "wrong-answer") return "wrong";
  return status === "error" || status === "timeout" ? "failing" : "untimed";
}

export function stateOf({ side, cell }: Placed): State {
  const stored = side.record.cells.find(
    ({ target, variant, task }) => target === side.target.id && variant === cell.layout && task === cell.query,
  );
  return stateFrom(cell, stored ?? cell);
}

export function breakage(was: State, is: State): Regression[] {
  if (is === was || is === "timed") return [];
  if (is === "untimed") return was === "timed" ? ["no longer timed"] : [];
  return [is === "wrong" ? "newly wrong" : "newly failing"];
}

function shuffleGrew({ cell: { facts: before } }: Placed, { cell: { facts: after } }: Placed): boolean {
  for (const figure of ["shuffleBytes", "coordinatorRows"] as const) {
    const [was, is] = [before[figure], after[figure]];
    if (typeof was === "number" && typeof is === "number") return is > was * (1 + SHUFFLE_TOLERANCE);
  }
  // Without both sizes, the plans may still show that there was none and now is some.
  const [had, has] = [before, after].map((facts) =>
    facts.shuffleBytes === null ? shuffled(facts) : facts.shuffleBytes > 0,
  );
  return had === false && has === true;
}

/** Adds a slowdown to the regressions `found`. `threshold` is the share by which a cell may slow down. */
export function outcomeOf(
  found: Regression[],
  change: CellChange | undefined,
  threshold: number,
  after: Measurement,
): { outcome: Outcome; regressions: Regression[] } {
  const { time, highestRatio = 0 } = change ?? {};
  // The interval also holds the gap between layouts that are physically the same.
  const beyondNoise = time?.interval && time.p <= ALPHA && time.interval.low > 1;
  const slower = beyondNoise && time.ratio > 1 + threshold;
  const regressions: Regression[] = slower ? ["slower", ...found] : found;
  if (regressions.length > 0) return { outcome: "regression", regressions };
  // Rounded as it is printed, so that no 1.20× passes.
  if (Number(highestRatio.toFixed(2)) >= UNDECIDED_RATIO && highestRatio > 1 + threshold) {
    return { outcome: "undecided", regressions };
  }
  const safe = after.state === "complete" && time?.interval && time.interval.high < 1 + threshold;
  return { outcome: safe ? "safe" : "not shown safe", regressions };
}

export function judgeCell(before: Placed, after: Placed, change: CellChange | undefined, threshold: number) {
  const found = breakage(stateOf(before), stateOf(after));
  if (before.side.target.shuffles && after.side.target.shuffles && shuffleGrew(before, after)) {
    found.push("more shuffle");
  }
  return outcomeOf(found, change, threshold, after.side.record);
}
