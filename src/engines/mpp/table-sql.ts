import type { Column, RangePartition, TableLayout } from "../../common/table.ts";
import type { LayoutRequest } from "../engine.ts";
import { columnList, identifier } from "./dialect.ts";
import type { Flavor, TableShape } from "./flavor.ts";
import { ROW_COLUMN, storedName } from "./names.ts";

/** StarRocks compares groups of one name across databases, so the name holds the database's. */
export function groupName({ database, tables }: Pick<LayoutRequest, "database" | "tables">, colocate: string): string {
  return `${database}_g${[...new Set(tables.flatMap((table) => table.colocate ?? []))].indexOf(colocate) + 1}`;
}

/** Only this form has no lower bound, and so a place for NULL. Bounds are quoted even when they are integers. */
function partitionClause({ column, bounds }: RangePartition, columns: Column[]): string {
  const time = columns.find(({ name }) => name === column)?.type === "TIMESTAMP" ? " 00:00:00" : "";
  const ranges = [...bounds.map((bound) => `"${bound}${time}"`), "MAXVALUE"].map(
    (bound, index) => `  PARTITION p${index} VALUES LESS THAN (${bound})`,
  );
  return `PARTITION BY RANGE ${columnList([column])} (\n${ranges.join(",\n")}\n)`;
}

export const hashKey = (table: TableLayout): string[] | undefined => table.hash ?? table.primaryKey;

/** `name` is quoted. With null for `replicas`, the cluster's default applies. */
export function createTable(
  flavor: Flavor,
  table: TableLayout,
  shape: TableShape,
  { name: quotedName, replicas, group }: { name: string; replicas: number | null; group: string | undefined },
): string {
  const hash = hashKey(table);
  const all: Column[] = [...table.columns, { name: ROW_COLUMN, type: "BIGINT" }];
  const columns = [
    ...shape.leading.flatMap((name) => all.filter((column) => column.name === name)),
    ...table.columns.filter(({ name }) => !shape.leading.includes(name)),
  ].map(({ name, type }) => {
    const keyed = [shape.leading, hash, table.sort].some((key) => key?.includes(name));
    return `  ${identifier(name)} ${flavor.columnType(type, keyed)} ${shape.notNull?.includes(name) ? "NOT NULL" : "NULL"}`;
  });
  const properties = Object.entries({
    ...(replicas !== null && { replication_num: replicas }),
    ...(group && { colocate_with: group }),
    ...shape.properties,
  }).map(([name, value]) => `"${name}" = ${JSON.stringify(String(value))}`);
  const count = shape.buckets ?? table.buckets;
  const buckets = typeof count === "number" ? ` BUCKETS ${count}` : "";
  const create = [
    `CREATE TABLE ${quotedName} (\n${columns.join(",\n")}\n)`,
    shape.keyClause,
    table.partition && partitionClause(table.partition, table.columns),
    `DISTRIBUTED BY ${hash ? `HASH ${columnList(hash)}` : "RANDOM"}${buckets}`,
    shape.orderClause,
    properties.length > 0 && `PROPERTIES (${properties.join(", ")})`,
  ];
  return create.filter(Boolean).join("\n");
}

/**
 * Every table gets a view, also where its columns are already in source order: a view takes a little time to plan,
 * which must not set one layout apart from another.
 */
export function tableStatements(
  flavor: Flavor,
  layout: LayoutRequest,
  table: TableLayout,
  shape: TableShape,
): string[] {
  const stored = identifier(storedName(table));
  const group = table.colocate && groupName(layout, table.colocate);
  const visible = table.columns.map(({ name }) => identifier(name)).join(", ");
  return [
    createTable(flavor, table, shape, { name: stored, replicas: table.replicas, group }),
    `CREATE VIEW ${identifier(table.name)} AS SELECT ${visible} FROM ${stored}`,
  ];
}

/** Numbering the rows would bring them all to one node, so `ROW_COLUMN` is the same in each. */
export function insertStatement(table: TableLayout, shape: TableShape, select: string): string {
  const numbered = shape.leading.includes(ROW_COLUMN);
  const columns = [...table.columns.map(({ name }) => name), ...(numbered ? [ROW_COLUMN] : [])];
  const rows = numbered ? `SELECT filled.*, 0 FROM (${select}) filled` : select;
  return `INSERT INTO ${identifier(storedName(table))} ${columnList(columns)}\n${rows}`;
}

export const typeOf = (table: TableLayout, column: string): string =>
  table.columns.find(({ name }) => name === column)?.type ?? "";
