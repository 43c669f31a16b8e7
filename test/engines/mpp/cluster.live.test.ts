import { afterAll, describe, expect, test } from "vitest";
import { sameRow, valueKind } from "../../../src/answers/values.ts";
import { Duck, readParquet } from "../../../src/common/duckdb.ts";
import { groupFiles } from "../../../src/skew/key-groups.ts";
import { measureSkew } from "../../../src/skew/measure-skew.ts";
import { resolveKey } from "../../../src/skew/skew-source.ts";
import { tempFolder } from "../../support/folders.ts";
import { liveEngines } from "../live.ts";
import { signal, sourceOf, started } from "./support.ts";

const KEY_VALUES = {
  boolean: "i % 3 = 0",
  tinyint: "(n % 128)::TINYINT",
  smallint: "(n * 100)::SMALLINT",
  integer: "(n * 7000003)::INTEGER",
  bigint: "n * 30000000000000007",
  decimal_7: "(n / 4)::DECIMAL(7,2)",
  decimal_18: "(n * 1000000007.25)::DECIMAL(18,2)",
  decimal_27: "(n * 1000.000000007)::DECIMAL(27,9)",
  decimal_38: "(n::HUGEINT * 2 ** (i % 100))::DECIMAL(38,0)",
  varchar: "CASE WHEN i = 1 THEN '' ELSE repeat('x', i % 5) || n || ['', 'é', '日本', '🙂'][i % 4 + 1] END",
  date: "DATE '1970-01-01' + (n * 900)::INTEGER",
  timestamp: "make_timestamp(n * 9000000000000 + i % 2 * 120)",
};
const KEY_COLUMNS = Object.keys(KEY_VALUES).map((name) => `a_${name}`);
// Each column is NULL on rows of its own, so that the composite key meets NULL in every place.
const keyColumns = Object.values(KEY_VALUES).map(
  (value, index) => `CASE WHEN i % 40 <> ${index + 10} THEN ${value} END AS ${KEY_COLUMNS[index]}`,
);
const keys = await sourceOf(`SELECT ${keyColumns} FROM (SELECT i, i % 500 - 250 AS n FROM range(800) t(i))`);

const EXTREMES = {
  TINYINT: ["-128", "127"],
  SMALLINT: ["-32768", "32767"],
  INTEGER: ["-2147483648", "2147483647"],
  BIGINT: ["-9223372036854775808", "9223372036854775807"],
  "DECIMAL(38,0)": [`-${"9".repeat(38)}`, "9".repeat(38)],
  "DECIMAL(38,38)": [`-0.${"9".repeat(38)}`, `0.${"0".repeat(37)}1`],
  FLOAT: ["-3.4028235e38", "1.17549435e-38"],
  // Doris prints 16 digits, which would round the very largest double up to infinity.
  DOUBLE: ["-1.797693134862315e308", "2.2250738585072014e-308"],
  DATE: ["0001-01-01", "9999-12-31"],
  TIMESTAMP: ["0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"],
  VARCHAR: ["x".repeat(500_000), "\\\t".repeat(200_000)],
};
const CASES = [...Object.entries(EXTREMES), ["DOUBLE", ["nan", "-inf"]], ["VARCHAR", ["x".repeat(1_000_000), ""]]];
const valuesOf = (type, values) =>
  sourceOf(values.map((value, id) => `SELECT ${id} AS id, '${value}'::${type} AS v`).join(" UNION ALL "));

describe.each(liveEngines())("$title", async (live) => {
  const run = await started(live.engine, live.request);
  afterAll(() => run.cluster.stop());

  test.each([...KEY_COLUMNS.map((name) => [[name]]), [KEY_COLUMNS.toReversed()]])(
    "skew predicts the rows per tablet for the key %s",
    async (hash) => {
      const key = resolveKey(hash, keys.columns);
      const groups = groupFiles(keys.files, key, { cacheFolder: tempFolder(), signal });
      const predicted = await measureSkew(groups, { key, buckets: 7, hash: live.engine.bucketing.hash });
      const { session, table } = await run.load({ ...keys, columns: key }, { hash, buckets: 7 });
      await session.settle(signal);
      expect((await session.storage(table, signal)).bucketRows).toEqual(predicted.bucketRows);
    },
  );

  test.each(CASES.map(([type, values]) => ({ type, values })))(
    "Stream Load keeps the extreme values of $type",
    async ({ type, values }) => {
      const source = await valuesOf(type, values);
      using duck = await Duck.open();
      const expected = await duck.rows(`SELECT v FROM ${readParquet(source.files)} ORDER BY id`);
      const stored = await (await run.load(source)).session.query("SELECT v FROM t ORDER BY id", signal);
      const same = stored.map((row, index) => sameRow(expected[index], row, [valueKind(type)]) || row[0]?.slice(0, 50));
      expect(same).toEqual([true, true]);
    },
  );

  test.each([
    ["DATE", "infinity"],
    ["DATE", "10000-01-01"],
    ["TIMESTAMP", "infinity"],
  ])("a %s of %s, which the engine cannot hold, fails the load and names the column", async (type, value) => {
    await expect(run.load(await valuesOf(type, [value]))).rejects.toThrow(/\bv\b/);
  });

  test.runIf(live.engine.name === "starrocks")(
    "a primary key that is too long fails the load, with the fix",
    async () => {
      const source = await valuesOf("VARCHAR", ["x".repeat(129)]);
      await expect(run.load(source, { primaryKey: ["v"] })).rejects.toThrow(/128 bytes.*shorter/);
    },
  );
});
