import type { Row } from "../common/table.ts";
import { MAX_RESULT_ROWS } from "../engines/engine.ts";
import { type SelectClauses, selectClauses } from "../sql/select-clauses.ts";
import { insertAt, type Span, SqlText } from "../sql/sql-text.ts";
import { type AnswerColumn, sortKeys } from "./shape.ts";
import { isFloatKind, looksLikeFloat, sameRow, type ValueKind } from "./values.ts";

/** Where right answers come from: DuckDB on the source files, or an engine on the baseline layout. */
export interface AnswerSource {
  /** The query, as this source is sent it. */
  sql: string;
  dialect: { string(text: string): string };
  /** Runs a statement outside the clock. Undefined when it fails. */
  ask(sql: string): Promise<Row[] | undefined>;
}

/** Rows that the query's ORDER BY leaves in no particular order. A right answer has `take` of them here. */
export interface TieGroup {
  rows: Row[];
  take: number;
  /** Set when more rows may tie than are known. */
  open?: boolean;
}

export interface Reference {
  columns: string[];
  kinds: ValueKind[];
  /** The sort keys that are in the answer. */
  keyColumns: number[];
  groups: TieGroup[];
  /** Set when a sort key could not be read. The groups then hold one right order, and others may be right too. */
  unknownOrder?: boolean;
  /** By column: how far apart its floats may be, whatever their size. */
  margins?: number[];
}

/** How far past a LIMIT ties are followed. */
export const MAX_TIES = 100_000;
/** Ties are rarely many, so the first try looks just past the limit. */
const FIRST_TIES = 100;

/** Floats that are equal on one engine may differ in their last digit on another, so no later key can be relied on. */
function firmKeys(keys: number[], kinds: ValueKind[], rows: Row[]): number[] {
  const holdsFloats = (key: number) =>
    isFloatKind(kinds[key]) || (kinds[key] === "untyped" && rows.some((row) => looksLikeFloat(row[key] ?? "")));
  const float = keys.findIndex(holdsFloats);
  return float < 0 ? keys : keys.slice(0, float + 1);
}

/** Cuts ordered rows into runs of equal keys and keeps those that reach into the window. */
function tieGroups(rows: Row[], kinds: ValueKind[], keys: number[], offset: number, limit: number): TieGroup[] {
  // An engine may round close floats to a tie. The keys themselves are still checked place by place.
  const tieKinds = kinds.map((kind) => (isFloatKind(kind) ? "single" : kind));
  const groups: TieGroup[] = [];
  for (let start = 0, end = 1; start < Math.min(rows.length, offset + limit); start = end++) {
    while (end < rows.length && sameRow(rows[start] ?? [], rows[end] ?? [], tieKinds, keys)) end++;
    const skipped = Math.max(0, offset - start);
    const take = Math.min(end, offset + limit) - start - skipped;
    // The rows that the source itself would give come first.
    if (take > 0)
      groups.push({ rows: [...rows.slice(start + skipped, end), ...rows.slice(start, start + skipped)], take });
  }
  return groups;
}

function wholeNumber(text: SqlText, span: Span | undefined): number | undefined {
  return span && /^\d+$/.test(text.text(span)) ? Number(text.text(span)) : undefined;
}

/** The query without its LIMIT and OFFSET, and with `expressions` as further columns. */
export function uncut(text: SqlText, query: SelectClauses, expressions: string[], ending = ""): string | undefined {
  const removal = { ...query.cut, text: ` ${ending}` };
  if (expressions.length === 0) return text.edited([removal]);
  if (query.itemsEnd === undefined) return undefined;
  const added = expressions.map((expression, place) => `, ${expression} AS layoutbench_${place + 1}`);
  return text.edited([insertAt(query.itemsEnd, added.join("")), removal]);
}

/** A reference from one right answer alone. Rows cut off by a LIMIT are unseen, so the groups at the cuts are open. */
export function referenceFromAnswer({ sql, dialect }: AnswerSource, columns: AnswerColumn[], rows: Row[]): Reference {
  const text = new SqlText(sql, dialect);
  const query = selectClauses(text);
  const kinds = columns.map(({ kind }) => kind);
  const allKeys = sortKeys(text, query, columns).keys;
  const keys = firmKeys(allKeys, kinds, rows);
  // Only the keys before the first hidden one order the visible columns.
  const firstHidden = keys.findIndex((key) => key >= kinds.length);
  const keyColumns = firstHidden < 0 ? keys : keys.slice(0, firstHidden);
  const groups = tieGroups(rows, kinds, keyColumns, 0, rows.length);
  const [first, last] = [groups[0], groups.at(-1)];
  const isCut = query.cut.from < query.cut.to;
  if (first && query.offset && wholeNumber(text, query.offset) !== 0) first.open = true;
  if (last && isCut && rows.length >= (wholeNumber(text, query.limit) ?? 0)) last.open = true;
  const unknownOrder = firstHidden >= 0 || keys.length < allKeys.length;
  return { columns: columns.map(({ name }) => name), kinds, keyColumns, groups, unknownOrder };
}

/**
 * The source's answer with its hidden sort keys, and with every row that ties at a LIMIT or OFFSET. Undefined when the
 * answer alone says as much, or the source cannot say more. `answer` is called only if its row count is needed.
 */
export async function widenedReference(
  source: AnswerSource,
  columns: AnswerColumn[],
  answer: () => Promise<Row[]>,
): Promise<Reference | undefined> {
  const text = new SqlText(source.sql, source.dialect);
  const query = selectClauses(text);
  const { keys, hidden } = sortKeys(text, query, columns);
  const isCut = query.cut.from < query.cut.to;
  if (!isCut && hidden.length === 0) return undefined;

  const evaluate = async (span: Span) => Number((await source.ask(`SELECT ${text.text(span)}`))?.[0]?.[0]);
  const offset = query.offset ? (wholeNumber(text, query.offset) ?? (await evaluate(query.offset))) : 0;
  // The skipped rows are read too.
  if (Number.isNaN(offset) || offset > MAX_TIES) return undefined;
  const limit = isCut ? (wholeNumber(text, query.limit) ?? (await answer()).length) : Number.POSITIVE_INFINITY;
  const kinds = [...columns.map(({ kind }) => kind), ...hidden.map((): ValueKind => "untyped")];
  const hiddenKeys = hidden.map((key) => text.text(key));

  let reference: Reference | undefined;
  for (const ties of [FIRST_TIES, MAX_TIES]) {
    const rowCount = offset + Math.min(limit, MAX_RESULT_ROWS) + ties;
    const sql = uncut(text, query, hiddenKeys, isCut ? `LIMIT ${rowCount}` : "");
    const rows = sql === undefined ? undefined : await source.ask(sql);
    if (!rows) break;
    const firm = firmKeys(keys, kinds, rows);
    const groups = tieGroups(rows, kinds, firm, offset, limit);
    const last = groups.at(-1);
    if (last && rows.length === rowCount) last.open = last.rows.includes(rows.at(-1) as Row);
    reference = {
      columns: columns.map(({ name }) => name),
      kinds: kinds.slice(0, columns.length),
      keyColumns: firm.filter((key) => key < columns.length),
      groups,
      ...(firm.length < keys.length && { unknownOrder: true }),
    };
    if (!last?.open) break;
  }
  return reference;
}

/** One right answer. */
export function referenceRows({ groups, columns }: Reference): Row[] {
  return groups.flatMap(({ rows, take }) => rows.slice(0, take).map((row) => row.slice(0, columns.length)));
}
