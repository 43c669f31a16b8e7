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
}

export interface QueryNode {
  type: string;
  modifiers: Modifier[];
  select_list?: Expression[];
}

/** Parents first, and without recursion, as a long sum is a deep tree. */
export function* partsOf(tree: unknown): Generator<object> {
  const waiting = [tree];
  while (waiting.length > 0) {
    const part = waiting.pop();
    if (typeof part !== "object" || part === null) continue;
    yield part;
    for (const value of Object.values(part).reverse()) waiting.push(value);
  }
}

/** Undefined when DuckDB cannot parse it as one query. */
export async function parseQuery(duck: Duck, sql: string): Promise<QueryNode | undefined> {
  const rows = await duck.rows(`SELECT json_serialize_sql(${quoteString(sql)})`);
  const parsed: { statements?: { node: QueryNode }[] } = JSON.parse(rows[0]?.[0] ?? "{}");
  // Source positions hold 2^64 - 1, which a JavaScript number cannot carry back.
  for (const part of partsOf(parsed)) {
    for (const key of Object.keys(part)) if (key.startsWith("query_location")) Reflect.deleteProperty(part, key);
  }
  return parsed.statements?.length === 1 ? parsed.statements[0]?.node : undefined;
}

export async function printQuery(duck: Duck, node: QueryNode): Promise<string> {
  const json = JSON.stringify({ error: false, statements: [{ node, named_param_map: [] }] });
  return (await duck.rows(`SELECT json_deserialize_sql(${quoteString(json)})`))[0]?.[0] ?? "";
}

/** Every name that the query reads as a table, its own CTEs included. */
export function tableNames(tree: unknown): string[] {
  return [...partsOf(tree)].flatMap((part) =>
    "type" in part && part.type === "BASE_TABLE" && "table_name" in part ? [String(part.table_name)] : [],
  );
}
