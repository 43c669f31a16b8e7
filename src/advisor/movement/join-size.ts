import { quoteIdentifier } from "../../common/duckdb.ts";
import { isTime } from "../../common/table.ts";
import type { Equality, Field, JoinNode, ScanNode } from "../plan/plan.ts";
import type { Tables } from "../tables/tables.ts";
import { expectedDistinct, filteredSize, type Size, sizeOf } from "./size.ts";
import {
  product,
  scanSelectivity,
  statisticsOf,
  storedCombinations,
  storedTogether,
  tableNamed,
} from "./statistics.ts";

export type JoinType = JoinNode["type"] | "inner";

interface SizedInput {
  size: Size;
  /** Set when the side is nothing but a scan. */
  scan?: ScanNode;
}

export interface JoinSize extends Size {
  /** For each side, the share of its rows that passes runtime filters, which test each key column by itself. */
  passing: [left: number, right: number];
  /** For each side, whether its join key is unique. */
  hasUniqueKey: [left: boolean, right: boolean];
  /** Where one side is a period of a date dimension: the other side's key, and the share of its rows in that period. */
  period?: [key: Field, share: number];
}

/** Counts of distinct values are approximate. */
const NEARLY_ALL = 0.8;
const FAR_WIDER = 5;

/**
 * A date dimension spans centuries and the fact table a few years, so a filter's selectivity on the dimension says
 * little. Returns the share of the fact table's date range that passes, or undefined for any other kind of dimension.
 */
async function shareOfSpan(
  tables: Tables,
  { scan }: SizedInput,
  key: Field,
  factKey: Field,
): Promise<number | undefined> {
  if (!scan || !key.stored || scan.conditions.length === 0) return undefined;
  const [own, fact] = [await statisticsOf(tables, key), await statisticsOf(tables, factKey)];
  if (!own.distinct || !fact.distinct || own.distinct < FAR_WIDER * fact.distinct) return undefined;
  if (own.range && fact.range) {
    const [low, high] = fact.range;
    if (own.range[1] - own.range[0] < FAR_WIDER * (high - low)) return undefined;
    const dated = isTime(key.type);
    const literal = (value: number) => (dated ? `DATE '${new Date(value * 864e5).toISOString().slice(0, 10)}'` : value);
    const span = `${quoteIdentifier(key.stored.column)} BETWEEN ${literal(low)} AND ${literal(high)}`;
    const within = await tables.matchingShare(scan.table, [span]);
    const passing = await tables.matchingShare(scan.table, [span, ...scan.conditions.flatMap(({ sql }) => sql ?? [])]);
    if (within && passing) return Math.min(1, passing / within);
  }
  // A few rows are a period that the facts cover. Many are something that recurs, such as a month.
  const share = await scanSelectivity(tables, scan);
  const rows = share * tableNamed(tables, scan.table).rows;
  return rows <= fact.distinct ? rows / fact.distinct : share;
}

