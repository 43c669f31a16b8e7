import { afterAll, expect, test } from "vitest";
import { spark } from "../../src/engines/spark/spark-engine.ts";
import { groupFiles } from "../../src/skew/key-groups.ts";
import { measureSkew } from "../../src/skew/measure-skew.ts";
import { resolveKey } from "../../src/skew/skew-source.ts";
import { context, makeSources, never, request } from "../engines/spark/harness.ts";
import { tempFolder } from "../support/folders.ts";

const VALUES = {
  boolean: "i % 3 = 0",
  tinyint: "(n % 128)::TINYINT",
  smallint: "(n * 100)::SMALLINT",
  integer: "(n * 7000003)::INTEGER",
  bigint: "n * 30000000000000007",
  float: "CASE i WHEN 1 THEN 'nan'::FLOAT WHEN 2 THEN '-0.0'::FLOAT ELSE n / 7 END::FLOAT",
  double: "CASE i WHEN 1 THEN 'nan'::DOUBLE WHEN 2 THEN '-0.0'::DOUBLE ELSE n / 7 END",
  short_decimal: "(n / 4)::DECIMAL(7,2)",
  long_decimal: "(n::HUGEINT * 2 ** (i % 100))::DECIMAL(38,0)",
  varchar: "CASE WHEN i = 1 THEN '' ELSE repeat('x', i % 5) || n || ['', 'é', '日本', '🙂'][i % 4 + 1] END",
  date: "DATE '1970-01-01' + (n * 900)::INTEGER",
  timestamp: "make_timestamp(n * 9000000000123)",
};
const ALL = Object.keys(VALUES).map((name) => `a_${name}`);
const KEYS = [...ALL.map((name) => [name]), ALL.toReversed()];
const BUCKETS = 5;

// Each column is NULL on rows of its own, so that the composite key meets NULL in every place.
const columns = Object.values(VALUES).map(
  (value, index) => `CASE WHEN i % 40 <> ${index + 10} THEN ${value} END AS ${ALL[index]}`,
);
const folder = tempFolder();
const { source } = await makeSources(folder, {
  source: `SELECT ${columns.join(", ")} FROM (SELECT i, i % 500 - 250 AS n FROM range(800) t(i))`,
});
const cluster = await spark.start(request(), context());
afterAll(() => cluster.stop());

test("the prediction equals Spark's bucket files for every type and a composite key", async () => {
  const tables = KEYS.map((hash, index) => ({
    name: `t${index}`,
    columns: resolveKey(hash, source.columns),
    hash,
    buckets: BUCKETS,
    replicas: 1,
  }));
  const session = await cluster.open(spark.design({ database: "skew", tables, settings: {} }), never);
  for (const table of tables) {
    const key = table.columns;
    const groups = groupFiles(source.files, key, { cacheFolder: folder, signal: never });
    const { bucketRows } = await measureSkew(groups, { key, buckets: BUCKETS, hash: spark.bucketing.hash });
    await session.load(table, source, never);
    expect.soft(bucketRows, table.hash.join()).toEqual((await session.storage(table, never)).bucketRows);
  }
});
