import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll } from "vitest";
import { generate } from "../../datagen/index.ts";
import { quote } from "../../datagen/sql/random.ts";

const root = mkdtempSync(join(tmpdir(), "layoutbench-datagen-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(join(root, "out-"));

const plain = (value) => (typeof value === "bigint" ? Number(value) : value);

/** Generates a dataset and opens it in DuckDB. Its tables keep the source order as `rowid`. */
export async function openDataset(options) {
  const generated = await generate({ seed: 1, out: newFolder(), ...options });
  const connection = await (await DuckDBInstance.create(":memory:")).connect();
  for (const [table, { files }] of Object.entries(generated)) {
    await connection.run(`CREATE TABLE ${table} AS FROM read_parquet([${files.map(quote)}])`);
  }
  const rows = async (sql) => (await connection.runAndReadAll(sql)).getRowsJS().map((row) => row.map(plain));
  return { generated, rows, value: async (sql) => (await rows(sql))[0][0] };
}

export type Dataset = Awaited<ReturnType<typeof openDataset>>;

export const RETURNED_SALES =
  "store_returns JOIN store_sales ON sr_item_sk = ss_item_sk AND sr_ticket_number = ss_ticket_number";

export const TICKET_COLUMNS = ["sold_date", "sold_time", "customer", "cdemo", "hdemo", "addr", "store"].map(
  (name) => `ss_${name}_sk`,
);
