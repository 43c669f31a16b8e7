import jStat from "jstat";
import type { MachineShift } from "./machine-speed.ts";
import { ALPHA, holm, median, normalQuantile } from "./statistics.ts";
import { type Comparison, decisiveHalfWidth, judgeShift, MAX_ROUNDS, type Shift } from "./verdict.ts";

/**
 * The standard deviation of a cell's log time from one identical run to the next, beyond what its samples show.
 * Each run has a shift of this size, so the log ratio of two runs varies by √2 times as much. docs/compare.md
 * has the measurement.
 */
export const RUN_TO_RUN = 0.1;

/** The same where a control workload has measured the machine. What is left is the engine's own start and load. */
export const RUN_TO_RUN_BEYOND_CONTROL = 0.03;

/** Past 100 rounds a side the exact distribution takes seconds, and the normal one is as good. */
const MOST_EXACT_PAIRS = 10_000;
const NEGLIGIBLE_CHANCE = 1e-15;
const LOG_PRECISION = 1e-7;

/** The log ratio that a comparison must pass however many rounds it has, in a family of this size. */
export const noiseFloor = (runToRun: number, family = 1): number =>
  normalQuantile(ALPHA / family) * Math.SQRT2 * runToRun;

/** Whether samples of these sizes can give a verdict at all, in a family of this size. */
export const permitsVerdict = (m: number, n: number, family: number): boolean =>
  2 / jStat.combination(m + n, m) <= ALPHA / family;

/** The largest of all values is from the first sample, and then above all of the second, or it is not. */
function exactChances(m: number, n: number): Float64Array {
  const bySecondSize = Array.from({ length: n + 1 }, () => Float64Array.of(1));
  let chances = Float64Array.of(1);
  for (let first = 1; first <= m; first++) {
    chances = Float64Array.of(1);
    for (let second = 1; second <= n; second++) {
      const [lessFirst, lessSecond] = [bySecondSize[second], chances];
      chances = new Float64Array(first * second + 1);
      for (let u = 0; u < chances.length; u++) {
        const above = u < second ? 0 : (lessFirst?.[u - second] ?? 0);
        chances[u] = (first * above + second * (lessSecond[u] ?? 0)) / (first + second);
      }
      bySecondSize[second] = chances;
    }
  }
  return chances;
}

function normalChances(m: number, n: number): Float64Array {
  const below = (u: number) => jStat.normal.cdf(u, (m * n) / 2, Math.sqrt((m * n * (m + n + 1)) / 12));
  return Float64Array.from({ length: m * n + 1 }, (_, u) => below(u + 0.5) - below(u - 0.5));
}

const chancesBySizes = new Map<string, Float64Array>();

/** P(U = u) for every u, for Mann-Whitney's U of two samples from one distribution. */
export function rankSumChances(m: number, n: number): Float64Array {
  const compute = m * n > MOST_EXACT_PAIRS ? normalChances : exactChances;
  const chances = chancesBySizes.get(`${m},${n}`) ?? compute(m, n);
  chancesBySizes.set(`${m},${n}`, chances);
  return chances;
}

/**
 * One side of the test. With chance P(U = u), the shift between the samples lies just above the u-th smallest of
 * their pairwise differences. The runs' own shifts blur each of these by a normal error. With no blur this is the
 * exact Mann-Whitney test, in which a tie counts against a difference.
 */
function lowerSide(differences: readonly number[], chances: Float64Array, blur: number) {
  const sorted = differences.toSorted((a, b) => a - b);
  const unbounded = chances[0] ?? 1;
  const steps = sorted
    .map((at, index) => ({ at, chance: chances[index + 1] ?? 0 }))
    .filter(({ chance }) => chance > NEGLIGIBLE_CHANCE);
  const reached = (shift: number, at: number) => (blur > 0 ? jStat.normal.cdf(shift, at, blur) : Number(shift >= at));
  const chanceBelow = (shift: number) =>
    steps.reduce((sum, { at, chance }) => sum + chance * reached(shift, at), unbounded);

  function bound(): number | null {
    if (unbounded >= ALPHA / 2) return null;
    let [low, high] = [(sorted[0] ?? 0) - 6 * blur, sorted.at(-1) ?? 0];
    while (high - low > LOG_PRECISION) {
      const middle = (low + high) / 2;
      if (chanceBelow(middle) > ALPHA / 2) high = middle;
      else low = middle;
    }
    return high;
  }
  return { p: chanceBelow(0), bound: bound() };
}

