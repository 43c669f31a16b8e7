import { quoteIdentifier } from "../../common/duckdb.ts";
import { closingIndex, onlyParentheses } from "../../sql/brackets.ts";
import { whyTooLarge } from "../../sql/size.ts";
import { type Token, tokenize } from "../../sql/tokens.ts";
import { LIMITS, tooLarge, Unreadable, unsupported } from "./unreadable.ts";

/** A token of the statement, or text put in for the parser's sake. */
export interface Piece {
  /** As the parser gets it. */
  text: string;
  /** A word in upper case, or a symbol. Empty for anything quoted, and for a word beside a dot. */
  key: string;
  token?: Token;
}

export const added = (text: string): Piece => ({ text, key: "" });

export const isName = (piece: Piece | undefined): boolean =>
  piece?.token?.kind === "quoted-name" || (piece?.token?.kind === "word" && !/^\d+(e\d*)?$/i.test(piece.token.text));

export const keySet = (words: string): ReadonlySet<string | undefined> => new Set(words.trim().split(/\s+/));

/** One statement, without its closing semicolons. */
export function toPieces(sql: string): Piece[] {
  const excess = whyTooLarge(sql, LIMITS);
  if (excess) throw tooLarge(excess);
  if (sql.includes("\0")) throw unsupported("a NUL character");
  const tokens = tokenize(sql);
  const pieces = tokens.map((token, index): Piece => {
    const { kind, text, start, end } = token;
    if (kind === "nested-comment") throw unsupported("a comment inside a comment");
    // Some engines run what is in such a comment.
    if (sql.slice(tokens[index - 1]?.end ?? 0, start).includes("/*!")) throw unsupported("a /*! comment");
    if (kind === "parameter") return { text: "?", key: "?", token };
    if (kind === "symbol") return { text, key: text, token };
    if (kind === "word") {
      const dotted =
        /^\D/.test(text) &&
        (sql[end] === "." || (sql[start - 1] === "." && !/^\d+$/.test(tokens[index - 2]?.text ?? "")));
      return dotted ? { text: quoteIdentifier(text), key: "", token } : { text, key: text.toUpperCase(), token };
    }
    if (sql.slice(start, end).split(sql.charAt(start)).length % 2 === 0) {
      throw new Unreadable("A quote is never closed. If a log cut the statement short, raise its limit on length.");
    }
    return { text: kind === "string" ? text : quoteIdentifier(text), key: "", token };
  });
  while (pieces.at(-1)?.key === ";") pieces.pop();
  if (pieces.some(({ key }) => key === ";")) throw new Unreadable("This is several statements. Give one at a time.");
  return pieces;
}

/** The index after the piece at `index`, or after the bracket that it opens. */
export function after(pieces: Piece[], index: number): number {
  const end = closingIndex(pieces, index, ({ key }) => onlyParentheses(key));
  const neverCloses = end > index && end === pieces.length;
  return neverCloses ? end : end + 1;
}

/** The first piece from `start` on that passes `test`, outside brackets; else where the enclosing bracket closes. */
export function seek(pieces: Piece[], start: number, test: (key: string, index: number) => boolean): number {
  let index = start;
  for (let piece = pieces[index]; piece && piece.key !== ")" && !test(piece.key, index); piece = pieces[index]) {
    index = after(pieces, index);
  }
  return index;
}

/** The parts of the dotted name that starts at `index`. It takes up `2 * length - 1` pieces. */
export function dottedName(pieces: Piece[], index: number): string[] {
  const parts: string[] = [];
  for (let at = index; isName(pieces[at]) || (at > index && pieces[at]?.key === "*"); at += 2) {
    parts.push(pieces[at]?.token?.text ?? "");
    if (pieces[at + 1]?.key !== ".") break;
  }
  return parts;
}
