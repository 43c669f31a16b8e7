import { JULIAN_DAY_OF_1970, RETAIL_TABLES, type RetailTable } from "../schema.ts";
import type { Random } from "./random.ts";

/** Column names, each with its SQL expression. */
export type Columns = Record<string, string>;

/** Adds columns to a query, one step at a time. A step can use the columns of all steps before it. */
export function extend(query: string, ...steps: Columns[]): string {
  return steps.reduce((inner, step) => {
    const columns = Object.entries(step).map(([name, expression]) => `${expression} AS ${name}`);
    return `SELECT *, ${columns.join(", ")} FROM (${inner})`;
  }, query);
}

/** The BIGINTs from `first` on, in order. */
export const sequence = (name: string, { first, count }: { first: number; count: number }): string =>
  `SELECT range AS ${name} FROM range(${first}, ${first + count})`;

export const dateOf = (julianDay: string | number): string =>
  `(DATE '1970-01-01' + (${julianDay} - ${JULIAN_DAY_OF_1970})::INTEGER)`;

/** NULLs come in clusters: a share of the rows is affected, and there each nullable column is NULL half the time. */
export interface NullRule {
  random: Random;
  rowShare: number;
  /** Columns that the rule leaves alone. */
  except: string[];
  /** Columns that are NULL exactly when another is. */
  follows?: Columns;
  /** Columns that keep their value while a condition holds. */
  unless?: Columns;
}

/**
 * Gives a query its table's columns, order, types and NULLs. `values` is keyed by column name without the prefix;
 * a column that it omits is taken from the query under that name. Decimals are given in hundredths.
 */
export function selectTable(table: RetailTable, query: string, values: Columns, nulls?: NullRule): string {
  const names = RETAIL_TABLES[table].map(({ name }) => name.slice(name.indexOf("_") + 1));
  const columns = RETAIL_TABLES[table].map(({ name: fullName, type }, position) => {
    const name = `${names[position]}`;
    const value = `(${values[name] ?? `"${name}"`})`;
    const typed = `${type.startsWith("DECIMAL") ? `(${value}::DECIMAL(7,0) * 0.01)` : value}::${type}`;
    if (!nulls || nulls.except.includes(name)) return `${typed} AS ${fullName}`;
    const present = `null_bits & ${2 ** names.indexOf(nulls.follows?.[name] ?? name)} = 0`;
    const exemption = nulls.unless?.[name];
    return `CASE WHEN ${present}${exemption ? ` OR ${exemption}` : ""} THEN ${typed} END AS ${fullName}`;
  });
  if (!nulls) return `SELECT ${columns.join(", ")} FROM (${query})`;
  const affected = nulls.random.chance("has nulls", nulls.rowShare);
  const bits = `CASE WHEN ${affected} THEN ${nulls.random.below("which nulls", 2 ** names.length)} ELSE 0 END`;
  return `SELECT ${columns.join(", ")} FROM (${extend(query, { null_bits: bits })})`;
}
