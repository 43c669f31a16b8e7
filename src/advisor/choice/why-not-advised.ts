import { formatBytes, formatList, plural } from "../../common/format.ts";
import { isSameSet, sumOf } from "../../common/lists.ts";
import type { Proposal, Rejection } from "./choice.ts";
import { type ChoiceContext, keyText } from "./context.ts";
import { placementsOf, workloadBytes } from "./forecast.ts";
import { countedBytes } from "./search.ts";

const REFUSALS: Rejection["cause"][] = ["skewed", "nulls", "few-values", "engine", "unproven", "unused", "undecided"];

/** Why another layout is not the advice, although it is estimated to move less. Undefined if it does not move less. */
export function whyNotAdvised(
  [name, alternative]: [string, Proposal],
  advice: Proposal,
  rejected: readonly Rejection[],
  context: ChoiceContext,
): string | undefined {
  const { queries, minSaving } = context;
  const today = placementsOf({}, context);
  const advised = placementsOf(advice, context);
  const other = placementsOf(alternative, context);
  const lead = workloadBytes(queries, advised) - workloadBytes(queries, other);
  if (lead <= minSaving) return undefined;
  const countedLead = sumOf(queries, ({ runs, movement }) =>
    sumOf(movement.steps, (step) => {
      const bytes = countedBytes(step, today);
      return runs * (bytes(advised) - bytes(other));
    }),
  );
  const refused = rejected
    .filter(({ table, key, cause }) => REFUSALS.includes(cause) && isSameSet(alternative[table]?.hash ?? [], key))
    .map(({ table, key }) => `${table} ${keyText(key)}`);
  const rewrites = Object.keys(alternative).length - Object.keys(advice).length;
  const reasons = [`The ${name} layout is estimated to move ${formatBytes(lead)} less than the advice.`];
  if (refused.length > 0)
    reasons.push(`It hashes ${formatList(refused)}, which the advisor rejected: see the rejected keys.`);
  if (lead - countedLead > minSaving) {
    reasons.push(
      `Its partial aggregates send ${formatBytes(lead - countedLead)} less, because each task holds more rows of a group. They still shuffle, so that is no reason to advise a key.`,
    );
  }
  if (countedLead > minSaving && refused.length === 0) {
    reasons.push(
      countedLead <= rewrites * minSaving
        ? `It takes ${plural(rewrites, "more rewrite")}, and each must save ${formatBytes(minSaving)}.`
        : "The search did not try its keys with these bucket counts. Measure both with --verify --rivals.",
    );
  }
  return reasons.join(" ");
}
