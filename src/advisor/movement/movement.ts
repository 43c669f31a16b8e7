import { sumOf } from "../../common/lists.ts";
import type { MovementRules, TimeRates } from "../../engines/movement-rules.ts";
import type { ClusterSize } from "../../engines/planner-rules.ts";
import type { KnownTable } from "../tables/tables.ts";
import type { Guess } from "./statistics.ts";

export type { ClusterSize };

/** How a table is stored. */
export interface Placement {
  /** The columns that it is hashed on, in order. Empty for random buckets or plain files. */
  key: string[];
  /** In each partition. */
  buckets: number;
  /** Its colocation group. */
  group: string | null;
  partitions: { columns: string[]; count: number };
  sort: string[];
  /** False for the table as it is stored today, whose rows keep the order that was measured. */
  rewritten: boolean;
}

/** Undefined stands for a table without a hash key that is spread over the whole cluster. */
export type Placements = (table: string) => Placement | undefined;

export const UNKEYED: Placements = () => undefined;

/** A value that depends on the layout. */
export interface ByLayout<Value> {
  /** The only tables whose placements it depends on. */
  tables: string[];
  at(placements: Placements): Value;
}

export function derived<From, To>({ tables, at }: ByLayout<From>, derive: (value: From) => To): ByLayout<To> {
  return { tables, at: (placements) => derive(at(placements)) };
}

/** Stored columns of one table. */
export interface TableKey {
  table: string;
  columns: string[];
}

/** For each key of an operator: the table's column in that key, or null where it has none. */
export interface KeyColumns {
  table: string;
  columns: (string | null)[];
}

export type ExchangeOperator = "join" | "aggregate" | "window" | "write";

/** The rows that are sent to an operator, in one run of a query. */
export interface Exchange {
  operator: ExchangeOperator;
  kind: "shuffle" | "broadcast";
  rows: number;
  bytes: number;
  /** The keys traced to each table whose rows these are; none where the keys are computed. */
  from: TableKey[];
  /** For a join, the other side's keys; for a write, the target's. */
  to: TableKey[];
}

export const bytesOf = (items: readonly { bytes: number }[]): number => sumOf(items, ({ bytes }) => bytes);

/** An operator needs this table distributed by these columns. A hash key on any subset of them avoids the shuffle. */
export interface RequiredDistribution extends TableKey {
  operator: ExchangeOperator;
  /** What this input would shuffle if no table had a hash key. */
  bytes: number;
  /** For a join or a write: the other side's columns, in the order of `columns`. */
  partners: KeyColumns[];
}

/** A join key that no layout can use. */
export interface UnusableKey extends TableKey {
  /** With `broadcast` and `not-in`, the other side is broadcast under every layout. */
  cause: "broadcast" | "not-in" | "cast" | "computed" | "null-safe";
  /** For a cast: as in "orders.id (BIGINT) = events.order_id (VARCHAR)". */
  comparison?: string;
  /** What the join moves. */
  bytes: number;
}

/** A comparison of one column with constants, by which a scan can prune. */
export interface ScanFilter {
  /** Of the table's rows that pass. */
  share: number;
  /** For an equality or `IN`: how many values it names. */
  values?: number;
  /** A range whose share is a guess, which is no ground for a sort key or partitions. */
  isGuessedRange: boolean;
}

/** One read of a table, whatever the layout. */
export interface TableScan {
  table: KnownTable;
  filters: Map<string, ScanFilter>;
  /** Of the filters' columns and today's key and sort columns, where known. */
  distinct: Map<string, number>;
  /** The share of rows that pass all conditions. */
  share: number;
  /** A row's bytes in the columns that conditions test, and in the others that are read. */
  testedBytes: number;
  otherBytes: number;
  namedPartitions?: number;
  /** A `LIMIT` without an order, which ends the scan early. */
  limit?: number;
}

/** How many units of each kind lie on a query's critical path: what cores or nodes share is divided among them. */
export type Work = Partial<Record<keyof TimeRates, number>>;

export interface Machine {
  rules: MovementRules;
  cluster: ClusterSize;
}

/** What one run of a query reads, computes and moves, as a function of the layout. */
export interface QueryMovement {
  reads: string[];
  writes: string | null;
  scans: TableScan[];
  /** The work of its joins, aggregates and windows. */
  operators: ByLayout<Work[]>[];
  /** The exchanges before each operator. */
  steps: ByLayout<Exchange[]>[];
  requirements: RequiredDistribution[];
  unusableKeys: UnusableKey[];
  guesses: Guess[];
}
