import { z } from "zod";
import { quoteString } from "../../../common/duckdb.ts";
import { InputError } from "../../../common/errors.ts";
import { parseBoundedJson } from "../../../common/json.ts";
import { whyTooLarge } from "../../../sql/size.ts";
import { type Span, SqlText } from "../../../sql/sql-text.ts";
import { tokenize } from "../../../sql/tokens.ts";
import { EVIDENCE_LIMITS } from "../../evidence-limits.ts";

const text = z.string().optional();
const count = z.number().optional();

/** Text that is parsed further. */
const expression = z.string().transform((sql) => {
  const excess = whyTooLarge(sql);
  if (excess) throw new InputError(`One of its keys or lists of tables is too large: ${excess}.`);
  return sql;
});

const planNode = z.object({
  "Node Type": z.string(),
  "Parent Relationship": text,
  "Subplan Name": text,
  "CTE Name": text,
  "Relation Name": text,
  Alias: text,
  Relations: expression.optional(),
  "Remote SQL": text,
  "Join Type": text,
  "Hash Cond": expression.optional(),
  "Merge Cond": expression.optional(),
  "Partial Mode": text,
  "Group Key": z.array(expression).optional(),
  Strategy: text,
  "Actual Rows": count,
  "Actual Loops": count,
  "Actual Total Time": count,
  "Rows Removed by Filter": count,
  "Rows Removed by Index Recheck": count,
  get Plans() {
    return z.array(planNode).default([]);
  },
});
export type PlanNode = z.output<typeof planNode>;

const statement = z.object({ Plan: planNode, "Execution Time": count });
/** What `EXPLAIN (FORMAT JSON)` gives; `auto_explain` leaves out the list around it. */
export const explained = z.union([z.tuple([statement]).transform(([only]) => only), statement]);

/** The shards' plans by the statement that the coordinator sends. */
export const shardPlans = z.object({ fetchSize: z.number().positive(), plans: z.record(z.string(), explained) });
export type ShardPlans = z.output<typeof shardPlans>;

/** Undefined for text that is no such plan. Past a limit it throws an `InputError`. */
export function parseJson<Schema extends z.ZodType>(schema: Schema, json = ""): z.output<Schema> | undefined {
  try {
    return schema.parse(parseBoundedJson(json, EVIDENCE_LIMITS.jsonValues));
  } catch (error) {
    if (error instanceof InputError) throw error;
    return undefined;
  }
}

export const nodesUnder = (node: PlanNode): PlanNode[] => [node, ...node.Plans.flatMap(nodesUnder)];

/** What a node took in, before its own filter. PostgreSQL gives the mean of its loops. */
export function rowsRead(node: PlanNode): number | null {
  const { "Actual Rows": rows, "Actual Loops": loops } = node;
  if (rows === undefined || loops === undefined) return null;
  return Math.round(
    (rows + (node["Rows Removed by Filter"] ?? 0) + (node["Rows Removed by Index Recheck"] ?? 0)) * loops,
  );
}

/**
 * How far `rowsRead` may be from the rows that a foreign scan fetched. The mean of its loops is rounded, and a
 * statement without parameters may have been answered again from memory.
 */
export function fetchedRowsError(node: PlanNode): number {
  const { "Actual Rows": mean = 0, "Actual Loops": loops = 0, "Remote SQL": sql } = node;
  if (node["Node Type"] !== "Foreign Scan" || loops < 2) return 0;
  if (sql !== undefined && !hasParameters(sql)) return (rowsRead(node) ?? 0) * (1 - 1 / loops);
  return Number.isInteger(mean) ? loops / 2 : loops / 200;
}

export const hasParameters = (sql: string): boolean =>
  tokenize(sql).some(({ kind, text }) => kind === "word" && text.startsWith("$"));

/** What a foreign scan has its shard do, from text such as `Aggregate on ((s.a a_1) LEFT JOIN (s.b b_1))`. */
export type Pushed =
  | { kind: "scan"; relation: string; alias?: string }
  | { kind: "join"; type: string; sides: Pushed[] }
  | { kind: "aggregate"; input: Pushed };

export function pushedWork({ Relations: relations, "Relation Name": relation = "", Alias: alias }: PlanNode): Pushed {
  if (relations === undefined) return { kind: "scan", relation, alias };
  const text = new SqlText(relations, { string: quoteString });
  function read(span: Span): Pushed {
    const [first, second] = text.outermost(span).flatMap((index) => (text.is(index, "(") ? text.inside(index) : []));
    if (!first) {
      const [name, as] = text.tokens.slice(text.is(span.from + 1, ".") ? span.from + 2 : span.from, span.to);
      return { kind: "scan", relation: name?.text ?? "", alias: as?.text };
    }
    if (!second) return { kind: "aggregate", input: read(first) };
    return { kind: "join", type: text.word(first.to + 1), sides: [read(first), read(second)] };
  }
  return read(text.whole);
}

export function firstRelation(work: Pushed): string {
  if (work.kind === "scan") return work.relation;
  return firstRelation(work.kind === "join" ? (work.sides[0] as Pushed) : work.input);
}