const logDifferences = (times: readonly number[], reference: readonly number[]): number[] =>
  times.flatMap((ms) => reference.map((other) => Math.log(ms / other)));

/** The estimate of `logShift` alone. */
export const unpairedShift = (times: readonly number[], reference: readonly number[]): number =>
  median(logDifferences(times, reference));

/** The Hodges-Lehmann shift of log times, with the interval that inverts its two-sided test. */
function logShift(times: readonly number[], reference: readonly number[], runToRun: number): Shift {
  const differences = logDifferences(times, reference);
  const chances = rankSumChances(times.length, reference.length);
  const side = (sign: number) =>
    lowerSide(
      differences.map((each) => sign * each),
      chances,
      Math.SQRT2 * runToRun,
    );
  const [lower, upper] = [side(1), side(-1)];
  return {
    estimate: median(differences),
    interval: lower.bound === null || upper.bound === null ? null : { low: lower.bound, high: -upper.bound },
    p: Math.min(1, 2 * Math.min(lower.p, upper.p)),
    rounds: Math.min(times.length, reference.length),
  };
}

/** Only the samples' part of an interval narrows with more rounds. Null when the allowance alone is too wide. */
function roundsNeeded({ estimate, interval, rounds }: Shift, runToRun: number, family: number): number | null {
  const room = decisiveHalfWidth(estimate, ALPHA / family);
  const fixed = noiseFloor(runToRun) ** 2;
  if (room ** 2 <= fixed) return null;
  const sampled = interval ? ((interval.high - interval.low) / 2) ** 2 - fixed : 0;
  let needed = Math.max(rounds + 1, Math.ceil((rounds * sampled) / (room ** 2 - fixed)));
  while (needed <= MAX_ROUNDS && !permitsVerdict(needed, needed, family)) needed++;
  return needed <= MAX_ROUNDS ? needed : null;
}

/** The allowance for each of two runs, with its half of the error in the machine's shift between them. */
export const withMachineError = (runToRun: number, machine: MachineShift | undefined): number =>
  Math.hypot(runToRun, (machine?.error ?? 0) / Math.SQRT2);

/** What is known of a pair's noise beside its samples. `gap` is as for `judgeShift`. */
interface KnownNoise {
  gap?: number;
  machine?: MachineShift;
}

/** Judges one family of comparisons between times that share no rounds. A pair with an empty side gives undefined. */
export function compareUnpaired(
  pairs: readonly (readonly [times: number[], referenceTimes: number[], known?: KnownNoise])[],
  runToRun = RUN_TO_RUN,
): (Comparison | undefined)[] {
  const tests = pairs.map(([times, reference, { gap, machine } = {}]) => {
    if (times.length === 0 || reference.length === 0) return undefined;
    const allowance = withMachineError(runToRun, machine);
    const adjusted = times.map((ms) => ms / Math.exp(machine?.estimate ?? 0));
    return { shift: logShift(adjusted, reference, allowance), allowance, gap };
  });
  const family = tests.filter((test) => test !== undefined);
  const pValues = holm(family.map(({ shift }) => shift.p));
  return tests.map((test) => {
    if (!test) return undefined;
    const { shift, allowance, gap } = test;
    const p = pValues[family.indexOf(test)] ?? 1;
    return judgeShift({ ...shift, p }, () => roundsNeeded(shift, allowance, family.length), ALPHA, gap);
  });
}
