import { formatDuration, formatList } from "../../common/format.ts";
import { isWithin } from "../../common/lists.ts";
import { isTodays, type Picks } from "./candidates.ts";
import { advisedProposal, type Choice, type Proposal, type Recommendation } from "./choice.ts";
import { forecastProposal, placementsOf, weighQueries } from "./forecast.ts";
import { closeRival, proposalOf, recommend } from "./recommendations.ts";
import { rejections } from "./rejections.ts";
import { whyRivalLeads } from "./rival-lead.ts";
import { rulesOfThumb } from "./rivals.ts";
import { LayoutSearch } from "./search.ts";
import { type ChoiceRequest, idOf, keyText, type Setting, settingOf } from "./setting.ts";
import { chooseSort } from "./sort-key.ts";
import { quickVeto, skewVeto } from "./vetoes.ts";

/** The best layout with the other key of the weightiest close call. */
async function runnerUp(advice: Recommendation[], picks: Picks, search: LayoutSearch, setting: Setting) {
  for (const { table } of advice) {
    const chosen = picks.get(table)?.candidate;
    const rival = chosen && closeRival(chosen, search);
    const others = rival && (await search.best(rival));
    if (!others) continue;
    const proposal = proposalOf(others, setting);
    for (const [name, { candidate, arrangement }] of others) {
      proposal[name] = (await chooseSort(candidate.table, proposal[name] ?? arrangement, setting)).arrangement;
    }
    return { "runner-up": proposal };
  }
  return undefined;
}

/** What speaks against the keys that tables have today, where the workload shuffles enough of them to care. */
async function faultsOfToday(search: LayoutSearch, setting: Setting): Promise<string[]> {
  const notes: string[] = [];
  const today = placementsOf({}, setting);
  const largest = Math.max(...setting.used.map(({ storedBytes }) => storedBytes));
  for (const candidate of search.candidates.filter(isTodays)) {
    const { table, key } = candidate;
    const buckets = today(table.name)?.buckets ?? 1;
    // However a small table is spread, no query waits for it.
    if (table.storedBytes < largest / 100 || buckets === 1) continue;
    const quick = await quickVeto(candidate, buckets, setting);
    const skew = quick ? null : await search.measure(candidate, buckets);
    const veto = skew ? await skewVeto(candidate, skew, setting) : quick;
    if (veto) notes.push(`Today's key of ${table.name}, ${keyText(key)}, would not be advised. ${veto.reason}`);
  }
  return notes;
}

/** Spark's and Doris' are comments, and StarRocks' and Doris' follow JOIN. */
const JOIN_HINT =
  /\/\*\+[^*]*\b(BROADCAST(JOIN)?|MAPJOIN|SHUFFLE_REPLICATE_NL|LEADING)\s*\(|\bJOIN\s*\[\s*(SHUFFLE|BROADCAST|BUCKET)\b/i;

function hintsInTheWay(advice: Recommendation[], { queries }: Setting): string[] {
  const helped = new Set(advice.flatMap(({ helps }) => helps));
  const hinted = queries.flatMap(({ pattern: { name, sql } }) => (helped.has(name) && JOIN_HINT.test(sql) ? name : []));
  if (hinted.length === 0) return [];
  return [
    `The savings of ${formatList(hinted)} are estimated without join hints, which can keep the engine from using a key. Remove the hints when you apply the advice.`,
  ];
}

function joinsOnPartOfKey(proposal: Proposal, setting: Setting): boolean {
  const placements = placementsOf(proposal, setting);
  return setting.demands.some(({ table, columns, operator }) => {
    const key = placements(table)?.key;
    return operator === "join" && key && isWithin(key, columns) && !isWithin(columns, key);
  });
}

function gatherCasts({ queries }: Setting): Choice["casts"] {
  const casts = new Map<string, Choice["casts"][number]>();
  for (const { movement, runs, pattern } of queries) {
    for (const cast of movement.casts) {
      const id = idOf(cast.table, [cast.column, cast.comparison]);
      const { bytes = 0, queries: names = [] } = casts.get(id) ?? {};
      casts.set(id, { ...cast, bytes: bytes + runs * cast.bytes, queries: [...new Set([...names, pattern.name])] });
    }
  }
  return [...casts.values()].sort((a, b) => b.bytes - a.bytes);
}

/** The keys, counts and sort orders with which the workload moves least, and why the others lost. */
export async function chooseLayout(request: ChoiceRequest): Promise<Choice> {
  const { weighed, unstable, notes } = weighQueries(request);
  const setting = settingOf(request, weighed);
  const search = new LayoutSearch(setting);
  const picks = (await search.best()) as Picks;
  const recommendations = await recommend(picks, search, setting);
  const advice = advisedProposal({ recommendations });
  const rivals = { ...rulesOfThumb(setting), ...(await runnerUp(recommendations, picks, search, setting)) };
  // Rivals run with the advice's settings, and must not lose for want of one.
  const compared = picks.size > 0 ? [advice, ...Object.values(rivals)] : [advice];
  const needsSettings = compared.some((proposal) => joinsOnPartOfKey(proposal, setting));

  notes.push(...hintsInTheWay(recommendations, setting), ...(await faultsOfToday(search, setting)));
  const rejected = rejections(picks, search, setting);
  notes.push(...Object.entries(rivals).flatMap((rival) => whyRivalLeads(rival, advice, rejected, setting) ?? []));
  if (!search.exact) {
    notes.push(
      `The search stopped at its limit of ${formatDuration(request.timeLimitMs)}. This is the best layout that it had found, and there may be a better one.`,
    );
  }
  return {
    recommendations,
    rejected,
    settings: (needsSettings && request.engine.bucketing.advice.movement.subsetSettings) || {},
    forecasts: forecastProposal(request, advice),
    unstable,
    casts: gatherCasts(setting),
    rivals,
    exact: search.exact,
    notes,
  };
}
