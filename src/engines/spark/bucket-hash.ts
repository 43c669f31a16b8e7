import { type ColumnType, decimalDigits, isDecimal } from "../../common/table.ts";
import { type BucketHash, type HashStep, rotate } from "../bucket-hash.ts";

// Spark's Murmur3_x86_32 leaves the standard one in a last partial word, so no library gives its values.

function mix(hash: number, word: number): number {
  const scrambled = Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
  return (Math.imul(rotate(hash ^ scrambled, 13), 5) + 0xe6546b64) | 0;
}

function finish(mixed: number, length: number): number {
  let hash = mixed ^ length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

// Views of the same 8 bytes, low word first on every machine that DuckDB runs on. A DataView is several times slower.
const long = new BigInt64Array(1);
const [words, float, double] = [
  new Int32Array(long.buffer),
  new Float32Array(long.buffer),
  new Float64Array(long.buffer),
];
const hashWords = (hash: number) => finish(mix(mix(hash, words[0] as number), words[1] as number), 8);

const hashInt: HashStep<number> = (hash, value) => finish(mix(hash, value as number), 4);

const hashLong: HashStep<number> = (hash, value) => {
  long[0] = value as bigint;
  return hashWords(hash);
};

// Adding 0 turns -0 into 0. Java has one pattern for every NaN.
const hashFloat: HashStep<number> = (hash, value) => {
  float[0] = (value as number) + 0;
  return hashInt(hash, Number.isNaN(value) ? 0x7fc00000 : (words[0] as number));
};

const hashDouble: HashStep<number> = (hash, value) => {
  double[0] = (value as number) + 0;
  return Number.isNaN(value) ? hashLong(hash, 0x7ff8000000000000n) : hashWords(hash);
};

/** Each byte after the last whole word is mixed in as a signed word of its own. */
function hashBytes(seed: number, bytes: Buffer): number {
  let [hash, at] = [seed, 0];
  for (; at + 4 <= bytes.length; at += 4) hash = mix(hash, bytes.readInt32LE(at));
  for (; at < bytes.length; at++) hash = mix(hash, bytes.readInt8(at));
  return finish(hash, bytes.length);
}

/** As Java's `BigInteger.toByteArray`: the shortest two's complement, high byte first. */
function shortestBytes(value: bigint): Buffer {
  let length = 1;
  while (BigInt.asIntN(8 * length, value) !== value) length++;
  const digits = BigInt.asUintN(8 * length, value).toString(16);
  return Buffer.from(digits.padStart(2 * length, "0"), "hex");
}

const STEPS: Partial<Record<ColumnType, HashStep<number>>> = {
  BOOLEAN: hashInt,
  TINYINT: hashInt,
  SMALLINT: hashInt,
  INTEGER: hashInt,
  DATE: hashInt,
  BIGINT: hashLong,
  TIMESTAMP: hashLong,
  FLOAT: hashFloat,
  DOUBLE: hashDouble,
  VARCHAR: (hash, value) => hashBytes(hash, Buffer.from(value as string)),
};

const decimalStep = (type: ColumnType): HashStep<number> =>
  decimalDigits(type).precision <= 18 ? hashLong : (hash, value) => hashBytes(hash, shortestBytes(value as bigint));

/** `pmod(hash(columns), buckets)`, in which NULL leaves the hash as it is. */
export const bucketHash: BucketHash<number> = {
  name: "Murmur3",
  seed: 42,
  step(type) {
    const step = isDecimal(type) ? decimalStep(type) : STEPS[type];
    return step && ((hash, value) => (value === null ? hash : step(hash, value)));
  },
  bucket: (hash, buckets) => ((hash % buckets) + buckets) % buckets,
};
