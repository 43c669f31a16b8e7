import { plural } from "../common/format.ts";
import type { Row } from "../common/table.ts";
import type { Reference, TieGroup } from "./reference.ts";
import { canonical, sameRow, toNumber, type ValueKind } from "./values.ts";

function show(row: Row, width: number): string {
  const values = row
    .slice(0, width)
    .map((value) => (value === null ? "NULL" : value.length > 40 ? `${value.slice(0, 40)}…` : value));
  return `(${values.join(", ")})`;
}

/** Pairs rows off in any order. Gives the first actual row without a partner, and a reference row left over. */
function pairOff(expected: Row[], actual: Row[], kinds: ValueKind[]): { extra?: Row; missing?: Row } {
  const exact = [...kinds.entries()].filter(([, kind]) => kind !== "float" && kind !== "untyped");
  const loose = [...kinds.keys()].filter((column) => kinds[column] === "float" || kinds[column] === "untyped");
  const keyOf = (row: Row) => JSON.stringify(exact.map(([column, kind]) => canonical(row[column] ?? null, kind)));
  // In one order, partners are found at the first try and not after a search.
  const descending = (a: Row, b: Row) => {
    for (const column of loose) {
      const [x, y] = [a[column] ?? "", b[column] ?? ""];
      const order = toNumber(y) - toNumber(x) || Number(y > x) - Number(y < x);
      if (order !== 0) return order;
    }
    return 0;
  };

  const unpaired = new Map<string, Row[]>();
  for (const row of expected.toSorted(descending)) {
    const key = keyOf(row);
    if (!unpaired.get(key)?.push(row)) unpaired.set(key, [row]);
  }
  let extra: Row | undefined;
  for (const row of actual.toSorted(descending).reverse()) {
    const candidates = unpaired.get(keyOf(row)) ?? [];
    const partner = candidates.findLastIndex((candidate) => sameRow(candidate, row, kinds, loose));
    if (partner >= 0) candidates.splice(partner, 1);
    else if (loose.length > 0) return { extra: row, missing: candidates.at(-1) };
    else extra = row;
  }
  return { extra, missing: [...unpaired.values()].find((rows) => rows.length > 0)?.[0] };
}

function groupDifference(
  group: TieGroup,
  actual: Row[],
  start: number,
  { kinds, keyColumns }: Reference,
): string | undefined {
  const [first = []] = group.rows;
  const { extra, missing } = group.open
    ? { extra: actual.find((row) => !sameRow(first, row, kinds, keyColumns)), missing: first }
    : pairOff(group.rows, actual, kinds);
  const expected = missing && show(missing, kinds.length);
  if (extra)
    return `Row ${start + actual.indexOf(extra) + 1} is ${show(extra, kinds.length)}${expected ? `, not ${expected}` : ", which is not expected"}.`;
  return actual.length < group.take ? `Row ${expected} is missing.` : undefined;
}

/** Undefined for a right answer; otherwise how it differs, with the first differing row. */
export function checkAnswer(reference: Reference, rows: Row[]): string | undefined {
  const width = reference.kinds.length;
  const expectedCount = reference.groups.reduce((count, { take }) => count + take, 0);
  if (rows[0] && expectedCount > 0 && rows[0].length !== width)
    return `It has ${plural(rows[0].length, "column")}, not ${width}.`;

  let start = 0;
  let difference: string | undefined;
  for (const [index, group] of reference.groups.entries()) {
    // A surplus among unordered rows can be anywhere, so the last group takes all that is left.
    const end = index === reference.groups.length - 1 ? rows.length : start + group.take;
    difference = groupDifference(group, rows.slice(start, end), start, reference);
    if (difference) break;
    start += group.take;
  }
  if (rows.length === expectedCount) return difference;
  const surplus = rows[expectedCount];
  difference ??= surplus && `Row ${expectedCount + 1} is ${show(surplus, surplus.length)}.`;
  return `It has ${plural(rows.length, "row")}, not ${expectedCount}. ${difference}`;
}
