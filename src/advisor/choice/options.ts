import { isDeepStrictEqual } from "node:util";
import { RULES } from "../../buckets/bucket-count.ts";
import { plural } from "../../common/format.ts";
import { isSameList } from "../../common/lists.ts";
import { needsRewrite } from "../../engines/rewrite.ts";
import { MAX_BUCKETS } from "../../scenario/schema.ts";
import type { PhysicalDesign } from "../tables/tables.ts";
import { type Candidate, isCurrentKey } from "./candidates.ts";
import { countBuckets } from "./colocation-groups.ts";
import { type ChoiceContext, withDistribution } from "./context.ts";
import {
  CLAUSE_SHARE,
  isClearlyQuicker,
  type StorageChoices,
  type Stored,
  tabletBytes,
  withBestSort,
} from "./storage.ts";

/** One whole design for a table, other than today's. */
export interface Option extends Stored {
  candidate: Candidate;
  whyBuckets: string;
  /** Zero where only the colocation group changes. */
  rewriteMs: number;
  /** What it must save the workload to be advised. */
  hurdleMs: number;
}

/** The tables to change. */
export type Picks = ReadonlyMap<string, Option>;

interface Buckets {
  buckets: PhysicalDesign["buckets"];
  group: string | undefined;
  why: string;
}

/** With lookups by the key, this many times the usual count is tried too. */
const FOR_LOOKUPS = 4;

/** The fewest buckets that the nodes share evenly and that allow a bucket-shuffle join, if the usual count is too few. */
function forBucketShuffle({ table, colocation }: Candidate, { rules, cluster, requirements }: ChoiceContext) {
  const least = rules.bucketShuffleMinimum?.buckets(cluster) ?? 0;
  const buckets = Math.ceil(least / cluster.nodes) * cluster.nodes;
  const isJoined = requirements.some((each) => each.table === table.name && each.operator === "join");
  if (!isJoined || colocation.buckets >= least || buckets > MAX_BUCKETS) return undefined;
  const why = `It gets ${buckets} buckets, because on this cluster a bucket-shuffle join needs at least ${least} in each table.`;
  return { buckets, why };
}

/** The counts and groups that a key can have: those of the tables that have it already, and those of the engine's rule. */
function bucketChoices(candidate: Candidate, { partitionings }: StorageChoices, context: ChoiceContext): Buckets[] {
  const { table, key, colocation, lookupMs } = candidate;
  const { name, buckets: usual } = colocation;
  const newGroup = (buckets: number) => name && (buckets === usual ? name : `${name}_${buckets}`);
  const inNewGroup = (buckets: number, why: string) => ({
    buckets,
    group: key.length > 0 ? newGroup(buckets) : undefined,
    why,
  });
  const { buckets: today, colocate } = table.current;
  const choices: Buckets[] = isCurrentKey(candidate) ? [{ buckets: today, group: colocate, why: "" }] : [];
  // Random buckets of an automatic count are already what the engine's rule would give.
  if (key.length === 0 && typeof today !== "number") return choices;
  for (const { table: other } of colocation.members.filter(isCurrentKey)) {
    const { buckets, colocate: group } = other.current;
    if (typeof buckets !== "number") continue;
    const why = other === table ? "" : `It takes the ${plural(buckets, "bucket")} that ${other.name} has today.`;
    choices.push(name && group ? { buckets, group, why } : inNewGroup(buckets, why));
  }
  choices.push(inNewGroup(usual, colocation.whyBuckets));
  const raised = forBucketShuffle(candidate, context);
  if (raised) choices.push(inNewGroup(raised.buckets, raised.why));
  if (lookupMs > 0 && usual * FOR_LOOKUPS <= MAX_BUCKETS) {
    const why = `${colocation.whyBuckets} It gets ${FOR_LOOKUPS} times as many, so that a lookup reads less.`;
    choices.push(inNewGroup(usual * FOR_LOOKUPS, why));
  }
  for (const { count } of partitionings.slice(1)) {
    const { buckets, whyBuckets } = countBuckets([{ ...table, partitions: count }], context);
    choices.push(inNewGroup(buckets, whyBuckets));
  }
  const isFirst = (each: Buckets) => each === choices.find((a) => a.buckets === each.buckets && a.group === each.group);
  return choices.filter(isFirst);
}

/** For each bucket count that a key can have, the best design with today's partitions, and any clearly better one with others. */
export function optionsOf(candidate: Candidate, choices: StorageChoices, context: ChoiceContext): Option[] {
  const { table, colocation } = candidate;
  const { engine, rules, cluster, payback, minSavingMs } = context;
  const { tooSmall, tooLarge } = RULES[engine.bucketing.rule].sizes;
  /** A rewrite does not make tablets that the report would warn of, unless the rule's own count does. */
  function fits({ design, placement }: Stored): boolean {
    const isByRule = placement.buckets === colocation.buckets && design.partition === table.current.partition;
    if (isByRule || !needsRewrite(table, design)) return true;
    const bytes = tabletBytes(table, placement);
    return bytes <= tooLarge && (bytes >= tooSmall || placement.buckets * placement.partitions.count <= MAX_BUCKETS);
  }
  const copyMs = (table.storedBytes * table.current.replicas * rules.rates.rewrittenByte) / cluster.cores;
  const byBuckets = bucketChoices(candidate, choices, context).map(({ buckets, group, why }) =>
    choices.partitionings
      .map((each) => ({
        ...withBestSort(table, withDistribution(candidate, buckets, group), each, choices.sorts, context),
        why,
      }))
      .filter(fits),
  );
  const keepsPartitions = ({ design }: Stored) => design.partition === table.current.partition;
  const quickest = (all: (Stored & { why: string })[]) => all.toSorted((a, b) => a.scanMs - b.scanMs).slice(0, 1);
  const [plain] = quickest(byBuckets.flat().filter(keepsPartitions));
  const repartitioned = byBuckets
    .flatMap((all) => quickest(all.filter((each) => !keepsPartitions(each))))
    .filter((each) => !plain || isClearlyQuicker(table, each, plain, context));
  return [...byBuckets.flat().filter(keepsPartitions), ...repartitioned].flatMap(({ why, ...stored }) => {
    if (isDeepStrictEqual(stored.design, table.current)) return [];
    const rewriteMs = needsRewrite(table, stored.design) ? copyMs : 0;
    const toPayBack = (rewriteMs * payback.workloadDays) / payback.withinDays;
    const minSaving = minSavingMs.get(table.name) ?? 0;
    // Where a new order pays for the rewrite, a new key must still earn its place beside it.
    const isResorted = ![table.current.sort ?? [], candidate.key].some((sort) =>
      isSameList(sort, stored.placement.sort),
    );
    const forKey = isResorted && !isCurrentKey(candidate) ? Math.min(minSaving, CLAUSE_SHARE * stored.scanMs) : 0;
    const hurdleMs = Math.max(toPayBack, minSaving) + forKey;
    return { ...stored, candidate, whyBuckets: why, rewriteMs, hurdleMs };
  });
}
