import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameSet, sumOf } from "../../common/lists.ts";
import type { Proposal, Rejection } from "./choice.ts";
import { type ChoiceContext, keyText } from "./context.ts";
import { placementsOf, workloadBytes } from "./forecast.ts";
import { countedBytes } from "./search.ts";

const REFUSALS: Rejection["cause"][] = ["skewed", "nulls", "few-values", "engine", "unproven", "unused", "undecided"];

/** Why a rival that is forecast to move less is not the advice. Undefined unless it leads. */
export function whyNotAdvised(
  [name, rival]: [string, Proposal],
  advice: Proposal,
  rejected: readonly Rejection[],
  context: ChoiceContext,
): string | undefined {
  const { queries, minSaving } = context;
  const [today, advised, other] = [
    placementsOf({}, context),
    placementsOf(advice, context),
    placementsOf(rival, context),
  ];
  const lead = workloadBytes(queries, advised) - workloadBytes(queries, other);
  if (lead <= minSaving) return undefined;
  const countedLead = sumOf(queries, ({ runs, movement }) =>
    sumOf(movement.steps, (step) => {
      const bytes = countedBytes(step, today);
      return runs * (bytes(advised) - bytes(other));
    }),
  );
  const refused = rejected
    .filter(({ table, key, cause }) => REFUSALS.includes(cause) && isSameSet(rival[table]?.hash ?? [], key))
    .map(({ table, key }) => `${table} ${keyText(key)}`);
  const rewrites = Object.keys(rival).length - Object.keys(advice).length;
  const reasons = [
    `The ${name} layout is forecast to move ${formatBytes(lead)} less than the advice.`,
    refused.length > 0 && `It hashes ${formatList(refused)}, which the advice refuses: see the rejected keys.`,
    lead - countedLead > minSaving &&
      `Its aggregates send ${formatBytes(lead - countedLead)} less, as each task holds more of a group. They still shuffle, and no key is advised for that.`,
    countedLead > minSaving &&
      refused.length === 0 &&
      (countedLead <= rewrites * minSaving
        ? `It takes ${plural(rewrites, "more rewrite")}, and each must save ${formatBytes(minSaving)}.`
        : "The search did not try its keys with these bucket counts. Measure both with --verify --rivals."),
  ];
  return reasons.filter(Boolean).join(" ");
}
