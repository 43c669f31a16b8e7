import { InputError } from "../common/errors.ts";
import { formatList, formatShare } from "../common/format.ts";
import { type Column, isInteger } from "../common/table.ts";

/** The rows whose key is among a share of all keys. Tables that are joined on their keys keep all matches. */
export interface Sample {
  key: Column[];
  share: number;
}

export const SAMPLE_KEY_FIX = "Sample by whole numbers, text or dates.";

/** Refuses a type whose equal values do not have one text, whatever the column's width. */
export function checkSampleKey(name: string, type: string, fix = SAMPLE_KEY_FIX): void {
  if (isInteger(type) || /^(VARCHAR|DATE|DECIMAL\(\d+,0\)|uuid)$/.test(type)) return;
  throw new InputError(`The key ${name} is ${type}, whose equal values may be written in different ways. ${fix}`);
}

const HASH_DIGITS = 8;

/**
 * The hash is of the key's text, so that an INT and a BIGINT agree. It is MD5, by which no engine chooses buckets: a
 * sample by their own hash would leave buckets empty. Rows with a NULL key match nothing, and keep their share by a
 * hash of all their values. `textOf` gives the SQL for a column's text.
 */
export function sampleFilter(
  columns: readonly Column[],
  sample: Sample,
  identifier: (name: string) => string,
  textOf: (column: string) => string,
): string {
  const text = (of: readonly Column[]) =>
    `concat_ws('|', ${of.map(({ name }) => textOf(identifier(name))).join(", ")})`;
  const isNull = sample.key.map(({ name }) => `${identifier(name)} IS NULL`).join(" OR ");
  const bound = Math.floor(sample.share * 16 ** HASH_DIGITS).toString(16);
  const hashed = `CASE WHEN ${isNull} THEN ${text(columns.filter(({ opaque }) => !opaque))} ELSE ${text(sample.key)} END`;
  return `\nWHERE md5(${hashed}) < '${bound.padStart(HASH_DIGITS, "0")}'`;
}

/** To follow the description of the whole tables. */
export function describeSamples(tables: readonly { name: string; sample?: Sample }[]): string {
  const sampled = tables.flatMap(({ name, sample }) => (sample ? { name, ...sample } : []));
  if (!sampled[0]) return "";
  const keys = sampled.map(({ name, key }) => `${name} by ${key.map((column) => column.name).join(" and ")}`);
  return `, with a ${formatShare(sampled[0].share)} sample of ${formatList(keys)}`;
}
