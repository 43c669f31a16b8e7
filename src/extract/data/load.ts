import type { RowDatabase, RowDialect } from "../../engines/row-store.ts";
import { type IndexedTable, indexName, STORED_TABLES } from "./schema.ts";
import { type Source, sourceRows } from "./source.ts";

function createTable({ name, columns }: IndexedTable, dialect: RowDialect): string {
  const definitions = columns.map((column) => `${column.name} ${dialect.type(column.type)} NOT NULL`);
  return `CREATE TABLE ${name} (${definitions.join(", ")}, PRIMARY KEY (id))${dialect.tableOptions}`;
}

const createIndexes = ({ name, indexes }: IndexedTable): string[] =>
  indexes.map((columns) => `CREATE INDEX ${indexName(name, columns[0])} ON ${name} (${columns.join(", ")})`);

/** The DDL that `loadSource` runs, for the record. */
export const schemaStatements = (dialect: RowDialect): string[] =>
  STORED_TABLES.flatMap((table) => [createTable(table, dialect), ...createIndexes(table)]);

/** Fills an empty database with the small tables and both copies, indexed and analysed. */
export async function loadSource(
  source: Source,
  database: RowDatabase,
  dialect: RowDialect,
  signal: AbortSignal,
  update: (status: string) => void = () => {},
): Promise<void> {
  const connection = await database.connect(signal);
  try {
    for (const [done, table] of STORED_TABLES.entries()) {
      update(`table ${done + 1} of ${STORED_TABLES.length}`);
      await connection.query(createTable(table, dialect), [], signal);
      const names = table.columns.map(({ name }) => name);
      await connection.load(table.name, names, sourceRows(source.duck, table.columns, table.source, signal), signal);
      for (const sql of createIndexes(table)) await connection.query(sql, [], signal);
      await connection.analyze(table.name, signal);
    }
  } finally {
    connection.close();
  }
}
