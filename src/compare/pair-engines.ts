import type { TargetAnalysis } from "../analysis/analyse-run.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";
import type { RunRecord } from "../record/record.ts";

/** One engine of one run. */
export interface Side extends TargetAnalysis {
  record: RunRecord;
}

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
