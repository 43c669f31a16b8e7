import { findOrderBy, queriesIn, type SelectClauses } from "../sql/select-clauses.ts";
import { type Edit, insertAt, type Span, type SqlText } from "../sql/sql-text.ts";
import { callsRandom } from "./shape.ts";

/** The first two tries of a query go to opposite extremes. The others choose at random. */
export type Leaning = "ASC" | "DESC" | "random";

/** A place where SQL lets the engine choose, so that two right answers can differ. */
export interface FreeChoice {
  /** For the reader, as in "ties in row_number()". */
  cause: string;
  /** The token where it is. */
  at: number;
  /**
   * Edits that make the engine choose otherwise. Absent when there are none. With `seed`, a window's ties
   * are broken by a hash, for DuckDB, which allows no `random()` there.
   */
  vary?(leaning: Leaning, seed?: number): Edit[];
  /** It decides the order within a list or a joined text. */
  shuffles?: boolean;
  isWindow?: boolean;
}

interface Search {
  text: SqlText;
  queries: SelectClauses[];
  variedWindows: Set<number>;
}

const BY_POSITION = /^(ROW_NUMBER|NTILE|LAG|LEAD|FIRST_VALUE|LAST_VALUE|NTH_VALUE)$/;
const COLLECTS =
  /^(STRING_AGG|LISTAGG|GROUP_CONCAT|ARRAY_AGG(_DISTINCT)?|ARRAY_UNIQUE_AGG|LIST|COLLECT_(LIST|SET)|MAP_AGG|XMLAGG|JSONB?_(OBJECT_)?AGG|JSON_GROUP_(ARRAY|OBJECT))$/;
const PICKS = /^(ANY_VALUE|ARBITRARY|FIRST|LAST|MODE|ARG_?(MIN|MAX)(_NULL)?|(MIN|MAX)_BY)$/;
const ESTIMATES =
  /^(APPROX_\w+|\w+_APPROX(_\w+)?|NDV|RESERVOIR_QUANTILE|HLL_(UNION_AGG|CARDINALITY|SKETCH_ESTIMATE)|DS_\w+_COUNT_DISTINCT)$/;
const UNREPEATABLE = /^(UUID\w*|GEN_RANDOM_UUID|RANDN|RANDOM_NORMAL|SHUFFLE|ARRAY_SHUFFLE|TIMEOFDAY)$/;
/** They tell where a row is stored, or who asks. */
const INCIDENTAL =
  /^(MONOTONICALLY_INCREASING_ID|SPARK_PARTITION_ID|INPUT_FILE_NAME|CURRENT_(DATABASE|SCHEMA|CATALOG)|DATABASE|VERSION|CONNECTION_ID|PG_BACKEND_PID)$/;
const CONSTANT = /^(NULL|TRUE|FALSE|ALL)$/;
const FRAME = /^(ROWS|RANGE|GROUPS)$/;

const nameOf = (text: SqlText, call: number): string => `${text.word(call).toLowerCase()}()`;

/** Keys to follow an ORDER BY. Every engine has `random()`. */
function tieBreak(keys: string[], leaning: Leaning): string {
  return [...(leaning === "random" ? [] : keys.map((key) => `${key} ${leaning}`)), "random()"].join(", ");
}

/** Adds `keys` at `end` to the span's ORDER BY, or as one. */
function extendOrder(text: SqlText, span: Span, end: number, keys: string): Edit {
  return insertAt(end, `${findOrderBy(text, span) === undefined ? " ORDER BY" : ","} ${keys}`);
}

