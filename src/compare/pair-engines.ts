import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";

export interface EnginePicks {
  oldEngine?: string;
  newEngine?: string;
}

/** A run of any kind, under the name by which the user gave it. */
interface Run<Target extends AnyTarget, Record> {
  name: string;
  record: Record;
  targets: Target[];
}

type AnyTarget = { target: { id: string } };

export const engineIds = ({ targets }: Run<AnyTarget, unknown>): string[] => targets.map(({ target }) => target.id);

function sidesOf<Target extends AnyTarget, Record>(run: Run<Target, Record>, pick: string | undefined) {
  if (run.targets.length === 0) throw new InputError(`${run.name} ended before it reached an engine. Run it again.`);
  if (pick !== undefined && !engineIds(run).includes(pick)) {
    throw new InputError(`${run.name} has no engine "${pick}". ${suggest(pick, engineIds(run))}`);
  }
  return run.targets
    .filter(({ target }) => target.id === (pick ?? target.id))
    .map((target) => ({ ...target, record: run.record }));
}

/** One engine on each side is a pair whatever their names. Several are paired by id. */
export function pairEngines<Target extends AnyTarget, Record>(
  before: Run<Target, Record>,
  after: Run<Target, Record>,
  picks: EnginePicks = {},
) {
  const [olds, news] = [sidesOf(before, picks.oldEngine), sidesOf(after, picks.newEngine)];
  const alone = olds.length === 1 && news.length === 1;
  const pairs = olds.flatMap((a) =>
    news.filter((b) => alone || a.target.id === b.target.id).map((b): [typeof a, typeof b] => [a, b]),
  );
  if (pairs.length > 0) return pairs;
  throw new InputError(
    `No engine can be paired: ${before.name} has ${formatList(engineIds(before))}, and ${after.name} has ${formatList(engineIds(after))}. Pick one of each with --old-engine and --new-engine.`,
  );
}

/** What each run has and the other lacks. */
export interface LeftOut {
  old: string[];
  new: string[];
}

/** The unpaired engines, and what `oneSided` finds. Engines that the user passed over are not missed. */
export function leftOut<Record>(
  before: Run<AnyTarget, Record>,
  after: Run<AnyTarget, Record>,
  picks: EnginePicks,
  oneSided: (record: Record, other: Record) => string[],
): LeftOut {
  const pairs = pairEngines(before, after, picks);
  const picked = (picks.oldEngine ?? picks.newEngine) !== undefined;
  const own = (run: typeof before, other: typeof before, side: 0 | 1) => [
    ...engineIds(run)
      .filter((id) => !picked && !pairs.some((pair) => pair[side].target.id === id))
      .map((id) => `engine ${id}`),
    ...oneSided(run.record, other.record),
  ];
  return { old: own(before, after, 0), new: own(after, before, 1) };
}
