import { sumOf } from "../../common/lists.ts";

/** A table hashed on these columns, in this order. */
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

export type ExchangeOperator = "join" | "aggregate" | "window" | "write";

/** Rows on their way to an operator, in one run of a query. */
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

/** A table whose rows an operator needs together by some of its columns, so that hashing on any of them may serve. */
export interface RequiredDistribution extends TableKey {
  operator: ExchangeOperator;
  /** What would move to that operator, for this side, if no table had a key. */
  bytes: number;
  /** For a join or a write: the other side's columns, in step with `columns`, and null where one has no partner. */
  partners: { table: string; columns: (string | null)[] }[];
}

/** A join key that is cast, by the query or because the two sides' types differ, and so serves no layout. */
export interface CastKey {
  table: string;
  column: string;
  /** As in "orders.id (BIGINT) = events.order_id (VARCHAR)". */
  comparison: string;
  bytes: number;
}

/** A join key that makes no demand: the other side is broadcast under every layout, or the join computes on it. */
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
