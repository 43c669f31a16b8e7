import type { CellAnalysis } from "../analysis/analyse-run.ts";
import { shuffled } from "../analysis/expectation.ts";
import { ALPHA } from "../analysis/statistics.ts";
import type { Comparison } from "../analysis/verdict.ts";
import type { Side } from "./pair-engines.ts";

/** Shuffle is counted after compression, so its size moves with the order in which rows arrive. */
export const SHUFFLE_TOLERANCE = 0.1;

export type Outcome = "regression" | "not shown safe" | "safe";
export type Regression = "slower" | "more shuffle" | "newly wrong" | "newly failing" | "no longer timed";

/** A cell with the engine and run that it is from. */
export interface Placed {
  side: Side;
  cell: CellAnalysis;
}

/** The analysis calls a cell that the run never reached an error; only the record tells it from one that failed. */
export function stateOf({ side, cell }: Placed): "timed" | "wrong" | "failing" | "untimed" {
  if (cell.status === "ok") return cell.medianMs === null ? "untimed" : "timed";
  const { status } =
    side.record.cells.find(
      ({ target, variant, task }) => target === side.target.id && variant === cell.layout && task === cell.query,
    ) ?? cell;
  if (status === "wrong-answer") return "wrong";
  return status === "error" || status === "timeout" ? "failing" : "untimed";
}

function breakage(before: Placed, after: Placed): Regression[] {
  const [was, is] = [stateOf(before), stateOf(after)];
  if (is === was || is === "timed") return [];
  if (is === "untimed") return was === "timed" ? ["no longer timed"] : [];
  return [is === "wrong" ? "newly wrong" : "newly failing"];
}

function shuffleGrew({ cell: { facts: before } }: Placed, { cell: { facts: after } }: Placed): boolean {
  if (before.shuffleBytes !== null && after.shuffleBytes !== null) {
    return after.shuffleBytes > before.shuffleBytes * (1 + SHUFFLE_TOLERANCE);
  }
  // Without both sizes, the plans may still show that there was none and now is some.
  const [had, has] = [before, after].map((facts) =>
    facts.shuffleBytes === null ? shuffled(facts) : facts.shuffleBytes > 0,
  );
  return had === false && has === true;
}

/** `threshold` is the share by which a query may slow down. */
export function judgeCell(
  before: Placed,
  after: Placed,
  time: Comparison | undefined,
  threshold: number,
): { outcome: Outcome; regressions: Regression[] } {
  const regressions = breakage(before, after);
  if (time && time.p <= ALPHA && time.ratio > 1 + threshold) regressions.push("slower");
  if (before.side.target.shuffles && after.side.target.shuffles && shuffleGrew(before, after)) {
    regressions.push("more shuffle");
  }
  if (regressions.length > 0) return { outcome: "regression", regressions };
  const safe = after.side.record.state === "complete" && time?.interval && time.interval.high < 1 + threshold;
  return { outcome: safe ? "safe" : "not shown safe", regressions };
}
