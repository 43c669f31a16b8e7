import { quoteIdentifier } from "../../common/duckdb.ts";
import type { KeysAsWritten } from "../../sql/requote.ts";
import { isSymbol, type Token, tokenize, wordOf } from "../../sql/tokens.ts";

/** Types that other engines spell otherwise. PostgreSQL's own FLOAT is a DOUBLE. */
const TYPES = new Map([
  ["DOUBLE", "DOUBLE PRECISION"],
  ["FLOAT", "REAL"],
  ["TINYINT", "SMALLINT"],
  ["HUGEINT", "NUMERIC"],
  ["STRING", "TEXT"],
  ["DATETIME", "TIMESTAMP"],
]);
const ENDS_ORDER = /^(LIMIT|OFFSET|FETCH|FOR)$/;
const FRAME = /^(ROWS|RANGE|GROUPS)$/;
const FRAME_GOES_ON = /^(BETWEEN|UNBOUNDED|CURRENT|INTERVAL|\d+)$/;
const IS_NO_ALIAS =
  /^(WHERE|GROUP|HAVING|WINDOW|ORDER|LIMIT|OFFSET|FETCH|UNION|INTERSECT|EXCEPT|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|NATURAL|ON|USING)$/;

/** What is known of the text between a pair of brackets, or outside all. */
interface Level {
  /** The word before the opening bracket. */
  callee: string;
  opening: number;
  clause: "" | "select" | "from" | "order";
  isFromSubquery: boolean;
}

/** With a `$$…$$` string as one token. */
function tokensOf(sql: string): Token[] {
  let quotedUntil = 0;
  return tokenize(sql).flatMap((token): Token[] => {
    if (token.start < quotedUntil) return [];
    const tag = token.kind === "word" && token.text.match(/^\$\w*\$/)?.[0];
    const closing = tag ? sql.indexOf(tag, token.start + tag.length) : -1;
    if (!tag || closing < 0) return [token];
    quotedUntil = closing + tag.length;
    return [{ ...token, kind: "string", end: quotedUntil }];
  });
}

/** Calls `visit` for each token and once past the last. A bracket belongs to the level inside it only when it closes. */
function rewrite(sql: string, visit: (at: Place) => void): string {
  const tokens = tokensOf(sql);
  const texts = tokens.map(({ start, end }) => sql.slice(start, end));
  const levels: Level[] = [{ callee: "", opening: -1, clause: "", isFromSubquery: false }];
  for (let index = 0; index <= tokens.length; index++) {
    const level = levels.at(-1) as Level;
    const word = (offset = 0) => (isSymbol(tokens[index + offset - 1], ".") ? "" : wordOf(tokens[index + offset]));
    const is = (symbol: string, offset = 0) => isSymbol(tokens[index + offset], symbol);
    visit({ level, index, texts, word, is, isEnd: (offset = 0) => index + offset >= tokens.length });
    if (word() === "SELECT") level.clause = "select";
    else if (word() === "FROM" && level.clause === "select" && word(-1) !== "DISTINCT") level.clause = "from";
    else if (word() === "BY" && word(-1) === "ORDER") level.clause = "order";
    else if (/^(WHERE|GROUP|HAVING|WINDOW)$/.test(word()) && word(-1) !== "WITHIN") level.clause = "";
    if ((is(")") || is("]")) && levels.length > 1) levels.pop();
    if (!is("(") && !is("[")) continue;
    const beginsTable = word(-1) === "JOIN" || (level.clause === "from" && (word(-1) === "FROM" || is(",", -1)));
    const isFromSubquery = beginsTable && /^(SELECT|WITH|VALUES)$/.test(word(1));
    levels.push({ callee: word(-1), opening: index, clause: "", isFromSubquery });
  }
  const gapBefore = (index: number) => sql.slice(tokens[index - 1]?.end ?? 0, tokens[index]?.start);
  return texts.map((text, index) => gapBefore(index) + text).join("") + gapBefore(tokens.length);
}

interface Place {
  level: Level;
  index: number;
  /** By token, to be changed in place. */
  texts: string[];
  word(offset?: number): string;
  is(symbol: string, offset?: number): boolean;
  isEnd(offset?: number): boolean;
}

function replaceTypesAndFunctions({ level, index, texts, word, is }: Place): void {
  const isType = (is(":", -1) && is(":", -2)) || (level.callee === "CAST" && word(-1) === "AS");
  const type = isType && word(1) !== "PRECISION" && !is("(", 1) && TYPES.get(word());
  if (type) texts[index] = type;
  if (word() === "APPROX_COUNT_DISTINCT" && is("(", 1)) texts.splice(index, 2, "count", "(DISTINCT ");
}

/** Bare, it would be the name of whoever is connected. */
function quoteUser({ index, texts, word }: Place): void {
  if (word() === "USER") texts[index] = '"user"';
}

