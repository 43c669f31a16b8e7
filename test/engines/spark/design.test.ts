import { expect, test } from "vitest";
import { privateLocation, privatePaths } from "../../../src/engines/spark/private-text.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";

const columns = [
  { name: "id", type: "BIGINT" },
  { name: "day", type: "DATE" },
  { name: "a `b", type: "VARCHAR" },
];
const design = (layout, settings = {}) =>
  spark.design({ database: "db", tables: [{ name: "t", columns, replicas: 1, ...layout }], settings });
const insert = (layout) => design(layout).statements.find((statement) => statement.startsWith("INSERT"));
const partition = { column: "day", bounds: ["2001-01-01", "2002-01-01"] };

test("spells out a bucketed, sorted and partitioned table", () => {
  const { statements } = design({ hash: ["id"], buckets: 13, sort: ["day"], partition }, { "x.y": "1`; DROP" });
  expect(statements.join(";\n")).toMatchInlineSnapshot(`
    "SET \`spark.sql.variable.substitute\` = \`false\`;
    SET \`spark.sql.session.timeZone\` = \`UTC\`;
    SET \`x.y\` = \`1\`\`; DROP\`;
    CREATE DATABASE \`db\`;
    USE \`db\`;
    CREATE TABLE \`db\`.\`t\` (
      \`id\` BIGINT,
      \`day\` DATE,
      \`a \`\`b\` STRING,
      layoutbench_range INTEGER
    ) USING parquet
    PARTITIONED BY (layoutbench_range)
    CLUSTERED BY (\`id\`) SORTED BY (\`day\`) INTO 13 BUCKETS;
    CREATE OR REPLACE TEMPORARY VIEW layoutbench_source (\`id\` BIGINT, \`day\` DATE, \`a \`\`b\` STRING)
    USING parquet OPTIONS (path '<source>/t');
    INSERT INTO \`db\`.\`t\`
    SELECT /*+ REPARTITION(13, \`id\`) */ *, CASE
      WHEN \`day\` >= DATE '2002-01-01' THEN 2
      WHEN \`day\` >= DATE '2001-01-01' THEN 1
      ELSE 0 END AS layoutbench_range
    FROM layoutbench_source;
    CREATE TEMPORARY VIEW \`t\` AS
    SELECT \`id\`, \`day\`, \`a \`\`b\` FROM \`db\`.\`t\`;
    ANALYZE TABLE \`db\`.\`t\` COMPUTE STATISTICS"
  `);
});

test.each([
  [{}, "SELECT *\nFROM layoutbench_source"],
  [{ buckets: "auto" }, "SELECT *\nFROM layoutbench_source"],
  [{ partition: { column: "id", bounds: [] } }, "SELECT *\nFROM layoutbench_source"],
  [{ sort: ["day"] }, "SELECT *\nFROM layoutbench_source\nORDER BY `day`"],
  [{ buckets: 4, sort: ["day"] }, "SELECT /*+ REPARTITION(4) */ *\nFROM layoutbench_source\nSORT BY `day`"],
  [{ hash: ["id"] }, "SELECT /*+ REPARTITION(16, `id`) */ *\nFROM layoutbench_source"],
])("fills %j", (layout, select) => {
  expect(insert(layout)).toBe(`INSERT INTO \`db\`.\`t\`\n${select}`);
});

test.each([
  [{ colocate: "items" }, /no colocation groups/],
  [{ primaryKey: ["id"] }, /no primary keys/],
  [{ replicas: 3 }, /One copy/],
  [{ buckets: "auto" }, /so 16 is used/],
])("%j changes no statement, and says so", (extra, adaptation) => {
  const bucketed = { hash: ["id"], buckets: 16 };
  expect(design(bucketed).adaptations).toEqual([]);
  expect(design({ ...bucketed, ...extra }).statements).toEqual(design(bucketed).statements);
  expect(design({ ...bucketed, ...extra }).adaptations).toEqual([expect.stringMatching(adaptation)]);
});

test.each([
  [{ bucketSize: 1e9 }, /bucketSize/],
  [{ name: "Layoutbench_Source" }, /is reserved/],
  [{ hash: ["id"], buckets: 100_001 }, /at most 100000 buckets/],
  [{ columns: [{ name: "_Metadata", type: "INTEGER" }] }, /_Metadata is reserved/],
])("refuses %j", (layout, reason) => {
  expect(design(layout)).toMatchObject({ statements: [], unsupported: expect.stringMatching(reason) });
});

test("a table that the catalog cannot name is stored under a name of its own, behind a view", () => {
  const stored = ["Odd Names", "odd-names", "Order", "販売", "購入", "x".repeat(200)].map((name) => {
    const { statements } = design({ name });
    expect(statements.at(-2)).toContain(`CREATE TEMPORARY VIEW \`${name}\` AS`);
    return /^CREATE TABLE `db`\.`([a-z0-9_]{1,128})`/m.exec(statements.join("\n"))[1];
  });
  expect(new Set(stored).size).toBe(6);
});

test("a location on another file system is covered with its host", () => {
  expect(Object.fromEntries(privateLocation("hdfs://names.example:8020/user/hive", "<warehouse>"))).toMatchObject({
    "hdfs://names.example:8020/user/hive": "<warehouse>",
    "hdfs://names.exa...": "<warehouse>...",
    "names.example": "<host>",
  });
});

test("a private path is covered plain, as a URI and cut short", () => {
  const replacements = new Map(privatePaths({ "<work>": "/home/zoë b/cache" }));
  for (const text of ["/home/zoë b/cache", "/home/zoë%20b/cache", "/home/zo%C3%AB%20b/cache"]) {
    expect(replacements.get(text)).toBe("<work>");
  }
  expect(replacements.get("file:/home/zoë b/c...")).toBe("file:<work>...");
});
