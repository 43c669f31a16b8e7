import { ALPHA, hodgesLehmann, holm, type Interval, normalQuantile, signedRankP } from "./statistics.ts";

/** A difference under 5% is not worth rewriting a table for, however sure we are of it. */
export const THRESHOLD = 0.05;
/** The chance that any layout is wrongly called faster or slower than the baseline, on any query of a run. */
export const VERDICT_ALPHA = 0.02;
export const MAX_ROUNDS = 500;
export const LOG_THRESHOLD = Math.log(1 + THRESHOLD);

/** Milliseconds by round. */
export type Series = ReadonlyMap<number, number>;

export interface Comparison {
  /** Time over the reference's. */
  ratio: number;
  interval: Interval | null;
  /** Corrected for the other comparisons of its family. */
  p: number;
  rounds: number;
  verdict: "faster" | "slower" | "same" | "inconclusive";
  /** For an inconclusive one: about how many rounds would settle it, or null if `MAX_ROUNDS` would not. */
  roundsNeeded: number | null;
}

/** A difference of log times, as a test found it. */
export interface Shift {
  estimate: number;
  interval: Interval | null;
  p: number;
  rounds: number;
}

function verdictOn({ estimate, interval, p }: Shift, alpha: number): Comparison["verdict"] {
  if (p <= alpha && Math.abs(estimate) > LOG_THRESHOLD) return estimate < 0 ? "faster" : "slower";
  return interval && interval.low >= -LOG_THRESHOLD && interval.high <= LOG_THRESHOLD ? "same" : "inconclusive";
}

/**
 * The one rule for verdicts, whether the samples were paired or not. `p` is already corrected. `gap` is a log ratio
 * that loads of one design were seen to differ by: no smaller shift counts, and no interval is narrower either way.
 */
export function judgeShift(shift: Shift, roundsToSettle: () => number | null, alpha = ALPHA, gap = 0): Comparison {
  const { estimate, p, rounds } = shift;
  const interval = shift.interval && {
    low: Math.min(shift.interval.low, estimate - gap),
    high: Math.max(shift.interval.high, estimate + gap),
  };
  const verdict = verdictOn({ ...shift, interval, p: Math.abs(estimate) > gap ? p : 1 }, alpha);
  // Where the samples alone would give a verdict, more of them do not help.
  const needsRounds = verdict === "inconclusive" && verdictOn(shift, alpha) === "inconclusive";
  return {
    ratio: Math.exp(estimate),
    interval: interval && { low: Math.exp(interval.low), high: Math.exp(interval.high) },
    p,
    rounds,
    verdict,
    roundsNeeded: needsRounds ? roundsToSettle() : null,
  };
}

/** With r rounds no p-value is below 2/2^r, so a family of comparisons needs this many for any verdict. */
export function fewestRounds(comparisons: number, alpha = VERDICT_ALPHA): number {
  return Math.ceil(Math.log2((2 * Math.max(1, comparisons)) / alpha));
}

/**
 * The half-width that a 95% interval must shrink to for a verdict: small enough to exclude no change after the
 * correction for the family, or, for a small estimate, to fit inside the threshold.
 */
export function decisiveHalfWidth(estimate: number, correctedAlpha: number): number {
  const size = Math.abs(estimate);
  if (size <= LOG_THRESHOLD) return LOG_THRESHOLD - size;
  return (size * normalQuantile(ALPHA)) / normalQuantile(correctedAlpha);
}

/** An interval narrows with the square root of the rounds. */
function roundsNeeded({ estimate, interval, rounds }: Shift, family: number, alpha: number): number | null {
  const floor = Math.max(rounds + 1, fewestRounds(family, alpha));
  if (!interval) return floor;
  const room = decisiveHalfWidth(estimate, alpha / family);
  const needed = Math.max(floor, Math.ceil(rounds * ((interval.high - interval.low) / 2 / room) ** 2));
  return needed <= MAX_ROUNDS ? needed : null;
}

export function logRatios(series: Series, reference: Series): number[] {
  return [...series].flatMap(([round, ms]) => {
    const other = reference.get(round);
    return other === undefined ? [] : [Math.log(ms / other)];
  });
}

/** Judges one family of comparisons on each round's log ratio. A pair with no round in common gives undefined. */
export function compareFamily(
  pairs: readonly (readonly [series: Series, reference: Series, gap?: number])[],
  alpha = ALPHA,
): (Comparison | undefined)[] {
  const differences = pairs.map(([series, reference]) => logRatios(series, reference));
  const pValues = holm(differences.map(signedRankP));
  return differences.map((logs, index) => {
    if (logs.length === 0) return undefined;
    const shift = { ...hodgesLehmann(logs), p: pValues[index] ?? 1, rounds: logs.length };
    return judgeShift(shift, () => roundsNeeded(shift, pairs.length, alpha), alpha, pairs[index]?.[2]);
  });
}
