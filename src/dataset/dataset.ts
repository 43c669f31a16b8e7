import { JULIAN_DAY_OF_1970 } from "../../datagen/schema.ts";
import type { Column, Row, TableFiles } from "../common/table.ts";
import type { Sample } from "./sample.ts";
import type { Origin } from "./server-rows.ts";

export interface DatasetTable {
  name: string;
  /** Empty for a table of files that no query names, which is not read. */
  columns: Column[];
  /** Estimates, good enough to plan disk and memory before any data exists. */
  rows: number | null;
  bytes: number | null;
  /** Absent for a table that is taken whole. */
  sample?: Sample;
  /** For a table on the user's cluster. */
  origin?: Origin;
}

/** What a run records of its data. Equal identities mean equal rows. */
export interface DatasetIdentity {
  /** A phrase for reports. */
  description: string;
  fingerprint: string;
  /** True for TPC-DS-like data, which is nobody's secret and needs the TPC caveat. */
  synthetic: boolean;
  scale: number | null;
  /** The share of the keys that is kept of the user's tables. */
  sample?: number;
  /** What was assumed in reading the data, and the joins that a sample breaks. */
  notes?: string[];
}

export interface Work {
  signal: AbortSignal;
  update(status: string): void;
}

/** For a range that may not be looked up. */
export const PLACEHOLDER_RANGE: [number, number] = [JULIAN_DAY_OF_1970, JULIAN_DAY_OF_1970];

interface DatasetBase {
  identity: DatasetIdentity;
  tables: DatasetTable[];
  /** The least and greatest value of a column or expression, with a date as its Julian day number. */
  range(table: string, column: Column, expression?: string): Promise<[number, number] | undefined>;
}

/** Tables to lay out. Opening one is cheap: only `materialize` writes the data. */
export interface Dataset extends DatasetBase {
  /** In the cache. While it does not exist, planning counts room for the source files. */
  folder: string;
  /**
   * A run gives `scratchFolder` for what is not to stay in the cache: a sample, or one scale of a sweep. Without it,
   * the tables are whole.
   */
  materialize(tables: string[], work: Work, scratchFolder?: string): Promise<Map<string, TableFiles>>;
}

/** Tables on the user's cluster, whose rows never leave it. */
export interface ServerDataset extends DatasetBase {
  /** True once `range` has given a placeholder: the scenario must be loaded again, with permission to scan. */
  provisional: boolean;
  /** As `distinctValues`. Like `range`, it sets `provisional` where it may not scan. */
  values(table: string, columns: { name: string; expression?: string }[], limit: number): Promise<Row[]>;
  /** Why the server's own catalog forbids a query. */
  whyRefused(sql: string): Promise<string | undefined>;
  /** The type of an expression in the engine's dialect, as a `ColumnType` where it is one. */
  typeOf(table: string, expression: string): Promise<string>;
}

export type AnyDataset = Dataset | ServerDataset;

export const isOnServer = (dataset: AnyDataset): dataset is ServerDataset => "typeOf" in dataset;
