import { isSameList, isSameSet, sumOf } from "../../common/lists.ts";
import type { Placement } from "../movement/movement.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import { type ColocationGroup, partnerKeyFinder, withColocationGroups } from "./colocation-groups.ts";
import { type ChoiceContext, idOf, type TableAndKey, withHashKey } from "./context.ts";
import { placementOf } from "./forecast.ts";
import { type ScoredKey, scoreKey, scoreKeys } from "./key-rules.ts";

export interface Candidate extends TableAndKey, ScoredKey {
  colocation: ColocationGroup;
  /** The credit of its whole family, as a key may be of use to a partner alone. */
  groupBytes: number;
  /** The ways to take it; none for today's key where there is nothing to change. */
  options: RewriteOption[];
}

/** One way to rewrite a table. */
export interface RewriteOption {
  id: number;
  candidate: Candidate;
  buckets: number;
  design: PhysicalDesign;
  placement: Placement | undefined;
  /** The partner whose count and group it takes, and which must so stay as it is. */
  colocateWith?: KnownTable;
}

/** The tables to rewrite. */
export type Picks = ReadonlyMap<string, RewriteOption>;

export const isCurrentKey = ({ table, key }: TableAndKey): boolean => isSameList(table.current.hash ?? [], key);

/** Today's keys, those of the key rules, and whatever matches one of them, along chains of partners. */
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

function bucketOptions(candidate: Candidate, { engine }: ChoiceContext) {
  const { table, colocation } = candidate;
  const partners = colocation.members.filter((member) => member.table !== table);
  if (isCurrentKey(candidate) && partners.length === 0 && !engine.bucketing.planner.groupAcrossPartitions) return [];
  const adopted = partners.filter(isCurrentKey).flatMap(({ table: colocateWith }) => {
    const { buckets, colocate } = colocateWith.current;
    const canJoin = typeof buckets === "number" && (colocate !== undefined || colocation.group === undefined);
    return canJoin ? [{ buckets, group: colocation.group && colocate, colocateWith }] : [];
  });
  return [{ buckets: colocation.buckets, group: colocation.group, colocateWith: undefined }, ...adopted].filter(
    ({ buckets, group }) =>
      !isCurrentKey(candidate) || buckets !== table.current.buckets || group !== table.current.colocate,
  );
}

/** Every key worth a thought, the most credited first. Of two with equal credit, the wider spreads rows better. */
export function findCandidates(context: ChoiceContext): Candidate[] {
  const keys = withColocationGroups(findKeys(context), context);
  let options = 0;
  return keys
    .map((candidateKey) => {
      const groupBytes = sumOf(keys, ({ colocation, avoidableBytes }) =>
        colocation === candidateKey.colocation ? avoidableBytes : 0,
      );
      const forwarded = sumOf(context.requirements, ({ operator, table, bytes }) =>
        operator === "write" && candidateKey.colocation.members.some((member) => member.table.name === table)
          ? bytes
          : 0,
      );
      const candidate: Candidate = { ...candidateKey, groupBytes: groupBytes + forwarded, options: [] };
      candidate.options = bucketOptions(candidate, context).map(({ buckets, group, colocateWith }) => {
        const design = withHashKey(candidate, buckets, group);
        const placement = placementOf(design, true, context.cluster);
        return { id: ++options, candidate, buckets, design, placement, colocateWith };
      });
      return candidate;
    })
    .sort((a, b) => b.avoidableBytes - a.avoidableBytes || b.groupBytes - a.groupBytes || b.key.length - a.key.length);
}
