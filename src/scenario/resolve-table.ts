import { briefMessage, quoteIdentifier } from "../common/duckdb.ts";
import { findByName, suggest } from "../common/suggest.ts";
import { asColumnType, type Column, isFloat, isInteger, type RangePartition } from "../common/table.ts";
import { type DatasetTable, isOnServer } from "../dataset/dataset.ts";
import { whyNotReadOnly } from "../sql/read-only.ts";
import { whyTooLarge } from "../sql/size.ts";
import { calendarBounds, dateOfJulianDay } from "./calendar-bounds.ts";
import type { Resolving } from "./resolve-query.ts";
import type { ScenarioTable } from "./scenario.ts";
import type { KeyPath } from "./scenario-file.ts";
import type { TableInput } from "./schema.ts";

export const MAX_PARTITIONS = 4096;
/** The years 1858 to 2132. Integers outside are not taken for days: 20240131 is another spelling. */
const JULIAN_DAYS = { from: 2_400_000, to: 2_500_000 };

type DerivedColumns = Pick<ScenarioTable, "name" | "columns" | "derived">;

async function deriveColumns(
  { file, duck, dataset }: Resolving,
  path: KeyPath,
  source: DatasetTable,
  input: TableInput,
): Promise<DerivedColumns> {
  const withDerived: DerivedColumns = {
    name: source.name,
    columns: source.columns.map((column) => ({ ...column })),
    derived: [],
  };
  for (const [name, expression] of file.inOrder([...path, "columns"], input.columns)) {
    const sql = `SELECT (${expression}\n) FROM ${quoteIdentifier(source.name)}`;
    const replaced = findByName(withDerived.columns, name);
    const column: Column = replaced ?? { name, type: "INTEGER" };
    if (!replaced) withDerived.columns.push(column);
    withDerived.derived.push([column.name, expression]);
    try {
      const refusal = whyTooLarge(sql) ?? whyNotReadOnly(sql);
      if (refusal) throw new Error(refusal);
      // The WHERE clause refuses aggregates and windows, which are no function of one row.
      const given = isOnServer(dataset)
        ? await dataset.typeOf(source.name, expression)
        : ((await duck.read(`${sql} WHERE (${expression}\n) IS NULL`, 0)).columns[0]?.type ?? "");
      const type = asColumnType(given);
      if (!type) throw new Error(`not every engine has its type, ${given}; cast it`);
      column.type = type;
      column.declared = undefined;
    } catch (error) {
      const wanted = isOnServer(dataset) ? "an expression in the engine's SQL" : "a DuckDB expression";
      file.report(
        [...path, "columns", name],
        `Cannot compute column "${name}" (${briefMessage(error)}). Write ${wanted} over one row of ${source.name}.`,
      );
    }
  }
  return withDerived;
}

function findColumn({ file }: Resolving, path: KeyPath, table: DerivedColumns, name: string): Column | undefined {
  const column = findByName(table.columns, name);
  const known = table.columns.map((each) => each.name);
  if (!column) file.report(path, `${table.name} has no column "${name}". ${suggest(name, known)}`);
  return column;
}

function resolveKey(
  context: Resolving,
  path: KeyPath,
  table: DerivedColumns,
  names: string[] | undefined,
): string[] | undefined {
  return names?.map((name, index) => {
    const column = findColumn(context, [...path, index], table, name);
    if (names.slice(0, index).some((earlier) => earlier.toLowerCase() === name.toLowerCase())) {
      context.file.report([...path, index], `Column "${name}" is listed twice. Remove one.`);
    }
    if (column && isFloat(column.type) && path.at(-1) !== "sort") {
      context.file.report(
        [...path, index],
        `"${name}" is ${column.type}, which cannot be a key. Cast it to DECIMAL under columns.`,
      );
    }
    return column?.name ?? name;
  });
}

