import type { Side } from "../analysis/between-engines.ts";
import { ALPHA } from "../analysis/statistics.ts";
import { permitsVerdict } from "../analysis/unpaired.ts";
import { type Comparison, fewestRounds } from "../analysis/verdict.ts";
import { sentenceOn, stateWarning } from "../report/run-text.ts";
import { setUpDifferences } from "./calibrate.ts";
import { isSameRun, type Named, type NamedRun, namesakes, workDifferences } from "./comparable.ts";
import { hardwareDifference, layoutChanges } from "./conditions.ts";
import type { AnyPair, LeftOut } from "./pair-engines.ts";

export function partialFlag({ name, record }: Named): string[] {
  const warning = stateWarning(record);
  return warning ? [`${name}: ${warning}`] : [];
}

/** What makes the runs poor yardsticks for each other, in any kind of run. */
export function yardstickFlags(before: Named, after: Named, pairs: readonly AnyPair[]): string[] {
  const itself = isSameRun(before.record, after.record) && pairs.every(([a, b]) => a.target.id === b.target.id);
  const untimed = [before, after].flatMap(({ name, record }) => (record.method.rounds === 0 ? name : []));
  return [
    ...(itself ? ["A run is compared with itself."] : []),
    ...partialFlag(before),
    ...sentenceOn(untimed, (list) => `Not timed: ${list}. The comparison shows nothing about speed.`),
  ];
}

type Timed = readonly { time: Comparison | null; old: { rounds: number }; new: { rounds: number } }[];

/** What could not be judged, in any kind of run. */
export function coverageFlags(before: Named, after: Named, only: LeftOut, timed: Timed, paired = false): string[] {
  // Layouts that are physically the same share one test.
  const family = new Set(timed.map(({ time }) => time)).size;
  const permits = (m: number, n: number) =>
    paired ? Math.min(m, n) >= fewestRounds(family, ALPHA) : permitsVerdict(m, n, family);
  const { length } = timed.filter((cell) => !permits(cell.old.rounds, cell.new.rounds));
  return [
    ...sentenceOn(only.old, (list) => `Only in ${before.name}, so not shown safe: ${list}.`),
    ...sentenceOn(only.new, (list) => `Only in ${after.name}, so not compared: ${list}.`),
    ...(length > 0
      ? [`${length} of ${timed.length} cells have too few rounds to show any slowdown. Use more --rounds.`]
      : []),
  ];
}

function foreignCalibration(before: NamedRun, calibration: NamedRun | undefined): string[] {
  if (!calibration) return [];
  const [difference] = [
    ...workDifferences(calibration.record, before.record),
    ...setUpDifferences(calibration, before),
  ];
  return difference ? [`The calibration runs are unlike ${before.name}, so their noise may be too. ${difference}`] : [];
}

/** What a reader must know before trusting a comparison of layout runs. */
export function flagsFor(
  before: NamedRun,
  after: NamedRun,
  pairs: [Side, Side][],
  {
    only,
    timed,
    calibration,
    paired,
  }: { only: LeftOut; timed: Timed; calibration: NamedRun[] | undefined; paired: boolean },
): string[] {
  const redefined = pairs.flatMap(([a, b]) =>
    namesakes(a.layouts, b.layouts).flatMap(([{ name }]) => (layoutChanges(a, b, name).length > 0 ? name : [])),
  );
  const selfChecked = after.record.tasks.filter(({ reference }) => reference === "baseline").map(({ name }) => name);
  return [
    ...yardstickFlags(before, after, pairs),
    ...hardwareDifference(before.record, after.record),
    ...sentenceOn(redefined, (list) => `The definition of ${list} changed.`),
    ...coverageFlags(before, after, only, timed, paired),
    ...sentenceOn(
      selfChecked,
      (list) =>
        `Answers to ${list} were checked against the run's own baseline, so a change in all layouts goes unseen.`,
    ),
    ...foreignCalibration(before, calibration?.[0]),
  ];
}
