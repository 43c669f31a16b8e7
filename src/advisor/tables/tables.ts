import type { Column, PhysicalDesign } from "../../common/table.ts";
import type { BucketHash } from "../../engines/bucket-hash.ts";
import type { DeclaredTable, DeclaredView, TableName } from "../../engines/ddl/declared.ts";
import type { Skew } from "../../skew/measure-skew.ts";

export type { PhysicalDesign };
export type KnownView = Omit<DeclaredView, "place">;

export interface KnownTable extends TableName {
  /** Set where another table has the same name. `name` is then `database.table`. */
  ownName?: string;
  columns: Column[];
  /** Columns of an unsupported type, such as an array. Queries may name them, but they are never keys. */
  otherColumns: string[];
  rows: number;
  /** Compressed. */
  storedBytes: number;
  /** As it is today. Files have no key. */
  current: PhysicalDesign;
  /** At least 1, also where `current` cannot express them. */
  partitions: number;
  /** True where neither its statement nor its values tell the count. */
  partitionsGuessed?: boolean;
  /** Why it can get no other design, as a sentence. */
  fixed?: string;
  /** A table whose model has unique or aggregate keys may only be hashed on these. */
  keyMustBeWithin?: string[];
  /** Its `CREATE TABLE`, where the source has one. */
  declared?: DeclaredTable;
  /** For a table in files: Parquet, in stored order. */
  files?: string[];
  /** For a table on the user's cluster: the parts of its name there. */
  from?: string[];
  /** For a table whose rows cannot be seen: the stated figures, by column. */
  statistics?: Record<string, Partial<ColumnStatistics>>;
}

/** What a table is taken to be where its source says nothing. */
export const PLAIN_TABLE = { database: null, otherColumns: [], current: { replicas: 1 }, partitions: 1 };

/** Null is unknown. */
export interface ColumnStatistics {
  distinct: number | null;
  nullShare: number | null;
  /** Of a number, or of a date or timestamp in days since 1970. */
  range: [low: number, high: number] | null;
  /** The mean length of a text. */
  meanBytes: number | null;
}

export const UNKNOWN: ColumnStatistics = { distinct: null, nullShare: null, range: null, meanBytes: null };

/**
 * The tables and their statistics. Results are cached, and are null where the source cannot tell. Requests about one
 * table that are made together, as by `Promise.all`, share a scan.
 */
export interface Tables {
  /** A phrase for reports. */
  description: string;
  list: KnownTable[];
  views?: KnownView[];
  statistics(table: string, column: string): Promise<ColumnStatistics>;
  /** Combinations of values, which may be approximate. */
  distinct(table: string, columns: readonly string[]): Promise<number | null>;
  /** The share of rows, in stored order, that differ in these columns from the row before. */
  changeShare(table: string, columns: readonly string[]): Promise<number | null>;
  /** The share of rows that meet all these conditions, which are standard SQL over bare column names. */
  matchingShare(table: string, conditions: readonly string[]): Promise<number | null>;
  skew(table: string, key: readonly string[], buckets: number, hash: BucketHash): Promise<Skew | null>;
  /** The size of the rows as Parquet under this design, divided by their size in the current order. */
  sizeRatio(table: string, design: Pick<PhysicalDesign, "hash" | "buckets" | "sort">): Promise<number | null>;
}
