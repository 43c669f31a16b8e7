import type { Skew, ValueShare } from "./measure-skew.ts";

/** Limits on the fullest bucket over the mean. */
const EVEN_UP_TO = 1.2;
const SKEWED_FROM = 2;
/** With n equal values to a bucket, chance alone adds about 3/√n to the fullest, which is 20% at this n. */
const FEW_VALUES_PER_BUCKET = 225;

export interface SkewJudgement {
  verdict: "even" | "uneven" | "skewed";
  /** Null for an even key. */
  cause: "nulls" | "hot-value" | "few-values" | "collisions" | null;
  /** For `nulls` and `hot-value`. */
  culprit: ValueShare | null;
}

/** A value far commoner than most that makes up at least half of the fullest bucket's excess. */
function findHotValue({ top, bucketRows, rows, maxOverMean, spread, distinct }: Skew): ValueShare | undefined {
  const mean = rows / bucketRows.length;
  const fullest = Math.round(maxOverMean * mean);
  // Of two or three values, a hot one would be in the median itself.
  const usual = (distinct > 3 ? spread?.median : spread?.min) ?? 0;
  return top.find(
    (each) => bucketRows[each.bucket] === fullest && each.rows >= (fullest - mean) / 2 && each.rows > 3 * usual,
  );
}

export function judgeSkew(skew: Skew): SkewJudgement {
  const { maxOverMean, emptyBuckets, distinct, bucketRows } = skew;
  if (maxOverMean <= EVEN_UP_TO && emptyBuckets === 0) return { verdict: "even", cause: null, culprit: null };
  const verdict = maxOverMean >= SKEWED_FROM ? "skewed" : "uneven";
  const culprit = findHotValue(skew);
  if (culprit) return { verdict, cause: culprit.value.every((part) => part === null) ? "nulls" : "hot-value", culprit };
  const cause = distinct < FEW_VALUES_PER_BUCKET * bucketRows.length ? "few-values" : "collisions";
  return { verdict, cause, culprit: null };
}
