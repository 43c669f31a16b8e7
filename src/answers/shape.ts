import { type Duck, quoteString } from "../common/duckdb.ts";
import { type SelectClauses, selectClauses } from "../sql/select-clauses.ts";
import { type Span, SqlText } from "../sql/sql-text.ts";
import { type ValueKind, valueKind } from "./values.ts";

export interface AnswerColumn {
  name: string;
  kind: ValueKind;
}

/** The outer ORDER BY, as far as it fixes anything. */
export interface SortKeys {
  /** As column numbers. Those past the answer's columns are `hidden`. */
  keys: number[];
  /** The keys that the answer does not show. */
  hidden: Span[];
}

export const callsRandom = (text: SqlText, index: number): boolean =>
  /^RAND(OM)?$/.test(text.word(index)) && text.is(index + 1, "(");

/** The answer's column that an item gives, unless stars on both sides of it hide that. */
export function columnOfItem({ items }: SelectClauses, item: number, width: number): number | undefined {
  if (item < 0 || items[item]?.isStar) return undefined;
  if (!items.slice(0, item).some(({ isStar }) => isStar)) return item;
  return items.slice(item).some(({ isStar }) => isStar) ? undefined : width - (items.length - item);
}

const FLOAT_COLUMNS =
  "SELECT lower(column_name), data_type FROM duckdb_columns() WHERE NOT internal AND data_type IN ('FLOAT', 'DOUBLE')";
const EXACT_CALL = /^(SUM|AVG|COUNT|MIN|MAX|ABS|COALESCE|NULLIF|CAST)$/;

/** Whether an item adds up exact numbers only, so that no error can build up: `sum(price) / count(*)`, for one. */
function isQuotient(text: SqlText, item: Span, floatNames: Set<string>): boolean {
  const isFloat = (index: number) => floatNames.has(text.tokens[index]?.text.toLowerCase() ?? "");
  const isTypeName = (index: number) => text.word(index - 1) === "AS" || text.is(index - 1, ":");
  const calls = text.indexes(item).filter((index) => text.word(index) !== "" && text.is(index + 1, "("));
  const summed = calls
    .filter((call) => /^(SUM|AVG)$/.test(text.word(call)))
    .flatMap((call) => text.indexes(text.inside(call + 1)));
  return (
    calls.every((call) => EXACT_CALL.test(text.word(call))) &&
    // The difference of two quotients magnifies their errors.
    !text.indexes(item).some((index) => isFloat(index) || (text.is(index, "-") && !summed.includes(index))) &&
    !summed.some((index) => text.is(index, "/") || isTypeName(index) || /^\d+E/.test(text.word(index)))
  );
}

/** DuckDB's names and types for the answer. It needs no rows, and throws when DuckDB cannot read the query. */
export async function describeAnswer(duck: Duck, sql: string): Promise<AnswerColumn[]> {
  const described = await duck.rows(`DESCRIBE ${sql}`);
  const text = new SqlText(sql, { string: quoteString });
  // Listing the columns takes DuckDB longer than all the rest.
  const floats = described.some(([, type]) => type === "DOUBLE") ? await duck.rows(FLOAT_COLUMNS) : [];
  const floatNames = new Set(floats.map(([name]) => name ?? ""));
  // DuckDB widens a 32-bit float, where other engines compute with its seven digits.
  const singleNames = [...floats.flatMap(([name, type]) => (type === "FLOAT" ? name : [])), "float", "float4", "real"];
  const usesSingles = text.tokens.some((token) => singleNames.includes(token.text.toLowerCase()));
  const pads = text
    .indexes(text.whole)
    .some(
      (index) =>
        /^(CHAR|CHARACTER|BPCHAR)$/.test(text.word(index)) &&
        (text.word(index - 1) === "AS" || text.is(index - 1, ":")),
    );
  // A name from a subquery may stand for anything.
  const query = selectClauses(text);
  const readsTables =
    text.indexes(text.whole).filter((index) => /^(SELECT|VALUES)$/.test(text.word(index))).length === 1;
  const quotients = query.items.flatMap(({ expression }, item) =>
    readsTables && isQuotient(text, expression, floatNames) ? columnOfItem(query, item, described.length) : [],
  );

  return described.map(([name, type], column) => {
    let kind = valueKind(type ?? "");
    if (kind === "float" && usesSingles) kind = "single";
    else if (kind === "float" && quotients.includes(column)) kind = "quotient";
    else if (kind === "text" && pads) kind = "padded";
    return { name: name ?? "", kind };
  });
}

function columnOfKey(text: SqlText, query: SelectClauses, columns: AnswerColumn[], key: Span): number | undefined {
  if (/^\d+$/.test(text.text(key))) return Number(text.text(key)) - 1;
  const ofItem = (item: number) => columnOfItem(query, item, columns.length);
  const selected = ofItem(
    query.items.findIndex(({ expression }) => text.normalised(expression) === text.normalised(key)),
  );
  const name = text.columnName(key);
  // With its table, a name may be another column than the answer's of that name, unless only those can be keys.
  const namesOutput = key.to - key.from === 1 || query.itemsEnd === undefined;
  if (name === undefined || !namesOutput) return selected;
  const described = columns.findIndex((column) => column.name.toLowerCase() === name);
  return ofItem(query.items.findIndex((item) => item.name === name)) ?? (described < 0 ? selected : described);
}

export function sortKeys(text: SqlText, query: SelectClauses, columns: AnswerColumn[]): SortKeys {
  const keys: number[] = [];
  const hidden: Span[] = [];
  for (const key of query.keys) {
    // Any order is right from here on.
    if (callsRandom(text, key.from) && text.inside(key.from + 1).to === key.to - 1) break;
    if (text.word(key.from) === "ALL") {
      keys.push(...columns.keys());
      continue;
    }
    const column = columnOfKey(text, query, columns, key);
    keys.push(column ?? columns.length + hidden.length);
    if (column === undefined) hidden.push(key);
  }
  return { keys, hidden };
}
