import { expect, test } from "vitest";
import { judgeKey } from "../../../src/advisor/verification/judge-keys.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { storedTable } from "../../support/stored-table.ts";

test.each([
  [[1, 6], "used"],
  [[6, 6], "unused"],
  [null, "unknown"],
])("a lookup whose plan gives the tablets %j leaves its key %s", (tablets, verdict) => {
  const scans = [{ table: { name: "t" }, filters: new Map([["k", { values: 1 }]]) }];
  const query = { pattern: { name: "q" }, plan: {}, movement: { reads: ["t"], scans } };
  const facts = { operators: [{ id: "1", kind: "scan", table: "t", tablets, inputs: [] }] };
  const tables = [storedTable("t", ["k"], { hash: ["k"] })];
  const circumstances = { tables, settings: {}, rules: spark.bucketing.planner };
  expect(judgeKey({ table: "t", key: ["k"], keyHelps: ["q"] }, [{ query, facts }], circumstances)).toMatchObject({
    verdict,
  });
});
