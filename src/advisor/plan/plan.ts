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
  /** A name of the statement that may be a column of a table whose columns are not known. */
  assumed?: true;
}

/** Both are inclusive. Null is open. */
export interface Bounds {
  low: number | null;
  high: number | null;
}

/** A date or timestamp is in days since 1970. */
export type Predicate =
  /** `constants` are absent where a value is a placeholder. */
  | { kind: "equals"; values: number; constants?: (number | string | boolean)[] }
  /** Where only some of the range passes, `parts` lists them, in order and disjoint. */
  | ({ kind: "range"; parts?: Bounds[] } & Bounds)
  | { kind: "is-null" }
  | { kind: "not"; of: Predicate }
  | { kind: "other" };

/** One term of a conjunction. */
export interface Condition {
  fields: Field[];
  /** `other` unless it compares its one field, or a function of it such as `date(t)`, with constants. */
  predicate: Predicate;
  /** On a scan: standard SQL over the table's bare column names, with no subquery. */
  sql?: string;
}

/** `nullSafe` is `<=>`, under which NULL matches NULL. */
export type Equality = [left: Field, right: Field] & { nullSafe?: true };

export interface ScanNode {
  kind: "scan";
  table: string;
  /** Every column. */
  fields: Field[];
  /** Pushed down as far as they may go. A column has at most one range. */
  conditions: Condition[];
  /** How many partitions `FROM t PARTITION (…)` lists. */
  namedPartitions?: number;
}

/** Rows that no layout affects, as in `SELECT 1` or `VALUES`. */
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
  /** Set where it stands for `NOT IN`, or for `INTERSECT` or `EXCEPT`, which engines may plan unlike other joins. */
  origin?: "not-in" | "set-operation";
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

/** A node and all those beneath it. */
export function nodesOf(node: PlanNode): PlanNode[] {
  if (node.kind === "join") return [node, ...nodesOf(node.left), ...nodesOf(node.right)];
  if ("inputs" in node) return [node, ...node.inputs.flatMap(nodesOf)];
  return "input" in node ? [node, ...nodesOf(node.input)] : [node];
}

export const scansOf = (root: PlanNode): ScanNode[] => nodesOf(root).filter((node) => node.kind === "scan");

/** What a statement computes, before any engine has decided how. */
export interface QueryPlan {
  root: PlanNode;
  output: Field[];
  /** For `INSERT … SELECT` and `CREATE TABLE … AS` into a known table: the column that each of `output` fills. */
  target?: { table: string; columns: string[] };
  /** True for any statement that writes, also to a table that is not known. */
  writes: boolean;
  /** The query alone, as a scenario takes it: standard quoting, views written out, and no database before a table. */
  select: string;
  /** The tables of other catalogs and databases that it joins. With any, `select` cannot run on copies. */
  external: string[];
}
