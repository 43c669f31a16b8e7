import type { CellChange, Pair } from "../analysis/between-engines.ts";
import { shuffled } from "../analysis/expectation.ts";
import { ALPHA } from "../analysis/statistics.ts";
import type { QueryFacts } from "../engines/facts.ts";
import type { AnySide, KindCell } from "./run-kind.ts";

/** Shuffle is counted after compression, so its size moves with the order in which rows arrive. */
export const SHUFFLE_TOLERANCE = 0.1;

/** A cell that may be this much slower never passes the gate, even if the noise could explain it. */
export const UNDECIDED_RATIO = 1.2;

export type Outcome = "regression" | "undecided" | "not shown safe" | "safe";
export type Regression = "slower" | "more shuffle" | "newly wrong" | "newly failing" | "no longer timed";

type State = "timed" | "wrong" | "failing" | "untimed";

export interface StatedCell extends KindCell {
  state: State;
}

export const isBroken = (state: State): boolean => state === "wrong" || state === "failing";

/** The analysis calls a cell that the run never reached an error; only the record tells it from one that failed. */
export function stateOf({ record, target }: AnySide, cell: KindCell): State {
  if (cell.status === "ok") return cell.medianMs === null ? "untimed" : "timed";
  const stored = record.cells.find(
    (each) => each.target === target.id && each.variant === cell.layout && each.task === cell.query,
  );
  const { status } = stored ?? cell;
  if (status === "wrong-answer") return "wrong";
  return status === "error" || status === "timeout" ? "failing" : "untimed";
}

function breakage(was: State, is: State): Regression[] {
  if (is === was || is === "timed") return [];
  if (is === "untimed") return was === "timed" ? ["no longer timed"] : [];
  return [is === "wrong" ? "newly wrong" : "newly failing"];
}

function shuffleGrew(before: QueryFacts, after: QueryFacts): boolean {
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

interface Rules {
  /** The share by which a cell may slow down. */
  threshold: number;
  shuffles: boolean;
  /** Whether the later run is. */
  complete: boolean;
}

export function judgeChange(
  [before, after]: Pair<StatedCell>,
  change: CellChange | undefined,
  { threshold, shuffles, complete }: Rules,
): { outcome: Outcome; regressions: Regression[] } {
  const found = breakage(before.state, after.state);
  if (shuffles && before.facts && after.facts && shuffleGrew(before.facts, after.facts)) found.push("more shuffle");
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
  const checked = after.unchecked === undefined;
  const safe = complete && checked && time?.interval && time.interval.high < 1 + threshold;
  return { outcome: safe ? "safe" : "not shown safe", regressions };
}
