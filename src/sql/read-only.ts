import { isSymbol, type Token, tokenize } from "./tokens.ts";

const WRITING_WORD = /^(insert|update|delete|into)$/i;
/** They change a sequence, a setting or a large object, or run code outside the query. */
const WRITING_FUNCTION =
  /^(nextval|setval|set_config|lo_(create|unlink|put|import|export)|dblink\w*|(try_)?reflect|java_method)$/i;

function writes(token: Token, index: number, tokens: Token[]): boolean {
  const next = tokens[index + 1];
  if (isSymbol(next, "(") && WRITING_FUNCTION.test(token.text)) return true;
  if (token.kind !== "word") return false;
  // Spark's TRANSFORM … USING 'command'.
  if (/^using$/i.test(token.text)) return next?.kind === "string" || next?.kind === "quoted-name";
  const isStringFunction = /^insert$/i.test(token.text) && isSymbol(next, "(");
  const isQualified = isSymbol(tokens[index - 1], ".") && !/^\d+$/.test(tokens[index - 2]?.text ?? "");
  return WRITING_WORD.test(token.text) && !isStringFunction && !isQualified;
}

function check(tokens: Token[]): string | undefined {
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
    (kind === "symbol" && text === "#") || (kind === "word" && /^\$\w*\$/.test(text));
  return sql.includes("/*!") || tokens.some(opens);
}

/**
 * Why `sql` is not one read-only query. Engines disagree on where a string ends, so every reading must pass, unless
 * the text is `requoted` before it is sent.
 */
export function whyNotReadOnly(sql: string, { requoted = false } = {}): string | undefined {
  const tokens = tokenize(sql);
  // As in E'…', which has escapes of its own.
  const prefixed = tokens.some(({ kind, start }) => kind === "string" && /\w/.test(sql.charAt(start - 1)));
  return (
    check(tokens) ??
    (requoted && !prefixed ? undefined : check(tokenize(sql, { backslashEscapes: true }))) ??
    (hasForeignQuoting(sql, tokens) ? check(tokenize(`SELECT ${sql.replace(/['"`$]|--|\/\*!?\d*/g, " ")}`)) : undefined)
  );
}
