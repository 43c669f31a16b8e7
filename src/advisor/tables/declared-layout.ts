import { InputError } from "../../common/errors.ts";
import { formatList } from "../../common/format.ts";
import { findByName, sameName, suggest } from "../../common/suggest.ts";
import { type Column, isInteger, isTime, type RangePartition } from "../../common/table.ts";
import { readTextFile } from "../../common/text-file.ts";
import type { DeclaredColumn } from "../../engines/ddl/columns.ts";
import type { Partitioning } from "../../engines/ddl/partitions.ts";
import { type DeclaredTable, readDdl } from "../../engines/ddl/read-ddl.ts";
import type { TablesRequest } from "./table-source.ts";
import type { KnownTable, Tables } from "./tables.ts";

export const MAX_DDL_BYTES = 5_000_000;

export function readDdlFiles(paths: readonly string[]): DeclaredTable[] {
  return [...new Set(paths)].flatMap((path) => {
    const tables = readDdl(readTextFile(path, MAX_DDL_BYTES), path);
    if (tables.length > 0) return tables;
    throw new InputError(
      `${path} has no CREATE TABLE with a list of columns. Save the output of SHOW CREATE TABLE in it.`,
    );
  });
}

export const twoDatabasesNote = (taken: string, other: string): string =>
  `${other} is left out, because ${taken} has the same name. Advise on it in a run of its own.`;

/** The declared tables that the workload names, each name once. */
export function namedDeclarations(
  declared: readonly DeclaredTable[],
  { names }: Pick<TablesRequest, "names">,
  notes: string[],
): DeclaredTable[] {
  const chosen: DeclaredTable[] = [];
  for (const parts of new Map(names.map((each) => [JSON.stringify(each.slice(-2)), each])).values()) {
    const [name = "", database] = parts.slice(-2).reverse();
    const [table, duplicate] = declared.filter(
      (each) => sameName(each.name, name) && (!database || !each.database || sameName(each.database, database)),
    );
    const earlier = findByName(chosen, name);
    if (!table || (earlier && (earlier === table || !database))) continue;
    if (duplicate) {
      throw new InputError(
        `${table.place} and ${duplicate.place} both create the table ${name}. Remove one of the two.`,
      );
    }
    if (earlier) notes.push(twoDatabasesNote(`${earlier.database}.${name}`, `${table.database}.${name}`));
    else chosen.push(table);
  }
  return chosen;
}

export function splitColumns(columns: readonly DeclaredColumn[]): Pick<KnownTable, "columns" | "otherColumns"> {
  return {
    columns: columns.flatMap(({ name, type }) => (type ? { name, type } : [])),
    otherColumns: columns.flatMap(({ name, type }) => (type ? [] : name)),
  };
}

/** Undefined for ranges that a layout cannot express, such as hours. */
function rangePartition(columns: Column[], ranges: Partitioning["ranges"]): RangePartition | undefined {
  const column = ranges && findByName(columns, ranges.column);
  if (!column || ranges.bounds.length === 0) return undefined;
  const all = (pattern: RegExp) => ranges.bounds.every((bound) => pattern.test(bound));
  if (isInteger(column.type) && all(/^-?\d{1,15}$/)) {
    return { column: column.name, bounds: ranges.bounds.map(Number).sort((a, b) => a - b) };
  }
  if (!isTime(column.type) || !all(/^\d{4}-\d\d-\d\d( 00:00:00)?$/)) return undefined;
  return { column: column.name, bounds: ranges.bounds.map((bound) => bound.slice(0, 10)).sort() };
}

/** The table as `declared` lays it out. Its partitions are counted only if the statement lists them. */
export function withDeclaredLayout<Table extends KnownTable>(
  table: Table,
  declared: DeclaredTable,
  notes: string[],
): Table {
  const all = [...table.columns.map(({ name }) => name), ...table.otherColumns];
  const supported = (names: string[] = []) =>
    names.flatMap((name) => {
      if (all.some((known) => sameName(known, name))) return findByName(table.columns, name)?.name ?? [];
      throw new InputError(
        `${declared.place}: A key of ${table.name} names "${name}", which is no column. ${suggest(name, all)}`,
      );
    });
  const whole = (names?: string[]) => (supported(names).length === names?.length ? supported(names) : undefined);
  const { mergeKey, buckets, colocate, partitioning, replicas } = declared;
  const hash = whole(declared.hash);
  if (declared.hash && !hash) {
    notes.push(
      `${table.name} is hashed on ${formatList(declared.hash)}. layoutbench does not support that type as a key, so the table counts as having no hash key.`,
    );
  }
  const sort = supported(declared.sort).filter((name, index) => sameName(name, declared.sort?.[index] ?? ""));
  const partition = rangePartition(table.columns, partitioning?.ranges);
  const primaryKey = mergeKey?.aggregates ? undefined : whole(mergeKey?.columns);
  return {
    ...table,
    current: {
      ...(hash && { hash }),
      ...(buckets && { buckets }),
      ...(hash && colocate && { colocate }),
      ...(partition && { partition }),
      ...(sort.length > 0 && { sort }),
      ...(primaryKey && { primaryKey }),
      replicas,
    },
    declared,
    partitions: partitioning?.count ?? 1,
    ...(mergeKey && { keyMustBeWithin: supported(mergeKey.columns) }),
  };
}

async function estimatePartitions(tables: Tables, table: KnownTable, { terms }: Partitioning): Promise<number | null> {
  if (!terms) return null;
  let count = 1;
  for (const { column, days } of terms) {
    const { distinct, range } = await tables.statistics(table.name, findByName(table.columns, column)?.name ?? column);
    const values = days ? range && Math.floor((range[1] - range[0]) / days) + 1 : distinct;
    if (values === null) return null;
    count *= values;
  }
  return Math.max(1, Math.min(table.rows, count));
}

/** Sets the count of partitions that come with the data, from the values of their columns. */
export async function countUnlistedPartitions(
  tables: Tables,
  declared: readonly Pick<DeclaredTable, "name" | "partitioning">[],
  notes: string[],
): Promise<void> {
  for (const { name, partitioning } of declared) {
    const table = findByName(tables.list, name);
    if (!table?.rows || !partitioning || partitioning.count !== null) continue;
    const count = await estimatePartitions(tables, table, partitioning);
    table.partitions = count ?? 1;
    if (count === null)
      notes.push(`The partitions of ${name} could not be counted, so its bucket count assumes one partition.`);
  }
}
