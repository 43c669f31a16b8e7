import type { Pair } from "../analysis/between-engines.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { suggest } from "../common/suggest.ts";
import type { TargetRecord } from "../record/record.ts";
import { type StatedCell, stateOf } from "./judge-change.ts";
import { kindOf } from "./kinds/index.ts";
import type { AnyRun, AnySide } from "./run-kind.ts";

export interface EnginePicks {
  oldEngine?: string;
  newEngine?: string;
}

export interface Side extends AnySide {
  target: AnySide["target"] & Pick<TargetRecord, "control">;
  cells: StatedCell[];
}

export const engineIds = ({ targets }: AnyRun): string[] => targets.map(({ target }) => target.id);

/** The engine that was picked, or else all of them. */
export function sidesOf(run: AnyRun, pick?: string): Side[] {
  return run.targets
    .filter(({ target }) => pick === undefined || target.id === pick)
    .map((engine) => {
      const side = { ...engine, record: run.record };
      const cells = kindOf(run).cells(side);
      return { ...side, cells: cells.map((cell) => ({ ...cell, state: stateOf(side, cell) })) };
    });
}

function checkPick(run: AnyRun, pick: string | undefined): void {
  if (run.targets.length === 0) throw new InputError(`${run.name} ended before it reached an engine. Run it again.`);
  if (pick !== undefined && !engineIds(run).includes(pick)) {
    throw new InputError(`${run.name} has no engine "${pick}". ${suggest(pick, engineIds(run))}`);
  }
}

/**
 * One engine on each side is a pair whatever their names. Several are paired by id. `onlyOld` and `onlyNew` are the
 * engines that the other run lacks, apart from those that the user passed over.
 */
export function pairEngines(before: AnyRun, after: AnyRun, { oldEngine, newEngine }: EnginePicks = {}) {
  checkPick(before, oldEngine);
  checkPick(after, newEngine);
  const [olds, news] = [sidesOf(before, oldEngine), sidesOf(after, newEngine)];
  const alone = olds.length === 1 && news.length === 1;
  const pairs = olds.flatMap((a) =>
    news.filter((b) => alone || a.target.id === b.target.id).map((b): Pair<Side> => [a, b]),
  );
  if (pairs.length === 0) {
    throw new InputError(
      `No engine can be paired: ${before.name} has ${formatList(engineIds(before))}, and ${after.name} has ${formatList(engineIds(after))}. Pick one of each with --old-engine and --new-engine.`,
    );
  }
  const missingFrom = (other: AnyRun, sides: Side[]) =>
    alone ? [] : sides.filter(({ target }) => !engineIds(other).includes(target.id));
  return { pairs, onlyOld: missingFrom(after, olds), onlyNew: missingFrom(before, news) };
}
