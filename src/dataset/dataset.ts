import type { Column, TableFiles } from "../common/table.ts";
import type { ColumnScans } from "./column-scans.ts";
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
  /** The queries that join sampled tables on other columns than their sample keys. */
  offSampleKeys?: string[];
  /** What was assumed in reading the data. */
  notes?: string[];
}

export interface Work {
  signal: AbortSignal;
  update(status: string): void;
}

interface DatasetBase extends ColumnScans {
  identity: DatasetIdentity;
  tables: DatasetTable[];
}

/** Tables to lay out. Opening one is cheap: only `materialize` writes the data. */
export interface Dataset extends DatasetBase {
  /** Set for generated data that is in the cache already, and so needs no further room. */
  cached?: boolean;
  /**
   * A run gives `scratchFolder` for what is not to stay in the cache: a sample, or one scale of a sweep. Without it,
   * the tables are whole.
   */
  materialize(tables: string[], work: Work, scratchFolder?: string): Promise<Map<string, TableFiles>>;
}

/** Tables on the user's cluster, whose rows never leave it. */
export interface ServerDataset extends DatasetBase {
  /** True once a scan has given a placeholder: the scenario must be loaded again, with permission to scan. */
  provisional: boolean;
  /** Why the server's own catalog forbids a query. */
  whyRefused(sql: string): Promise<string | undefined>;
  /** The type of an expression in the engine's dialect, as a `ColumnType` where it is one. */
  typeOf(table: string, expression: string): Promise<string>;
}

export type AnyDataset = Dataset | ServerDataset;

export const isOnServer = (dataset: AnyDataset): dataset is ServerDataset => "typeOf" in dataset;