export async function joinSize(
  tables: Tables,
  type: JoinType,
  [left, right]: [SizedInput, SizedInput],
  equalities: readonly Equality[],
  otherShare: number,
): Promise<JoinSize> {
  const [leftKeys, rightKeys] = [equalities.map(([key]) => key), equalities.map(([, key]) => key)];
  const [leftValues, rightValues] = [await left.size.groups(leftKeys), await right.size.groups(rightKeys)];

  let period: JoinSize["period"];
  /** The size of the key's domain. The smaller set of stored values is assumed to be contained in the larger. */
  async function keyValues(): Promise<number> {
    const [only] = equalities;
    if (only && equalities.length === 1) {
      const ofLeft = await shareOfSpan(tables, right, only[1], only[0]);
      if (ofLeft) period = [only[0], ofLeft];
      if (ofLeft) return rightValues / ofLeft;
      const ofRight = await shareOfSpan(tables, left, only[0], only[1]);
      if (ofRight) period = [only[1], ofRight];
      if (ofRight) return leftValues / ofRight;
    }
    const present = Math.max(leftValues, rightValues);
    const stored = await Promise.all([leftKeys, rightKeys].map((keys) => storedCombinations(tables, keys)));
    const all = Math.max(present, ...stored.map((values) => values ?? 1));
    // Keys from several tables are independent, which tempers a many-to-many join with a table. One match a row is left.
    const [table, otherKeys] = right.scan ? [right, leftKeys] : [left, rightKeys];
    if (table.scan && equalities.length > 1 && !storedTogether(otherKeys)) {
      const domains = equalities.map(async ([a, b]) =>
        Math.max(await left.size.groups([a]), await right.size.groups([b])),
      );
      return Math.max(all, Math.min(table.size.rows, product(await Promise.all(domains))));
    }
    // Two derived sides were often filtered alike, so they match more than chance would have it.
    return left.scan || right.scan ? all : Math.sqrt(all * present);
  }

  const values = await keyValues();
  // For each side, the share of its rows that find a partner.
  const matched: [left: number, right: number] = [
    Math.min(1, rightValues / values) * otherShare,
    Math.min(1, leftValues / values) * otherShare,
  ];
  const byColumn = await Promise.all(
    equalities.map(async ([a, b]) => (await right.size.groups([b])) / (await left.size.groups([a]))),
  );
  const passing: JoinSize["passing"] =
    equalities.length > 1 ? [Math.min(1, ...byColumn), Math.min(1, ...byColumn.map((ratio) => 1 / ratio))] : matched;
  const hasUniqueKey: JoinSize["hasUniqueKey"] = [
    leftValues >= NEARLY_ALL * left.size.rows,
    rightValues >= NEARLY_ALL * right.size.rows,
  ];
  if (type === "semi" || type === "anti") {
    // A query asks for rows without a partner because there are some.
    const share = type === "semi" ? matched[0] : Math.max(0.1, 1 - matched[0]);
    return { ...filteredSize(tables, left.size, share, leftKeys), passing, hasUniqueKey };
  }

  const fanOut = hasUniqueKey[1] ? 1 : right.size.rows / rightValues;
  const pairs = left.size.rows * (rightValues / values) * fanOut * otherShare;
  const rows =
    pairs +
    (type === "inner" ? 0 : left.size.rows * (1 - matched[0])) +
    (type === "full" ? right.size.rows * (1 - matched[1]) : 0);
  const keptLeft = type === "inner" ? filteredSize(tables, left.size, matched[0], leftKeys) : left.size;
  const keptRight = type === "full" ? right.size : filteredSize(tables, right.size, matched[1], rightKeys);

  const size = sizeOf(rows, [...left.size.fields, ...right.size.fields], async (asked) => {
    const ofLeft = asked.filter((field) => left.size.fields.has(field));
    const ofRight = asked.filter((field) => !left.size.fields.has(field));
    if (ofRight.length === 0) return keptLeft.groups(ofLeft);
    if (ofLeft.length === 0) return keptRight.groups(ofRight);
    // A unique key determines its side's other fields, so they add no groups.
    const wholeKey = equalities.every((pair) => pair.some((field) => asked.includes(field)));
    if (hasUniqueKey[1] && wholeKey) return keptLeft.groups([...ofLeft, ...leftKeys]);
    if (hasUniqueKey[0] && wholeKey) return keptRight.groups([...ofRight, ...rightKeys]);
    const rightGroups = await keptRight.groups(ofRight);
    if (hasUniqueKey[1] && rightGroups >= NEARLY_ALL * keptRight.rows) return keptLeft.groups([...ofLeft, ...leftKeys]);
    const leftGroups = await keptLeft.groups(ofLeft);
    const independent = Math.max(leftGroups, rightGroups, expectedDistinct(leftGroups * rightGroups, rows));
    const byKey = [...ofLeft, ...leftKeys];
    return hasUniqueKey[1] && storedTogether(byKey) ? Math.min(independent, await keptLeft.groups(byKey)) : independent;
  });
  return { ...size, passing, hasUniqueKey, period: type === "inner" ? period : undefined };
}
