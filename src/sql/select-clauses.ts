import type { Span, SqlText } from "./sql-text.ts";

export interface SelectItem {
  /** Without its alias. */
  expression: Span;
  /** Its alias or column name, in lower case. */
  name: string | undefined;
  /** It stands for any number of columns. */
  isStar: boolean;
}

/** The clauses of one query that decide which rows it gives, and in which order. Its subqueries are not looked into. */
export interface SelectClauses {
  /** All before its LIMIT, OFFSET or FETCH. */
  body: Span;
  /** Of its first SELECT. */
  items: SelectItem[];
  /** Where a further item can go. Undefined if that would change the rows, as under DISTINCT or UNION. */
  itemsEnd: number | undefined;
  distinctOn: Span | undefined;
  /** The keys of GROUP BY, if it has one. */
  groups: Span[] | undefined;
  /** The keys of ORDER BY, without their directions. */
  keys: Span[];
  /** LIMIT, OFFSET and FETCH. Without them it is empty, at the end of the query. */
  cut: Span;
  /** Undefined also for a limit that is no number of rows, such as a percentage or WITH TIES. */
  limit: Span | undefined;
  offset: Span | undefined;
}

const SET_OPERATOR = /^(UNION|INTERSECT|EXCEPT|MINUS)$/;
const ENDS_ITEMS = /^(FROM|WHERE|GROUP|HAVING|QUALIFY|ORDER|UNION|INTERSECT)$/;
const TAKES_OPERAND = /^(AND|OR|NOT|IS|LIKE|ILIKE|COLLATE|ZONE|DIV|MOD|DISTINCT|OVER|INTERVAL|FROM)$/;
const ENDS_EXPRESSION = /^(END|NULL|TRUE|FALSE|PRECISION|ZONE|(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?)$/;

/** The index of ORDER in the span's own ORDER BY. */
export function findOrderBy(text: SqlText, span: Span): number | undefined {
  return text.outermost(span).find((index) => text.word(index) === "ORDER" && text.word(index + 1) === "BY");
}

function withoutBrackets(text: SqlText, span: Span): Span {
  let inner = span;
  while (text.is(inner.from, "(") && text.inside(inner.from).to === inner.to - 1) inner = text.inside(inner.from);
  return inner;
}

function readItem(text: SqlText, { from, to }: Span): SelectItem {
  const isStar = text
    .outermost({ from, to })
    .some(
      (index) => (text.is(index, "*") && (index === from || text.is(index - 1, "."))) || text.word(index) === "COLUMNS",
    );
  const alias = to - from > 1 ? text.columnName({ from: to - 1, to }) : undefined;
  if (alias && text.word(to - 2) === "AS") return { expression: { from, to: to - 2 }, name: alias, isStar };
  const followsValue =
    text.is(to - 2, ")") || (text.tokens[to - 2]?.kind !== "symbol" && !TAKES_OPERAND.test(text.word(to - 2)));
  if (alias && followsValue && !ENDS_EXPRESSION.test(text.word(to - 1)))
    return { expression: { from, to: to - 1 }, name: alias, isStar };
  return { expression: { from, to }, name: text.columnName({ from, to }), isStar };
}

function withoutDirection(text: SqlText, { from, to }: Span): Span {
  let end = text.word(to - 2) === "NULLS" ? to - 2 : to;
  if (/^(ASC|DESC)$/.test(text.word(end - 1))) end--;
  return withoutBrackets(text, { from, to: end });
}

/** Some engines allow these words as names, so the next token decides. */
function beginsCut(text: SqlText, index: number): boolean {
  if (!/^(LIMIT|OFFSET|FETCH)$/.test(text.word(index))) return false;
  return text.is(index + 1, "(") || /^(\d.*|ALL|NULL|FIRST|NEXT|CAST)$/.test(text.word(index + 1));
}

function readCut(text: SqlText, cut: Span): Pick<SelectClauses, "limit" | "offset"> {
  const starts = text.outermost(cut).filter((index) => beginsCut(text, index));
  let limit: Span | undefined;
  let offset: Span | undefined;
  for (const [place, start] of starts.entries()) {
    const clause = { from: start + 1, to: starts[place + 1] ?? cut.to };
    const rowsWord = text.outermost(clause).find((index) => /^ROWS?$/.test(text.word(index)));
    const value = { from: clause.from, to: rowsWord ?? clause.to };
    if (text.word(start) === "OFFSET") offset = value;
    else if (text.word(start) === "FETCH")
      limit = text.word(clause.to - 1) === "ONLY" ? { ...value, from: value.from + 1 } : undefined;
    else {
      // MySQL's LIMIT offset, count.
      const numbers = text.split(value);
      limit = numbers.pop();
      offset = numbers.pop() ?? offset;
    }
  }
  return { limit, offset };
}

function readSelectList(text: SqlText, body: Span): Pick<SelectClauses, "items" | "itemsEnd" | "distinctOn"> {
  const outermost = text.outermost(body);
  const select = outermost.find((index) => text.word(index) === "SELECT");
  if (select === undefined) return { items: [], itemsEnd: undefined, distinctOn: undefined };
  const isDistinct = text.word(select + 1) === "DISTINCT";
  const distinctOn = isDistinct && text.word(select + 2) === "ON" ? text.inside(select + 3) : undefined;
  const afterQuantifier = isDistinct || text.word(select + 1) === "ALL" ? select + 2 : select + 1;
  const from = distinctOn ? distinctOn.to + 1 : afterQuantifier;
  const endsItems = (index: number) =>
    ENDS_ITEMS.test(text.word(index)) && !/^(DISTINCT|WITHIN)$/.test(text.word(index - 1));
  const to = outermost.find((index) => index > from && endsItems(index)) ?? body.to;
  // After a star, EXCEPT leaves out columns.
  const isCombined = outermost.some((index) => SET_OPERATOR.test(text.word(index)) && !text.is(index - 1, "*"));
  return {
    items: text.split({ from, to }).map((item) => readItem(text, item)),
    itemsEnd: isCombined || (isDistinct && !distinctOn) ? undefined : to,
    distinctOn,
  };
}

function readGroups(text: SqlText, body: Span): Span[] | undefined {
  const outermost = text.outermost(body);
  const group = outermost.find((index) => text.word(index) === "GROUP" && text.word(index + 1) === "BY");
  if (group === undefined) return undefined;
  const endsGroups = (index: number) =>
    /^(HAVING|WINDOW|QUALIFY)$/.test(text.word(index)) || SET_OPERATOR.test(text.word(index));
  return text.split({ from: group + 2, to: outermost.find((index) => index > group && endsGroups(index)) ?? body.to });
}

export function selectClauses(text: SqlText, query: Span = text.whole): SelectClauses {
  const { from, to } = withoutBrackets(text, query);
  const cut = { from: text.outermost({ from, to }).find((index) => beginsCut(text, index)) ?? to, to };
  const order = findOrderBy(text, { from, to: cut.from });
  const keys = order === undefined ? [] : text.split({ from: order + 2, to: cut.from });
  return {
    ...readSelectList(text, { from, to: order ?? cut.from }),
    body: { from, to: cut.from },
    groups: readGroups(text, { from, to: order ?? cut.from }),
    keys: keys.map((key) => withoutDirection(text, key)),
    cut,
    ...readCut(text, cut),
  };
}

/** The statement and every query in brackets within it, each once, with the outermost first. */
export function queriesIn(text: SqlText): SelectClauses[] {
  const beginsQuery = (index: number) => /^(SELECT|WITH)$/.test(text.word(index));
  const bracketed = text
    .indexes(text.whole)
    .filter((index) => text.is(index, "("))
    .map((index) => text.inside(index))
    .filter((span) => text.outermost(span).some((index) => beginsQuery(index) || beginsCut(text, index)));
  const queries = [text.whole, ...bracketed].map((span) => selectClauses(text, span));
  return [...new Map(queries.map((query) => [query.cut.to, query])).values()];
}
