import { isSameList, isSameSet, sumOf } from "../../common/lists.ts";
import { bytesOf, type Placement } from "../movement/movement.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import { type ColocationGroup, partnerKeyFinder, withColocationGroups } from "./colocation-groups.ts";
import { type ChoiceContext, idOf, type TableAndKey, withHashKey } from "./context.ts";
import { placementOf } from "./forecast.ts";
import { type ScoredKey, scoreKey, scoreKeys } from "./key-rules.ts";

export interface Candidate extends TableAndKey, ScoredKey {
  colocation: ColocationGroup;
  /** The avoidable bytes of its whole colocation group, as a key may help only the table that it is joined with. */
  groupBytes: number;
  /** Empty for the current key when there is nothing to change. */
  options: RewriteOption[];
}

/** One way to rewrite a table. */
export interface RewriteOption {
  id: number;
  candidate: Candidate;
  buckets: number;
  design: PhysicalDesign;
  placement: Placement | undefined;
  /** The joined table whose bucket count and colocation group it takes. That table must then stay as it is. */
  colocateWith?: KnownTable;
}

/** The tables to rewrite. */
export type Picks = ReadonlyMap<string, RewriteOption>;

export const isCurrentKey = ({ table, key }: TableAndKey): boolean => isSameList(table.current.hash ?? [], key);

/** The current keys, the keys that are shuffled on, and the matching keys of the tables that are joined with those. */
function findKeys(context: ChoiceContext): (TableAndKey & ScoredKey)[] {
  const { used, requirements } = context;
  const matches = partnerKeyFinder(context);
  // A write needs whichever key its target has, so it proposes none of its own.
  const shufflesOf = ({ name }: KnownTable) =>
    requirements.filter(({ table, operator, bytes }) => table === name && operator !== "write" && bytes > 0);
  const found = new Map<string, TableAndKey & ScoredKey>();
  const add = (first: TableAndKey) => {
    const queue = [first];
    for (const candidateKey of queue) {
      const { table, key } = candidateKey;
      if (found.has(idOf(table.name, key))) continue;
      const { avoidableBytes, shuffledOn } = scoreKey(key, shufflesOf(table));
      found.set(idOf(table.name, key), {
        table,
        key,
        avoidableBytes,
        shuffledOn: shuffledOn || isCurrentKey(candidateKey),
      });
      // Partners that pair columns crosswise would otherwise lead to every order of them.
      const isNew = (match: TableAndKey) =>
        !queue.some((other) => other.table === match.table && isSameSet(other.key, match.key));
      for (const match of matches(candidateKey)) if (isNew(match)) queue.push(match);
    }
  };
  for (const table of used) if (table.current.hash?.length) add({ table, key: table.current.hash });
  for (const table of used) {
    const position = (column: string) => table.columns.findIndex(({ name }) => name === column);
    for (const { key } of scoreKeys(shufflesOf(table))) {
      const isKnown = [...found.values()].some((other) => other.table === table && isSameSet(other.key, key));
      if (!isKnown) add({ table, key: key.toSorted((a, b) => position(a) - position(b)) });
    }
  }
  return [...found.values()];
}

/** A key can get its group's own bucket count, or the count and group of a joined table that has the key already. */
function bucketOptions(candidate: Candidate, { engine }: ChoiceContext) {
  const { table, colocation } = candidate;
  const partners = colocation.members.filter((member) => member.table !== table);
  if (isCurrentKey(candidate) && partners.length === 0 && !engine.bucketing.planner.groupAcrossPartitions) return [];
  const own = { buckets: colocation.buckets, group: colocation.name, colocateWith: undefined };
  const existing = partners.filter(isCurrentKey).flatMap(({ table: colocateWith }) => {
    const { buckets, colocate } = colocateWith.current;
    const needsGroup = colocation.name !== undefined;
    if (typeof buckets !== "number" || (needsGroup && colocate === undefined)) return [];
    return [{ buckets, group: needsGroup ? colocate : undefined, colocateWith }];
  });
  return [own, ...existing].filter(
    ({ buckets, group }) =>
      !isCurrentKey(candidate) || buckets !== table.current.buckets || group !== table.current.colocate,
  );
}

/** The shuffles of writes to or from the group's tables, which a shared key avoids too. */
function writeBytesOf({ members }: ColocationGroup, { requirements }: ChoiceContext): number {
  const isMember = (name: string) => members.some(({ table }) => table.name === name);
  return bytesOf(requirements.filter(({ operator, table }) => operator === "write" && isMember(table)));
}

/** Every key to consider, those that avoid the most shuffle first. In a tie, more columns distribute rows better. */
export function findCandidates(context: ChoiceContext): Candidate[] {
  const keys = withColocationGroups(findKeys(context), context);
  let lastId = 0;
  const candidates = keys.map((scored) => {
    const members = keys.filter(({ colocation }) => colocation === scored.colocation);
    const groupBytes = sumOf(members, (each) => each.avoidableBytes) + writeBytesOf(scored.colocation, context);
    const candidate: Candidate = { ...scored, groupBytes, options: [] };
    candidate.options = bucketOptions(candidate, context).map(({ buckets, group, colocateWith }) => {
      const design = withHashKey(candidate, buckets, group);
      const placement = placementOf(design, true, context.cluster);
      return { id: ++lastId, candidate, buckets, design, placement, colocateWith };
    });
    return candidate;
  });
  return candidates.sort(
    (a, b) => b.avoidableBytes - a.avoidableBytes || b.groupBytes - a.groupBytes || b.key.length - a.key.length,
  );
}
