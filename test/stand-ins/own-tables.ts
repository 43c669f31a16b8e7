import { quoteIdentifier, quoteString } from "../../src/common/duckdb.ts";
import { refuseIf, unquote } from "./create-table.ts";
import { insertRows } from "./ingest.ts";
import { toDuckdb } from "./mysql-dialect.ts";

const SPELLINGS = { INTEGER: "int", VARCHAR: "varchar(65533)", TIMESTAMP: "datetime", "BIGINT[]": "array<bigint>" };

/** A table that a test made in DuckDB, as the user's own. */
export async function describeTable({ catalog }, database, table) {
  const columns = await catalog.duck(`DESCRIBE ${[database, table].map(unquote).map(quoteIdentifier).join(".")}`);
  return columns.map(([Field, type]) => ({ Field, Type: SPELLINGS[type] ?? type.toLowerCase(), Null: "YES" }));
}

/** The clauses after the columns are the DuckDB table's comment. */
export async function showOwnTable(context, database, table) {
  const columns = (await describeTable(context, database, table)).map(
    ({ Field, Type }) => `  \`${Field}\` ${Type} NULL`,
  );
  const where = `schema_name = ${quoteString(unquote(database))} AND table_name = ${quoteString(unquote(table))}`;
  const [[clauses]] = await context.catalog.duck(`SELECT comment FROM duckdb_tables() WHERE ${where}`);
  const definition = `CREATE TABLE ${table} (\n${columns.join(",\n")}\n) ENGINE=OLAP\n${clauses ?? "DISTRIBUTED BY RANDOM"};`;
  return [{ Table: unquote(table), "Create Table": definition }];
}

export async function tableRows(catalog, database, table) {
  const where = `schema_name = ${quoteString(database)} AND table_name = ${quoteString(table)}`;
  return Number((await catalog.duck(`SELECT estimated_size FROM duckdb_tables() WHERE ${where}`))[0][0]);
}

/** The query's columns go by position to those listed. */
export function insertSelect(catalog, table, listed, select) {
  const names = listed.split(", ").map(unquote);
  const missing = table.columns.find(({ name }) => !names.includes(name));
  refuseIf(missing, `'${missing?.name}' must be explicitly mentioned in column permutation`);
  const ordered = table.columns.map(({ name }) => quoteIdentifier(name));
  return insertRows(
    catalog,
    table,
    `SELECT ${ordered} FROM (${toDuckdb(select)}) given(${names.map(quoteIdentifier)})`,
  );
}
