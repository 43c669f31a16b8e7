import { formatWhole } from "../common/format.ts";
import { tokenize } from "./tokens.ts";

/** `nesting` is of brackets and `CASE`. */
export const SQL_LIMITS = { characters: 1_000_000, tokens: 100_000, nesting: 100, selects: 1000 };

/** Why a statement is more than the parsers behind this check can take. */
export function whyTooLarge(sql: string, limits = SQL_LIMITS): string | undefined {
  if (sql.length > limits.characters) return `it has over ${formatWhole(limits.characters)} characters`;
  const tokens = tokenize(sql, { limit: limits.tokens });
  if (tokens.length > limits.tokens) return `it has over ${formatWhole(limits.tokens)} words and symbols`;
  const open: string[] = [];
  let selects = 0;
  for (const { kind, text, start, end } of tokens) {
    const isKeyword = kind === "word" && sql[end] !== "." && !/\D\.$/.test(sql.substring(start - 2, start));
    const key = kind === "symbol" || isKeyword ? text.toUpperCase() : "";
    if (key === "(" || key === "[" || key === "{" || key === "CASE") open.push(key);
    else if (key === ")" || key === "]" || key === "}" || (key === "END" && open.at(-1) === "CASE")) open.pop();
    if (key === "SELECT" && ++selects > limits.selects) return `it has over ${formatWhole(limits.selects)} SELECTs`;
    if (open.length > limits.nesting) return `it nests more than ${limits.nesting} levels deep`;
  }
  return undefined;
}
