import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Duck, readParquet } from "../../src/common/duckdb.ts";
import { readDdl } from "../../src/engines/ddl/read-ddl.ts";
import { loadStatements } from "../../src/engines/duckdb/duckdb-sql.ts";
import { ENGINES } from "../../src/engines/registry.ts";
import { starrocks } from "../../src/engines/starrocks/starrocks-engine.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { open } from "../advisor/tables/support.ts";
import { testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const ROWS = `at,city,n,tags
2024-03-03 22:10:00,Oslo,1,[a]
2024-03-04 01:00:00,it's,1,[b]
2024-03-04 01:30:00,,2,[c]
2024-03-04 02:00:00,Oslo,2,[d]
`;
const DEFINITION = `CREATE TABLE t (at DATETIME NOT NULL, city VARCHAR(9), n INT, tags ARRAY<VARCHAR(4)>, m BIGINT AS n + 1,
  INDEX i (city) USING BITMAP) DUPLICATE KEY(at) PARTITION BY date_trunc('day', at) DISTRIBUTED BY HASH(city) BUCKETS 99
  PROPERTIES ("compression" = "ZSTD", "partition_live_number" = "1", "colocate_with" = "production")`;

async function layOut(keys, definition = DEFINITION) {
  const scenario = `dataset: { files: { t: t.csv } }\nqueries: { q: { sql: SELECT count(*) FROM t } }\nlayouts: { a: { tables: { t: { ${keys} } } } }`;
  const folder = tempFolder({ "s.yaml": scenario, "t.csv": ROWS, "t.sql": definition });
  const path = join(folder, "s.yaml");
  const loaded = await loadScenario(path, { scale: 1, seed: 1, cacheFolder: testCache });
  const { tables } = loaded.scenario.layouts[0];
  const designOn = (engine) =>
    ENGINES.find(({ name }) => name === engine).design({ database: "d", tables, settings: {} });
  const sqlOn = (engine) => designOn(engine).statements.join("\n").replace(/[`"]/g, "").replace(/\s+/g, " ");
  return { path, table: tables[0], dataset: loaded.dataset, designOn, sqlOn };
}

async function rowsAfterLoad({ table, dataset }) {
  const { files } = (await dataset.materialize(["t"], { signal: new AbortController().signal, update() {} })).get("t");
  using duck = await Duck.open();
  for (const sql of loadStatements(table, readParquet(files))) await duck.run(sql);
  return (await duck.rows("SELECT tags FROM t")).join("");
}

test("hours", async () => {
  const hours = await layOut("partition: { column: at, by: hour }");
  expect(hours.table.partition.bounds.slice(22, 25)).toEqual([
    "2024-03-03 23:00:00",
    "2024-03-04",
    "2024-03-04 01:00:00",
  ]);
  expect(hours.sqlOn("doris")).toContain(
    "LESS THAN (2024-03-04 00:00:00), PARTITION p24 VALUES LESS THAN (2024-03-04 01:00:00)",
  );
  expect(hours.sqlOn("spark")).toContain("WHEN at >= TIMESTAMP '2024-03-04 01:00:00' THEN 25");
  expect(await rowsAfterLoad(hours)).toBe("[a][b][c][d]");
});

test("weeks begin on Monday", async () => {
  expect((await layOut("partition: { column: at, by: week }")).table.partition.bounds).toEqual(["2024-03-04"]);
});

test("values, with NULL and a quote among them", async () => {
  const values = await layOut("partition: { column: city, by: value, alsoBy: n }");
  expect(values.sqlOn("starrocks")).toContain("p0 VALUES IN ((NULL, '2')), PARTITION p1 VALUES IN (('Oslo', '1'))");
  expect(values.sqlOn("spark")).toMatch(
    /PARTITIONED BY \(city, n\) .* at, tags, city, n FROM .* VIEW t AS SELECT at, city, n, tags/,
  );
  expect(values.sqlOn("postgres")).toContain("d.t__0_0 PARTITION OF d.t FOR VALUES IN (NULL) PARTITION BY LIST (n)");
  expect(values.sqlOn("doris")).toContain("p3 VALUES IN ((it's, '1'))");
  const escaped = await layOut("columns: { city: 'city || chr(92)' }, partition: { column: city, by: value }");
  expect(escaped.designOn("doris").unsupported).toContain("backslash");
  expect(await rowsAfterLoad(values)).toBe("[c][a][d][b]");
  const hashed = await layOut("partition: { column: city, by: value }, hash: city");
  expect(hashed.designOn("spark").unsupported).toContain("cannot hash t on its partition column city");
});

test("a definition gives types, indexes and compression, and nothing that concerns its own cluster", async () => {
  const { sqlOn, designOn } = await layOut("definition: t.sql, hash: n, buckets: 2, sort: n");
  expect(sqlOn("starrocks")).toContain(
    "CREATE TABLE t__stored ( at DATETIME NOT NULL, city VARCHAR(9), n INT, tags ARRAY<VARCHAR(4)>, m BIGINT AS n + 1, " +
      "INDEX i (city) USING BITMAP ) DUPLICATE KEY(at) DISTRIBUTED BY HASH (n) BUCKETS 2 ORDER BY (n) " +
      "PROPERTIES ( compression = ZSTD, replication_num = 1 ) CREATE VIEW t AS SELECT at, city, n, tags, m FROM t__stored",
  );
  for (const engine of ["doris", "spark", "postgres", "duckdb"]) {
    expect(designOn(engine).adaptations).toContainEqual(expect.stringContaining("definition is not applied"));
  }
});

test("a run stores no other statement or property of a definition's file", async () => {
  const text = `-- sEcret\nCREATE RESOURCE r PROPERTIES ("password" = "sEcret");\n${DEFINITION.replace("production", "sEcret")}`;
  expect(JSON.stringify((await layOut("definition: t.sql", text)).table)).not.toContain("sEcret");
});

test("a definition with Doris' ORDER BY after its key applies to Doris", async () => {
  const columns = "n INT, at DATETIME, city VARCHAR(9), tags STRING";
  const text = `CREATE TABLE t (${columns}) UNIQUE KEY(n) ORDER BY (at) DISTRIBUTED BY HASH(n)`;
  const { table, sqlOn } = await layOut("definition: t.sql, buckets: 2", text);
  expect(sqlOn("doris")).toContain("UNIQUE KEY(n) ORDER BY (at) DISTRIBUTED BY HASH (n) BUCKETS 2");
  expect(readDdl(table.definition.sql, "t.sql")[0].engines).toEqual(["doris"]);
});

test("advice from a scenario starts from the layout's keys, and not from the definition's", async () => {
  const keys = "definition: t.sql, hash: n, buckets: 2, partition: { column: at, by: day }";
  const { path } = await layOut(keys);
  await using tables = await open({ kind: "scenario", scenario: path, scale: 1, seed: 1 }, ["t"]);
  const [table] = tables.list;
  expect(table).toMatchObject({ otherColumns: ["tags", "m"], current: { hash: ["n"], sort: ["at"] } });
  const advised = { ...table.current, sort: ["n"] };
  expect(starrocks.bucketing.advice.rewrite({ ...table, advised }).copy.join()).toMatch(
    /LESS THAN \("2024-03-04 00:00:00"\).*HASH \(`n`\) BUCKETS 2\nORDER BY/s,
  );
});

test.each([
  ["in another syntax", DEFINITION.replace(/DUPLICATE.*/s, "USING jdbc"), "of StarRocks or Doris"],
  [
    "that an engine ends earlier",
    DEFINITION.replace("city VARCHAR(9)", "city VARCHAR(9) COMMENT 'x\\' COMMENT '); SELECT 1 '"),
    "as another statement",
  ],
])("refuses a definition %s", async (_, text, message) => {
  await expect(layOut("definition: t.sql", text)).rejects.toThrow(message);
});

test.each([
  ["definition: t.sql, primaryKey: n", "primaryKey names another"],
  ["partition: { column: n, by: hour }", '"n" is BIGINT, which has no hours'],
  ["partition: { column: at, by: day, alsoBy: city }", "Ranges are of one column"],
  ["definition: t.sql, hash: tags", '"tags" has a type that cannot be a key'],
  ["definition: t.sql, columns: { x: n }", "Only one of t.sql and the data has x"],
  ["definition: t.csv", "t.csv:3: A quote is not closed"],
])("refuses %s", async (keys, message) => {
  await expect(layOut(keys)).rejects.toThrow(message);
});

test("one scale of a sweep is partitioned by value without staying in the cache", async () => {
  const layouts = { a: { tables: { store: { partition: { column: "s_division_id", by: "value" } } } } };
  const text = JSON.stringify({ queries: { q: { sql: "SELECT count(*) FROM store" } }, layouts });
  const cacheFolder = tempFolder();
  const path = join(tempFolder({ "s.yaml": text }), "s.yaml");
  const { scenario } = await loadScenario(path, { scale: 0.01, seed: 1, cacheFolder, temporary: true });
  expect(scenario.layouts[0].tables[0].partition.values).toEqual([["1"]]);
  expect(readdirSync(cacheFolder, { recursive: true })).toEqual(["work"]);
});
