import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isWithin } from "../../common/lists.ts";
import type { Skew } from "../../skew/measure-skew.ts";
import { bytesOf } from "../movement/movement.ts";
import { attribute, type Part } from "./attribute.ts";
import { type Candidate, isTodays, type Option, type Picks } from "./candidates.ts";
import type { Proposal, Recommendation } from "./choice.ts";
import { movesOf, placementsOf, workloadBytes } from "./forecast.ts";
import { CLEAR_LEAD } from "./key-rules.ts";
import type { LayoutSearch } from "./search.ts";
import { keyText, percent, type Setting } from "./setting.ts";
import { chooseSort } from "./sort-key.ts";
import { nullGroup } from "./vetoes.ts";

/** The picks as arrangements, without the colocation groups that do nothing. */
export function proposalOf(picks: Picks, setting: Setting): Proposal {
  const bytes = (proposal: Proposal) => workloadBytes(setting.queries, placementsOf(proposal, setting));
  let proposal: Proposal = Object.fromEntries([...picks].map(([table, { arrangement }]) => [table, arrangement]));
  for (const [table, { arrangement, adopts }] of picks) {
    const { colocate, ...alone } = arrangement;
    const members = [...picks.values()].filter((other) => other.arrangement.colocate === colocate);
    if (colocate === undefined || adopts || members.length > 1) continue;
    const ungrouped = { ...proposal, [table]: alone };
    if (bytes(ungrouped) <= bytes(proposal)) proposal = ungrouped;
  }
  return proposal;
}

/** The table's best other key, where the chosen one does not clearly lead it. */
export function closeRival(chosen: Candidate, search: LayoutSearch): Candidate | undefined {
  const rival = search.contenders(chosen.table).find(({ key }) => !isWithin(key, chosen.key));
  return rival && chosen.credit < CLEAR_LEAD * rival.credit ? rival : undefined;
}

function evenness(skew: Skew | null, buckets: number): string {
  if (!skew) return "Skew is unchecked, as there were no rows to measure. Check the key with layoutbench skew first.";
  const nulls = nullGroup(skew);
  const cause = nulls && nulls.share >= 0.01 ? ` NULL has ${percent(nulls.share)} of the rows, all in one bucket.` : "";
  return `The fullest of ${plural(buckets, "bucket")} holds ${skew.maxOverMean.toFixed(2)} times the mean.${cause}`;
}

function whyThisKey({ candidate, buckets, adopts }: Option, picks: Picks, search: LayoutSearch): string[] {
  const { table, key, credit, family } = candidate;
  const partners = [...picks.values()]
    .filter((other) => other.candidate !== candidate && other.candidate.family === family && other.buckets === buckets)
    .map((other) => `${other.candidate.table.name} ${keyText(other.candidate.key)}`);
  const rival = closeRival(candidate, search);
  return [
    credit > 0 &&
      `Joins, aggregates and windows that need its rows together by ${keyText(key)} would shuffle ${formatBytes(credit)} with no key and no broadcast.`,
    isTodays(candidate) && `${table.name} has this key already; its bucket count or group changes.`,
    partners.length > 0 && `Its buckets match those of ${formatList(partners)}, so their rows meet in place.`,
    rival &&
      `It is a close call: ${keyText(rival.key)} would serve ${formatBytes(rival.credit)} of shuffles. Measure both before you rewrite.`,
    adopts
      ? `It takes the ${plural(buckets, "bucket")}${family.group ? " and the group" : ""} of ${adopts.name}, which stays as it is.`
      : family.whyBuckets,
  ].filter((reason) => typeof reason === "string");
}

function costs({ candidate: { table } }: Option, { writeBytes }: Part, { queries }: Setting): string[] {
  const rewrite = `Rewriting its ${formatBytes(table.storedBytes)} is a one-off cost, which is not set against the saving.`;
  if (!queries.some(({ movement }) => movement.writes === table.name)) return [rewrite];
  const writes =
    writeBytes > 0
      ? `The workload's writes to it move ${formatBytes(writeBytes)} more, which is set against the saving.`
      : "The workload's writes to it move no more than today.";
  return [writes, rewrite];
}

/** They move no bytes, so nothing else in the choice speaks for them. */
function lostLookups({ table, key }: Candidate, { queries }: Setting): Recommendation["lostLookups"] {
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
export async function recommend(picks: Picks, search: LayoutSearch, setting: Setting): Promise<Recommendation[]> {
  const proposal = proposalOf(picks, setting);
  const parts = attribute(proposal, setting);
  const [today, proposed] = [placementsOf({}, setting), placementsOf(proposal, setting)];
  const gaining = setting.queries
    .filter((query) => bytesOf(movesOf(query, proposed)) < bytesOf(movesOf(query, today)))
    .map(({ pattern }) => pattern.name);
  const recommendations: Recommendation[] = [];
  for (const [name, option] of picks) {
    const { candidate, buckets } = option;
    const part = parts.get(name) as Part;
    const skew = search.skews.get(option) ?? null;
    const sorted = await chooseSort(candidate.table, proposal[name] ?? option.arrangement, setting);
    const saved = (query: string) => part.byQuery.get(query) ?? 0;
    const { current, declared } = candidate.table;
    recommendations.push({
      table: name,
      key: candidate.key,
      buckets,
      today: { key: declared?.hash ?? current.hash ?? current.primaryKey ?? [], sort: current.sort ?? [] },
      arrangement: sorted.arrangement,
      savedBytes: part.savedBytes,
      writeBytes: part.writeBytes,
      rewriteBytes: candidate.table.storedBytes,
      maxOverMean: skew?.maxOverMean ?? null,
      sorts: sorted.sorts,
      helps: gaining.filter((query) => saved(query) > 0).sort((a, b) => saved(b) - saved(a)),
      lostLookups: lostLookups(candidate, setting),
      reasons: [
        ...whyThisKey(option, picks, search),
        evenness(skew, buckets),
        ...sorted.reasons,
        ...costs(option, part, setting),
      ],
    });
  }
  return recommendations.sort((a, b) => b.savedBytes - b.writeBytes - (a.savedBytes - a.writeBytes));
}
