import type { ColumnType, PartitionRule, TableLayout } from "../../common/table.ts";
import type { DeclaredColumn } from "../ddl/columns.ts";
import type { DeclaredTable } from "../ddl/declared.ts";
import type { Edits, PropertyEdits } from "../ddl/write-ddl.ts";
import type { Evidence } from "../engine.ts";
import type { QueryFacts } from "../facts.ts";
import type { Settings } from "../settings.ts";
import type { Connection } from "./connection.ts";
import type { Tablet } from "./show.ts";

/** All in which StarRocks and Doris differ. Tables and columns go by their stored names here. */
export interface Flavor {
  name: string;
  title: string;
  oldestVersion: string;
  /** Tells the engine by its session variables. */
  recognises(variables: ReadonlyMap<string, string>): boolean;

  /** `keyed` columns are in the sort, primary or hash key. */
  columnType(type: ColumnType, keyed: boolean): string;
  shape(table: TableLayout, version: string | undefined): TableShape | { unsupported: string };
  ddl: DdlFlavor;

  /** Switches that would answer or plan a repeated query from an earlier run's work. */
  resultCaches: string[];
  /** Lifted so that only the run's own timeout ends a query. */
  limits: Settings;
  /** What the session needs before it can hold these tables. */
  needs?(tables: TableLayout[]): Settings;
  /** Switches off what gives wrong answers in this version. */
  workarounds?(version: string | undefined): Settings;
  /** Defaults that bear on layouts. They are read back and left alone. */
  recorded: string[];
  resourceGroupVariable: string;
  /** For an engine that lets the variable name a group that does not exist. */
  showResourceGroups?: string;

  /** Takes a `LIKE` clause. */
  showConfig: string;
  isSharedData(config: (key: string) => Promise<string | undefined>): Promise<boolean>;
  /** Lists the nodes of a shared-data cluster that are not BEs. */
  showComputeNodes?: string;
  /** What a user needs for `SHOW BACKENDS`. */
  privilege: string;
  /** All that a user needs for a run. */
  grants: string;

  /** Refuses rows of these Parquet files that BEs with the shipped limits would not take. */
  checkRows?(table: TableLayout, files: string[], signal: AbortSignal): Promise<void>;
  /** What to do about a failed load whose message matches. */
  loadFixes?: [message: RegExp, fix: string][];

  /** Without `columns`, it covers all. */
  analyzeStatement(table: string, columns?: string[]): string;
  /** Runs such a statement. */
  analyze(db: OpenDatabase, statement: string, signal: AbortSignal): Promise<void>;
  /** The row count that the planner would use, where statistics depend on it. */
  plannerRows?(db: OpenDatabase, table: string, signal: AbortSignal): Promise<number | undefined>;
  tablets(db: OpenDatabase, table: string, signal: AbortSignal): Promise<Tablet[]>;
  /** For how long tablets must look the same before they count as at rest. */
  restMs(db: OpenDatabase, signal: AbortSignal): Promise<(tablets: Tablet[]) => number>;
  /** Whether any table of the cluster is being compacted. */
  compacting?(db: OpenDatabase, signal: AbortSignal): Promise<boolean>;
  /** Notes for a run in our containers. */
  caveats?(version: string): string[];

  explain: string;
  profiling(version: string): Settings;
  /** Undefined while the FE has none. */
  fetchProfile(db: OpenDatabase, queryId: string, signal: AbortSignal): Promise<string | undefined>;
  readEvidence(evidence: Evidence): QueryFacts;
}

/** How the user's own statements are changed. Names of tables and views are quoted. */
export interface DdlFlavor {
  nullableTimePartitions: boolean;
  /** The clause that makes partitions as rows arrive. */
  automaticPartitions(rule: PartitionRule): string;
  /** Has a table with dynamic partitions start with so many past ones. `wait` is a statement that gives it the time. */
  pastPartitions(count: number): { properties: PropertyEdits; wait?: string };
  /** `sort` is absent where the order stays. */
  keyEdits(declared: DeclaredTable, keys: { hash: string[]; sort?: string[] }, version: string | undefined): KeyEdits;
  /** `other` has no database. */
  swap(kind: "TABLE" | "MATERIALIZED VIEW", table: string, other: string): string;
  refresh(view: string): string;
  /** For a materialized view whose table was swapped. */
  reactivate(view: string): string;
  hllFromBase64(text: string): string;
  /** Whether Stream Load takes `hllFromBase64`. */
  streamLoadsHll: boolean;
  /** What a load assigns to a column of a type such as JSON or an array. */
  fromText(text: string, type: string): string;
}

export interface KeyEdits {
  clauses: Edits;
  /** Where their order or a type changes. */
  columns?: DeclaredColumn[];
  properties?: PropertyEdits;
  remarks?: string[];
}

export interface TableShape {
  /** Columns that must come first, in this order. `ROW_COLUMN` among them is added to the table. */
  leading: string[];
  notNull?: string[];
  /** In place of the table's own count. */
  buckets?: number;
  /** Before `PARTITION BY`. */
  keyClause?: string;
  /** After `DISTRIBUTED BY`. */
  orderClause?: string;
  properties: Settings;
  adaptations: string[];
}

/** One database on a running cluster. */
export interface OpenDatabase {
  connection: Connection;
  database: string;
  sharedData: boolean;
  /** A GET on every BE, where they are ours. */
  askBackEnds?(path: string, signal: AbortSignal): Promise<{ status: number; body: string }[]>;
  /** A GET on the FE's HTTP port. */
  get(path: string, signal: AbortSignal): Promise<{ status: number; body: string }>;
}
