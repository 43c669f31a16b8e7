import { SQL_LIMITS } from "../sql/size.ts";
import { type Quoting, Scanner } from "./scanner.ts";

/** A statement without its literals, from which its digest is computed. */
export interface NormalizedSql {
  /** In lower case, with names unquoted, `?` for each literal, and the repeats in a list left out. */
  tokens: string[];
  /** A quote, a comment or a bracket is left open. */
  unbalanced: boolean;
  /** A line comment that runs to the end of the text. */
  openComment: string | null;
}

const words = (list: string) => new Set(list.split(" "));
const BEFORE_SIGN = words(
  "( [ , = < > + - * / % select where on and or not between when then else case having interval like limit by",
);
const BEFORE_STRING = words("date datetime timestamp time n x b _utf8 _utf8mb4 _binary");
const ENDS_ORDINALS = words("limit offset fetch having qualify window union except intersect minus rows range select");
const BEFORE_ORDINAL = words("by , (");
const HOLDS_ORDINALS = words("by , ( rollup cube sets");
const BEFORE_PARTITIONS = words("partition partitions");

interface Bracket {
  /** In a list whose length does not matter: the items so far, and where the present one starts. */
  list: { items: Set<string>; from: number } | null;
  partitions: boolean;
  /** In `GROUP BY` or `ORDER BY`, where a bare number names a column. */
  ordinals: boolean;
}

const OPERATOR_AHEAD = /\s*(?:[+*%]|-(?!-)|\/(?!\*))/y;

class Normalizer {
  readonly tokens: string[] = [];
  readonly #outer: Bracket[] = [];
  #bracket: Bracket = { list: null, partitions: false, ordinals: false };
  #strayBracket = false;

  get balanced(): boolean {
    return !this.#strayBracket && this.#outer.length === 0;
  }

  back(steps: number): string {
    return steps > this.tokens.length ? "" : (this.tokens[this.tokens.length - steps] as string);
  }

  string(): void {
    if (BEFORE_STRING.has(this.back(1))) this.tokens.pop();
    this.tokens.push("?");
  }

  number(scanner: Scanner, sql: string): void {
    const previous = this.back(1);
    if ((previous === "-" || previous === "+") && BEFORE_SIGN.has(this.back(2))) this.tokens.pop();
    OPERATOR_AHEAD.lastIndex = scanner.end;
    const ordinal = this.#bracket.ordinals && BEFORE_ORDINAL.has(previous) && !OPERATOR_AHEAD.test(sql);
    this.tokens.push(ordinal ? scanner.text : "?");
  }

  word(text: string): void {
    const bracket = this.#bracket;
    const previous = this.back(1);
    // A load's label and a day's partition change from run to run, as a literal does.
    const dated = (bracket.partitions || previous === "partition") && /\d/.test(text);
    const label = previous === "label" && this.back(2) === "with" && text !== "as";
    const truth = (text === "true" || text === "false") && previous !== "is" && previous !== "not";
    if (text === "by" && (previous === "group" || previous === "order")) bracket.ordinals = true;
    else if (bracket.ordinals && ENDS_ORDINALS.has(text)) bracket.ordinals = false;
    if (text === "select") bracket.list = null;
    this.tokens.push(dated || label || truth ? "?" : text);
  }

  symbol(text: string): void {
    if (text === "(" || text === "[") {
      const previous = this.back(1);
      const partitions = BEFORE_PARTITIONS.has(previous);
      const isList = partitions || previous === "in" || text === "[";
      // Each level of lists reads its items again, and a statement this deep is not planned anyway.
      const list =
        isList && this.#outer.length < SQL_LIMITS.nesting
          ? { items: new Set<string>(), from: this.tokens.length + 1 }
          : null;
      this.#outer.push(this.#bracket);
      this.#bracket = { list, partitions, ordinals: this.#bracket.ordinals && HOLDS_ORDINALS.has(previous) };
    } else if (text === ",") this.#endItem();
    else if (text === ")" || text === "]") {
      this.#endItem();
      this.#strayBracket ||= this.#outer.length === 0;
      this.#bracket = this.#outer.pop() ?? this.#bracket;
    }
    this.tokens.push(text);
  }

  #endItem(): void {
    const { list } = this.#bracket;
    if (!list) return;
    const item = this.tokens.slice(list.from).join(" ");
    if (list.items.has(item)) this.tokens.length = list.from - 1;
    else list.items.add(item);
    list.from = this.tokens.length + 1;
  }
}

export function normalize(sql: string, quoting: Quoting): NormalizedSql {
  const scanner = new Scanner(sql, quoting);
  const normalizer = new Normalizer();
  let openComment: string | null = null;
  while (scanner.next()) {
    const { kind } = scanner;
    if (kind === "word") normalizer.word(scanner.text.toLowerCase());
    else if (kind === "symbol") normalizer.symbol(scanner.text);
    else if (kind === "number") normalizer.number(scanner, sql);
    else if (kind === "string" && normalizer.back(1) !== "as") normalizer.string();
    else if (kind === "string" || kind === "name") normalizer.word(scanner.text.slice(1, -1).toLowerCase());
    else if (kind === "comment" && scanner.end === sql.length && sql[scanner.start] !== "/") openComment = scanner.text;
  }
  while (normalizer.back(1) === ";") normalizer.tokens.pop();
  return { tokens: normalizer.tokens, unbalanced: scanner.unclosed || !normalizer.balanced, openComment };
}
