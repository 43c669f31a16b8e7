import { type Duck, quoteString } from "../common/duckdb.ts";

/** The parts of DuckDB's syntax tree that the harness reads. */
export interface Expression {
  class: string;
  alias: string;
  column_names?: string[];
  literal?: { kind: string; text: string };
}

export interface Modifier {
  type: string;
  orders?: { expression: Expression }[];
  limit?: Expression | null;
  offset?: Expression | null;
  limit_type?: string;
}

export interface QueryNode {
  type: string;
  modifiers: Modifier[];
  select_list?: Expression[];
}

/** Undefined when DuckDB cannot parse it as one query. */
export async function parseQuery(duck: Duck, sql: string): Promise<QueryNode | undefined> {
  const rows = await duck.rows(`SELECT json_serialize_sql(${quoteString(sql)})`);
  // Source positions hold 2^64 - 1, which a JavaScript number cannot carry back.
  const parsed: { statements?: { node: QueryNode }[] } = JSON.parse(rows[0]?.[0] ?? "{}", (key, value) =>
    key.startsWith("query_location") ? undefined : value,
  );
  return parsed.statements?.length === 1 ? parsed.statements[0]?.node : undefined;
}

export async function printQuery(duck: Duck, node: QueryNode): Promise<string> {
  const json = JSON.stringify({ error: false, statements: [{ node, named_param_map: [] }] });
  return (await duck.rows(`SELECT json_deserialize_sql(${quoteString(json)})`))[0]?.[0] ?? "";
}

/** Every name that the query reads as a table, its own CTEs included. */
export function tableNames(tree: unknown): string[] {
  if (typeof tree !== "object" || tree === null) return [];
  if ("type" in tree && tree.type === "BASE_TABLE" && "table_name" in tree) return [String(tree.table_name)];
  return Object.values(tree).flatMap(tableNames);
}