async function resolvePartition(
  context: Resolving,
  path: KeyPath,
  table: DerivedColumns,
  { column: name, by, bounds = [] }: NonNullable<TableInput["partition"]>,
): Promise<RangePartition | undefined> {
  const refuse = (at: KeyPath, message: string) => void context.file.report([...path, ...at], message);
  const column = findColumn(context, [...path, "column"], table, name);
  if (!column) return undefined;
  const integer = isInteger(column.type);
  if (!integer && column.type !== "DATE" && column.type !== "TIMESTAMP") {
    return refuse(["column"], `"${name}" is ${column.type}. Partition on an integer, DATE or TIMESTAMP column.`);
  }
  if (Boolean(by) === bounds.length > 0) return refuse([], "A partition needs one rule. Give either by or bounds.");

  if (by) {
    // The expression is only worth evaluating once it is known to be sound.
    const expression = new Map(table.derived).get(column.name);
    if (expression) context.file.throwProblems();
    const range = await context.dataset.range(table.name, column, expression);
    if (!range || (integer && (range[0] < JULIAN_DAYS.from || range[1] > JULIAN_DAYS.to))) {
      return refuse(
        ["by"],
        `"${name}" holds no dates or Julian day numbers. Give bounds, or derive a DATE under columns.`,
      );
    }
    // Data within one unit still gets a bound, so that it is a partitioned table on every engine.
    const days = calendarBounds(range, by);
    if (days.length === 0) days.push(range[1] + 1);
    bounds = integer ? days : days.map((day) => dateOfJulianDay(day).toISOString().slice(0, 10));
  }
  if (bounds.length >= MAX_PARTITIONS) {
    // One stand-in such as 9999-12-31 is enough, and then no unit is wide enough.
    const fix = by
      ? `Its bounds run from ${bounds[0]} to ${bounds.at(-1)}. Use a wider unit, or give bounds.`
      : "Use wider ones.";
    return refuse([], `This makes ${bounds.length + 1} partitions, and the limit is ${MAX_PARTITIONS}. ${fix}`);
  }
  for (const [index, bound] of bounds.entries()) {
    const previous = bounds[index - 1];
    if ((typeof bound === "number") !== integer) {
      return refuse(
        ["bounds", index],
        `"${name}" is ${column.type}. Write ${bound} as ${integer ? "a whole number" : "YYYY-MM-DD"}.`,
      );
    }
    if (previous !== undefined && bound <= previous) {
      return refuse(
        ["bounds", index],
        `Bound ${bound} is not above ${previous}. List the bounds in ascending order, each once.`,
      );
    }
  }
  return { column: column.name, bounds };
}

/** Everything of a table but its bucket count, which a sweep varies. */
export async function resolveTable(
  context: Resolving,
  path: KeyPath,
  source: DatasetTable,
  input: TableInput,
): Promise<ScenarioTable> {
  const withDerived = await deriveColumns(context, path, source, input);
  const key = (name: "hash" | "sort" | "primaryKey") => resolveKey(context, [...path, name], withDerived, input[name]);
  const table: ScenarioTable = {
    ...withDerived,
    origin: source.origin,
    hash: key("hash"),
    bucketSize: input.bucketSize,
    colocate: input.colocate,
    partition:
      input.partition && (await resolvePartition(context, [...path, "partition"], withDerived, input.partition)),
    sort: key("sort"),
    primaryKey: key("primaryKey"),
    replicas: input.replicas,
  };

  const refuse = (at: string, message: string) => context.file.report([...path, at], message);
  if (table.colocate && !table.hash)
    refuse("colocate", `Only hashed tables can be colocated. Give ${table.name} a hash key.`);
  if (table.bucketSize && (table.hash || table.primaryKey)) {
    refuse("bucketSize", "Only random buckets grow. Remove bucketSize, or hash and primaryKey.");
  }
  const outside = [...(table.hash ?? []), ...(table.partition ? [table.partition.column] : [])].find(
    (column) => table.primaryKey?.includes(column) === false,
  );
  if (outside) refuse("primaryKey", `A primary key must hold the hash and partition columns. Add "${outside}" to it.`);
  return table;
}
