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

/** The picks as physical designs, without any colocation group that has one member and saves nothing. */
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

/** The table's next best key, if it is close to the chosen one. */
export function runnerUpKey(chosen: Candidate, search: LayoutSearch): Candidate | undefined {
  const runnerUp = search.contenders(chosen.table).find(({ key }) => !isWithin(key, chosen.key));
  return runnerUp && chosen.avoidableBytes < CLEAR_LEAD * runnerUp.avoidableBytes ? runnerUp : undefined;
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

function whyThisKey({ candidate, buckets, colocateWith }: RewriteOption, picks: Picks, search: LayoutSearch): string[] {
  const { table, key, avoidableBytes, colocation } = candidate;
  const partners = [...picks.values()]
    .filter(
      (other) =>
        other.candidate !== candidate && other.candidate.colocation === colocation && other.buckets === buckets,
    )
    .map((other) => `${other.candidate.table.name} ${keyText(other.candidate.key)}`);
  const runnerUp = runnerUpKey(candidate, search);
  return [
    avoidableBytes > 0 &&
      `Joins, aggregates and windows on ${keyText(key)} would shuffle ${formatBytes(avoidableBytes)} of this table if it had no key and nothing were broadcast.`,
    isCurrentKey(candidate) && `${table.name} has this key already. Only its bucket count or colocation group changes.`,
    partners.length > 0 && `It is colocated with ${formatList(partners)}, so joins on these keys need no shuffle.`,
    runnerUp &&
      `It is a close call: ${keyText(runnerUp.key)} would avoid ${formatBytes(runnerUp.avoidableBytes)} of shuffle. Measure both before you rewrite the table.`,
    colocateWith
      ? `It takes the ${plural(buckets, "bucket")}${colocation.name ? " and the colocation group" : ""} of ${colocateWith.name}, which stays as it is.`
      : colocation.whyBuckets,
  ].filter((reason) => typeof reason === "string");
}

function costs(
  { candidate: { table } }: RewriteOption,
  { writeBytes }: TableSaving,
  { queries }: ChoiceContext,
): string[] {
  const rewrite = `Rewriting its ${formatBytes(table.storedBytes)} is a one-off cost, which is not subtracted from the saving.`;
  if (!queries.some(({ movement }) => movement.writes === table.name)) return [rewrite];
  const writes =
    writeBytes > 0
      ? `The workload's writes to it move ${formatBytes(writeBytes)} more, which is subtracted from the saving.`
      : "The workload's writes to it move no more than today.";
  return [writes, rewrite];
}

/** Lookups move no bytes under any key, so the search does not see what they lose. */
function lostLookups({ table, key }: Candidate, { queries }: ChoiceContext): Recommendation["lostLookups"] {
  const today = table.current.hash;
  return queries
    .filter(({ movement }) => {
      const equalityColumns = movement.filters.flatMap((each) =>
        each.table === table.name && each.byEquality ? each.column : [],
      );
      return (
        today?.length &&
        table.current.buckets !== 1 &&
        isWithin(today, equalityColumns) &&
        !isWithin(key, equalityColumns)
      );
    })
    .map(({ pattern, runs }) => ({ name: pattern.name, runs }))
    .sort((a, b) => b.runs - a.runs);
}

/** The largest net saving first. */
export async function recommend(picks: Picks, search: LayoutSearch, context: ChoiceContext): Promise<Recommendation[]> {
  const proposal = proposalOf(picks, context);
  const savings = savingsByTable(proposal, context);
  const [today, proposed] = [placementsOf({}, context), placementsOf(proposal, context)];
  const gaining = context.queries
    .filter((query) => bytesOf(exchangesOf(query, proposed)) < bytesOf(exchangesOf(query, today)))
    .map(({ pattern }) => pattern.name);
  const recommendations: Recommendation[] = [];
  for (const [name, option] of picks) {
    const { candidate, buckets } = option;
    const saving = savings.get(name) as TableSaving;
    const skew = search.skews.get(option) ?? null;
    const sorted = await chooseSort(candidate.table, proposal[name] ?? option.design, context);
    const saved = (query: string) => saving.byQuery.get(query) ?? 0;
    const { current, declared } = candidate.table;
    recommendations.push({
      table: name,
      key: candidate.key,
      buckets,
      today: { key: declared?.hash ?? current.hash ?? current.primaryKey ?? [], sort: current.sort ?? [] },
      arrangement: sorted.design,
      savedBytes: saving.savedBytes,
      writeBytes: saving.writeBytes,
      rewriteBytes: candidate.table.storedBytes,
      maxOverMean: skew?.maxOverMean ?? null,
      sorts: sorted.sorts,
      helps: gaining.filter((query) => saved(query) > 0).sort((a, b) => saved(b) - saved(a)),
      lostLookups: lostLookups(candidate, context),
      reasons: [
        ...whyThisKey(option, picks, search),
        evenness(skew, buckets),
        ...sorted.reasons,
        ...costs(option, saving, context),
      ],
    });
  }
  const netSaving = ({ savedBytes, writeBytes }: Recommendation) => savedBytes - writeBytes;
  return recommendations.sort((a, b) => netSaving(b) - netSaving(a));
}
