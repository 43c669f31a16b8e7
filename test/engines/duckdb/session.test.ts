import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Duck, quoteString } from "../../../src/common/duckdb.ts";
import { duckdb } from "../../../src/engines/duckdb/duckdb-engine.ts";
import { tempFolder } from "../../support/folders.ts";

const { signal } = new AbortController();
const folder = tempFolder({ "notes.txt": "private" });
const table = { name: "t", columns: [{ name: "id", type: "BIGINT" }], replicas: 1 };
const design = (settings) => duckdb.design({ database: "layout", tables: [table], settings });
let cluster;
let session;

beforeAll(async () => {
  const file = join(folder, "t.parquet");
  using duck = await Duck.open();
  await duck.run(`COPY (FROM range(10) t(id)) TO ${quoteString(file)}`);
  cluster = await duckdb.start({ cacheFolder: tempFolder() }, { signal });
  session = await cluster.open(design({}), signal);
  await session.load(table, { files: [file] }, signal);
  await session.settle(signal);
});
afterAll(() => cluster.stop());

test("DuckDB itself keeps every client from writing and from reading files", async () => {
  const read = `FROM read_text(${quoteString(join(folder, "notes.txt"))})`;
  for (const client of [session, await session.addClient(signal)]) {
    await expect(client.query("DELETE FROM t", signal)).rejects.toThrow(/read-only/);
    await expect(client.query(read, signal)).rejects.toThrow(/Permission/);
  }
});

test.each(["temp_directory", "log_query_path", "profiling_output"])("no layout may set %s", (name) => {
  expect(design({ [name]: ".." }).unsupported).toContain(name);
});

test.each(["SELECT count(*) FROM t", "SELECT count(*) + 1, max(id) FROM t", "SELECT id FROM t WHERE id > 99"])(
  "%s, which statistics answer, scans no rows",
  async (sql) => {
    const facts = duckdb.readEvidence(await session.probe(sql, signal));
    expect(facts).toMatchObject({ complete: true, rowsScanned: 0, gaps: [] });
  },
);
