import { closingIndex, outermost } from "./brackets.ts";
import { isSymbol, symbolOf, type Token, tokenize, wordOf } from "./tokens.ts";

/** The tokens from `from` up to, and not including, `to`. */
export interface Span {
  from: number;
  to: number;
}

/** Text in place of a span's tokens. An empty span inserts it after the token before. */
export interface Edit extends Span {
  text: string;
}

export const insertAt = (index: number, text: string): Edit => ({ from: index, to: index, text });

/** A statement in any dialect, read by its tokens and brackets, so that it can be edited without being reprinted. */
export class SqlText {
  readonly sql: string;
  readonly tokens: Token[];

  /** `dialect` tells whether a backslash in a string is an escape. */
  constructor(sql: string, dialect: { string(text: string): string }) {
    this.sql = sql;
    this.tokens = tokenize(sql, { backslashEscapes: dialect.string("\\") !== "'\\'" });
  }

  get whole(): Span {
    return { from: 0, to: this.tokens.length };
  }

  /** In upper case. Empty for any other kind of token, and for a name after a dot, which is never a keyword. */
  word(index: number): string {
    return this.is(index - 1, ".") ? "" : wordOf(this.tokens[index]);
  }

  is(index: number, symbol: string): boolean {
    return isSymbol(this.tokens[index], symbol);
  }

  /** What the bracket at `opening` holds. */
  inside(opening: number): Span {
    return { from: opening + 1, to: closingIndex(this.tokens, opening, symbolOf) };
  }

  indexes({ from, to }: Span): number[] {
    return Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset);
  }

  /** The span's tokens outside brackets. A bracket with all it holds is given as its opening. */
  outermost(span: Span): number[] {
    return outermost(this.tokens, symbolOf, span);
  }

  /** The members of a list with commas. */
  split(span: Span): Span[] {
    if (span.from >= span.to) return [];
    const ends = [...this.outermost(span).filter((index) => this.is(index, ",")), span.to];
    return ends.map((to, place) => ({ from: (ends[place - 1] ?? span.from - 1) + 1, to }));
  }

  text({ from, to }: Span): string {
    return from < to ? this.sql.slice(this.tokens[from]?.start, this.tokens[to - 1]?.end) : "";
  }

  /** Equal for spans that differ only in spacing, and in the case and quoting of names. */
  normalised({ from, to }: Span): string {
    const texts = this.tokens.slice(from, to).map(({ kind, text }) => (kind === "string" ? text : text.toLowerCase()));
    return JSON.stringify(texts);
  }

  /** For a span such as `name` or `table.name`: the name, in lower case. */
  columnName({ from, to }: Span): string | undefined {
    const isName = ({ kind, text }: Token) => kind === "quoted-name" || (kind === "word" && !/^\d/.test(text));
    const tokens = this.tokens.slice(from, to);
    const fits = tokens.every((token, place) => (place % 2 === 0 ? isName(token) : isSymbol(token, ".")));
    return fits && tokens.length % 2 === 1 ? tokens.at(-1)?.text.toLowerCase() : undefined;
  }

  /** The edits must not overlap. */
  edited(edits: readonly Edit[]): string {
    let written = "";
    let position = 0;
    for (const { from, to, text } of edits.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
      const end = this.tokens[to - 1]?.end ?? 0;
      const start = from < to ? (this.tokens[from]?.start ?? end) : end;
      written += this.sql.slice(position, start) + text;
      position = end;
    }
    return written + this.sql.slice(position);
  }
}
