import { DUCKDB_REFUSALS, type Refusal } from "./refusals.ts";
import { isSymbol, type Token, tokenize } from "./tokens.ts";

const WRITING_WORD = /^(insert|update|delete|into)$/i;

function writes(token: Token, index: number, tokens: readonly Token[]): boolean {
  if (token.kind !== "word") return false;
  const isStringFunction = /^insert$/i.test(token.text) && isSymbol(tokens[index + 1], "(");
  const isQualified = isSymbol(tokens[index - 1], ".") && !/^\d+$/.test(tokens[index - 2]?.text ?? "");
  return WRITING_WORD.test(token.text) && !isStringFunction && !isQualified;
}

function whyNotOneSelect(tokens: readonly Token[]): string | undefined {
  if (tokens.some(({ kind }) => kind === "nested-comment")) return "a comment inside a comment may hide anything";
  const first = tokens.find((token) => !isSymbol(token, "("));
  if (!first) return "it is empty";
  if (first.kind !== "word" || !/^(select|with)$/i.test(first.text)) return `it begins with ${first.text}`;
  if (tokens.some((token) => isSymbol(token, ";"))) return "it holds more than one statement";
  const writing = tokens.find(writes);
  return writing && `it holds ${writing.text} (quote the word if it is a name)`;
}

/** `#` comments, `$$` strings and `/*!` code exist in some dialects only, so no quote or comment can then be trusted. */
function hasForeignQuoting(sql: string, tokens: Token[]): boolean {
  const opens = ({ kind, text }: Token) =>
    (kind === "symbol" && text === "#") || (kind === "word" && /^\$[^$]*\$/.test(text));
  return sql.includes("/*!") || tokens.some(opens);
}

/**
 * The tokens of `sql` in each way that an engine may read it, since engines disagree on where a string ends. A text
 * that is `requoted` before it is sent has fewer readings.
 */
export function readingsOf(sql: string, { requoted = false } = {}): Token[][] {
  const tokens = tokenize(sql);
  const readings = [tokens];
  // As in E'…', which has escapes of its own.
  const prefixed = tokens.some(({ kind, start }) => kind === "string" && /\w/.test(sql.charAt(start - 1)));
  if (prefixed || !requoted) readings.push(tokenize(sql, { backslashEscapes: true }));
  const mixesEscapes = prefixed && sql.includes("\\'");
  if (mixesEscapes || hasForeignQuoting(sql, tokens)) {
    readings.push(tokenize(`SELECT ${sql.replace(/['"`$]|--|\/\*!?\d*|\*\//g, " ")}`));
  }
  return readings;
}

function firstCause(sql: string, readings: Token[][], refusals: readonly Refusal[]): string | undefined {
  return readings.flatMap((tokens) => refusals.map((refusal) => refusal(tokens, sql))).find(Boolean);
}

/** Why `sql` is not one read-only query, whatever the engine. */
export function whyNotReadOnly(sql: string, { requoted = false } = {}): string | undefined {
  return firstCause(sql, readingsOf(sql, { requoted }), [whyNotOneSelect, ...DUCKDB_REFUSALS]);
}

/** Why one engine must not get `sql`, which is as it would be sent and has passed `whyNotReadOnly`. */
export function whyRefused(sql: string, { refusals = [] }: { refusals?: readonly Refusal[] }): string | undefined {
  return firstCause(sql, readingsOf(sql), refusals);
}
