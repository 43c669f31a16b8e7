import { ALPHA } from "../analysis/statistics.ts";
import { permitsVerdict } from "../analysis/unpaired.ts";
import { fewestRounds } from "../analysis/verdict.ts";
import { sentenceOn, stateWarning } from "../report/run-text.ts";
import { runDifferences } from "./calibrate.ts";
import { isSameRun, type Named } from "./comparable.ts";
import { hardwareDifference } from "./conditions.ts";
import { kindOf } from "./kinds/index.ts";
import type { LeftOut } from "./pair-engines.ts";
import type { AnyRun, AnySide, Pair, SetUp } from "./run-kind.ts";

export function partialFlag({ name, record }: Named): string[] {
  const warning = stateWarning(record);
  return warning ? [`${name}: ${warning}`] : [];
}

interface Compared {
  pairs: readonly Pair<AnySide>[];
  engines: readonly SetUp[];
  only: LeftOut;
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
  return [`${length} of ${timed.length} cells have too few rounds to show any slowdown. Use more --rounds.`];
}

function foreignCalibration(before: AnyRun, calibration: AnyRun | undefined): string[] {
  const [difference] = calibration ? runDifferences(calibration, before) : [];
  return difference
    ? [`The calibration runs differ from ${before.name}, so their noise may differ too. ${difference}`]
    : [];
}

/** What a reader must know before trusting a comparison. */
export function flagsFor(before: AnyRun, after: AnyRun, compared: Compared): string[] {
  const { pairs, engines, only, calibration } = compared;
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
    ...sentenceOn(only.old, (list) => `Only in ${before.name}, so not shown safe: ${list}.`),
    ...sentenceOn(only.new, (list) => `Only in ${after.name}, so not compared: ${list}.`),
    ...tooFewRounds(compared),
    ...(kindOf(after).warnings?.(after.record) ?? []),
    ...foreignCalibration(before, calibration?.[0]),
  ];
}
