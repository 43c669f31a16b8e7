import type { Pair } from "../analysis/between-engines.ts";
import { ALPHA } from "../analysis/statistics.ts";
import { permitsVerdict } from "../analysis/unpaired.ts";
import { fewestRounds } from "../analysis/verdict.ts";
import { sentenceOn } from "../report/run-text.ts";
import { runDifferences } from "./calibrate.ts";
import { isSameRun } from "./comparable.ts";
import { hardwareDifference } from "./conditions.ts";
import { partialFlag } from "./gate.ts";
import { kindOf } from "./kinds/index.ts";
import type { AnyRun, AnySide, SetUp } from "./run-kind.ts";

interface Compared {
  pairs: readonly Pair<AnySide>[];
  engines: readonly SetUp[];
  /** The cells that both runs timed. */
  timed: readonly { old: { rounds: number }; new: { rounds: number } }[];
  /** How many statistical tests were made on them. */
  tests: number;
  paired: boolean;
  calibration: readonly AnyRun[] | undefined;
}

function tooFewRounds({ timed, tests, paired }: Compared): string[] {
  const permits = (m: number, n: number) =>
    paired ? Math.min(m, n) >= fewestRounds(tests, ALPHA) : permitsVerdict(m, n, tests);
  const { length } = timed.filter((cell) => !permits(cell.old.rounds, cell.new.rounds));
  if (length === 0) return [];
  return [`${length} of ${timed.length} comparisons have too few rounds to show any slowdown. Use more --rounds.`];
}

function foreignCalibration(before: AnyRun, calibration: AnyRun | undefined): string[] {
  const [difference] = calibration ? runDifferences(calibration, before) : [];
  return difference
    ? [`The calibration runs differ from ${before.name}, so their noise may differ too. ${difference}`]
    : [];
}

export const onlyOldFlag = (run: string, items: readonly string[]): string[] =>
  sentenceOn(items, (list) => `Only in ${run}, so not shown safe: ${list}.`);

export const onlyNewFlag = (run: string, items: readonly string[]): string[] =>
  sentenceOn(items, (list) => `Only in ${run}, so checked for wrong answers and failures, but not compared: ${list}.`);

/** What a reader must know before trusting a comparison. */
export function flagsFor(before: AnyRun, after: AnyRun, compared: Compared): string[] {
  const { pairs, engines, calibration } = compared;
  const itself = isSameRun(before.record, after.record) && pairs.every(([a, b]) => a.target.id === b.target.id);
  const untimed = [before, after].filter(({ record }) => record.method.rounds === 0).map(({ name }) => name);
  const layouts = engines.flatMap((engine) => engine.layouts);
  const redefined = layouts.filter(({ definition }) => definition.length > 0).map(({ name }) => name);
  return [
    ...(itself ? ["A run is compared with itself."] : []),
    ...partialFlag(before),
    ...sentenceOn(untimed, (list) => `Not timed: ${list}. The comparison shows nothing about speed.`),
    ...hardwareDifference(before.record, after.record),
    ...sentenceOn(redefined, (list) => `The definition of ${list} changed.`),
    ...tooFewRounds(compared),
    ...(kindOf(after).warnings?.(after.record) ?? []),
    ...foreignCalibration(before, calibration?.[0]),
  ];
}
