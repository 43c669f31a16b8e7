import { InputError } from "../../common/errors.ts";
import { formatList } from "../../common/format.ts";
import { findByName, sameName, suggest } from "../../common/suggest.ts";
import type { ColumnType, PartitionRule } from "../../common/table.ts";
import { readTextFile } from "../../common/text-file.ts";
import type { TableName } from "../../engines/ddl/declared.ts";
import { type Declarations, type DeclaredTable, readDeclarations } from "../../engines/ddl/read-ddl.ts";
import { findTable, partsOf } from "./table-name.ts";
import type { TablesRequest } from "./table-source.ts";
import type { KnownTable } from "./tables.ts";

export const MAX_DDL_BYTES = 5_000_000;

export function readDdlFiles(paths: readonly string[]): Declarations {
  const files = [...new Set(paths)].map((source) => ({ source, text: readTextFile(source, MAX_DDL_BYTES) }));
  const declarations = readDeclarations(files);
  const places = [...declarations.tables, ...declarations.views].map(({ place }) => place.replace(/:\d+$/, ""));
  const empty = files.find(({ source }) => !places.includes(source));
  if (!empty) return declarations;
  throw new InputError(
    `${empty.source} has no CREATE TABLE with a list of columns. Save the output of SHOW CREATE TABLE in it.`,
  );
}

/** The declared tables that the workload names. */
export function namedDeclarations(declared: readonly DeclaredTable[], names: TablesRequest["names"]): DeclaredTable[] {
  const chosen = [...new Set(names.flatMap((parts) => findTable(parts, declared) ?? []))];
  for (const table of chosen) {
    const twin = declared.find((other) => other !== table && sameName(String(partsOf(other)), String(partsOf(table))));
    if (!twin) continue;
    throw new InputError(
      `${table.place} and ${twin.place} both create the table ${table.name}. Remove one of the two, or name their databases.`,
    );
  }
  return chosen;
}

export function splitColumns(
  columns: readonly { name: string; type: ColumnType | undefined }[],
): Pick<KnownTable, "columns" | "otherColumns"> {
  return {
    columns: columns.flatMap(({ name, type }) => (type ? { name, type } : [])),
    otherColumns: columns.flatMap(({ name, type }) => (type ? [] : name)),
  };
}

export const whyInOtherCatalog = ({ catalog, name }: TableName): string | undefined =>
  catalog && `${name} is in the catalog ${catalog}, whose tables the engine does not distribute.`;

/** With the table's own spelling. Undefined for a column whose type layouts do not support. */
function ruleFor({ columns }: KnownTable, rule: PartitionRule | undefined): PartitionRule | undefined {
  const column = rule && findByName(columns, rule.column)?.name;
  const alsoBy = rule?.alsoBy?.flatMap((name) => findByName(columns, name)?.name ?? []);
  return column ? { ...rule, column, ...(alsoBy && { alsoBy }) } : undefined;
}

/** The table as `declared` lays it out. `countPartitions` counts its partitions afterwards. */
export function withDeclaredLayout(table: KnownTable, declared: DeclaredTable, notes: string[]): KnownTable {
  const all = [...table.columns.map(({ name }) => name), ...table.otherColumns];
  const supported = (names: string[] = []) =>
    names.flatMap((name) => {
      if (all.some((known) => sameName(known, name))) return findByName(table.columns, name)?.name ?? [];
      throw new InputError(
        `${declared.place}: A key of ${table.name} names "${name}", which is no column. ${suggest(name, all)}`,
      );
    });
  const whole = (names?: string[]) => (supported(names).length === names?.length ? supported(names) : undefined);
  const { model, key, buckets, colocate, replicas } = declared;
  const hash = whole(declared.hash);
  if (declared.hash && !hash) {
    notes.push(
      `${table.name} is hashed on ${formatList(declared.hash)}. layoutbench does not support that type as a key, so the table counts as having no hash key.`,
    );
  }
  const sort = supported(declared.sort).filter((name, index) => sameName(name, declared.sort?.[index] ?? ""));
  const partition = ruleFor(table, declared.partitioning?.rule);
  const primaryKey = model === "aggregate" ? undefined : whole(key);
  const fixed = whyInOtherCatalog(table) ?? declared.fixed;
  return {
    ...table,
    current: {
      ...(hash && { hash }),
      ...(buckets && { buckets }),
      ...(hash && colocate && { colocate }),
      ...(partition && { partition }),
      ...(sort.length > 0 && { sort }),
      ...(primaryKey && { primaryKey }),
      replicas: replicas ?? 1,
    },
    declared,
    ...(key && { keyMustBeWithin: supported(key) }),
    ...(fixed && { fixed }),
  };
}

/** Files hold a JSON or bitmap column as text, and need not hold a generated one. */
export function asDeclared(table: KnownTable, declared: DeclaredTable, notes: string[]): KnownTable {
  const isOther = ({ name, type, typeName, generated }: DeclaredTable["columns"][number]) =>
    findByName(table.columns, name) ? !type && typeName !== "" : generated;
  const others = declared.columns.filter(isOther);
  const columns = table.columns.filter(({ name }) => !findByName(others, name));
  const otherColumns = [...new Set([...table.otherColumns, ...others.map(({ name }) => name)])];
  return withDeclaredLayout({ ...table, database: declared.database, columns, otherColumns }, declared, notes);
}
