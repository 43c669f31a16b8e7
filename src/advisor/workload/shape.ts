import { type Quoting, Scanner } from "./scanner.ts";

/** A statement's structure. */
export interface Shape {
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

export function shapeOf(sql: string, quoting: Quoting): Shape {
  const scanner = new Scanner(sql, quoting);
  const tokens: string[] = [];
  const outer: Bracket[] = [];
  let bracket: Bracket = { list: null, partitions: false, ordinals: false };
  let strayBracket = false;
  let openComment: string | null = null;
  const back = (steps: number) => (steps > tokens.length ? "" : (tokens[tokens.length - steps] as string));

  function literal(): void {
    if ((back(1) === "-" || back(1) === "+") && BEFORE_SIGN.has(back(2))) tokens.pop();
    tokens.push("?");
  }

  function word(text: string): void {
    const previous = back(1);
    // A load's label and a day's partition change from run to run, as a literal does.
    const dated = (bracket.partitions || previous === "partition") && /\d/.test(text);
    const truth = (text === "true" || text === "false") && previous !== "is" && previous !== "not";
    if (dated || truth || (previous === "label" && back(2) === "with" && text !== "as")) {
      tokens.push("?");
      return;
    }
    if (text === "by" && (previous === "group" || previous === "order")) bracket.ordinals = true;
    else if (bracket.ordinals && ENDS_ORDINALS.has(text)) bracket.ordinals = false;
    if (text === "select") bracket.list = null;
    tokens.push(text);
  }

  function endItem(list: NonNullable<Bracket["list"]>): void {
    const item = tokens.slice(list.from).join(" ");
    if (list.items.has(item)) tokens.length = list.from - 1;
    else list.items.add(item);
    list.from = tokens.length + 1;
  }

  function symbol(text: string): void {
    if (text === "(" || text === "[") {
      const from = tokens.length + 1;
      const partitions = BEFORE_PARTITIONS.has(back(1));
      const list = partitions || back(1) === "in" || text === "[" ? { items: new Set<string>(), from } : null;
      outer.push(bracket);
      bracket = { list, partitions, ordinals: bracket.ordinals && HOLDS_ORDINALS.has(back(1)) };
    } else if (text === "," || text === ")" || text === "]") {
      if (bracket.list) endItem(bracket.list);
      if (text !== ",") {
        strayBracket ||= outer.length === 0;
        bracket = outer.pop() ?? bracket;
      }
    }
    tokens.push(text);
  }

  while (scanner.next()) {
    const { kind } = scanner;
    if (kind === "word") word(scanner.text.toLowerCase());
    else if (kind === "symbol") symbol(scanner.text);
    else if (kind === "name" || (kind === "string" && back(1) === "as")) word(scanner.text.slice(1, -1).toLowerCase());
    else if (kind === "string") {
      if (BEFORE_STRING.has(back(1))) tokens.pop();
      literal();
    } else if (kind === "number") {
      const operand = () => /^\s*(?:[+*%]|-(?!-)|\/(?!\*))/.test(sql.slice(scanner.end, scanner.end + 40));
      if (bracket.ordinals && BEFORE_ORDINAL.has(back(1)) && !operand()) tokens.push(scanner.text);
      else literal();
    } else if (kind === "comment" && scanner.end === sql.length && sql[scanner.start] !== "/") {
      openComment = scanner.text;
    }
  }
  while (back(1) === ";") tokens.pop();
  return { tokens, unbalanced: scanner.unclosed || strayBracket || outer.length > 0, openComment };
}
