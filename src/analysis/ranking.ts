import { ALPHA, mean } from "./statistics.ts";
import { type Comparison, compareFamily, type Series } from "./verdict.ts";

export interface Entrant {
  name: string;
  /** One per task. */
  series: Series[];
  /** Entrants that are physically the same share it. */
  physical: string;
}

export interface Ranked {
  name: string;
  /** Over all tasks; undefined for the baseline itself, or when the baseline is unranked. */
  overBaseline: Comparison | undefined;
  /** The leader, and every entrant that no other beats. */
  leads: boolean;
}

/** Each round's geometric mean over the tasks, for the rounds that all tasks have. */
function overall(series: Series[]): Series {
  const rounds = [...(series[0]?.keys() ?? [])].filter((round) => series.every((each) => each.has(round)));
  return new Map(rounds.map((round) => [round, Math.exp(mean(series.map((each) => Math.log(each.get(round) ?? 0))))]));
}

/** The leader is picked after the fact, so all pairs of rivals are corrected for, on top of those with the baseline. */
export const RIVALS_ALPHA = ALPHA / 2;

/** Fastest first. */
export function rank(entrants: readonly Entrant[], baseline: string): Ranked[] {
  const field = entrants
    .map((entrant) => ({ ...entrant, times: overall(entrant.series) }))
    .filter(({ times }) => times.size > 0);
  const reference = field.find(({ name }) => name === baseline) ?? field[0];
  if (!reference) return [];

  const rivals = field.filter((entrant) => entrant !== reference);
  const withReference = rivals.map((rival) => [rival, reference] as const);
  const amongRivals = rivals.flatMap((first, index) =>
    rivals.slice(index + 1).map((second) => [first, second] as const),
  );
  const judge = (family: typeof amongRivals, alpha: number) =>
    compareFamily(
      family.map(([first, second]) => [first.times, second.times]),
      alpha,
    );
  const pairs = [...withReference, ...amongRivals];
  const comparisons = [...judge(withReference, ALPHA), ...judge(amongRivals, RIVALS_ALPHA)];
  const compare = (first: Entrant, second: Entrant) =>
    comparisons[pairs.findIndex(([a, b]) => a === first && b === second)];
  const beats = (first: Entrant, second: Entrant) =>
    compare(first, second)?.verdict === "faster" || compare(second, first)?.verdict === "slower";

  const sorted = field.toSorted((a, b) => (compare(a, reference)?.ratio ?? 1) - (compare(b, reference)?.ratio ?? 1));
  const leader = sorted[0] ?? reference;
  return sorted.map((entrant) => ({
    name: entrant.name,
    overBaseline: reference.name === baseline ? compare(entrant, reference) : undefined,
    leads:
      entrant.physical === leader.physical ||
      !field.some((other) => other.physical !== entrant.physical && beats(other, entrant)),
  }));
}
