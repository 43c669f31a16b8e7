import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { query, readTable } from "./support.ts";

async function parquetFolder(selects) {
  const folder = tempFolder();
  for (const [name, select] of Object.entries(selects)) {
    const file = join(folder, `${name}.parquet`);
    mkdirSync(dirname(file), { recursive: true });
    await query(`COPY (SELECT ${select}) TO '${file}'`);
  }
  return folder;
}

test("the cache is reused, and never serves a changed or damaged file", async () => {
  const folder = tempFolder({ "t.csv": "k,v\na,1\n" });
  const source = join(folder, "t.csv");
  const cacheFolder = tempFolder();
  const read = () => readTable(folder, { cacheFolder });
  utimesSync(source, 1, 1);
  const [cached] = (await read()).files.files;
  const { ino } = statSync(cached);
  expect(statSync((await read()).files.files[0]).ino).toBe(ino);

  writeFileSync(cached, "PAR1");
  expect((await read()).content.rows).toEqual([["a", "1"]]);
  writeFileSync(source, "k,v\na,2\n");
  utimesSync(source, 1, 1);
  expect((await read()).content.rows).toEqual([["a", "2"]]);
});

test("plain Parquet is used in place", async () => {
  const folder = await parquetFolder({ a: "1 AS k" });
  expect((await readTable(folder)).files).toMatchObject({ files: [join(folder, "a.parquet")], rows: 1 });
});

test.each([
  ["18446744073709551615", "UBIGINT", "DECIMAL(20,0)"],
  ["255", "UTINYINT", "SMALLINT"],
  ["00000000-0000-4000-8000-000000000001", "UUID", "VARCHAR"],
  ["2024-01-02 03:04:05.123456", "TIMESTAMP_NS", "TIMESTAMP"],
  ["2024-01-02 03:04:05+02", "TIMESTAMPTZ", "TIMESTAMP", "2024-01-02 01:04:05"],
])("%s as %s becomes %s", async (text, type, common, value = text) => {
  const { content } = await readTable(await parquetFolder({ a: `'${text}'::${type} AS v` }));
  expect(content).toEqual({ columns: [`v ${common}`], rows: [[value]] });
});

test.each([
  [{ a: "[1] AS v" }, /"v" is INTEGER\[\].*VARCHAR/],
  [{ a: "'2024-01-02 03:04:05.123456789'::TIMESTAMP_NS AS v" }, /"v".*123456789.*would change/],
  [{ a: "1.5 AS v" }, /1\.5.*would change/, { types: { v: "BIGINT" } }],
  [{ a: "'1.5' AS v" }, /1\.5.*would change/, { types: { v: "BIGINT" } }],
  [{ a: "1 AS v", b: "'x' AS v" }, /INTEGER in .* VARCHAR in/],
  [{ a: "1 AS v", b: "1 AS v, 2 AS w" }, /Only one of .* "w"/],
])("%j is refused", async (selects, message, options) => {
  await expect(readTable(await parquetFolder(selects), options)).rejects.toThrow(message);
});

test("columns are matched by name, widened, and taken from folder names", async () => {
  const folder = await parquetFolder({
    "day=2024-01-01/a": "1 AS k, 'x' AS v",
    "day=2024-01-02/a": "'y' AS V, 2::BIGINT AS K",
  });
  const { content, summary } = await readTable(folder);
  expect(summary).toEqual(["t: k is converted from INTEGER to BIGINT. day is taken from the folder names, as DATE."]);
  expect(content).toEqual({
    columns: ["k BIGINT", "v VARCHAR", "day DATE"],
    rows: [
      ["1", "x", "2024-01-01"],
      ["2", "y", "2024-01-02"],
    ],
  });
});