/** Ties at a subquery's LIMIT, or among the rows of which DISTINCT ON keeps one. */
function rowChoice(text: SqlText, query: SelectClauses, isOuter: boolean): FreeChoice[] {
  const { cut, distinctOn, items, itemsEnd, keys } = query;
  const keepsTies = text.word(cut.to - 1) === "TIES";
  if (!distinctOn && (isOuter || keepsTies || cut.from === cut.to)) return [];
  const cause = distinctOn ? "ties in DISTINCT ON" : "ties at a subquery's LIMIT";
  const at = distinctOn?.from ?? cut.from;
  // Every column is a key already.
  if (keys.some(({ from }) => text.word(from) === "ALL")) return [];
  const positions = items.length > 0 ? items.map((_, place) => String(place + 1)) : ["1"];
  const lead = keys.length > 0 ? "," : ` ORDER BY${distinctOn ? ` ${text.text(distinctOn)},` : ""}`;
  const vary = (leaning: Leaning) => {
    // Under DISTINCT or UNION, only the selected columns can be keys.
    const byPosition = positions.map((position) => `${position} ${leaning === "DESC" ? "DESC" : "ASC"}`).join(", ");
    return [insertAt(cut.from, `${lead} ${itemsEnd === undefined ? byPosition : tieBreak(positions, leaning)}`)];
  };
  return [{ cause, at, vary }];
}

/** The index after a call and the FILTER, WITHIN GROUP or IGNORE NULLS that belongs to it. */
function afterCall(text: SqlText, call: number): number {
  let index = text.inside(call + 1).to + 1;
  if (text.word(index) === "WITHIN") index = text.inside(index + 2).to + 1;
  if (text.word(index) === "FILTER" && text.is(index + 1, "(")) index = text.inside(index + 1).to + 1;
  return text.word(index + 1) === "NULLS" && /^(IGNORE|RESPECT)$/.test(text.word(index)) ? index + 2 : index;
}

/** The brackets after OVER, then the definition of the window that they name, if any. */
function windowParts(text: SqlText, over: number): Span[] {
  const inline = text.is(over + 1, "(") ? [text.inside(over + 1)] : [];
  const nameAt = over + 1 + inline.length;
  const name = text.columnName({ from: nameAt, to: nameAt + 1 });
  const definition = text
    .indexes({ from: nameAt + 1, to: text.tokens.length })
    .find(
      (index) =>
        text.word(index + 1) === "AS" &&
        text.is(index + 2, "(") &&
        text.columnName({ from: index, to: index + 1 }) === name,
    );
  return name === undefined || definition === undefined ? inline : [...inline, text.inside(definition + 2)];
}

/** Expressions by which the rows that reach a window differ. */
function windowInputs(text: SqlText, call: number, { items, groups = [] }: SelectClauses): string[] {
  const selected = items.filter(({ isStar }) => !isStar).map(({ expression }) => expression);
  const aliases = items.filter(({ name, expression }) => name !== text.columnName(expression)).map(({ name }) => name);
  const grouped = groups.filter((span) => text.columnName(span) && !aliases.includes(text.columnName(span)));
  const isName = (index: number) => text.columnName({ from: index, to: index + 1 }) && !CONSTANT.test(text.word(index));
  const isKey = (span: Span) =>
    text.indexes(span).some(isName) &&
    !text.indexes(span).some((index) => /^(OVER|SELECT|DISTINCT)$/.test(text.word(index)) || callsRandom(text, index));
  const [argument] = text.split(text.inside(call + 1));
  return [...(argument ? [argument] : []), ...selected, ...grouped].filter(isKey).map((span) => text.text(span));
}

function windowChoice({ text, queries, variedWindows }: Search, call: number, over: number): FreeChoice[] {
  const parts = windowParts(text, over);
  const frameOf = (span: Span) => text.outermost(span).find((index) => FRAME.test(text.word(index)));
  const countsRows = parts.some((span) => text.word(frameOf(span) ?? -1) === "ROWS");
  const name = text.word(call);
  if (!countsRows && ![BY_POSITION, COLLECTS, PICKS].some((names) => names.test(name))) return [];
  const cause = `ties in the window of ${nameOf(text, call)}`;
  const window = parts.find((span) => findOrderBy(text, span) !== undefined) ?? parts[0];
  if (!window) return [{ cause, at: call }];

  // Calls that share a named window need one tie-break between them.
  if (variedWindows.has(window.from)) return [{ cause, at: call, vary: () => [] }];
  variedWindows.add(window.from);

  const query = queries.findLast(({ body }) => body.from <= call && call < body.to) as SelectClauses;
  const values = windowInputs(text, call, query);
  const vary = (leaning: Leaning, seed?: number) => {
    let keys = tieBreak(values, leaning);
    if (seed !== undefined) {
      const hash = `hash(${[...(query.groups ? values : ["*COLUMNS(*)"]), seed].join(", ")})`;
      keys = leaning === "random" ? hash : [...values, hash].map((key) => `${key} ${leaning}`).join(", ");
    }
    return [extendOrder(text, window, frameOf(window) ?? window.to, keys)];
  };
  return [{ cause, at: call, vary, isWindow: true }];
}

