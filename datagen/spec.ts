/** Raise it whenever a row changes: it is part of every file's name, and so of the cache key. */
export const GENERATOR_VERSION: number = 2;

/** The keys that `skew` makes hot. Item 1 has a single revision, so it sells on every date. */
export const HOT_CUSTOMER_KEY = 1;
export const HOT_ITEM_KEY = 1;

export const MAX_SCALE = 100_000;
/** An item is on a ticket at most once, and a ticket has 12 lines on average. */
export const MAX_ITEM_SKEW = 0.08;

export interface RetailSpec {
  scale: number;
  seed: number;
  /** The share of sales lines that one hot key takes. Zero is no skew. */
  skew?: { customer?: number; item?: number };
}

export type FileFormat = "parquet" | "csv";

/** One of `count` shares of the files; `index` starts at 1. */
export interface Part {
  index: number;
  count: number;
}

/** Something that the user can put right. The message gives the cause and the fix. */
export class GeneratorInputError extends Error {
  override name = "GeneratorInputError";
}

export function checkInput(condition: boolean, message: string): void {
  if (!condition) throw new GeneratorInputError(message);
}

export function validateScale(scale: number): void {
  checkInput(
    Number.isFinite(scale) && scale > 0 && scale <= MAX_SCALE,
    `Scale ${scale} is out of range. Give a number above 0 and at most ${MAX_SCALE}; scale 1 is 2.9 million sales lines.`,
  );
}

export function validateSpec({ scale, seed, skew = {} }: RetailSpec): void {
  validateScale(scale);
  checkInput(Number.isSafeInteger(seed), `Seed ${seed} cannot be used. Give a whole number of at most 15 digits.`);
  for (const [key, share = 0] of Object.entries(skew)) {
    checkInput(key === "customer" || key === "item", `There is no skew on "${key}". Use customer or item.`);
    const [limit, why] = key === "item" ? [MAX_ITEM_SKEW, ", as an item is on a ticket at most once"] : [1, ""];
    checkInput(
      Number.isFinite(share) && share >= 0 && share <= limit,
      `The ${key} skew ${share} is out of range. Give the hot key's share of the lines, from 0 to ${limit}${why}.`,
    );
  }
}

export function validatePart({ index, count }: Part): void {
  checkInput(
    Number.isSafeInteger(index) && Number.isSafeInteger(count) && index >= 1 && index <= count,
    `There is no part ${index}/${count}. Give I/N in whole numbers with I from 1 to N, such as 2/4.`,
  );
}

/** Names a dataset, as in `v2-scale10-seed42-item0.05`. Equal labels mean equal rows. */
export function specLabel({ scale, seed, skew }: RetailSpec): string {
  const customer = skew?.customer ? `-customer${skew.customer}` : "";
  const item = skew?.item ? `-item${skew.item}` : "";
  return `v${GENERATOR_VERSION}-scale${scale}-seed${seed}${customer}${item}`;
}
