import { expect, test } from "vitest";
import { busyNodes, scanned } from "../../../src/advisor/movement/scan.ts";
import { traceMovement } from "../../../src/advisor/movement/trace-movement.ts";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { statedTables } from "../stated-tables.ts";

const statistics = {
  day: { distinct: 100, range: [1, 100] },
  card: { distinct: 1e6 },
  region: { distinct: 4 },
  amount: { distinct: 1e4 },
};
const columns = Object.keys(statistics).map((name) => ({ name, type: "BIGINT" }));
const BLOCK = 100;
const rules = { blockRows: BLOCK };

async function scanOf(rest, more = {}) {
  const tables = statedTables([
    { name: "t", rows: 1e9, storedBytes: 1e10, current: { sort: ["region"] }, columns, statistics, ...more },
  ]);
  const plan = await planQuery(`SELECT amount FROM t ${rest}`, tables.list, null);
  return (await traceMovement(plan, tables, starrocks.bucketing.advice.movement, { nodes: 4, cores: 32 })).scans[0];
}
const placed = (more) => ({
  key: [],
  buckets: 10,
  group: null,
  partitions: { columns: [], count: 1 },
  sort: [],
  ...more,
});
const daily = { partitions: { columns: ["day"], count: 100 } };

test.each([
  ["nothing", "WHERE card = 1", {}, 10, 1e9],
  ["partitions", "WHERE day > 93", daily, 70, 7e7],
  ["whole partitions", "WHERE day = 5", { partitions: { columns: ["day"], count: 4 } }, 10, 2.5e8],
  ["buckets", "WHERE card = 1", { key: ["card"] }, 1, 1e8],
  ["no bucket, without the whole key", "WHERE card = 1", { key: ["card", "day"] }, 10, 1e9],
  ["no bucket, on a range", "WHERE day > 93", { key: ["day"] }, 10, 1e9],
  ["the sort key", "WHERE card = 1", { sort: ["card"] }, 10, 1000 + 10 * BLOCK],
  ["a later sort column, after few values", "WHERE card = 1", { sort: ["region", "card"] }, 10, 1000 + 40 * BLOCK],
  ["a column once, by bucket and order", "WHERE card = 1", { key: ["card"], sort: ["card"] }, 1, 1000 + BLOCK],
  ["a column once, by partition and order", "WHERE day > 93", { ...daily, sort: ["day"] }, 70, 7e7],
  ["a limit", "LIMIT 5", {}, 10, 5 + BLOCK],
])("a scan prunes by %s", async (_, rest, layout, tablets, rows) => {
  expect(scanned(await scanOf(rest), placed(layout), rules)).toEqual({
    tablets: expect.closeTo(tablets),
    rows: expect.closeTo(rows, -1),
  });
});

test.each([
  [starrocks, ["card", "day"], 1],
  [spark, ["card"], 1],
  [spark, ["card", "day"], 10],
])("on $0.name, a lookup by the key $1 opens $2 of 10 buckets", async (engine, key, tablets) => {
  const scan = await scanOf("WHERE card = 1 AND day = 5");
  expect(scanned(scan, placed({ key }), engine.bucketing.advice.movement).tablets).toBe(tablets);
});

test("a Bloom filter spares a lookup all but its false positives", async () => {
  const scan = await scanOf("WHERE card = 1", { declared: { indexed: ["card"] } });
  expect(scanned(scan, placed(), rules).rows).toBe(5e7);
});

test.each([
  [{ buckets: 2 }, 2],
  [{ buckets: 5 }, 2.5],
  [{ buckets: 2, ...daily }, 4],
  [{ buckets: 2, ...daily, group: "g" }, 2],
])("under %j, %d of four nodes share a scan", async (layout, nodes) => {
  expect(busyNodes(await scanOf(""), placed(layout), 4)).toBe(nodes);
});
