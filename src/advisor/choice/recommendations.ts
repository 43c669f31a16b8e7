import { isDeepStrictEqual } from "node:util";
import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameList } from "../../common/lists.ts";
import type { Skew } from "../../skew/measure-skew.ts";
import type { Placement, Placements } from "../movement/movement.ts";
import { bucketsRead } from "../movement/scan.ts";
import { isCurrentKey } from "./candidates.ts";
import type { Recommendation } from "./choice.ts";
import { type ChoiceContext, keyText, percent, timeText } from "./context.ts";
import { exchangesOf, msUnder, placementsUnder, type WeightedQuery, workloadMs } from "./forecast.ts";
import { measureSkew, nullGroup } from "./key-checks.ts";
import type { Option, Picks } from "./options.ts";
import { savingOf, type TableSaving } from "./savings.ts";
import { scanMs, tabletBytes } from "./storage.ts";

/** Sizes within this ratio count as alike. */
const SIZE_TOLERANCE = 1.1;

/** The picks without any new colocation group that has one member and saves nothing. */
export function withoutIdleGroups(picks: Picks, context: ChoiceContext): Picks {
  const ms = (layout: Picks) => workloadMs(context.queries, placementsUnder(layout, context));
  let result = picks;
  for (const [name, option] of picks) {
    const { colocate, ...design } = option.design;
    if (colocate === undefined || colocate === option.candidate.table.current.colocate) continue;
    if (groupMates(option, picks, context).length > 0) continue;
    const ungrouped = new Map(result).set(name, { ...option, design, placement: { ...option.placement, group: null } });
    if (ms(ungrouped) <= ms(result) * (1 + 1e-9)) result = ungrouped;
  }
  return result;
}

/** The other tables that have the matching key, the same bucket count and the same group under the advice. */
function groupMates({ candidate, placement }: Option, picks: Picks, context: ChoiceContext): string[] {
  const advised = placementsUnder(picks, context);
  return candidate.colocation.members.flatMap(({ table, key }) => {
    const other = advised(table.name) as Placement;
    const matches =
      isSameList(other.key, key) && other.buckets === placement.buckets && other.group === placement.group;
    const needsGroup = context.rules.groupForJoins && placement.group === null;
    return table !== candidate.table && key.length > 0 && matches && !needsGroup ? table.name : [];
  });
}

function evenness(skew: Skew | null, buckets: number): string {
  if (!skew)
    return "Skew is unchecked, because there were no rows to measure. Check the key with layoutbench skew first.";
  const nulls = nullGroup(skew);
  const cause =
    nulls && nulls.share >= 0.01
      ? ` The key is NULL in ${percent(nulls.share)} of the rows, which all go to one bucket.`
      : "";
  return `The fullest of ${plural(buckets, "bucket")} holds ${skew.maxOverMean.toFixed(2)} times the mean.${cause}`;
}

function whyThisDistribution(option: Option, mates: string[], context: ChoiceContext): (string | false)[] {
  const { candidate, placement, whyBuckets } = option;
  const { table, key, avoidableBytes, lookupMs } = candidate;
  const isNewKey = !isCurrentKey(candidate);
  const joinsGroup = placement.group !== null && placement.group !== table.current.colocate;
  return [
    isNewKey &&
      avoidableBytes > 0 &&
      `Joins, aggregates and windows on ${keyText(key)} would shuffle ${formatBytes(avoidableBytes)} of this table if it had no key and nothing were broadcast.`,
    isNewKey && lookupMs > 0 && `A lookup by ${keyText(key)} reads one bucket of each partition.`,
    mates.length > 0 && `It is colocated with ${formatList(mates)}, so joins on the key need no shuffle.`,
    mates.length === 0 &&
      joinsGroup &&
      `It has a colocation group to itself, without which ${context.engine.name} ignores the key of a scan of several partitions.`,
    whyBuckets !== "" && `${whyBuckets} A bucket then holds ${formatBytes(tabletBytes(table, placement))}.`,
  ];
}

function whyThisStorage(
  { candidate: { table }, design, placement }: Option,
  context: ChoiceContext,
): (string | false)[] {
  const today = context.today(table.name) as Placement;
  const savedBy = (undone: Partial<Placement>) =>
    scanMs(table, { ...placement, ...undone }, context) - scanMs(table, placement, context);
  const [bySort, byPartitions] = [savedBy({ sort: today.sort }), savedBy({ partitions: today.partitions })];
  const effect =
    bySort > 0 ? `lets scans skip rows, which saves ${timeText(bySort)}` : "keeps the rows of a key together";
  return [
    !isSameList(placement.sort, today.sort) && `The sort key ${keyText(placement.sort)} ${effect}.`,
    design.partition !== table.current.partition &&
      `Partitions by ${design.partition?.by} of ${design.partition?.column}, about ${placement.partitions.count} in place of ${table.partitions}, ` +
        (byPartitions > 0 ? `save the scans ${timeText(byPartitions)}.` : "keep the buckets to a good size."),
  ];
}

