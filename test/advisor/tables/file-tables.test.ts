import { readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { RETAIL_TABLES } from "../../../datagen/index.ts";
import { RUN_ROWS, reorderedRuns, SAMPLE_ROWS, storedRuns } from "../../../src/advisor/tables/row-samples.ts";
import { Duck, quoteString } from "../../../src/common/duckdb.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { tempFolder } from "../../support/folders.ts";
import { open } from "./support.ts";

const folder = tempFolder({
  "empty.csv": "a,b\n",
  "broken.parquet": "never opened",
  "t.sql": "CREATE TABLE db.lines (ticket int, day date) PARTITIONED BY (day) CLUSTERED BY (TICKET) INTO 4 BUCKETS",
  "s.yaml": `dataset: { files: { users: users.csv, more: users.csv } }
queries: { all: { sql: SELECT count(*) FROM users } }
layouts: { today: { tables: { more: { hash: [id], buckets: 3 } } }, plain: {} }`,
  "users.csv": "id\n1\n2\n",
});
const files = { kind: "files", folder };
const big = join(tempFolder(), "big.parquet");

beforeAll(async () => {
  using duck = await Duck.open();
  await duck.run(`COPY (SELECT i // 10 AS ticket, nullif(i % 4, 0) AS "o'dd ""name", DATE '1970-01-03' + (i % 5)::INT AS day,
    'né' AS note, [i] AS tags FROM range(20000) t(i)) TO ${quoteString(join(folder, "lines.parquet"))}`);
  await duck.run(
    `COPY (SELECT i::INT AS i, (i % 300000)::INT AS k, if(i % 5 = 0, -1, i) AS hot FROM range(2000000) t(i)) TO ${quoteString(big)}`,
  );
});

test("measures the named tables, and leaves no work folder", async () => {
  const cache = tempFolder();
  {
    await using tables = await open(files, ["db.LINES", "empty", "absent"], cache);
    expect(tables.list).toMatchObject([
      { name: "empty", rows: 0 },
      { rows: 20000, otherColumns: ["tags"] },
    ]);
    const odd = "o'dd \"name";
    expect(
      await Promise.all([odd, "day", "note", "tags"].map((name) => tables.statistics("lines", name))),
    ).toMatchObject([
      { distinct: 3, nullShare: 0.25, range: [1, 3] },
      { distinct: 5, range: [2, 6] },
      { range: null, meanBytes: 3 },
      { distinct: null },
    ]);
    expect(await tables.distinct("lines", [odd, "day"])).toBe(20);
    expect(await tables.changeShare("lines", ["ticket"])).toBe(0.1);
    const { hash } = spark.bucketing;
    expect(await tables.skew("lines", ["note"], 4, hash)).toMatchObject({ maxOverMean: 4 });
    expect(await tables.sizeRatio("lines", {})).toBe(1);
    expect(await tables.sizeRatio("lines", { sort: ["day"] })).not.toBe(1);
    expect([await tables.skew("empty", ["a"], 4, hash), await tables.sizeRatio("empty", { sort: ["a"] })]).toEqual([
      null,
      null,
    ]);
  }
  expect(readdirSync(join(cache, "work"))).toEqual([]);
});

test("a condition that cannot or may not be evaluated is unknown, and spoils no other", async () => {
  await using tables = await open(files, ["lines"]);
  const refused = [
    "no_such(ticket)",
    "CAST(note AS INT) = 1",
    "random() < 0.5",
    "true) OR (true",
    "true; SELECT 1",
    "ticket IN (SELECT 1)",
    "ticket IN (FROM range(3))",
  ];
  const conditions = [
    ["ticket < 1000", "day = DATE '1970-01-03' -- first"],
    ...refused.map((sql) => [sql]),
    ["note = 'né'"],
  ];
  const shares = await Promise.all(conditions.map((each) => tables.matchingShare("lines", each)));
  expect(shares).toEqual([0.1, ...refused.map(() => null), 1]);
});

test("a large table is counted closely, and sampled in runs of neighbours", async () => {
  await using tables = await open({ kind: "files", folder: join(big, "..") }, ["big"]);
  expect((await tables.distinct("big", ["k"])) / 300_000).toBeCloseTo(1, 1.7);
  using duck = await Duck.open();
  const counted = [{ path: big, rows: 2_000_000 }];
  const spans = await duck.rows(
    storedRuns(counted)
      .map((run) => `SELECT count(*), max(i) - min(i) + 1 FROM ${run}`)
      .join(" UNION ALL "),
  );
  expect(new Set(spans.flat())).toEqual(new Set([String(RUN_ROWS)]));
  const runs = reorderedRuns(counted, { hash: ["k"], buckets: 5, sort: ["k"] });
  const [[rows, perKey]] = await duck.rows(`SELECT count(*), count(*) / count(DISTINCT k) FROM (${runs})`);
  expect(Number(rows)).toBe(SAMPLE_ROWS);
  expect(Number(perKey)).toBeCloseTo(20 / 3, 1);
});

test("a hot value among millions is counted in full", async () => {
  await using tables = await open({ kind: "files", folder: join(big, "..") }, ["big"]);
  const { top, maxOverMean } = await tables.skew("big", ["hot"], 10, spark.bucketing.hash);
  expect(top[0]).toMatchObject({ value: ["-1"], rows: 400_000 });
  expect(maxOverMean).toBeCloseTo(10 * (0.2 + 0.8 / 10), 1);
});

test("today's layout comes from DDL or from a scenario's baseline", async () => {
  await using declared = await open({ ...files, ddl: [join(folder, "t.sql")] }, ["lines"]);
  expect(declared.list).toMatchObject([{ current: { hash: ["ticket"], buckets: 4 }, partitions: 5 }]);
  await using scenario = await open({ kind: "scenario", scenario: join(folder, "s.yaml"), scale: 1, seed: 1 }, [
    "more",
  ]);
  expect(scenario.list).toMatchObject([{ name: "more", rows: 2, current: { hash: ["id"], buckets: 3 } }]);
  expect(scenario.scenarioData.dataset.files.more.path).toEqual([expect.stringMatching(/^\/.*users\.csv$/)]);
});

test("of a scenario's files, only those that the workload names are read", async () => {
  const own = tempFolder({
    "wanted.csv": "id\n1\n",
    "broken.parquet": "never opened",
    "s.yaml": `dataset: { files: { Wanted: wanted.csv, queried: broken.parquet, idle: broken.parquet } }
queries: { all: { sql: SELECT count(id) FROM queried } }
layouts: { today: { tables: { Wanted: { hash: [id] }, queried: { hash: [id] } } } }`,
  });
  await using tables = await open({ kind: "scenario", scenario: join(own, "s.yaml"), scale: 1, seed: 1 }, [
    "db.WANTED",
  ]);
  expect(tables.list).toMatchObject([{ name: "Wanted", rows: 1, current: { hash: ["id"] } }]);
});

test("the generator says how a scenario gets the same data", async () => {
  await using tables = await open({ kind: "generator", scale: 0.01, seed: 3, skew: { item: 0.05 } }, ["store"]);
  expect(tables.list.map(({ name }) => name)).toEqual(["store"]);
  expect(tables.scenarioData).toEqual({ dataset: { generator: "retail", skew: { item: 0.05 } }, scale: 0.01, seed: 3 });
});

test("the TPC-DS generator's files are read, also those of tables that are not generated here", async () => {
  const sale = (n) =>
    `${RETAIL_TABLES.store_sales.map(({ name }) => (name === "ss_item_sk" ? `${n % 3}|` : "|")).join("")}\n`;
  const dat = tempFolder({
    "store_sales_1_2.dat": [1, 2, 3].map(sale).join(""),
    "store_sales_2_2.dat": sale(4),
    "income_band_1_2.dat": "1|0|10000|\n",
  });
  await using tables = await open({ kind: "files", folder: dat }, ["store_sales", "income_band"]);
  expect(tables.list).toMatchObject([
    { name: "store_sales", rows: 4 },
    { name: "income_band", rows: 1 },
  ]);
  expect(await tables.statistics("store_sales", "ss_item_sk")).toMatchObject({ distinct: 3, range: [0, 2] });
  expect(tables.scenarioData.data).toBe(dat);
  expect(tables.notes).toEqual([expect.stringMatching(/read as ISO-8859-1/)]);
});