/** The sort key that ends here, as `KeysAsWritten` spells it. Undefined when it is more than a column or a position. */
function plainKey({ index, texts, word, is }: Place): string | undefined {
  const end = /^(ASC|DESC)$/.test(word(-1)) ? -2 : -1;
  let start = end;
  while (is(".", start - 1)) start -= 2;
  if (word(start - 1) !== "BY" && !is(",", start - 1)) return undefined;
  const parts = texts.slice(index + start, index + end + 1).map((text) => tokenize(text)[0]?.text);
  return parts.join("").toLowerCase();
}

const sortNullsLowest =
  (keysAsWritten: KeysAsWritten) =>
  (place: Place): void => {
    const { level, index, texts, word, is, isEnd } = place;
    if (level.clause !== "order") return;
    const ends =
      isEnd() || is(")") || is(";") || ENDS_ORDER.test(word()) || (FRAME.test(word()) && FRAME_GOES_ON.test(word(1)));
    if (!ends && !is(",")) return;
    if (ends) level.clause = "";
    const isPlaced = word(-2) === "NULLS" && /^(FIRST|LAST)$/.test(word(-1));
    // An ordered-set aggregate skips NULLs or places its own argument, and reads as it stands.
    if (isPlaced || level.callee === "GROUP") return;
    if (keysAsWritten === "all" || keysAsWritten.includes(plainKey(place) ?? "")) return;
    texts[index - 1] += word(-1) === "DESC" ? " NULLS LAST" : " NULLS FIRST";
  };

/** As in `id < 1000 / 2`. As a float, it could use no index on an integer column and prune no partition. */
function isWholeQuotient({ word, is }: Place): boolean {
  const [dividend, divisor] = [word(-1), word(1)];
  const bindsTighter = ["%", "*", "/", "^", "."].some((symbol) => is(symbol, -2) || is(symbol, 2));
  return (
    /^\d+$/.test(dividend) && /^[1-9]\d*$/.test(divisor) && !bindsTighter && BigInt(dividend) % BigInt(divisor) === 0n
  );
}

/** `*` and `/` bind alike and from the left, so the factor applies to the dividend whatever that is. */
const divideBy =
  (one: string) =>
  (place: Place): void => {
    const { index, texts, is } = place;
    if (!is("/")) return;
    // The first half of `//` stays, as PostgreSQL's own division.
    if (is("/", -1)) texts[index] = "";
    else if (!is("/", 1) && !isWholeQuotient(place)) texts[index] = `* ${one} /`;
  };

/** PostgreSQL rounds only a NUMERIC to a number of places, and takes a float's halves to the even side. */
function roundAnyNumber({ level, index, texts, is }: Place): void {
  if (level.callee !== "ROUND" || !(is(",") || is(")"))) return;
  level.callee = "";
  texts[level.opening] += "CAST(";
  texts[index - 1] += " AS NUMERIC)";
}

function nameSubquery({ level, index, texts, word, is, isEnd }: Place): void {
  if (!level.isFromSubquery || !is(")")) return;
  if (isEnd(1) || is(")", 1) || is(",", 1) || is(";", 1) || IS_NO_ALIAS.test(word(1)))
    texts[index] += ` AS unnamed_${index}`;
}

/** Replaces types and functions that PostgreSQL would refuse. What it would accept, except for `FLOAT`, keeps its meaning. */
export const translateNames = (sql: string): string => rewrite(sql, replaceTypesAndFunctions);

/** Gives the quoted ones of `names` as `identifier` spells them, and changes nothing else. */
export function requoteNames(sql: string, names: readonly string[], identifier: (name: string) => string): string {
  const stored = new Set(names.map(quoteIdentifier));
  return rewrite(sql, ({ level, index, texts, word, is }) => {
    const text = texts[index] ?? "";
    // A type, a collation or a function may share a column's name.
    const isType = is(":", -1) || (level.callee === "CAST" && word(-1) === "AS");
    if (!stored.has(text) || isType || word(-1) === "COLLATE" || is("(", 1)) return;
    texts[index] = identifier(text.slice(1, -1).replaceAll('""', '"'));
  });
}

/** Standard SQL, made to mean here what it means to the reference: NULL sorts lowest, and `/` keeps the fraction. */
export function translate(sql: string, keysAsWritten: KeysAsWritten = []): string {
  // The reference divides as floats, but PostgreSQL has no remainder of one.
  const takesRemainder = tokensOf(sql).some((token) => isSymbol(token, "%") || wordOf(token) === "MOD");
  const divide = divideBy(takesRemainder ? "1.0" : "1::float8");
  const rules = [
    replaceTypesAndFunctions,
    quoteUser,
    sortNullsLowest(keysAsWritten),
    divide,
    roundAnyNumber,
    nameSubquery,
  ];
  return rewrite(sql, (place) => {
    for (const rule of rules) rule(place);
  });
}
