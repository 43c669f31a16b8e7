import { sumOf } from "../../common/lists.ts";

/** How a table is stored: hashed on these columns, in this order. */
export interface Placement {
  key: string[];
  buckets: number;
  /** Its colocation group. */
  group: string | null;
  /** False for the table as it is stored today, whose rows keep the order that was measured. */
  rewritten: boolean;
}

/** Undefined for a table without a hash key. */
export type Placements = (table: string) => Placement | undefined;

export const UNKEYED: Placements = () => undefined;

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

/** A join key that is cast, by the query or because the two sides' types differ. No distribution key helps such a join. */
export interface CastKey {
  table: string;
  column: string;
  /** As in "orders.id (BIGINT) = events.order_id (VARCHAR)". */
  comparison: string;
  bytes: number;
}

/** A join key that no layout can use: the other side is always broadcast, or the join is on an expression of it. */
export interface UnusableKey extends TableKey {
  cause: "broadcast" | "computed";
  /** What the join moves. */
  bytes: number;
}

/** One operator of a query. */
export interface Step {
  /** The only tables whose placements `exchanges` depends on. */
  tables: string[];
  exchanges(placements: Placements): Exchange[];
}

/** What one run of a query moves, as a function of the layout. */
export interface QueryMovement {
  reads: string[];
  writes: string | null;
  steps: Step[];
  requirements: RequiredDistribution[];
  casts: CastKey[];
  unusableKeys: UnusableKey[];
  /** Stored columns that it filters on, the candidates for a sort key. `share` of the rows pass. */
  filters: { table: string; column: string; share: number; byEquality: boolean }[];
}

/** Where the queries run. */
export interface ClusterSize {
  nodes: number;
  /** In the whole cluster. */
  cores: number;
}
