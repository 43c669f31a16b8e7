import type { Duck } from "../common/duckdb.ts";
import type { Row } from "../common/table.ts";
import { MAX_RESULT_ROWS, resultMeter, TooManyRows } from "../engines/engine.ts";
import { type Expression, parseQuery, printQuery, type QueryNode } from "../sql/syntax-tree.ts";
import { tokenize } from "../sql/tokens.ts";
import { sameRow, type ValueKind, valueKind } from "./values.ts";

/** Rows that the query's ORDER BY leaves in no particular order. A right answer has `take` of them here. */
export interface TieGroup {
  rows: Row[];
  take: number;
  /** Set when more rows tie than are known: only the sort keys can be checked. */
  open?: boolean;
}

export interface Reference {
  columns: string[];
  kinds: ValueKind[];
  /** The sort keys that are in the answer. */
  keyColumns: number[];
  groups: TieGroup[];
}

/** How far past a LIMIT ties are followed. */
const MAX_TIES = 100_000;

interface Shape {
  columns: { name: string; type: string }[];
  /** Sort keys as column numbers; those past the answer's columns are `hidden`. */
  keys: number[];
  hidden: Expression[];
  offset: number;
  limit: number;
}

const wholeNumber = (expression: Expression | null | undefined): number | undefined =>
  expression?.literal?.kind === "INTEGER" ? Number(expression.literal.text) : undefined;

const unaliased = (expression: Expression): string => JSON.stringify({ ...expression, alias: "" });

function windowOf({ modifiers }: QueryNode): Pick<Shape, "offset" | "limit"> {
  const limiting = modifiers.find(({ limit_type }) => limit_type === "ROW_COUNT");
  return {
    offset: wholeNumber(limiting?.offset) ?? 0,
    limit: wholeNumber(limiting?.limit) ?? Number.POSITIVE_INFINITY,
  };
}

async function shapeOf(duck: Duck, sql: string, node: QueryNode): Promise<Shape> {
  const columns = (await duck.rows(`DESCRIBE ${sql}`)).map(([name, type]) => ({ name: name ?? "", type: type ?? "" }));
  const selected = node.select_list?.length === columns.length ? node.select_list.map(unaliased) : [];
  const hidden: Expression[] = [];
  const keys = node.modifiers
    .flatMap(({ orders = [] }) => orders)
    .flatMap(({ expression }) => {
      if (expression.class === "STAR") return [...columns.keys()];
      const bareName = expression.column_names?.length === 1 ? expression.column_names[0]?.toLowerCase() : undefined;
      const found = [
        (wholeNumber(expression) ?? 0) - 1,
        columns.findIndex(({ name }) => name.toLowerCase() === bareName),
        selected.indexOf(unaliased(expression)),
      ].find((index) => index >= 0);
      return found ?? columns.length + hidden.push(expression) - 1;
    });
  return { columns, keys, hidden, ...windowOf(node) };
}

/** Floats that are equal on one engine may differ in their last digit on another, so no later key can be relied on. */
function firmKeys(keys: number[], kinds: ValueKind[]): number[] {
  const float = keys.findIndex((key) => kinds[key] === "float");
  return float < 0 ? keys : keys.slice(0, float + 1);
}

/** Cuts ordered rows into runs of equal keys and keeps those that reach into the window. */
function tieGroups(
  rows: Row[],
  kinds: ValueKind[],
  { keys, offset, limit }: Pick<Shape, "keys" | "offset" | "limit">,
): TieGroup[] {
  const groups: TieGroup[] = [];
  for (let start = 0, end = 1; start < Math.min(rows.length, offset + limit); start = end++) {
    while (end < rows.length && sameRow(rows[start] ?? [], rows[end] ?? [], kinds, keys)) end++;
    const take = Math.min(end, offset + limit) - Math.max(start, offset);
    if (take > 0) groups.push({ rows: rows.slice(start, end), take });
  }
  return groups;
}

/** A reference from one right answer alone. Rows cut off by a LIMIT are unseen, so the groups at the cuts are open. */
function fromAnswer(rows: Row[], shape: Shape): Reference {
  const kinds = shape.columns.map(({ type }) => (type ? valueKind(type) : "untyped"));
  // Only the keys before the first hidden one order the visible columns.
  const firstHidden = shape.keys.findIndex((key) => key >= kinds.length);
  const keys = firmKeys(firstHidden < 0 ? shape.keys : shape.keys.slice(0, firstHidden), kinds);
  // With an order that cannot be seen, an open group would pass any rows at all.
  const seen = keys.length > 0 || shape.keys.length === 0;
  const groups = tieGroups(rows, kinds, { keys, offset: 0, limit: rows.length }).map((group, index, all) => ({
    ...group,
    open: seen && ((index === 0 && shape.offset > 0) || (index === all.length - 1 && rows.length >= shape.limit)),
  }));
  return { columns: shape.columns.map(({ name }) => name), kinds, keyColumns: keys, groups };
}

