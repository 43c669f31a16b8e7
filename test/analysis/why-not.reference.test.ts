import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diagnose } from "../../src/analysis/why-not/diagnose.ts";
import { doris } from "../../src/engines/doris/doris-engine.ts";
import { starrocks } from "../../src/engines/starrocks/starrocks-engine.ts";
import { storedTable } from "../support/stored-table.ts";

// The plans are real and published. Their tables' definitions are not, so each case supplies ones that lead to that plan.
const plan = (file) => readFileSync(join(process.env.LAYOUTBENCH_REFERENCE_DIR, "engines/samples", file), "utf8");
const causes = (engine, text, tables, settings = {}) =>
  diagnose(engine.inspect(text).facts, { tables, settings, rules: engine.bucketing.planner }).map(({ cause }) => cause);
const grouped = (stable) => ({ colocation: { group: "g", stable } });

test("StarRocks: both sides shuffle, as neither is hashed on the join key", () => {
  const tables = [
    storedTable("sales", ["s_id", "s_cust"], { hash: ["s_id"] }),
    storedTable("customers", ["c_id", "c_region"]),
  ];
  expect(causes(starrocks, plan("starrocks/plans/costs-3.5.14-shuffle-join-agg.txt"), tables)).toEqual([
    "missing-column",
  ]);
});

test("StarRocks: a colocate join needs no explanation", () => {
  const tables = ["tbl1", "tbl2"].map((name) => storedTable(name, ["k1", "k2"], { hash: ["k2"], ...grouped(true) }));
  expect(causes(starrocks, plan("starrocks/plans/normal-colocate.boxed.txt"), tables)).toEqual([]);
});

const quotes = (name, overrides) =>
  storedTable(`hsj_stock_${name}`, ["mktcode", "tgtcode"], { hash: ["mktcode", "tgtcode"], ...overrides });

test.each([
  ["no-group", {}, {}, {}],
  ["unstable-group", grouped(false), grouped(false), {}],
  ["unequal-buckets", {}, { buckets: 8 }, {}],
  ["unpaired-keys", {}, { hash: ["tgtcode", "mktcode"] }, {}],
  ["not-hashed", {}, { hash: [] }, {}],
  ["setting", grouped(true), grouped(true), { disable_colocate_plan: "true" }],
  ["unknown", grouped(true), grouped(true), {}],
])("Doris: a bucket shuffle is put down to %s", (cause, left, right, settings) => {
  const tables = [quotes("hq_basic", left), quotes("hq_basic_technical", right), quotes("code_info", { hash: [] })];
  expect(causes(doris, plan("doris/explain/bucket-shuffle-and-broadcast.txt"), tables, settings)).toEqual([cause]);
});

test("Doris: a broadcast between two tables hashed on the key", () => {
  expect(
    causes(doris, plan("doris/explain/broadcast-left-outer.txt"), [quotes("hq_basic"), quotes("code_info")]),
  ).toEqual(["broadcast", "no-group"]);
});

test("Doris: several partitions without a group", () => {
  // No published plan has both a shuffle and several partitions, so this one's count is changed.
  const text = plan("doris/explain/partitioned-two-phase-agg.boxed.txt").replaceAll("partitions=1/1", "partitions=4/4");
  const tables = ["t1", "t2"].map((name) => storedTable(name, ["c1", "c2"], { hash: ["c2"] }));
  expect(causes(doris, text, tables)).toEqual(["partitions-without-group", "partitions-without-group"]);
});
