import type { ColumnType } from "../../common/table.ts";

/**
 * A value that flows through a query, compared by identity. An alias, a CTE or a subquery passes the same object on,
 * and each mention of a table or CTE gets objects of its own.
 */
export interface Field {
  /** A column's name, or an expression's text. */
  name: string;
  type: ColumnType | null;
  /** Set for a stored column, spelt as the catalog has it. */
  stored?: { table: string; column: string };
  /** What it is computed from. For a union's column, that column of each input, in order. */
  from: Field[];
  /** It is `from[0]` in another type, by a cast that the query spells out. */
  cast?: boolean;
}

/** A date or timestamp is in days since 1970. */
export type Predicate =
  | { kind: "equals"; values: number }
  | { kind: "range"; low: number | null; high: number | null }
  | { kind: "is-null" }
  | { kind: "not"; of: Predicate }
  | { kind: "other" };

/** One term of a conjunction. */
export interface Condition {
  fields: Field[];
  /** `other` unless it compares its one field with constants. */
  predicate: Predicate;
  /** On a scan: standard SQL over the table's bare column names, with no subquery. */
  sql?: string;
}

export type Equality = [left: Field, right: Field];

export interface ScanNode {
  kind: "scan";
  table: string;
  /** Every column. */
  fields: Field[];
  /** Pushed down as far as they may go. */
  conditions: Condition[];
}

/** Rows that the query spells out, as in `SELECT 1` or `VALUES`. */
export interface ValuesNode {
  kind: "values";
  fields: Field[];
  rows: number;
}

export interface FilterNode {
  kind: "filter";
  input: PlanNode;
  conditions: Condition[];
}

/** Adds computed fields to its input's. */
export interface ComputeNode {
  kind: "compute";
  input: PlanNode;
  fields: Field[];
}

/** Inner, cross and comma joins, in the order written. An engine may join them in another. */
export interface InnerJoinNode {
  kind: "inner-join";
  inputs: PlanNode[];
  /** As written, each between two inputs. Those that follow from chains are not added. */
  equalities: Equality[];
  conditions: Condition[];
}

/** Also what `IN`, `EXISTS`, scalar subqueries, `INTERSECT` and `EXCEPT` become. */
export interface JoinNode {
  kind: "join";
  /** A right join is a left join with its sides swapped. */
  type: "left" | "full" | "semi" | "anti";
  left: PlanNode;
  right: PlanNode;
  equalities: Equality[];
  conditions: Condition[];
}

/** Also `DISTINCT`. Only its keys and results go on. */
export interface AggregateNode {
  kind: "aggregate";
  input: PlanNode;
  keys: Field[];
  /** For `ROLLUP`, `CUBE` and `GROUPING SETS`: subsets of `keys`. */
  groupingSets?: Field[][];
  results: Field[];
  /** The arguments of each different `DISTINCT` aggregate. */
  distinct: Field[][];
}

/** Window functions that share a `PARTITION BY`. Their results join the input's fields. */
export interface WindowNode {
  kind: "window";
  input: PlanNode;
  keys: Field[];
  order: Field[];
  results: Field[];
}

/** `UNION ALL`. */
export interface UnionNode {
  kind: "union";
  inputs: PlanNode[];
  fields: Field[];
}

/** `LIMIT`, with the fields that it is ordered by. */
export interface LimitNode {
  kind: "limit";
  input: PlanNode;
  order: Field[];
  rows: number;
}

export type PlanNode =
  | ScanNode
  | ValuesNode
  | FilterNode
  | ComputeNode
  | InnerJoinNode
  | JoinNode
  | AggregateNode
  | WindowNode
  | UnionNode
  | LimitNode;

/** What a statement computes, before any engine has decided how. */
export interface QueryPlan {
  root: PlanNode;
  output: Field[];
  /** For `INSERT … SELECT` and `CREATE TABLE … AS` into a known table: the column that each of `output` fills. */
  target?: { table: string; columns: string[] };
  /** True for any statement that writes, also to a table that is not known. */
  writes: boolean;
  /** The query alone, as a scenario takes it: standard quoting, and no database before a table's name. */
  select: string;
}
