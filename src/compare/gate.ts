import { statusOf } from "../analysis/query-times.ts";
import { stateWarning } from "../report/run-text.ts";
import { isBroken, type Outcome, type StatedCell } from "./judge-change.ts";
import type { Side } from "./pair-engines.ts";
import type { AnyRun } from "./run-kind.ts";

/** The verdict on a whole comparison. */
export interface Gate {
  outcome: Outcome;
  /** False after a regression, a failure or an undecided comparison. What is not shown safe passes. */
  passesGate: boolean;
  /** What fails the gate without being compared with the old run. */
  failures: string[];
}

const WORST_FIRST: Outcome[] = ["regression", "undecided", "not shown safe"];

/** `doubts` pass the gate, but keep the outcome from being safe. */
export function judgeGate(outcomes: readonly Outcome[], failures: string[], doubts: readonly string[]): Gate {
  const otherwise = failures.length + doubts.length > 0 ? "not shown safe" : "safe";
  const outcome = WORST_FIRST.find((each) => outcomes.includes(each)) ?? otherwise;
  const passesGate = outcome !== "regression" && outcome !== "undecided" && failures.length === 0;
  return { outcome, passesGate, failures };
}

export function partialFlag({ name, record }: AnyRun): string[] {
  const warning = stateWarning(record);
  return warning ? [`${name}: ${warning}`] : [];
}

/** Judges the new run by itself: it must be complete, and the cells that the old run lacks must be right. */
export function judgeNewRun(run: AnyRun, added: readonly Side[]): { failures: string[]; doubts: string[] } {
  const describe = (test: (cell: StatedCell) => boolean) =>
    added.flatMap(({ target, cells }) =>
      cells
        .filter(test)
        .map(
          (cell) =>
            `${cell.layout} on ${cell.query} (${target.id}) is only in ${run.name}, and its status is ${statusOf(cell)}. ${cell.reason}`,
        ),
    );
  return {
    failures: [...partialFlag(run), ...describe(({ state }) => isBroken(state))],
    doubts: describe(({ unchecked }) => unchecked !== undefined),
  };
}