function costs({ candidate: { table }, rewriteMs }: Option, { writeBytes }: TableSaving, sizeRatio: number | null) {
  return [
    sizeRatio !== null &&
      sizeRatio > SIZE_TOLERANCE &&
      `The table grows by ${percent(sizeRatio - 1)}, because the new order separates rows that compress well together.`,
    writeBytes > 0 && `The workload's writes to it move ${formatBytes(writeBytes)} more, which the saving allows for.`,
    rewriteMs > 0
      ? `Rewriting its ${formatBytes(table.storedBytes)} takes the whole cluster about ${timeText(rewriteMs)}, once.`
      : "Only its colocation group changes, so the engine moves its tablets and no row is rewritten.",
  ];
}

async function recommendation(option: Option, picks: Picks, context: ChoiceContext) {
  const { candidate, design, placement, rewriteMs } = option;
  const { table, key } = candidate;
  const { name, current, declared } = table;
  const { queries, today, tables } = context;
  const advised = placementsUnder(picks, context);
  const saving = savingOf(name, [...picks.keys()], advised, context);
  const saved = ({ pattern }: WeightedQuery) => saving.byQuery.get(pattern.name) ?? 0;
  const helped = queries
    .filter((query) => saved(query) > 0 && msUnder(query, advised) < msUnder(query, today))
    .sort((a, b) => saved(b) - saved(a));
  const prunesBuckets = ({ movement }: WeightedQuery, placements: Placements) => {
    const stored = placements(name) as Placement;
    return movement.scans.some(
      (scan) => scan.table.name === name && bucketsRead(scan, stored, context.rules) < stored.buckets / 1.5,
    );
  };
  const withoutKey: Placements = (each) => (each === name ? { ...placement, key: [] } : advised(each));
  const exchanged = (query: WeightedQuery, placements: Placements) =>
    exchangesOf(query, placements).map(({ kind }) => kind);
  const usesKey = (query: WeightedQuery) =>
    prunesBuckets(query, advised) || !isSameList(exchanged(query, advised), exchanged(query, withoutKey));
  const mates = groupMates(option, picks, context);
  const { buckets: _, colocate: __, ...rest } = design;
  const onlyBuckets = isDeepStrictEqual({ ...current, ...rest }, current);
  const alone = workloadMs(queries, today) - workloadMs(queries, placementsUnder(new Map([[name, option]]), context));
  const skew = await measureSkew(candidate, placement.buckets, context);
  const sizeRatio = rewriteMs > 0 ? await tables.sizeRatio(name, design) : 1;
  return {
    table: name,
    key,
    buckets: placement.buckets,
    today: {
      key: declared?.hash ?? current.hash ?? current.primaryKey ?? [],
      sort: current.sort ?? [],
      partition: current.partition ?? null,
    },
    arrangement: design,
    savedMs: saving.savedMs,
    savedBytes: saving.savedBytes,
    writeBytes: saving.writeBytes,
    rewriteMs,
    rewriteBytes: rewriteMs > 0 ? table.storedBytes : 0,
    maxOverMean: skew?.maxOverMean ?? null,
    sorts: [{ sort: placement.sort, sizeRatio }],
    helps: helped.map(({ pattern }) => pattern.name),
    keyHelps: helped.filter(usesKey).map(({ pattern }) => pattern.name),
    onlyToColocateWith: onlyBuckets && alone < option.hurdleMs ? mates : [],
    lostLookups: queries
      .filter((query) => prunesBuckets(query, today) && !prunesBuckets(query, advised))
      .map(({ pattern, runs }) => ({ name: pattern.name, runs }))
      .sort((a, b) => b.runs - a.runs),
    reasons: [
      ...whyThisDistribution(option, mates, context),
      key.length > 0 && rewriteMs > 0 && evenness(skew, placement.buckets),
      ...whyThisStorage(option, context),
      ...costs(option, saving, sizeRatio),
    ].filter((reason) => reason !== false),
  } satisfies Recommendation;
}

/** The largest saving first. */
export async function recommend(picks: Picks, context: ChoiceContext): Promise<Recommendation[]> {
  const recommendations: Recommendation[] = [];
  for (const option of picks.values()) recommendations.push(await recommendation(option, picks, context));
  // Tables that gain only when they change together do not change for each other's sake.
  const followers = recommendations.filter((each) => each.onlyToColocateWith.length > 0).map(({ table }) => table);
  for (const each of recommendations) {
    each.onlyToColocateWith = each.onlyToColocateWith.filter((mate) => !followers.includes(mate));
  }
  return recommendations.sort((a, b) => b.savedMs - a.savedMs);
}
