import { isSameList, isSameSet, sumOf } from "../../common/lists.ts";
import type { Placement } from "../movement/movement.ts";
import type { Arrangement, KnownTable } from "../tables/tables.ts";
import { type Family, matcher, withFamilies } from "./families.ts";
import { placementOf } from "./forecast.ts";
import { type CreditedKey, creditKey, creditKeys } from "./key-rules.ts";
import { idOf, type Keyed, rehashed, type Setting } from "./setting.ts";

export interface Candidate extends Keyed, CreditedKey {
  family: Family;
  /** The credit of its whole family, as a key may be of use to a partner alone. */
  stake: number;
  /** The ways to take it; none for today's key where there is nothing to change. */
  options: Option[];
}

/** One way to rewrite a table. */
export interface Option {
  id: number;
  candidate: Candidate;
  buckets: number;
  arrangement: Arrangement;
  placement: Placement | undefined;
  /** The partner whose count and group it takes, and which must so stay as it is. */
  adopts?: KnownTable;
}

/** The tables to rewrite. */
export type Picks = ReadonlyMap<string, Option>;

export const isTodays = ({ table, key }: Keyed): boolean => isSameList(table.current.hash ?? [], key);

/** Today's keys, those of the key rules, and whatever matches one of them, along chains of partners. */
function findKeys(setting: Setting): (Keyed & CreditedKey)[] {
  const { used, demands } = setting;
  const matches = matcher(setting);
  // A write needs whichever key its target has, so it proposes none of its own.
  const shufflesOf = ({ name }: KnownTable) =>
    demands.filter(({ table, operator, bytes }) => table === name && operator !== "write" && bytes > 0);
  const found = new Map<string, Keyed & CreditedKey>();
  const add = (first: Keyed) => {
    const queue = [first];
    for (const keyed of queue) {
      const { table, key } = keyed;
      if (found.has(idOf(table.name, key))) continue;
      const { credit, shuffledOn } = creditKey(key, shufflesOf(table));
      found.set(idOf(table.name, key), { table, key, credit, shuffledOn: shuffledOn || isTodays(keyed) });
      // Partners that pair columns crosswise would otherwise lead to every order of them.
      const isNew = (match: Keyed) =>
        !queue.some((other) => other.table === match.table && isSameSet(other.key, match.key));
      for (const match of matches(keyed)) if (isNew(match)) queue.push(match);
    }
  };
  for (const table of used) if (table.current.hash?.length) add({ table, key: table.current.hash });
  for (const table of used) {
    const position = (column: string) => table.columns.findIndex(({ name }) => name === column);
    for (const { key } of creditKeys(shufflesOf(table))) {
      const isKnown = [...found.values()].some((other) => other.table === table && isSameSet(other.key, key));
      if (!isKnown) add({ table, key: key.toSorted((a, b) => position(a) - position(b)) });
    }
  }
  return [...found.values()];
}

function waysToTake(candidate: Candidate, { engine }: Setting) {
  const { table, family } = candidate;
  const partners = family.members.filter((member) => member.table !== table);
  if (isTodays(candidate) && partners.length === 0 && !engine.bucketing.planner.groupAcrossPartitions) return [];
  const adopted = partners.filter(isTodays).flatMap(({ table: adopts }) => {
    const { buckets, colocate } = adopts.current;
    const canJoin = typeof buckets === "number" && (colocate !== undefined || family.group === undefined);
    return canJoin ? [{ buckets, group: family.group && colocate, adopts }] : [];
  });
  return [{ buckets: family.buckets, group: family.group, adopts: undefined }, ...adopted].filter(
    ({ buckets, group }) =>
      !isTodays(candidate) || buckets !== table.current.buckets || group !== table.current.colocate,
  );
}

/** Every key worth a thought, the most credited first. Of two with equal credit, the wider spreads rows better. */
export function findCandidates(setting: Setting): Candidate[] {
  const keys = withFamilies(findKeys(setting), setting);
  let options = 0;
  return keys
    .map((keyed) => {
      const stake = sumOf(keys, ({ family, credit }) => (family === keyed.family ? credit : 0));
      const forwarded = sumOf(setting.demands, ({ operator, table, bytes }) =>
        operator === "write" && keyed.family.members.some((member) => member.table.name === table) ? bytes : 0,
      );
      const candidate: Candidate = { ...keyed, stake: stake + forwarded, options: [] };
      candidate.options = waysToTake(candidate, setting).map(({ buckets, group, adopts }) => {
        const arrangement = rehashed(candidate, buckets, group);
        const placement = placementOf(arrangement, true, setting.shape);
        return { id: ++options, candidate, buckets, arrangement, placement, adopts };
      });
      return candidate;
    })
    .sort((a, b) => b.credit - a.credit || b.stake - a.stake || b.key.length - a.key.length);
}