/** DuckDB's answer, widened to every row that ties at a LIMIT. Throws when DuckDB cannot run the query. */
export async function duckdbReference(duck: Duck, sql: string, signal: AbortSignal): Promise<Reference> {
  const node = await parseQuery(duck, sql);
  const shape = await shapeOf(duck, sql, node ?? { type: "", modifiers: [] });
  const { columns, hidden, offset, limit } = shape;
  const read = async (text: string) => {
    const fits = resultMeter(Number.POSITIVE_INFINITY);
    let seen = 0;
    const result = await duck.read(text, MAX_RESULT_ROWS + MAX_TIES, signal, (row) => {
      if (fits(row)) seen++;
      else throw seen < limit ? new TooManyRows() : new Error("The rows around its LIMIT are too large to hold.");
    });
    if (Math.min(result.rows.length, limit) > MAX_RESULT_ROWS) throw new TooManyRows();
    return result;
  };
  const distinct = node?.modifiers.some(({ type }) => type === "DISTINCT_MODIFIER");
  const cut = limit !== Number.POSITIVE_INFINITY || offset > 0;
  // Widening holds the skipped rows too, and selects the hidden keys.
  const canWiden = offset <= MAX_TIES && (hidden.length === 0 || (!distinct && node?.select_list));
  if (!node || !canWiden || (!cut && hidden.length === 0)) return fromAnswer((await read(sql)).rows, shape);

  const reach = Math.min(offset + limit, MAX_RESULT_ROWS) + MAX_TIES;
  const widened = await printQuery(duck, {
    ...node,
    select_list: node.select_list && [...node.select_list, ...hidden],
    modifiers: node.modifiers.filter(({ limit_type }) => limit_type !== "ROW_COUNT"),
  });
  // Ties are rarely many, so the first try looks just past the limit.
  for (const rowCount of [Math.min(reach, offset + limit + 100), reach]) {
    const result = await read(`${widened} LIMIT ${rowCount}`);
    const kinds = result.columns.map(({ type }) => valueKind(type));
    const keys = firmKeys(shape.keys, kinds);
    const groups = tieGroups(result.rows, kinds, { ...shape, keys });
    const last = groups.at(-1);
    if (last && result.rows.length === rowCount && last.rows.at(-1) === result.rows.at(-1)) last.open = true;
    if (last?.open && rowCount < reach) continue;
    const keyColumns = keys.filter((key) => key < columns.length);
    return { columns: columns.map(({ name }) => name), kinds: kinds.slice(0, columns.length), keyColumns, groups };
  }
  throw new Error("The reference answer could not be read.");
}

/** The baseline's answer as the reference. DuckDB gives the order and the types where it can read the query. */
export async function baselineReference(duck: Duck, sql: string, rows: Row[]): Promise<Reference> {
  const width = rows[0]?.length;
  const node = await parseQuery(duck, sql);
  const shape = node && (await shapeOf(duck, sql, node).catch(() => undefined));
  if (shape && (width ?? shape.columns.length) === shape.columns.length) return fromAnswer(rows, shape);

  const columns = Array.from({ length: width ?? 0 }, (_, index) => ({ name: `column ${index + 1}`, type: "" }));
  const [keyword, count] = tokenize(sql).slice(-2);
  const limit = keyword?.text.toUpperCase() === "LIMIT" ? Number(count?.text) : Number.POSITIVE_INFINITY;
  // An ORDER BY can be matched to the select list even when a function is unknown.
  const selected = node?.select_list?.length === width ? (node?.select_list ?? []) : [];
  const unseen = columns.length;
  const keys = (node?.modifiers ?? [])
    .flatMap(({ orders = [] }) => orders)
    .map(({ expression }) => {
      const name = expression.column_names?.at(-1);
      const index = selected.findIndex(
        (item) =>
          (name && (item.alias || item.column_names?.at(-1)) === name) || unaliased(item) === unaliased(expression),
      );
      return (wholeNumber(expression) ?? (index < 0 ? unseen : index) + 1) - 1;
    });
  if (!node && tokenize(sql).some(({ kind, text }) => kind === "word" && /^order$/i.test(text))) keys.push(unseen);
  return fromAnswer(rows, { columns, keys, hidden: [], ...(node ? windowOf(node) : { offset: 0, limit }) });
}

/** One right answer. */
export function referenceRows({ groups, columns }: Reference): Row[] {
  return groups.flatMap(({ rows, take }) => rows.slice(0, take).map((row) => row.slice(0, columns.length)));
}
