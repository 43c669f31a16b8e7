import type { ColumnType } from "../common/table.ts";

/**
 * A key value in the form that hashes start from:
 * - BOOLEAN: 0 or 1; TINYINT, SMALLINT, INTEGER, FLOAT and DOUBLE: a number
 * - BIGINT: a bigint; DECIMAL: its unscaled value, as a bigint
 * - DATE: days since 1970, as a number; TIMESTAMP: microseconds since 1970, as a bigint
 * - VARCHAR: a string
 */
export type KeyValue = number | bigint | string | null;

/** Takes the hash of the key's earlier columns, and gives it with one more value mixed in. */
export type HashStep = (hash: number, value: KeyValue) => number;

/** How an engine chooses the bucket in which it stores a row. Its shuffles may use another hash. */
export interface BucketHash {
  /** For reports: "CRC-32". */
  name: string;
  seed: number;
  /** Undefined for a type that the engine refuses in a bucket key. */
  step(type: ColumnType): HashStep | undefined;
  bucket(hash: number, buckets: number): number;
}

/** The published methods for choosing a bucket count. */
export const BUCKET_RULES = ["argodb", "starrocks"] as const;
export type BucketRule = (typeof BUCKET_RULES)[number];