function aggregateChoice(text: SqlText, call: number): FreeChoice[] {
  const inside = text.inside(call + 1);
  const withinGroup = text.word(inside.to + 1) === "WITHIN" ? text.inside(inside.to + 3) : undefined;
  const separator = text.outermost(inside).find((index) => text.word(index) === "SEPARATOR");
  const ordered = withinGroup ?? { ...inside, to: separator ?? inside.to };
  const isDistinct = text.word(inside.from) === "DISTINCT";
  if (isDistinct && findOrderBy(text, ordered) !== undefined) return [];

  const shuffles = COLLECTS.test(text.word(call));
  const cause = `the order of the rows in ${nameOf(text, call)}`;
  const listEnd = findOrderBy(text, inside) ?? separator ?? inside.to;
  const [value] = text.split({ from: isDistinct ? inside.from + 1 : inside.from, to: listEnd });
  if (!value) return [{ cause, at: call, shuffles }];
  const vary = (leaning: Leaning) => {
    const byValue = `${text.text(value)} ${leaning === "DESC" ? "DESC" : "ASC"}`;
    return [extendOrder(text, ordered, ordered.to, leaning === "random" && !isDistinct ? "random()" : byValue)];
  };
  return [{ cause, at: call, vary, shuffles }];
}

function callChoice(search: Search, call: number): FreeChoice[] {
  const { text } = search;
  const name = text.word(call);
  const end = afterCall(text, call);
  const isWindow = text.word(end) === "OVER";
  if (callsRandom(text, call)) {
    const values = { ASC: "(random() * 0.000001)", DESC: "(1 - random() * 0.000001)", random: "random()" };
    const isPlain = text.split(text.inside(call + 1)).length < 2;
    const vary = (leaning: Leaning) => [{ from: call, to: end, text: values[leaning] }];
    return [{ cause: nameOf(text, call), at: call, vary: isPlain ? vary : undefined }];
  }
  if (ESTIMATES.test(name)) {
    const errors = { ASC: "* 0.5 - 1", DESC: "* 2 + 1", random: "* (0.5 + random())" };
    const vary = (leaning: Leaning) => [insertAt(call, " ("), insertAt(end, ` ${errors[leaning]})`)];
    return [{ cause: `the estimate of ${nameOf(text, call)}`, at: call, vary: isWindow ? undefined : vary }];
  }
  if (UNREPEATABLE.test(name) || INCIDENTAL.test(name)) return [{ cause: nameOf(text, call), at: call }];
  if (isWindow) return windowChoice(search, call, end);
  // In FETCH FIRST (n) ROWS, it is no function.
  const isAggregate = (COLLECTS.test(name) || PICKS.test(name)) && text.word(call - 1) !== "FETCH";
  return isAggregate ? aggregateChoice(text, call) : [];
}

/** Every free choice in the query, bar ties in its outer ORDER BY, which the reference holds. */
export function freeChoices(text: SqlText): FreeChoice[] {
  const queries = queriesIn(text);
  const search = { text, queries, variedWindows: new Set<number>() };
  const inQueries = queries.flatMap((query, place) => rowChoice(text, query, place === 0));
  const inTokens = text.tokens.flatMap((_, index): FreeChoice[] => {
    const word = text.word(index);
    const isSample =
      word === "TABLESAMPLE" || (word === "SAMPLE" && (text.word(index - 1) === "USING" || text.is(index + 1, "(")));
    if (isSample) return [{ cause: "a sample of a table", at: index }];
    const isCall = word !== "" && word !== "FILTER" && text.is(index + 1, "(") && text.word(index - 1) !== "WITHIN";
    return isCall ? callChoice(search, index) : [];
  });
  return [...inQueries, ...inTokens];
}
