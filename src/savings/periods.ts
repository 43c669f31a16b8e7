import { InputError } from "../common/errors.ts";
import { sumOf } from "../common/lists.ts";
import type { Pattern, Workload } from "../workload/workload.ts";

/** What one side's logs cover. */
export interface Period {
  first: string;
  last: string;
  days: number;
  engines: string[];
}

export const statementsOf = ({ patterns, writers }: Workload): Pattern[] => [...patterns, ...writers];

function periodOf(workload: Workload, side: string): Period {
  const undated = statementsOf(workload).find(
    ({ usage, days }) => usage.runs > sumOf([...days.values()], (day) => day.runs),
  );
  if (undated) {
    throw new InputError(
      `${side} holds statements with no date or measurements, as in a .sql file (${undated.place}). Give audit logs or exports of an audit table only.`,
    );
  }
  const times = workload.logs.flatMap(({ first, last }) => [first, last]).sort();
  const [first, last] = [times[0], times.at(-1)];
  if (first === undefined || last === undefined) {
    const [unread] = workload.unread;
    const fix = unread ? `${unread.places[0]}: ${unread.reason}.` : "Give fe.audit.log or an export of an audit table.";
    throw new InputError(`${side} holds no record of an audit log that can be read. ${fix}`);
  }
  return { first, last, days: workload.days.length, engines: workload.engines };
}

/** Refuses logs that are not one before the other, as their difference would not be the change's. */
export function periodsOf(earlier: Workload, later: Workload): { before: Period; after: Period } {
  const [before, after] = [periodOf(earlier, "BEFORE"), periodOf(later, "AFTER")];
  const spans = `BEFORE runs from ${before.first} to ${before.last}, and AFTER from ${after.first} to ${after.last}`;
  if (before.first === after.first && before.last === after.last) {
    throw new InputError(
      `BEFORE and AFTER cover the same time, ${before.first} to ${before.last}. Give a log from before the change and one from after it.`,
    );
  }
  if (after.last <= before.first) throw new InputError(`The logs are swapped: ${spans}. Give the earlier one first.`);
  if (after.first < before.last) {
    throw new InputError(
      `The logs overlap: ${spans}. Cut them at the change, so that no run can be on the wrong side.`,
    );
  }
  return { before, after };
}
