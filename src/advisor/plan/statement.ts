import { after, dottedName, isName, keySet, type Piece, seek } from "./parser-tokens.ts";
import { Unreadable } from "./unreadable.ts";

export interface WriteTarget {
  name: string[];
  /** Where the statement lists them. */
  columns: string[] | null;
  /** Columns that `PARTITION (day = …)` fills, in place of the query. */
  fixed: string[];
  creates: boolean;
}

export interface Statement {
  query: Piece[];
  written: WriteTarget | null;
  /** For `WITH … INSERT`: the index in `query` where the `INSERT` was cut out. */
  insertPosition?: number;
}

const QUERY_START = keySet("SELECT WITH VALUES");
const BEFORE_NAME = keySet("INTO OVERWRITE TABLE IGNORE OR REPLACE TEMPORARY TEMP EXTERNAL UNLOGGED IF NOT EXISTS");

function startsQuery(pieces: Piece[], index: number): boolean {
  let at = index;
  while (pieces[at]?.key === "(") at++;
  const isLabel = pieces[at]?.key === "WITH" && pieces[at + 1]?.key === "LABEL" && pieces[at + 2]?.key !== "AS";
  return QUERY_START.has(pieces[at]?.key) && !isLabel;
}

/** The first piece of each item in the bracket that opens at `open`, with the piece after it. */
function listed(pieces: Piece[], open: number): { name: string; next?: string }[] {
  const items = [];
  for (let at = open + 1; isName(pieces[at]); at++) {
    items.push({ name: pieces[at]?.token?.text ?? "", next: pieces[at + 1]?.key });
    at = seek(pieces, at, (key) => key === ",");
    if (pieces[at]?.key !== ",") break;
  }
  return items;
}

function splitWrite(pieces: Piece[]): Statement | undefined {
  const creates = pieces[0]?.key === "CREATE";
  const nameAt = seek(pieces, 1, (key) => !BEFORE_NAME.has(key));
  if (creates && !pieces.slice(0, nameAt).some(({ key }) => key === "TABLE")) return undefined;
  const name = dottedName(pieces, nameAt);
  const rest = nameAt + 2 * name.length - 1;
  if (name.length === 0) return undefined;
  const start = seek(pieces, rest, (_, at) => startsQuery(pieces, at) && (!creates || pieces[at - 1]?.key === "AS"));
  if (start >= pieces.length) return undefined;
  const written: WriteTarget = { name, columns: null, fixed: [], creates };
  for (let at = rest; at < start; at = after(pieces, at)) {
    if (pieces[at]?.key !== "(" || (creates && at > rest)) continue;
    const items = listed(pieces, at);
    if (/^PARTITIONS?$/.test(pieces[at - 1]?.key ?? "")) {
      written.fixed = items.filter(({ next }) => next === "=").map((item) => item.name);
    } else if (pieces[at - 1]?.key !== "PROPERTIES") written.columns = items.map((item) => item.name);
  }
  const end = seek(
    pieces,
    start,
    (key, at) => key === "ON" && /^(CONFLICT|DUPLICATE)$/.test(pieces[at + 1]?.key ?? ""),
  );
  return { query: pieces.slice(start, end), written };
}

/** Parts the query from the `INSERT` or `CREATE TABLE` around it, whose clauses differ in every dialect. */
export function splitStatement(pieces: Piece[]): Statement {
  const first = pieces[0]?.key;
  const insert = first === "WITH" ? seek(pieces, 0, (key) => key === "INSERT" || key === "SELECT") : 0;
  if (pieces[insert]?.key === "INSERT" || first === "CREATE") {
    const statement = splitWrite(pieces.slice(insert));
    if (statement)
      return { ...statement, insertPosition: insert, query: [...pieces.slice(0, insert), ...statement.query] };
  } else if (startsQuery(pieces, 0) || first === "WITH" || first === "FROM") return { query: pieces, written: null };
  throw new Unreadable("This is not a SELECT, an INSERT … SELECT or a CREATE TABLE … AS. Leave it out.");
}
