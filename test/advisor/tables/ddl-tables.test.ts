import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findTable } from "../../../src/advisor/tables/table-name.ts";
import { DORIS, SPARK, STARROCKS } from "../../engines/ddl/samples.ts";
import { tempFolder } from "../../support/folders.ts";
import { open } from "./support.ts";

function stated(stats, names = ["orders"], ddl = [SPARK, STARROCKS, DORIS].join("\n")) {
  const folder = tempFolder({ "t.sql": ddl, "s.yaml": stats });
  return open({ kind: "ddl", ddl: [join(folder, "t.sql")], stats: join(folder, "s.yaml") }, names, folder);
}

test("gives the named tables as they are laid out, and only what is stated", async () => {
  const tables = await stated(
    `tables:
  sales.Orders:
    rows: 1,200,000
    size: 1.5 GB
    columns:
      ID: { distinct: 1.25M }
      day: { distinct: 90, nullShare: 4%, min: 1970-01-02, max: 1970-01-11 }
      Größe: { distinct: 5, meanBytes: 2 }
  visits: { rows: 2bn, size: 40g, columns: { at: { min: 2024-01-01, max: "2024-12-30 23:00:00" } } }
  lines: { rows: 0, size: 0, partitions: 7 }`,
    ["sales.orders", "visits", "shop.lines", "other.lines", "unknown"],
  );
  expect(tables.list).toMatchObject([
    {
      name: "orders",
      rows: 1_200_000,
      storedBytes: 1.5e9,
      otherColumns: ["tags"],
      partitions: 3,
      keyMustBeWithin: ["day", "id"],
      current: { hash: ["id"], colocate: "by_id", partition: { column: "day", bounds: ["2024-02-01", "2024-03-01"] } },
    },
    { rows: 2e9, partitions: 12, keyMustBeWithin: ["at", "site"], current: { sort: ["at"] } },
    { rows: 0, database: "shop", partitions: 7, current: { hash: ["key"], buckets: 8 } },
  ]);
  expect(await tables.statistics("orders", "day")).toEqual({
    distinct: 90,
    nullShare: 0.04,
    range: [1, 10],
    meanBytes: null,
  });
  const keys = [
    ["day", "Größe"],
    ["id", "price"],
    ["day", "price"],
  ];
  expect(await Promise.all(keys.map((key) => tables.distinct("orders", key)))).toEqual([450, 1_200_000, null]);
  expect([tables.scenarioData, await tables.skew("orders", ["id"], 4)]).toEqual([null, null]);
});

test.each([
  ["orders: { rows: 5, sizes: 1GB }", 'Unknown key "sizes" in tables.orders. Did you mean "size"?'],
  ["ordres: { rows: 5, size: 1GB }", 'The DDL has no table "ordres". Did you mean "orders"?'],
  ["orders: { rows: 250.000, size: 1GB }", '"250.000" is not a count'],
  ["orders: { rows: 5, size: 300 }", 'The size "300" has no unit'],
  ["orders: { rows: 5, size: 1GB, columns: { dya: {} } }", 'orders has no column "dya". Did you mean "day"?'],
  ["orders: { rows: 5, size: 1GB, columns: { id: { nullShare: 4 } } }", '"4" is not a share'],
  ["orders: { rows: 5, size: 1GB, columns: { id: { distinct: 50 } } }", "id has more values than"],
  ["orders: { rows: 5, size: 1GB, columns: { id: { min: 2, max: 1 } } }", "The min of id is above"],
  [
    "orders: { rows: 5, size: 1GB, columns: { day: { min: 01/02/2024, max: 2024-03-01 } } }",
    '"01/02/2024" is no value',
  ],
])("refuses %s", async (entry, message) => {
  await expect(stated(`tables:\n  ${entry}`)).rejects.toThrow(`s.yaml:2: ${message}`);
});

test("refuses DDL that is ambiguous, wrong or too large", async () => {
  const stats = "tables: { orders: { rows: 5, size: 1GB } }";
  await expect(stated(stats, ["orders"], STARROCKS + STARROCKS)).rejects.toThrow("both create the table orders");
  await expect(stated(stats, ["orders"], STARROCKS.replace("HASH(`id", "HASH(`idd"))).rejects.toThrow(
    'Did you mean "id"',
  );
  await expect(stated(stats, ["orders"], "SELECT 1")).rejects.toThrow("has no CREATE TABLE");
  await expect(stated(stats, ["orders"], " ".repeat(5_000_001))).rejects.toThrow("over the limit");
  await expect(stated(" ".repeat(1_000_001))).rejects.toThrow("over the limit");
});

