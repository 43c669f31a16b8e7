import { join } from "node:path";
import { expect, test } from "vitest";
import { readWorkload } from "../../src/workload/read-workload.ts";

const read = (path) => readWorkload([join(process.env.LAYOUTBENCH_REFERENCE_DIR ?? "", "engines/samples", path)]);
const summary = ({ database, usage: { runs, latencyMs, cpuMs, shuffleBytes } }) => [
  database,
  runs,
  ...[latencyMs, cpuMs, shuffleBytes].map((sum) => (sum.runs === 0 ? null : Math.round(sum.total))),
];

test("Doris's slow queries", async () => {
  const { patterns, ...rest } = await read("doris/audit");
  expect(patterns.map(summary)).toEqual([
    ["tpch_sf1000", 1, 11603, 918556, 3267419],
    ["tpch_sf1000", 3, 8978 + 8514 + 8660, 990127 + 925841 + 932664, 59208164 + 59223190 + 59223178],
  ]);
  expect(patterns[0].sql).toMatch(/^select +c_name,.*limit +100$/);
  expect(rest).toMatchObject({ engines: ["doris"], days: ["2024-07-18"], unread: [], skipped: [] });
});

test("StarRocks's text lines", async () => {
  const { patterns, ...rest } = await read("starrocks/audit/fe.audit.text.txt");
  expect(patterns.map(summary)).toEqual([
    ["test", 1, 2469, null, null],
    ["hehe", 1, 22, null, null],
    ["ssb", 2, 1213 + 265, 1857, null],
    ["ssb", 1, 45063, 44879, null],
  ]);
  expect(rest).toMatchObject({ engines: ["starrocks"], unread: [], skipped: [] });
});

test("StarRocks's JSON line, whose statement its reporter removed", async () => {
  expect(await read("starrocks/audit/fe.audit.json-format.txt")).toMatchObject({
    engines: ["starrocks"],
    days: ["2024-12-02"],
    unread: [{ runs: 1 }],
  });
});
