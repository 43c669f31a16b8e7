import type { TargetAnalysis } from "../analysis/analyse-run.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";
import type { RunRecord } from "../record/record.ts";
import type { NamedRun } from "./comparable.ts";

/** One engine of one run. */
export interface Side extends TargetAnalysis {
  record: RunRecord;
}

export interface EnginePicks {
  oldEngine?: string;
  newEngine?: string;
}

export const engineIds = ({ targets }: NamedRun): string[] => targets.map(({ target }) => target.id);

function sidesOf(run: NamedRun, pick: string | undefined): Side[] {
  if (run.targets.length === 0) throw new InputError(`${run.name} ended before it reached an engine. Run it again.`);
  if (pick !== undefined && !engineIds(run).includes(pick)) {
    throw new InputError(`${run.name} has no engine "${pick}". ${suggest(pick, engineIds(run))}`);
  }
  return run.targets
    .filter(({ target }) => target.id === (pick ?? target.id))
    .map((target) => ({ ...target, record: run.record }));
}

/** One engine on each side is a pair whatever their names. Several are paired by id. */
export function pairEngines(before: NamedRun, after: NamedRun, picks: EnginePicks = {}): [Side, Side][] {
  const [olds, news] = [sidesOf(before, picks.oldEngine), sidesOf(after, picks.newEngine)];
  const alone = olds.length === 1 && news.length === 1;
  const pairs = olds.flatMap((a) =>
    news.filter((b) => alone || a.target.id === b.target.id).map((b): [Side, Side] => [a, b]),
  );
  if (pairs.length > 0) return pairs;
  throw new InputError(
    `No engine can be paired: ${before.name} has ${formatList(engineIds(before))}, and ${after.name} has ${formatList(engineIds(after))}. Pick one of each with --old-engine and --new-engine.`,
  );
}
