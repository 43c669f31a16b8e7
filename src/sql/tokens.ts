export interface Token {
  kind: "word" | "quoted-name" | "string" | "parameter" | "symbol" | "nested-comment";
  /** Without the quotes of a name or the braces of a parameter. */
  text: string;
  start: number;
  end: number;
}

function pattern(backslashEscapes: boolean): RegExp {
  const quoted = (mark: string, escapes: boolean) =>
    `${mark}(?:${escapes ? String.raw`[^${mark}\\]+|\\.?` : `[^${mark}]+`}|${mark}${mark})*(?:${mark}|$)`;
  const alternatives = [
    String.raw`\s+|--[^\r\n]*`,
    String.raw`(?<comment>/\*.*?(?:\*/|$))`,
    `(?<string>${quoted("'", backslashEscapes)})`,
    `(?<name>${quoted('"', backslashEscapes)}|${quoted("`", false)})`,
    String.raw`\{\{\s*(?<parameter>[^{}\s]+)\s*\}\}`,
    String.raw`(?<word>[\p{L}\p{M}\p{N}_$]+)`,
    "(?<symbol>.)",
  ];
  return new RegExp(alternatives.join("|"), "gsuy");
}
const STANDARD = pattern(false);
const WITH_BACKSLASH_ESCAPES = pattern(true);

/** Splits SQL of any dialect into words, literals and symbols, leaving out comments. It stops one token past `limit`. */
export function tokenize(sql: string, { backslashEscapes = false, limit = Number.POSITIVE_INFINITY } = {}): Token[] {
  const tokens: Token[] = [];
  for (const match of sql.matchAll(backslashEscapes ? WITH_BACKSLASH_ESCAPES : STANDARD)) {
    const { comment, string, name, parameter, word, symbol } = match.groups ?? {};
    const push = (kind: Token["kind"], text: string) =>
      tokens.push({ kind, text, start: match.index, end: match.index + match[0].length });
    // Engines disagree on where such a comment ends, so it is left for the caller to see.
    if (comment?.includes("/*", 2)) push("nested-comment", comment);
    else if (string) push("string", string);
    else if (name) push("quoted-name", name.slice(1, -1).replaceAll(name.charAt(0).repeat(2), name.charAt(0)));
    else if (parameter) push("parameter", parameter);
    else if (word) push("word", word);
    else if (symbol) push("symbol", symbol);
    if (tokens.length > limit) break;
  }
  return tokens;
}

/** SQL pasted from a page or a chat may have no-break or wide spaces between its words, which most engines refuse. */
export function withPlainSpaces(sql: string): string {
  // A dollar-quoted string is not one token, so its spaces would be changed too.
  if (/\$\w*\$/.test(sql)) return sql;
  return sql.replace(STANDARD, (piece) => (/^\s/.test(piece) ? piece.replace(/[^\t\r\n]/g, " ") : piece));
}

/** For the walkers in `brackets.ts`. */
export const symbolOf = (token: Token): string => (token.kind === "symbol" ? token.text : "");

/** A word in upper case. Empty for any other token. */
export const wordOf = (token: Token | undefined): string => (token?.kind === "word" ? token.text.toUpperCase() : "");

export const isSymbol = (token: Token | undefined, symbol: string): boolean =>
  token?.kind === "symbol" && token.text === symbol;

/** The statement without its closing semicolons and the comments after them. */
export function trimStatement(sql: string): string {
  return sql.slice(0, tokenize(sql).findLast((token) => !isSymbol(token, ";"))?.end ?? 0).trimEnd();
}
