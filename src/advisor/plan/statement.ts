import { after, dottedName, isName, keySet, type ParserToken, seek } from "./parser-tokens.ts";
import { Unreadable } from "./unreadable.ts";

export interface WriteTarget {
  name: string[];
  /** Where the statement lists them. */
  columns: string[] | null;
  /** Columns that `PARTITION (day = …)` fills, in place of the query. */
  fixed: string[];
  creates: boolean;
}

export interface SplitStatement {
  query: ParserToken[];
  written: WriteTarget | null;
  /** For `WITH … INSERT`: the index in `query` where the `INSERT` was cut out. */
  insertPosition?: number;
}

const QUERY_START = keySet("SELECT WITH VALUES");
const BEFORE_NAME = keySet("INTO OVERWRITE TABLE IGNORE OR REPLACE TEMPORARY TEMP EXTERNAL UNLOGGED IF NOT EXISTS");

function startsQuery(tokens: ParserToken[], index: number): boolean {
  let at = index;
  while (tokens[at]?.key === "(") at++;
  const isLabel = tokens[at]?.key === "WITH" && tokens[at + 1]?.key === "LABEL" && tokens[at + 2]?.key !== "AS";
  return QUERY_START.has(tokens[at]?.key) && !isLabel;
}

/** The first token of each item in the bracket that opens at `open`, with the token after it. */
function listed(tokens: ParserToken[], open: number): { name: string; next?: string }[] {
  const items = [];
  for (let at = open + 1; isName(tokens[at]); at++) {
    items.push({ name: tokens[at]?.token?.text ?? "", next: tokens[at + 1]?.key });
    at = seek(tokens, at, (key) => key === ",");
    if (tokens[at]?.key !== ",") break;
  }
  return items;
}

function splitWrite(tokens: ParserToken[]): SplitStatement | undefined {
  const creates = tokens[0]?.key === "CREATE";
  const nameAt = seek(tokens, 1, (key) => !BEFORE_NAME.has(key));
  if (creates && !tokens.slice(0, nameAt).some(({ key }) => key === "TABLE")) return undefined;
  const name = dottedName(tokens, nameAt);
  const rest = nameAt + 2 * name.length - 1;
  if (name.length === 0) return undefined;
  const start = seek(tokens, rest, (_, at) => startsQuery(tokens, at) && (!creates || tokens[at - 1]?.key === "AS"));
  if (start >= tokens.length) return undefined;
  const written: WriteTarget = { name, columns: null, fixed: [], creates };
  for (let at = rest; at < start; at = after(tokens, at)) {
    if (tokens[at]?.key !== "(" || (creates && at > rest)) continue;
    const items = listed(tokens, at);
    if (/^PARTITIONS?$/.test(tokens[at - 1]?.key ?? "")) {
      written.fixed = items.filter(({ next }) => next === "=").map((item) => item.name);
    } else if (tokens[at - 1]?.key !== "PROPERTIES") written.columns = items.map((item) => item.name);
  }
  const end = seek(
    tokens,
    start,
    (key, at) => key === "ON" && /^(CONFLICT|DUPLICATE)$/.test(tokens[at + 1]?.key ?? ""),
  );
  return { query: tokens.slice(start, end), written };
}

/** Separates the query from the `INSERT` or `CREATE TABLE` around it, whose clauses differ in every dialect. */
export function splitStatement(tokens: ParserToken[]): SplitStatement {
  const first = tokens[0]?.key;
  const insert = first === "WITH" ? seek(tokens, 0, (key) => key === "INSERT" || key === "SELECT") : 0;
  if (tokens[insert]?.key === "INSERT" || first === "CREATE") {
    const statement = splitWrite(tokens.slice(insert));
    if (statement)
      return { ...statement, insertPosition: insert, query: [...tokens.slice(0, insert), ...statement.query] };
  } else if (startsQuery(tokens, 0) || first === "WITH" || first === "FROM") return { query: tokens, written: null };
  throw new Unreadable("This is not a SELECT, an INSERT … SELECT or a CREATE TABLE … AS. Leave it out.");
}
