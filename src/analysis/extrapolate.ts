import { sumOf } from "../common/lists.ts";
import { type Interval, normalQuantile } from "./statistics.ts";

export interface Observation {
  size: number;
  value: number;
  /** Its standard error, as a share of the value. Above zero. */
  error: number;
}

export interface Allowances {
  /** The part that grows may do so as size to a power this far from 1. */
  exponent: number;
  /** The standard deviation of a new measurement around the truth, as a share. */
  noise: number;
}

export interface Estimate extends Interval {
  value: number;
  /** The part that does not grow with the data. */
  fixed: number;
}

/** Of a 90% interval. */
const Z = normalQuantile(0.1);

/** Weighted least squares, with a slope that is never negative. `variance` is that of its value at `size`. */
function fitLine(observations: readonly Observation[], size: number) {
  // A figure of zero has no relative error, and would otherwise get all the weight.
  const least = Math.max(...observations.map(({ value }) => value)) / 100;
  const points = observations.map((each) => ({ ...each, weight: (Math.max(least, each.value) * each.error) ** -2 }));
  const weighted = (term: (point: Observation) => number) => sumOf(points, (point) => point.weight * term(point));
  const weight = weighted(() => 1);
  const meanSize = weighted((point) => point.size) / weight;
  const meanValue = weighted((point) => point.value) / weight;
  const spread = weighted((point) => (point.size - meanSize) ** 2);
  const slope = Math.max(0, weighted((point) => (point.size - meanSize) * point.value) / spread);
  const intercept = meanValue - slope * meanSize;
  // Points that lie further from the line than their errors allow show that those errors are too small.
  const misfit = weighted((point) => (point.value - intercept - slope * point.size) ** 2);
  const inflation = Math.max(1, misfit / Math.max(1, points.length - 2));
  return { intercept, slope, variance: inflation * (1 / weight + (size - meanSize) ** 2 / spread) };
}

/** A figure at `size`, as a fixed part and one in proportion to the size. It needs two smaller sizes, in ascending order. */
export function extrapolate(observations: readonly Observation[], size: number, allowed: Allowances): Estimate {
  const [previous, last] = observations.slice(-2) as [Observation, Observation];
  if (observations.every(({ value }) => value === 0)) return { value: 0, low: 0, high: 0, fixed: 0 };
  const { intercept, slope, variance } = fitLine(observations, size);
  const fixed = Math.max(0, intercept);
  const reach = size / last.size;
  // More data takes no less than was measured.
  const least = last.value * Math.exp(-Z * Math.hypot(last.error, allowed.noise));
  // After a jump, as when a partial aggregate stops reducing its rows, the smaller sizes would hold the line down.
  const hasJumped = intercept + slope * last.size < least;
  const value = hasJumped ? fixed + (last.value - fixed) * reach : intercept + slope * size;
  const noise = Z * Math.hypot(Math.sqrt(variance), allowed.noise * value);

  // Growth that is already faster than the data's is allowed to stay so.
  const seenExponent = Math.log(last.value / previous.value) / Math.log(last.size / previous.size);
  const excess = seenExponent > 1 ? Math.min(1, seenExponent - 1) : 0;
  const bend = (exponent: number) => (value - fixed) * (reach ** exponent - 1);

  const low = Math.max(least, value - Math.hypot(noise, bend(-allowed.exponent)));
  return { value, low, high: value + Math.hypot(noise, bend(allowed.exponent + excess)), fixed };
}
