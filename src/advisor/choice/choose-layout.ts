import { formatDuration, formatList } from "../../common/format.ts";
import { isSameSet, isWithin } from "../../common/lists.ts";
import { advisedProposal, type Choice, type Proposal, type Recommendation, type Rejection } from "./choice.ts";
import { type ChoiceContext, type ChoiceRequest, contextOf, keyText, timeText } from "./context.ts";
import { forecast, placementsOf, placementsUnder, workloadMs } from "./forecast.ts";
import { decisiveGuesses } from "./guesses.ts";
import { naiveBaselines } from "./naive-baselines.ts";
import type { Option, Picks } from "./options.ts";
import { recommend, withoutIdleGroups } from "./recommendations.ts";
import { rejections } from "./rejections.ts";
import { LayoutSearch } from "./search.ts";
import { castKeys } from "./unusable-keys.ts";
import { brokenColocations, joinHintWarnings, tableWarnings } from "./warnings.ts";

/** Another key is a close call if it adds no more than these shares of the table's saving and of the workload's time. */
const CLOSE = { ofSaving: 1 / 3, ofTime: 0.1 };
/** A naive layout is worth a note if it is this much quicker than the advice. */
const NOTABLE_LEAD = 0.05;

/** Notes the first close call among the recommendations' keys, and returns the layout with the other key. */
async function runnerUp(advice: Recommendation[], picks: Picks, search: LayoutSearch, context: ChoiceContext) {
  for (const { table, key, savedMs, reasons } of advice) {
    const rivals = search
      .shortlist((picks.get(table) as Option).candidate.table)
      .filter((other) => !isWithin(other.key, key) && !isWithin(key, other.key))
      .map((candidate) => search.switchedTo(candidate, picks))
      .map((layout) => ({ layout, option: layout.get(table), extraMs: search.ms(layout) - search.ms(picks) }))
      .sort((a, b) => a.extraMs - b.extraMs);
    const most = Math.min(CLOSE.ofSaving * savedMs, CLOSE.ofTime * search.ms(picks));
    for (const { layout, option, extraMs } of rivals.filter((each) => Math.abs(each.extraMs) <= most)) {
      for (const each of layout.values()) await search.check(each);
      if (!option || [...layout.values()].some((each) => search.rejected.has(each))) continue;
      reasons.push(
        `It is a close call: with ${keyText(option.candidate.key)}, the workload's time would differ by only ${timeText(Math.abs(extraMs))}. Measure both with --verify --rivals.`,
      );
      const designs = [...withoutIdleGroups(layout, context)].map(([name, { design }]) => [name, design] as const);
      return { "runner-up": Object.fromEntries(designs) };
    }
  }
  return undefined;
}

/** Why a naive layout is not the advice, where it is estimated to be quicker. */
function whyNotAdvised(
  [name, naive]: [string, Proposal],
  advisedMs: number,
  rejected: Rejection[],
  context: ChoiceContext,
) {
  const lead = advisedMs - workloadMs(context.queries, placementsOf(naive, context));
  if (lead <= NOTABLE_LEAD * advisedMs) return [];
  const refused = rejected
    .filter(({ table, key }) => isSameSet(naive[table]?.hash ?? [], key))
    .map(({ table, key }) => `${table} ${keyText(key)}`);
  const why =
    refused.length > 0
      ? `It hashes ${formatList(refused)}: see the rejected keys.`
      : "Its keys or bucket counts were not among the candidates, or save too little to pay for rewriting the tables.";
  return `The ${name} layout is estimated to take ${timeText(lead)} less than the advice. ${why}`;
}

function joinsOnPartOfKey(proposal: Proposal, context: ChoiceContext): boolean {
  const placements = placementsOf(proposal, context);
  return context.requirements.some(({ table, columns, operator }) => {
    const key = placements(table)?.key;
    return operator === "join" && key?.length && isWithin(key, columns) && !isWithin(columns, key);
  });
}

/** The designs with which the workload takes least time, net of their rewrites, and why the others lost. */
export async function chooseLayout(request: ChoiceRequest): Promise<Choice> {
  const context = contextOf(request);
  const { queries, today, rules, unstable, notes } = context;
  const search = new LayoutSearch(context);
  const picks = await search.best();
  const final = withoutIdleGroups(picks, context);
  const recommendations = await recommend(final, context);
  const advice = advisedProposal({ recommendations });
  const naive = naiveBaselines(context);
  const alternatives = { ...naive, ...(await runnerUp(recommendations, picks, search, context)) };
  // The alternatives run with the advice's settings, and must not lose because one is missing.
  const compared = picks.size > 0 ? [advice, ...Object.values(alternatives)] : [advice];
  const needsSettings = compared.some((proposal) => joinsOnPartOfKey(proposal, context));

  const forecasts = forecast(queries, today, placementsUnder(final, context), context);
  const rejected = rejections(picks, search, context);
  notes.push(
    ...joinHintWarnings(recommendations, context),
    ...Object.entries(naive).flatMap((each) => whyNotAdvised(each, search.ms(picks), rejected, context)),
  );
  if (!search.exact) {
    notes.push(
      `The search stopped at its limit of ${formatDuration(request.timeLimitMs)}. This is the best layout that it had found, and there may be a better one.`,
    );
  }
  return {
    recommendations,
    rejected,
    settings: needsSettings ? rules.subsetSettings : {},
    forecasts,
    unstable,
    casts: castKeys(context),
    warnings: await tableWarnings(final, context),
    brokenColocations: brokenColocations(final, forecasts, context),
    guesses: await decisiveGuesses(request, picks, context),
    alternatives,
    exact: search.exact,
    notes,
  };
}
