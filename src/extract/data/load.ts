import type { Connection } from "../../engines/row-servers/connection.ts";
import type { Dbms } from "../../engines/row-servers/dbms.ts";
import { type IndexedTable, indexName, STORED_TABLES } from "./schema.ts";
import { type Source, sourceRows } from "./source.ts";

function createTable({ name, columns }: IndexedTable, { columnType, tableOptions = "" }: Dbms): string {
  const definitions = columns.map((column) => `${column.name} ${columnType(column.type)} NOT NULL`);
  return `CREATE TABLE ${name} (${definitions.join(", ")}, PRIMARY KEY (id))${tableOptions}`;
}

const createIndexes = ({ name, indexes }: IndexedTable): string[] =>
  indexes.map((columns) => `CREATE INDEX ${indexName(name, columns[0])} ON ${name} (${columns.join(", ")})`);

/** The DDL that `loadSource` runs, for the record. */
export const schemaStatements = (dbms: Dbms): string[] =>
  STORED_TABLES.flatMap((table) => [createTable(table, dbms), ...createIndexes(table)]);

/** Fills an empty database with the small tables and both copies, indexed and analysed. */
export async function loadSource(
  source: Source,
  connection: Connection,
  dbms: Dbms,
  signal: AbortSignal,
  update: (status: string) => void = () => {},
): Promise<void> {
  for (const [done, table] of STORED_TABLES.entries()) {
    update(`table ${done + 1} of ${STORED_TABLES.length}`);
    await connection.query(createTable(table, dbms), signal);
    const names = table.columns.map(({ name }) => name);
    await connection.load(table.name, names, sourceRows(source.duck, table.columns, table.source, signal), signal);
    for (const sql of createIndexes(table)) await connection.query(sql, signal);
    await connection.analyze(table.name, signal);
  }
}
