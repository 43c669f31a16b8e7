import { permitsVerdict } from "../analysis/unpaired.ts";
import { formatList } from "../common/format.ts";
import { stateWarning } from "../report/notes.ts";
import { setUpDifferences } from "./calibrate.ts";
import { isSameRun, type NamedRun, namesakes, workDifferences } from "./comparable.ts";
import { hardwareDifference, layoutChanges, oneSided } from "./conditions.ts";
import { type EnginePicks, engineIds, type Side } from "./pair-engines.ts";

/** What each run has and the other lacks. Engines that the user passed over are not missed. */
export function leftOut(before: NamedRun, after: NamedRun, pairs: [Side, Side][], picks: EnginePicks) {
  const picked = (picks.oldEngine ?? picks.newEngine) !== undefined;
  const own = (run: NamedRun, other: NamedRun, side: 0 | 1) => [
    ...engineIds(run)
      .filter((id) => !picked && !pairs.some((pair) => pair[side].target.id === id))
      .map((id) => `engine ${id}`),
    ...oneSided(run.record, other.record),
  ];
  return { old: own(before, after, 0), new: own(after, before, 1) };
}

export const flagIf = (items: readonly string[], text: (list: string) => string): string[] =>
  items.length > 0 ? [text(formatList([...new Set(items)]))] : [];

type Timed = readonly { old: { rounds: number }; new: { rounds: number } }[];

export function tooFewRoundsFlag(timed: Timed): string[] {
  const { length } = timed.filter((cell) => !permitsVerdict(cell.old.rounds, cell.new.rounds, timed.length));
  return length > 0
    ? [`${length} of ${timed.length} cells have too few rounds to show any slowdown. Use more --rounds.`]
    : [];
}

function foreignCalibration(before: NamedRun, calibration: NamedRun | undefined): string[] {
  if (!calibration) return [];
  const [difference] = [
    ...workDifferences(calibration.record, before.record),
    ...setUpDifferences(calibration, before),
  ];
  return difference ? [`The calibration runs are unlike ${before.name}, so their noise may be too. ${difference}`] : [];
}

/** What a reader must know before trusting a comparison. */
export function flagsFor(
  before: NamedRun,
  after: NamedRun,
  pairs: [Side, Side][],
  timed: Timed,
  options: EnginePicks & { calibration?: NamedRun[] },
): string[] {
  const partial = stateWarning(before.record);
  const only = leftOut(before, after, pairs, options);
  const redefined = pairs.flatMap(([a, b]) =>
    namesakes(a.layouts, b.layouts).flatMap(([{ name }]) => (layoutChanges(a, b, name).length > 0 ? name : [])),
  );
  const selfChecked = after.record.tasks.filter(({ reference }) => reference === "baseline").map(({ name }) => name);
  const itself = isSameRun(before.record, after.record) && pairs.every(([a, b]) => a.target.id === b.target.id);
  return [
    ...(itself ? ["A run is compared with itself."] : []),
    ...(partial ? [`${before.name}: ${partial}`] : []),
    ...flagIf(
      [before, after].flatMap(({ name, record }) => (record.method.rounds === 0 ? name : [])),
      (list) => `Not timed: ${list}. Only answers, plans and bytes are compared, and nothing is shown about speed.`,
    ),
    ...hardwareDifference(before.record, after.record),
    ...flagIf(redefined, (list) => `The definition of ${list} changed.`),
    ...flagIf(only.old, (list) => `Only in ${before.name}, so not shown safe: ${list}.`),
    ...flagIf(only.new, (list) => `Only in ${after.name}, so not compared: ${list}.`),
    ...tooFewRoundsFlag(timed),
    ...flagIf(
      selfChecked,
      (list) =>
        `Answers to ${list} were checked against the run's own baseline, so a change in all layouts goes unseen.`,
    ),
    ...foreignCalibration(before, options.calibration?.[0]),
  ];
}
