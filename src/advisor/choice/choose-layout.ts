import { formatDuration, formatList } from "../../common/format.ts";
import { isWithin } from "../../common/lists.ts";
import { isCurrentKey, type Picks } from "./candidates.ts";
import { advisedProposal, type Choice, type Proposal, type Recommendation } from "./choice.ts";
import { type ChoiceContext, type ChoiceRequest, contextOf, idOf, keyText } from "./context.ts";
import { forecastProposal, placementsOf, weighQueries } from "./forecast.ts";
import { checkSkew, checkStatistics } from "./key-checks.ts";
import { naiveBaselines } from "./naive-baselines.ts";
import { proposalOf, recommend, runnerUpKey } from "./recommendations.ts";
import { rejections } from "./rejections.ts";
import { LayoutSearch } from "./search.ts";
import { chooseSort } from "./sort-key.ts";
import { whyNotAdvised } from "./why-not-advised.ts";

/** The best layout that uses the second-best key of the close call with the largest saving. */
async function runnerUp(advice: Recommendation[], picks: Picks, search: LayoutSearch, context: ChoiceContext) {
  for (const { table } of advice) {
    const chosen = picks.get(table)?.candidate;
    const secondKey = chosen && runnerUpKey(chosen, search);
    const others = secondKey && (await search.best(secondKey));
    if (!others) continue;
    const proposal = proposalOf(others, context);
    for (const [name, { candidate, design }] of others) {
      proposal[name] = (await chooseSort(candidate.table, proposal[name] ?? design, context)).design;
    }
    return { "runner-up": proposal };
  }
  return undefined;
}

/** Why the current keys of the larger tables would be rejected. */
async function currentKeyWarnings(search: LayoutSearch, context: ChoiceContext): Promise<string[]> {
  const notes: string[] = [];
  const today = placementsOf({}, context);
  const largest = Math.max(...context.used.map(({ storedBytes }) => storedBytes));
  for (const candidate of search.candidates.filter(isCurrentKey)) {
    const { table, key } = candidate;
    const buckets = today(table.name)?.buckets ?? 1;
    // No query waits for a small table, however skewed it is.
    if (table.storedBytes < largest / 100 || buckets === 1) continue;
    const quick = await checkStatistics(candidate, buckets, context);
    const skew = quick ? null : await search.measure(candidate, buckets);
    const rejection = skew ? await checkSkew(candidate, skew, context) : quick;
    if (rejection)
      notes.push(`The current key of ${table.name}, ${keyText(key)}, would not be advised. ${rejection.reason}`);
  }
  return notes;
}

/** Spark's and Doris' are comments, and StarRocks' and Doris' follow JOIN. */
const JOIN_HINT =
  /\/\*\+[^*]*\b(BROADCAST(JOIN)?|MAPJOIN|SHUFFLE_REPLICATE_NL|LEADING)\s*\(|\bJOIN\s*\[\s*(SHUFFLE|BROADCAST|BUCKET)\b/i;

function joinHintWarnings(advice: Recommendation[], { queries }: ChoiceContext): string[] {
  const helped = new Set(advice.flatMap(({ helps }) => helps));
  const hinted = queries.flatMap(({ pattern: { name, sql } }) => (helped.has(name) && JOIN_HINT.test(sql) ? name : []));
  if (hinted.length === 0) return [];
  return [
    `The savings of ${formatList(hinted)} are estimated without join hints, which can keep the engine from using a key. Remove the hints when you apply the advice.`,
  ];
}

function joinsOnPartOfKey(proposal: Proposal, context: ChoiceContext): boolean {
  const placements = placementsOf(proposal, context);
  return context.requirements.some(({ table, columns, operator }) => {
    const key = placements(table)?.key;
    return operator === "join" && key && isWithin(key, columns) && !isWithin(columns, key);
  });
}

function gatherCasts({ queries }: ChoiceContext): Choice["casts"] {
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
  const { weighted, unstable, notes } = weighQueries(request);
  const context = contextOf(request, weighted);
  const search = new LayoutSearch(context);
  const picks = (await search.best()) as Picks;
  const recommendations = await recommend(picks, search, context);
  const advice = advisedProposal({ recommendations });
  const alternatives = { ...naiveBaselines(context), ...(await runnerUp(recommendations, picks, search, context)) };
  // The alternatives run with the advice's settings, and must not lose because one is missing.
  const compared = picks.size > 0 ? [advice, ...Object.values(alternatives)] : [advice];
  const needsSettings = compared.some((proposal) => joinsOnPartOfKey(proposal, context));

  notes.push(...joinHintWarnings(recommendations, context), ...(await currentKeyWarnings(search, context)));
  const rejected = rejections(picks, search, context);
  notes.push(...Object.entries(alternatives).flatMap((each) => whyNotAdvised(each, advice, rejected, context) ?? []));
  if (!search.exact) {
    notes.push(
      `The search stopped at its limit of ${formatDuration(request.timeLimitMs)}. This is the best layout that it had found, and there may be a better one.`,
    );
  }
  return {
    recommendations,
    rejected,
    settings: needsSettings ? request.engine.bucketing.advice.movement.subsetSettings : {},
    forecasts: forecastProposal(request, advice),
    unstable,
    casts: gatherCasts(context),
    alternatives,
    exact: search.exact,
    notes,
  };
}
