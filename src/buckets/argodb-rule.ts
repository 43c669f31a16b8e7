import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { type BucketRequest, divideBySize, type RuleAnswer, withinLimit } from "./bucket-request.ts";
import { formatFigure, MB } from "./sizes.ts";

const BUCKETS_PER_DISK = 5;
const TARGET_BYTES = 50 * MB;
/** Hive's hash multiplies by it, so a multiple of it would ignore all but the end of a key. */
const EXCLUDED_PRIME = 31;

function isPrime(number: number): boolean {
  for (let divisor = 2; divisor * divisor <= number; divisor++) if (number % divisor === 0) return false;
  return number >= 2;
}

/** The first allowed prime from `least` on, and how to say it. */
function primeFrom(least: number): { buckets: number; text: string } {
  let buckets = withinLimit(least);
  while (!isPrime(buckets)) buckets++;
  if (buckets !== EXCLUDED_PRIME) return { buckets, text: String(buckets) };
  const next = primeFrom(EXCLUDED_PRIME + 1).buckets;
  return { buckets: next, text: `${EXCLUDED_PRIME}, which the rule excludes, so ${next}` };
}

function byDisks(disks: number): RuleAnswer {
  const product = BUCKETS_PER_DISK * disks;
  const { buckets, text } = primeFrom(product + 1);
  return {
    buckets,
    steps: [`${plural(disks, "disk")} × ${BUCKETS_PER_DISK} = ${product}; the next prime is ${text}.`],
  };
}

/** A prime count of small files, from the tables' sizes or else from the cluster's disks. */
export function argodbRule(request: BucketRequest): RuleAnswer {
  const { tables, disks, targetBytes = TARGET_BYTES } = request;
  const fromDisks = disks === undefined ? undefined : byDisks(disks);
  if (tables.length === 0) {
    if (fromDisks) return fromDisks;
    throw new InputError("The argodb rule needs a size or a disk count. Give --raw-size 38.1GB or --disks 12.");
  }
  const counts = divideBySize(request, targetBytes).map(({ quotient, division }) => {
    const { buckets, text } = primeFrom(Math.round(quotient));
    const step = `${division} = ${formatFigure(quotient)}; rounded, ${Math.round(quotient)}; up to a prime, ${text}.`;
    return { buckets, step };
  });
  const buckets = Math.min(...counts.map((count) => count.buckets));
  const steps = counts.map(({ step }) => step);
  if (fromDisks)
    steps.unshift(
      ...fromDisks.steps,
      "That count applies only when the size is unknown. A size was given, so the size decides.",
    );
  if (tables.length > 1)
    steps.push(`Joined tables share the smallest count, so that no file gets too small: ${buckets}.`);
  return { buckets, steps };
}
