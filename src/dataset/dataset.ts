import type { Column, TableFiles } from "../common/table.ts";

export interface DatasetTable {
  name: string;
  columns: Column[];
  /** Estimates, good enough to plan disk and memory before any data exists. */
  rows: number;
  bytes: number;
}

/** What a run records of its data. Equal identities mean equal rows. */
export interface DatasetIdentity {
  /** A phrase for reports. */
  description: string;
  fingerprint: string;
  /** True for TPC-DS-like data, which is nobody's secret and needs the TPC caveat. */
  synthetic: boolean;
  scale: number | null;
}

export interface Work {
  signal: AbortSignal;
  update(status: string): void;
}

/** Tables to lay out. Opening one is cheap: only `materialize` writes the data. */
export interface Dataset {
  identity: DatasetIdentity;
  tables: DatasetTable[];
  /** In the cache; files derived from the dataset live here too. */
  folder: string;
  /** The least and greatest value of a column or expression, with a date as its Julian day number. */
  range(table: string, column: Column, expression?: string): Promise<[number, number] | undefined>;
  materialize(tables: string[], work: Work): Promise<Map<string, TableFiles>>;
}
