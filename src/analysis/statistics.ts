import jStat from "jstat";
import { sum } from "../common/lists.ts";

export const ALPHA = 0.05;

export interface Interval {
  low: number;
  high: number;
}

const ascending = (values: readonly number[]): number[] => values.toSorted((a, b) => a - b);
const at = (values: ArrayLike<number>, index: number): number => values[index] ?? Number.NaN;

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** With linear interpolation between neighbours. */
export function quantile(values: readonly number[], share: number): number {
  const sorted = ascending(values);
  const position = share * (sorted.length - 1);
  const below = at(sorted, Math.floor(position));
  return below + (at(sorted, Math.ceil(position)) - below) * (position % 1);
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

const cumulativeByWeights = new Map<string, Float64Array>();

/** P(sum ≤ s) for every s, when each whole weight joins the sum with probability 1/2. */
function subsetSumCumulative(weights: readonly number[]): Float64Array {
  const key = ascending(weights).join();
  const known = cumulativeByWeights.get(key);
  if (known) return known;
  const chance = new Float64Array(sum(weights) + 1);
  chance[0] = 1;
  let reach = 0;
  for (const weight of weights) {
    reach += weight;
    for (let total = reach; total >= 0; total--) {
      const withWeight = total >= weight ? at(chance, total - weight) : 0;
      chance[total] = (at(chance, total) + withWeight) / 2;
    }
  }
  for (let total = 1; total <= reach; total++) chance[total] = at(chance, total) + at(chance, total - 1);
  cumulativeByWeights.set(key, chance);
  return chance;
}

/** The largest statistic that a two-sided test still rejects, or -1 when none is rare enough. */
export const criticalValue = (cumulative: Float64Array, alpha: number): number =>
  cumulative.findLastIndex((chance) => chance <= alpha / 2);

export function signedRankCriticalValue(pairs: number, alpha = ALPHA): number {
  return criticalValue(subsetSumCumulative(Array.from({ length: pairs }, (_, index) => index + 1)), alpha);
}

/** Wilcoxon's signed-rank test, exact and two-sided. Zeros are dropped and ties share their mean rank. */
export function signedRankP(differences: readonly number[]): number {
  const nonZero = differences.filter((difference) => difference !== 0);
  const sizes = ascending(nonZero.map(Math.abs));
  // Doubled, so that a mean rank is a whole number.
  const ranks = nonZero.map((each) => sizes.indexOf(Math.abs(each)) + sizes.lastIndexOf(Math.abs(each)) + 2);
  const rankSum = (sign: number) => sum(ranks.filter((_, index) => Math.sign(at(nonZero, index)) === sign));
  const statistic = Math.min(rankSum(1), rankSum(-1));
  return Math.min(1, 2 * at(subsetSumCumulative(ranks), statistic));
}

/** The range of `values` without the `skip` smallest and the `skip` largest. */
function innerInterval(values: readonly number[], skip: number): Interval | null {
  const sorted = ascending(values);
  return skip < 0 ? null : { low: at(sorted, skip), high: at(sorted, sorted.length - 1 - skip) };
}

/** The median of all pairwise means, with its 95% interval. Under six values there is no such interval. */
export function hodgesLehmann(differences: readonly number[]): { estimate: number; interval: Interval | null } {
  const means = differences.flatMap((first, index) => differences.slice(index).map((second) => (first + second) / 2));
  return { estimate: median(means), interval: innerInterval(means, signedRankCriticalValue(differences.length)) };
}

/** For a two-sided level. */
export const normalQuantile = (alpha: number): number => jStat.normal.inv(1 - alpha / 2, 0, 1);

export const tQuantile = (degreesOfFreedom: number): number => jStat.studentt.inv(1 - ALPHA / 2, degreesOfFreedom);

/** The typical log of some times, and the variance that they show of it: none, when they are too few for an interval. */
export function locate(times: readonly number[]): { at: number; variance: number } {
  const { estimate, interval } = hodgesLehmann(times.map(Math.log));
  const error = interval ? (interval.high - interval.low) / 2 / tQuantile(times.length - 1) : 0;
  return { at: estimate, variance: error ** 2 };
}

/** A 95% interval from order statistics, which assumes nothing of the distribution. */
export function medianInterval(values: readonly number[]): Interval | null {
  return innerInterval(values, criticalValue(subsetSumCumulative(values.map(() => 1)), ALPHA));
}

/** Holm's step-down correction, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = new Array<number>(pValues.length);
  let floor = 0;
  const smallestFirst = [...pValues.entries()].sort(([, a], [, b]) => a - b);
  for (const [rank, [index, p]] of smallestFirst.entries()) {
    floor = Math.max(floor, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** Beyond Tukey's outer fences: three interquartile ranges past a quartile. */
export function outliers(values: readonly number[]): number[] {
  const [first, third] = [quantile(values, 0.25), quantile(values, 0.75)];
  return values.filter((value) => value < first - 3 * (third - first) || value > third + 3 * (third - first));
}
