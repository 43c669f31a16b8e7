import { briefMessage, quoteIdentifier } from "../common/duckdb.ts";
import { findByName, suggest } from "../common/suggest.ts";
import { asColumnType, type Column, isFloat, partitionColumns } from "../common/table.ts";
import { type DatasetTable, isOnServer } from "../dataset/dataset.ts";
import { whyNotReadOnly } from "../sql/read-only.ts";
import { whyTooLarge } from "../sql/size.ts";
import { resolveDefinition } from "./resolve-definition.ts";
import { resolvePartition } from "./resolve-partition.ts";
import type { Resolving } from "./resolve-query.ts";
import type { ScenarioTable } from "./scenario.ts";
import type { KeyPath } from "./scenario-file.ts";
import type { TableInput } from "./schema.ts";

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
      column.opaque = undefined;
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
  if (column?.opaque) file.report(path, `"${name}" has a type that cannot be a key. Use another column.`);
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

async function partitionOf(context: Resolving, path: KeyPath, table: DerivedColumns, input: TableInput["partition"]) {
  if (!input) return undefined;
  const first = findColumn(context, [...path, "column"], table, input.column);
  const others = (input.alsoBy ?? []).flatMap((name) => findColumn(context, [...path, "alsoBy"], table, name) ?? []);
  return first && resolvePartition(context, path, table, [first, ...others], input);
}

/** Everything of a table but its bucket count, which may be a list. */
export async function resolveTable(
  context: Resolving,
  path: KeyPath,
  source: DatasetTable,
  input: TableInput,
): Promise<ScenarioTable> {
  const withDerived = await deriveColumns(context, path, source, input);
  const data = { ...withDerived, origin: source.origin };
  const { file } = context;
  const definition = await file.attempt([...path, "definition"], () => resolveDefinition(file, input, data));
  const key = (name: "hash" | "sort" | "primaryKey") => resolveKey(context, [...path, name], withDerived, input[name]);
  const table: ScenarioTable = {
    ...data,
    hash: key("hash"),
    bucketSize: input.bucketSize,
    colocate: input.colocate,
    partition: await partitionOf(context, [...path, "partition"], withDerived, input.partition),
    sort: key("sort"),
    primaryKey: key("primaryKey"),
    replicas: input.replicas,
    ...(definition && { definition }),
  };

  const refuse = (at: string, message: string) => file.report([...path, at], message);
  if (table.colocate && !table.hash)
    refuse("colocate", `Only hashed tables can be colocated. Give ${table.name} a hash key.`);
  if (table.bucketSize && (table.hash || table.primaryKey)) {
    refuse("bucketSize", "Only random buckets grow in number. Remove bucketSize, or else remove hash and primaryKey.");
  }
  const outside = [...(table.hash ?? []), ...partitionColumns(table.partition)].find(
    (column) => table.primaryKey?.includes(column) === false,
  );
  if (outside) refuse("primaryKey", `A primary key must hold the hash and partition columns. Add "${outside}" to it.`);
  return table;
}
