import { plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import type { Row, Value } from "../common/table.ts";
import { type Reference, referenceRows, type TieGroup } from "./reference.ts";
import { canonical, isFloatKind, sameRow, toNumber } from "./values.ts";

/** With neither, the answer was checked and is right. */
export interface Finding {
  /** How it differs, with the first differing row. */
  wrong?: string;
  /** What could not be checked, and why. The rest is right. */
  unchecked?: string;
}

export const UNKNOWN_TIES =
  "Not all rows that tie at its LIMIT or OFFSET could be read, so some were checked by their count and sort keys only. End ORDER BY with a unique key.";
const UNKNOWN_ORDER =
  "Its order differs and could not be checked, as a sort key could not be read or follows a float key. Select every sort key, and cast a float key to DECIMAL.";

function showValue(value: Value): string {
  if (value === null) return "NULL";
  return value.length > 40 ? `${value.slice(0, 40)}…` : value;
}

const show = (row: Row, width: number): string => `(${row.slice(0, width).map(showValue).join(", ")})`;

interface Unpaired {
  /** The first actual row without a partner. */
  extra?: Row;
  /** A reference row left over. */
  missing?: Row;
}

/** Pairs rows off in any order, by their values in `columns`. */
function pairOff(expected: Row[], actual: Row[], { kinds, margins }: Reference, columns: number[]): Unpaired {
  const isLoose = (column: number) => isFloatKind(kinds[column]) || kinds[column] === "untyped";
  const loose = columns.filter(isLoose);
  const exact = columns.filter((column) => !isLoose(column));
  const keyOf = (row: Row) =>
    JSON.stringify(exact.map((column) => canonical(row[column] ?? null, kinds[column] ?? "text")));
  // In one order, partners are found at the first try and not after a search.
  const descending = (a: Row, b: Row) => {
    for (const column of loose) {
      const [x, y] = [a[column] ?? "", b[column] ?? ""];
      const difference = toNumber(y) - toNumber(x);
      if (difference) return difference;
      if (x !== y) return y > x ? 1 : -1;
    }
    return 0;
  };

  const unpaired = groupBy(expected.toSorted(descending), keyOf);
  let extra: Row | undefined;
  for (const row of actual.toSorted(descending).reverse()) {
    const candidates = unpaired.get(keyOf(row)) ?? [];
    const partner = candidates.findLastIndex((candidate) => sameRow(candidate, row, kinds, loose, margins));
    if (partner >= 0) candidates.splice(partner, 1);
    else if (loose.length > 0)
      return { extra: row, missing: candidates.at(-1) ?? (expected.length === 1 ? expected[0] : undefined) };
    else extra = row;
  }
  return { extra, missing: [...unpaired.values()].find((rows) => rows.length > 0)?.[0] };
}

/** Whichever rows tie, each place has the sort keys that it has in the reference. */
function misplaced(group: TieGroup, actual: Row[], { kinds, keyColumns, margins }: Reference, columns: number[]) {
  const keys = keyColumns.filter((key) => columns.includes(key));
  const place = actual.findIndex(
    (row, index) => index < group.take && !sameRow(group.rows[index] ?? [], row, kinds, keys, margins),
  );
  return place < 0 ? undefined : { extra: actual[place], missing: group.rows[place] };
}

function checkGroup(group: TieGroup, actual: Row[], start: number, reference: Reference, columns: number[]): Finding {
  const width = reference.kinds.length;
  const unpaired = pairOff(group.rows, actual, reference, columns);
  const isExcused = group.open && unpaired.extra !== undefined;
  const fault = unpaired.extra && !group.open ? unpaired : misplaced(group, actual, reference, columns);
  if (fault?.extra) {
    const instead = fault.missing ? `, not ${show(fault.missing, width)}` : ", which is not expected";
    return { wrong: `Row ${start + actual.indexOf(fault.extra) + 1} is ${show(fault.extra, width)}${instead}.` };
  }
  if (actual.length < group.take) return { wrong: `Row ${show(unpaired.missing ?? [], width)} is missing.` };
  return isExcused ? { unchecked: UNKNOWN_TIES } : {};
}

export const widthDifference = ({ kinds }: Reference, [row]: Row[]): string | undefined =>
  row && kinds.length > 0 && row.length !== kinds.length
    ? `It has ${plural(row.length, "column")}, not ${kinds.length}.`
    : undefined;

/** Compares an answer's row count, and its values in `columns`, with the reference. */
export function checkAnswer(reference: Reference, rows: Row[], columns = [...reference.kinds.keys()]): Finding {
  const { groups, kinds, margins } = reference;
  const expectedCount = groups.reduce((count, { take }) => count + take, 0);
  let wrong = widthDifference(reference, rows);
  if (wrong) return { wrong };

  let start = 0;
  let unchecked: string | undefined;
  for (const [index, group] of groups.entries()) {
    // A surplus among unordered rows can be anywhere, so the last group takes all that is left.
    const end = index === groups.length - 1 ? rows.length : start + group.take;
    const finding = checkGroup(group, rows.slice(start, end), start, reference, columns);
    unchecked ??= finding.unchecked;
    wrong = finding.wrong;
    if (wrong) break;
    start += group.take;
  }
  if (rows.length !== expectedCount) {
    const surplus = rows[expectedCount];
    wrong ??= surplus && `Row ${expectedCount + 1} is ${show(surplus, surplus.length)}.`;
    return { wrong: `It has ${plural(rows.length, "row")}, not ${expectedCount}. ${wrong}` };
  }
  if (wrong) return { wrong };
  if (unchecked) return { unchecked };
  const inPlace = (row: Row, index: number) => sameRow(row, rows[index] ?? [], kinds, columns, margins);
  return reference.unknownOrder && !referenceRows(reference).every(inPlace) ? { unchecked: UNKNOWN_ORDER } : {};
}
