import { isSymbol, type Token, tokenize } from "./tokens.ts";

const WRITING_WORDS = new Set(["INSERT", "UPDATE", "DELETE", "INTO"]);

function check(tokens: Token[]): string | undefined {
  if (tokens.some(({ kind }) => kind === "nested-comment")) return "a comment inside a comment may hide anything";
  const first = tokens.find((token) => !isSymbol(token, "("));
  if (!first) return "it is empty";
  if (first.kind !== "word" || !/^(select|with)$/i.test(first.text)) return `it begins with ${first.text}`;
  if (tokens.some((token) => isSymbol(token, ";"))) return "it holds more than one statement";
  const writing = tokens.find((token, index) => {
    const word = token.text.toUpperCase();
    const isStringFunction = word === "INSERT" && isSymbol(tokens[index + 1], "(");
    return token.kind === "word" && WRITING_WORDS.has(word) && !isStringFunction && !isSymbol(tokens[index - 1], ".");
  });
  return writing && `it holds ${writing.text} (quote the word if it is a name)`;
}

/** Why `sql` is not one read-only query. Engines disagree on where a string ends, so both readings must pass. */
export function whyNotReadOnly(sql: string): string | undefined {
  return check(tokenize(sql)) ?? check(tokenize(sql, { backslashEscapes: true }));
}
