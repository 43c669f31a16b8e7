import { crc32 } from "node:zlib";
import { InputError } from "../../common/errors.ts";
import { type ColumnType, decimalDigits, isDecimal } from "../../common/table.ts";
import type { BucketHash, HashStep, KeyValue } from "../bucket-hash.ts";

/** The bytes that stand for a value; a string stands for its UTF-8. They hold until the next call. */
export type Encoder = (value: KeyValue) => Uint8Array | string;

/** Little-endian, as is every machine that DuckDB runs on. Widths of 8 and 16 take only bigints. */
export function integerBytes(width: 1 | 2 | 4 | 8 | 16): Encoder {
  // Several times faster than a DataView.
  const longs = new BigInt64Array(2);
  const ints = new Int32Array(longs.buffer);
  const bytes = new Uint8Array(longs.buffer, 0, width);
  return (value) => {
    if (typeof value === "bigint") longs[0] = value;
    else ints[0] = value as number;
    if (width === 16) longs[1] = (value as bigint) >> 64n;
    return bytes;
  };
}

function withinCalendar(milliseconds: number): Date {
  const date = new Date(milliseconds);
  if (date.getUTCFullYear() >= 0 && date.getUTCFullYear() <= 9999) return date;
  throw new InputError(
    "The key holds a date outside the years 0 to 9999, which this engine cannot store. Replace it, or choose another key.",
  );
}

export const dateOf = (days: KeyValue): Date => withinCalendar((days as number) * 86_400_000);

export function timestampOf(value: KeyValue): { wholeSecond: Date; microseconds: number } {
  const microseconds = (((value as bigint) % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const wholeSecond = withinCalendar(Number(((value as bigint) - microseconds) / 1000n));
  return { wholeSecond, microseconds: Number(microseconds) };
}

const NULL_BYTES = new Uint8Array(4);

/**
 * zlib's CRC-32 over the key's bytes, column after column. StarRocks and Doris differ only in dates, timestamps and
 * decimals, and neither takes a floating-point column.
 */
export function crcHash(own: {
  date: Encoder;
  timestamp: Encoder;
  decimal(digits: { precision: number; scale: number }): Encoder;
}): BucketHash<number> {
  const encoders: Partial<Record<ColumnType, Encoder>> = {
    BOOLEAN: integerBytes(1),
    TINYINT: integerBytes(1),
    SMALLINT: integerBytes(2),
    INTEGER: integerBytes(4),
    BIGINT: integerBytes(8),
    VARCHAR: (value) => value as string,
    DATE: own.date,
    TIMESTAMP: own.timestamp,
  };
  return {
    name: "CRC-32",
    seed: 0,
    step(type): HashStep<number> | undefined {
      const encode = isDecimal(type) ? own.decimal(decimalDigits(type)) : encoders[type];
      return encode && ((hash, value) => crc32(value === null ? NULL_BYTES : encode(value), hash));
    },
    bucket: (hash, buckets) => hash % buckets,
  };
}
