import { quoteIdentifier, quoteString } from "../../src/common/duckdb.ts";
import { tokenize } from "../../src/sql/tokens.ts";
import { SqlError } from "./mysql-server.ts";

const ESCAPED = { n: "\n", t: "\t", r: "\r", b: "\b", 0: "\0", Z: "\x1a", _: "\\_", "%": "\\%" };

/** In the engines' order: doubled quotes first, then backslashes. */
export const readString = (quoted) =>
  quoted
    .slice(1, -1)
    .replaceAll(quoted[0] + quoted[0], quoted[0])
    .replace(/\\(.)/gs, (_, mark) => ESCAPED[mark] ?? mark);

/** Backquotes make names and double quotes strings, as in MySQL. */
export function toDuckdb(sql) {
  return tokenize(sql, { backslashEscapes: true }).reduceRight((text, token) => {
    const raw = sql.slice(token.start, token.end);
    if (token.kind === "symbol" && raw === ";") throw new SqlError("The stand-in takes one statement at a time");
    const replacement = /^['"]/.test(raw)
      ? quoteString(readString(raw))
      : raw[0] === "`" && quoteIdentifier(token.text);
    return replacement ? text.slice(0, token.start) + replacement + text.slice(token.end) : text;
  }, sql);
}
