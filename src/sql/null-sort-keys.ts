import type { Duck } from "../common/duckdb.ts";
import { messageOf } from "../common/errors.ts";
import { type Expression, parseQuery, partsOf, printQuery, type QueryNode } from "./syntax-tree.ts";

/** Runs a query in DuckDB to its end. */
type Run = (sql: string) => Promise<unknown>;

interface SortKey {
  /** As written, in lower case and without quotes: `id`, `o.id` or `1`. */
  name: string;
  /** The entry of the ORDER BY, which a check replaces the expression of. */
  entry: { expression: Expression };
  /** What it sorts by. Undefined where that cannot be told. */
  value: Expression | undefined;
}

const MARK = "layoutbench found NULL in sort key";

/** In a SELECT's own ORDER BY, a number or a bare name stands for an item of its list. */
function selectedValue({ select_list: items }: QueryNode, key: Expression): Expression | undefined {
  if (!items) return undefined;
  if (key.literal) {
    const upToKey = items.slice(0, Number(key.literal.text));
    return upToKey.some((item) => item.class === "STAR") ? undefined : upToKey.at(-1);
  }
  const [name, ...more] = key.column_names ?? [];
  if (more.length > 0) return key;
  return items.find((item) => (item.alias || item.column_names?.at(-1))?.toLowerCase() === name?.toLowerCase()) ?? key;
}

/** The keys that are a column or a position, of every ORDER BY: those of windows, aggregates and subqueries too. */
function plainSortKeys(query: QueryNode): SortKey[] {
  const owners = new Map<object, QueryNode>();
  const keys: SortKey[] = [];
  for (const part of partsOf(query)) {
    if ("modifiers" in part) {
      const node = part as QueryNode;
      for (const entry of node.modifiers.flatMap(({ orders = [] }) => orders)) owners.set(entry, node);
    }
    if (!("null_order" in part && "expression" in part)) continue;
    const entry = part as SortKey["entry"];
    const { column_names, literal } = entry.expression;
    const name = column_names?.join(".").toLowerCase() ?? (literal?.kind === "INTEGER" ? literal.text : undefined);
    const owner = owners.get(entry);
    if (name) keys.push({ name, entry, value: owner ? selectedValue(owner, entry.expression) : entry.expression });
  }
  return keys;
}

/** `value`, made to fail with the number of its key when it is NULL. A window may not sort by DuckDB's `error`. */
async function failingOnNull(duck: Duck, value: Expression, number: number): Promise<Expression> {
  const isSet = `CAST(CASE WHEN sort_key IS NULL THEN '${MARK} ${number}' ELSE 'true' END AS BOOLEAN)`;
  const template = await parseQuery(duck, `SELECT CASE WHEN ${isSet} THEN sort_key END`);
  return JSON.parse(JSON.stringify(template?.select_list?.[0]), (_name, part) =>
    part?.column_names?.[0] === "sort_key" ? { ...value, alias: "" } : part,
  );
}

/**
 * For each column or position that `sql` sorts by, whether it may be NULL there. DuckDB finds out by running the query,
 * so filters and outer joins count. It throws if DuckDB cannot run it.
 */
export async function nullableSortKeys(duck: Duck, sql: string, run: Run): Promise<Map<string, boolean>> {
  const query = await parseQuery(duck, sql);
  if (!query) throw new Error("DuckDB cannot parse it.");
  const keys = plainSortKeys(query);
  const nullable = new Set(keys.filter(({ value }) => !value).map(({ name }) => name));
  const written = keys.map(({ entry }) => entry.expression);
  // A run stops at the first NULL, so each further nullable key takes another.
  while (keys.some(({ name }) => !nullable.has(name))) {
    for (const [number, { name, entry, value }] of keys.entries()) {
      const isChecked = value && !nullable.has(name);
      entry.expression = isChecked ? await failingOnNull(duck, value, number) : (written[number] as Expression);
    }
    try {
      await run(await printQuery(duck, query));
      break;
    } catch (error) {
      const found = keys[Number(messageOf(error).match(`^Conversion Error: [\\w ]+'${MARK} (\\d+)`)?.[1])];
      if (!found || nullable.has(found.name)) throw error;
      nullable.add(found.name);
    }
  }
  return new Map(keys.map(({ name }) => [name, nullable.has(name)]));
}
