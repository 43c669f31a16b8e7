import type { Row } from "../common/table.ts";
import { selectClauses } from "../sql/select-clauses.ts";
import { insertAt, type Span, SqlText } from "../sql/sql-text.ts";
import { freeChoices } from "./free-choices.ts";
import { type AnswerSource, MAX_TIES, type Reference, uncut } from "./reference.ts";
import { columnOfItem, sortKeys } from "./shape.ts";
import { isFloatKind, sameRow, type ValueKind } from "./values.ts";

/** About 500 times the rounding error of one addition. */
const SUM_ERROR = 1e-13;
const SINGLE_SUM_ERROR = 1e-6;
/** What terms that cancel may leave of a float whose terms were not measured. */
const RESIDUE = 1e-9;
/** The most rows that one statement looks up. */
const MAX_LOOKED_UP = 1000;

/** The terms of an item such as `sum(a) - avg(b)`, as indexes of their calls. Empty for any other item. */
function summedTerms(text: SqlText, item: Span): number[] {
  const isTerm = (index: number) => /^(SUM|AVG)$/.test(text.word(index)) && text.is(index + 1, "(");
  const parts = text.outermost(item);
  const fits = (index: number) => isTerm(index) || isTerm(index - 1) || text.is(index, "+") || text.is(index, "-");
  return parts.every(fits) ? parts.filter(isTerm) : [];
}

/**
 * Where floats cancel, the error of their sum follows the size of the terms, and may exceed the sum. This gives the
 * reference a margin for such columns, from the same sums without signs.
 */
export async function withSumMargins(source: AnswerSource, reference: Reference): Promise<Reference> {
  const text = new SqlText(source.sql, source.dialect);
  const query = selectClauses(text);
  const { kinds } = reference;
  const sums = query.items.flatMap(({ expression }, item) => {
    const column = columnOfItem(query, item, kinds.length);
    const terms = summedTerms(text, expression);
    if (column === undefined || !/^(float|single)$/.test(kinds[column] ?? "") || terms.length === 0) return [];
    const unsigned = terms.map((call) => `${text.word(call)}(abs(${text.text(text.inside(call + 1))}))`);
    return [{ column, sql: `, ${unsigned.join(" + ")} AS layoutbench_${column + 1}` }];
  });
  if (sums.length === 0 || query.itemsEnd === undefined) return reference;
  const rows = await source.ask(text.edited([insertAt(query.itemsEnd, sums.map(({ sql }) => sql).join(""))]));
  const margins = kinds.map(() => 0);
  for (const [place, { column }] of sums.entries()) {
    const sizes = (rows ?? []).map((row) => Number(row[kinds.length + place])).filter(Number.isFinite);
    margins[column] = SUM_ERROR * sizes.reduce((largest, size) => Math.max(largest, size), 0);
  }
  return { ...reference, margins };
}

/** The margins that `withSumMargins` found, as wide as an engine needs that adds 32-bit floats in 32 bits. */
export function forSingleSums(reference: Reference): Reference {
  const widen = (margin: number, column: number) =>
    reference.kinds[column] === "single" ? (margin / SUM_ERROR) * SINGLE_SUM_ERROR : margin;
  const isSingleSum = (column: number) => reference.kinds[column] === "single" && reference.margins?.[column];
  const kinds = reference.kinds.map((kind, column): ValueKind => (isSingleSum(column) ? "single-sum" : kind));
  return { ...reference, kinds, margins: reference.margins?.map(widen) };
}

/** A small margin for each float column that `withSumMargins` could not measure, such as a sum inside a function. */
export function forUnmeasuredSums(reference: Reference): Reference {
  const mayCancel = (kind: ValueKind) => kind === "float" || kind === "single" || kind === "untyped";
  const margins = reference.kinds.map((kind, column) => reference.margins?.[column] || (mayCancel(kind) ? RESIDUE : 0));
  return { ...reference, margins };
}

/** A condition that holds for each of `values`. Undefined for a kind whose text may not compare equal in SQL. */
function amongValues(name: string, values: (string | null)[], kind: ValueKind, source: AnswerSource) {
  const known = [...new Set(values)].filter((value) => value !== null);
  const areNumbers = known.every((value) => /^-?\d+(\.\d+)?$/.test(value));
  const isComparable = kind === "exact" ? areNumbers : /^(text|time|untyped)$/.test(kind);
  // Without a type, a fraction may be a float.
  if (!isComparable || (kind === "untyped" && known.some((value) => /^-?\d+[.e]/i.test(value)))) return undefined;
  const literals = known.map((value) => (kind === "exact" ? value : source.dialect.string(value)));
  const tests = [
    ...(known.length > 0 ? [`${name} IN (${literals.join(", ")})`] : []),
    ...(values.includes(null) ? [`${name} IS NULL`] : []),
  ];
  return `(${tests.join(" OR ")})`;
}

/**
 * For a LIMIT at which too many rows tie to be read: looks the answer's own rows up among them. Gives a reference
 * that can judge this answer in full, or undefined if that fails.
 */
export async function withTiesLookedUp(source: AnswerSource, reference: Reference, answer: Row[]) {
  const { kinds, groups } = reference;
  const last = groups.at(-1);
  if (!last?.open || last.take > MAX_LOOKED_UP || reference.unknownOrder) return undefined;
  const text = new SqlText(source.sql, source.dialect);
  const query = selectClauses(text);
  // Another run of such a query need not hold this answer's rows.
  if (freeChoices(text).length > 0) return undefined;
  const columns = reference.columns.map((name, column) => ({ name, kind: kinds[column] ?? "untyped" }));
  const { keys, hidden } = sortKeys(text, query, columns);
  const [known = []] = last.rows;
  const wideKinds = [...kinds, ...hidden.map((): ValueKind => "untyped")];
  if (known.length !== wideKinds.length) return undefined;

  const wanted = answer.slice(-last.take);
  const names = wideKinds.map((_, column) => `c${column + 1}`);
  const conditions = kinds.flatMap((kind, column) => {
    const values = wanted.map((row) => row[column] ?? null);
    return amongValues(`c${column + 1}`, values, kind, source) ?? [];
  });
  const hiddenKeys = hidden.map((key) => text.text(key));
  const all = uncut(text, query, hiddenKeys);
  if (all === undefined || conditions.length === 0) return undefined;
  const found = await source.ask(
    `WITH layoutbench_rows (${names.join(", ")}) AS (${all}\n) SELECT * FROM layoutbench_rows WHERE ${conditions.join(" AND ")} LIMIT ${MAX_TIES}`,
  );
  if (!found) return undefined;

  // Keys after a float do not separate rows.
  const float = keys.findIndex((key) => isFloatKind(wideKinds[key]));
  const firm = float < 0 ? keys : keys.slice(0, float + 1);
  const tied = found.filter((row) => sameRow(known, row, wideKinds, firm));
  return { ...reference, groups: groups.with(-1, { rows: tied, take: last.take, open: found.length === MAX_TIES }) };
}