test("a count is the same in JSON and with any thousands mark", async () => {
  await fc.assert(
    fc.asyncProperty(fc.maxSafeNat(), fc.constantFrom(",", "_", " ", "'", ""), async (rows, mark) => {
      const written = mark ? rows.toLocaleString("en").replaceAll(",", mark) : rows;
      const { list } = await stated(JSON.stringify({ tables: { orders: { rows: written, size: "1MB" } } }));
      expect(list[0].rows).toBe(rows);
    }),
    { seed: 1, numRuns: 25 },
  );
});

const logs = (clauses) => `CREATE TABLE logs (at DATETIME, city VARCHAR(9)) ${clauses}`;
const AT = "at: { min: 2024-01-31, max: 2024-03-01 }";
const DYNAMIC = `PARTITION BY RANGE (at) () PROPERTIES ("dynamic_partition.time_unit" = "DAY", "dynamic_partition.start" = "-6")`;

test.each([
  ["PARTITION BY date_trunc('month', at)", AT, 3, "derived"],
  ["PARTITION BY city, date_trunc('day', at)", `${AT}, city: { distinct: 4 }`, 124, "derived"],
  [`PARTITION BY date_trunc('day', at) PROPERTIES ("partition_live_number" = "90")`, "", 90, "derived"],
  [DYNAMIC, "", 7, "derived"],
  [DYNAMIC, AT, 7, "derived"],
  ["PARTITION BY date_trunc('day', at)", "", 365, "guessed"],
  ["", "", 1, "stated"],
])("counts the partitions of %s with { %s }", async (clauses, columns, partitions, basis) => {
  const stats = `tables: { logs: { rows: 1M, size: 1GB, columns: { ${columns} } } }`;
  const { list, notes } = await stated(stats, ["logs"], logs(clauses));
  expect(list).toMatchObject([{ partitions }]);
  expect(list[0].partitionsGuessed ?? false).toBe(basis === "guessed");
  expect(notes.join().includes("is a guess")).toBe(basis === "guessed");
});

test("a table of another database or catalog is another table", async () => {
  const both = "CREATE TABLE raw.t (a INT); CREATE TABLE mart.t (b INT); CREATE TABLE u (c INT)";
  const stats = "tables: { raw.t: { rows: 1, size: 1MB }, mart.t: { rows: 2, size: 1MB }, u: { rows: 3, size: 1MB } }";
  const { list, notes } = await stated(stats, ["raw.t", "mart.t", "lake.x.u", "mart.u", "raw.u"], both);
  const rowsOf = (name) => findTable(name.split("."), list)?.rows;
  expect(list.map(({ name }) => name)).toEqual(["raw.t", "mart.t", "u"]);
  expect(["raw.t", "internal.mart.t", "u", "mart.u", "raw.u", "lake.mart.u"].map(rowsOf)).toEqual([
    1,
    2,
    3,
    3,
    undefined,
    undefined,
  ]);
  expect(notes).toContainEqual(expect.stringContaining("u is taken to be mart.u"));
  expect((await stated(stats, ["lake.x.u"], both)).list).toEqual([]);
});

test("opens the tables behind views, and sizes a materialized view that has no figures", async () => {
  const ddl = `${logs("")}; CREATE VIEW a AS SELECT * FROM b; CREATE VIEW b AS SELECT * FROM m, a;
    CREATE MATERIALIZED VIEW m DISTRIBUTED BY HASH(city) AS SELECT city, count(*) n FROM logs GROUP BY city`;
  const stats = "tables: { logs: { rows: 1M, size: 1GB, columns: { city: { distinct: 40 } } } }";
  const { list, views, notes } = await stated(stats, ["web.a"], ddl);
  expect(views).toMatchObject([{ name: "a", database: "web" }, { name: "b" }]);
  expect(list).toMatchObject([{ name: "m", rows: 40, current: { hash: ["city"] }, fixed: expect.any(String) }]);
  expect(notes).toContainEqual(expect.stringContaining("rows are a guess"));
});
