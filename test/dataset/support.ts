import { Duck, readParquet } from "../../src/common/duckdb.ts";
import { openFileTable } from "../../src/dataset/file-table.ts";
import { tempFolder } from "../support/folders.ts";

export async function query(sql) {
  using duck = await Duck.open();
  return await duck.rows(sql);
}

export const rowsIn = ({ files }) => query(`FROM ${readParquet(files)}`);

/** Reads a folder, or a new one holding `files`, as one table. */
export async function readTable(files, options = {}) {
  const folder = typeof files === "string" ? files : tempFolder(files);
  const table = await openFileTable({ name: "t", patterns: [folder], cacheFolder: tempFolder(), ...options });
  const columns = table.columns.map(({ name, type }) => `${name} ${type}`);
  return { ...table, content: { columns, rows: await rowsIn(table.files) } };
}
