import { isSymbol, wordOf } from "../../sql/tokens.ts";
import { after, isName, itemsOf, type Part, stringOf } from "./parts.ts";

const UNIT_DAYS = new Map(
  Object.entries({ hour: 1 / 24, day: 1, week: 7, month: 30.44, quarter: 91.31, year: 365.25 }),
);

/** A column with a partition for each of its values, or for each span of so many days. */
export interface PartitionTerm {
  column: string;
  days?: number;
}

export interface Partitioning {
  /** Null where the statement does not list them. */
  count: number | null;
  /** What makes a new partition. Null where that is not understood. */
  terms: PartitionTerm[] | null;
  /** For listed ranges of one column: the upper bound of each but the last, as written. */
  ranges?: { column: string; bounds: string[] };
}

/** `dt`, `date_trunc('day', dt)` or `days(dt)`. */
function readTerm([head, bracket]: Part[]): PartitionTerm | undefined {
  if (!isName(head)) return undefined;
  if (!bracket?.inner) return { column: head.text };
  const given = bracket.inner.filter((token) => !isSymbol(token, ","));
  const unit =
    wordOf(head) === "DATE_TRUNC"
      ? given.find((token) => UNIT_DAYS.has(stringOf(token).toLowerCase()) && token.kind !== "word")
      : head;
  const days = unit && UNIT_DAYS.get(stringOf(unit).toLowerCase().replace(/s$/, ""));
  // Of `date_trunc('day', str2date(…))`, the column's own range says nothing.
  const [column, ...more] = given.filter((token) => token !== unit);
  return days && column && more.length === 0 ? { column: column.text, days } : undefined;
}

/** Of `LESS THAN ("x")` or `[("w"), ("x"))`. */
function upperBound(item: Part[]): string {
  const [first, , third] = after(item, "VALUES") ?? [];
  const bracket = first?.inner ? itemsOf(first)[1]?.[0] : third;
  return bracket?.inner?.map(stringOf).join("") ?? "";
}

/** `clauses` is all that follows a table's columns. */
export function readPartitioning(clauses: Part[]): Partitioning | undefined {
  const rest = after(clauses, "PARTITION BY") ?? after(clauses, "PARTITIONED BY");
  if (!rest) return undefined;
  const method = /^(RANGE|LIST|HASH)$/.test(wordOf(rest[0])) ? wordOf(rest.shift()) : "";
  const written: Part[][] = rest[0]?.inner ? itemsOf(rest.shift()) : [];
  while (written.length === 0 || (isSymbol(rest[0], ",") && rest.shift())) {
    written.push(rest.splice(0, rest[1]?.inner ? 2 : 1));
  }
  const terms = written.flatMap((item) => readTerm(item) ?? []);
  const plain = terms.every(({ days }) => days === undefined);
  const understood = terms.length === written.length && !(plain && (method === "RANGE" || method === "HASH"));
  const listed = itemsOf(rest[0]);
  const count = listed.length > 0 && listed.every(([first]) => wordOf(first) === "PARTITION") ? listed.length : null;
  const column = written.length === 1 ? terms[0]?.column : undefined;
  const ranges = method === "RANGE" && count && column && { column, bounds: listed.slice(0, -1).map(upperBound) };
  return { count, terms: understood ? terms : null, ...(ranges && { ranges }) };
}
