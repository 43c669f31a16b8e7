import { unique } from "../../common/lists.ts";
import type { Condition, Field, Predicate, ScanNode } from "../plan/plan.ts";
import { type ColumnStatistics, type KnownTable, type Tables, UNKNOWN } from "../tables/tables.ts";

/** Defaults for statistics that the tables' source cannot give. */
export const ASSUMED = {
  equalsShare: 0.1,
  rangeShare: 1 / 3,
  nullShare: 0.05,
  otherShare: 0.5,
  textBytes: 20,
  rowsPerValue: 10,
};

export const product = (values: readonly number[]): number => values.reduce((total, value) => total * value, 1);

export function tableNamed(tables: Tables, name: string): KnownTable {
  const table = tables.list.find((each) => each.name === name);
  if (!table) throw new Error(`The plan names the table ${name}, which is not among the known ones.`);
  return table;
}

export async function statisticsOf(tables: Tables, { stored, type }: Field): Promise<ColumnStatistics> {
  return stored && type ? tables.statistics(stored.table, stored.column) : UNKNOWN;
}

/** Undefined unless all are stored columns of one table. */
export function storedTogether(fields: readonly Field[]): { table: string; columns: string[] } | undefined {
  const table = fields[0]?.stored?.table;
  if (table === undefined || fields.some(({ stored, type }) => stored?.table !== table || !type)) return undefined;
  return { table, columns: unique(fields.flatMap(({ stored }) => stored?.column ?? [])).sort() };
}

/** The distinct combinations of these columns in the whole table. */
export async function storedCombinations(tables: Tables, fields: readonly Field[]): Promise<number | undefined> {
  const key = storedTogether(fields);
  if (!key) return undefined;
  const { rows } = tableNamed(tables, key.table);
  const ofColumn = async (column: string) =>
    (await tables.statistics(key.table, column)).distinct ?? rows / ASSUMED.rowsPerValue;
  const measured = key.columns.length > 1 ? await tables.distinct(key.table, key.columns) : null;
  return Math.max(1, Math.min(rows, measured ?? product(await Promise.all(key.columns.map(ofColumn)))));
}

function selectivityOf(predicate: Predicate, statistics: ColumnStatistics): number {
  const { distinct, nullShare, range } = statistics;
  switch (predicate.kind) {
    case "equals":
      return Math.min(1, predicate.values * (distinct ? 1 / distinct : ASSUMED.equalsShare));
    case "range": {
      if (!range) return ASSUMED.rangeShare;
      const [least, most] = range;
      const step = (most - least) / Math.max(1, (distinct ?? Infinity) - 1) || 1e-9;
      const covered = Math.min(most, predicate.high ?? most) - Math.max(least, predicate.low ?? least);
      return (Math.max(0, covered) + step) / (most - least + step);
    }
    case "is-null":
      return nullShare ?? ASSUMED.nullShare;
    case "not":
      return 1 - selectivityOf(predicate.of, statistics);
    case "other":
      return ASSUMED.otherShare;
  }
}

/** From column statistics, assuming that the conditions are independent. */
export async function estimatedSelectivity(tables: Tables, conditions: readonly Condition[]): Promise<number> {
  const shares = conditions.map(async ({ fields: [field], predicate }) =>
    selectivityOf(predicate, field && predicate.kind !== "other" ? await statisticsOf(tables, field) : UNKNOWN),
  );
  return product(await Promise.all(shares));
}

/** Measured on the data where the source can do that, and estimated for the other conditions. */
export async function scanSelectivity(
  tables: Tables,
  { table, conditions }: Pick<ScanNode, "table" | "conditions">,
): Promise<number> {
  const texts = conditions.flatMap(({ sql }) => sql ?? []);
  const measured = texts.length > 0 ? await tables.matchingShare(table, texts) : null;
  const rest = measured === null ? conditions : conditions.filter(({ sql }) => sql === undefined);
  return (measured ?? 1) * (await estimatedSelectivity(tables, rest));
}
