import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isWithin } from "../../common/lists.ts";
import type { Skew } from "../../skew/measure-skew.ts";
import { bytesOf } from "../movement/movement.ts";
import { type Candidate, isCurrentKey, type Picks, type RewriteOption } from "./candidates.ts";
import type { Proposal, Recommendation } from "./choice.ts";
import { type ChoiceContext, keyText, percent } from "./context.ts";
import { exchangesOf, placementsOf, workloadBytes } from "./forecast.ts";
import { nullGroup } from "./key-checks.ts";
import { CLEAR_LEAD } from "./key-rules.ts";
import type { LayoutSearch } from "./search.ts";
import { chooseSort } from "./sort-key.ts";
import { savingsByTable, type TableSaving } from "./table-savings.ts";

/** The picks as arrangements, without the colocation groups that do nothing. */
export function proposalOf(picks: Picks, context: ChoiceContext): Proposal {
  const bytes = (proposal: Proposal) => workloadBytes(context.queries, placementsOf(proposal, context));
  let proposal: Proposal = Object.fromEntries([...picks].map(([table, { design }]) => [table, design]));
  for (const [table, { design, colocateWith }] of picks) {
    const { colocate, ...alone } = design;
    const members = [...picks.values()].filter((other) => other.design.colocate === colocate);
    if (colocate === undefined || colocateWith || members.length > 1) continue;
    const ungrouped = { ...proposal, [table]: alone };
    if (bytes(ungrouped) <= bytes(proposal)) proposal = ungrouped;
  }
  return proposal;
}

/** The table's best other key, where the chosen one does not clearly lead it. */
export function runnerUpKey(chosen: Candidate, search: LayoutSearch): Candidate | undefined {
  const rival = search.contenders(chosen.table).find(({ key }) => !isWithin(key, chosen.key));
  return rival && chosen.avoidableBytes < CLEAR_LEAD * rival.avoidableBytes ? rival : undefined;
}

function evenness(skew: Skew | null, buckets: number): string {
  if (!skew) return "Skew is unchecked, as there were no rows to measure. Check the key with layoutbench skew first.";
  const nulls = nullGroup(skew);
  const cause = nulls && nulls.share >= 0.01 ? ` NULL has ${percent(nulls.share)} of the rows, all in one bucket.` : "";
  return `The fullest of ${plural(buckets, "bucket")} holds ${skew.maxOverMean.toFixed(2)} times the mean.${cause}`;
}

function whyThisKey({ candidate, buckets, colocateWith }: RewriteOption, picks: Picks, search: LayoutSearch): string[] {
  const { table, key, avoidableBytes, colocation } = candidate;
  const partners = [...picks.values()]
    .filter(
      (other) =>
        other.candidate !== candidate && other.candidate.colocation === colocation && other.buckets === buckets,
    )
    .map((other) => `${other.candidate.table.name} ${keyText(other.candidate.key)}`);
  const rival = runnerUpKey(candidate, search);
  return [
    avoidableBytes > 0 &&
      `Joins, aggregates and windows that need its rows together by ${keyText(key)} would shuffle ${formatBytes(avoidableBytes)} with no key and no broadcast.`,
    isCurrentKey(candidate) && `${table.name} has this key already; its bucket count or group changes.`,
    partners.length > 0 && `Its buckets match those of ${formatList(partners)}, so their rows meet in place.`,
    rival &&
      `It is a close call: ${keyText(rival.key)} would serve ${formatBytes(rival.avoidableBytes)} of shuffles. Measure both before you rewrite.`,
    colocateWith
      ? `It takes the ${plural(buckets, "bucket")}${colocation.group ? " and the group" : ""} of ${colocateWith.name}, which stays as it is.`
      : colocation.whyBuckets,
  ].filter((reason) => typeof reason === "string");
}

function costs(
  { candidate: { table } }: RewriteOption,
  { writeBytes }: TableSaving,
  { queries }: ChoiceContext,
): string[] {
  const rewrite = `Rewriting its ${formatBytes(table.storedBytes)} is a one-off cost, which is not set against the saving.`;
  if (!queries.some(({ movement }) => movement.writes === table.name)) return [rewrite];
  const writes =
    writeBytes > 0
      ? `The workload's writes to it move ${formatBytes(writeBytes)} more, which is set against the saving.`
      : "The workload's writes to it move no more than today.";
  return [writes, rewrite];
}

/** They move no bytes, so nothing else in the choice speaks for them. */
function lostLookups({ table, key }: Candidate, { queries }: ChoiceContext): Recommendation["lostLookups"] {
  const today = table.current.hash;
  return queries
    .filter(({ movement }) => {
      const fixed = movement.filters.flatMap((each) =>
        each.table === table.name && each.byEquality ? each.column : [],
      );
      return today?.length && table.current.buckets !== 1 && isWithin(today, fixed) && !isWithin(key, fixed);
    })
    .map(({ pattern, runs }) => ({ name: pattern.name, runs }))
    .sort((a, b) => b.runs - a.runs);
}

/** The largest net saving first. */
export async function recommend(picks: Picks, search: LayoutSearch, context: ChoiceContext): Promise<Recommendation[]> {
  const proposal = proposalOf(picks, context);
  const parts = savingsByTable(proposal, context);
  const [today, proposed] = [placementsOf({}, context), placementsOf(proposal, context)];
  const gaining = context.queries
    .filter((query) => bytesOf(exchangesOf(query, proposed)) < bytesOf(exchangesOf(query, today)))
    .map(({ pattern }) => pattern.name);
  const recommendations: Recommendation[] = [];
  for (const [name, option] of picks) {
    const { candidate, buckets } = option;
    const part = parts.get(name) as TableSaving;
    const skew = search.skews.get(option) ?? null;
    const sorted = await chooseSort(candidate.table, proposal[name] ?? option.design, context);
    const saved = (query: string) => part.byQuery.get(query) ?? 0;
    const { current, declared } = candidate.table;
    recommendations.push({
      table: name,
      key: candidate.key,
      buckets,
      today: { key: declared?.hash ?? current.hash ?? current.primaryKey ?? [], sort: current.sort ?? [] },
      arrangement: sorted.design,
      savedBytes: part.savedBytes,
      writeBytes: part.writeBytes,
      rewriteBytes: candidate.table.storedBytes,
      maxOverMean: skew?.maxOverMean ?? null,
      sorts: sorted.sorts,
      helps: gaining.filter((query) => saved(query) > 0).sort((a, b) => saved(b) - saved(a)),
      lostLookups: lostLookups(candidate, context),
      reasons: [
        ...whyThisKey(option, picks, search),
        evenness(skew, buckets),
        ...sorted.reasons,
        ...costs(option, part, context),
      ],
    });
  }
  return recommendations.sort((a, b) => b.savedBytes - b.writeBytes - (a.savedBytes - a.writeBytes));
}
