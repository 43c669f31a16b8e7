import { expect, test } from "vitest";
import { shuffled } from "../../../src/analysis/expectation.ts";
import { operatorsOf } from "../../../src/engines/facts.ts";
import { joinKeys } from "../../../src/engines/postgres/evidence/keys.ts";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";

const node = (type, rows, more = {}, ...Plans) => ({
  "Node Type": type,
  "Actual Rows": rows,
  "Actual Loops": 1,
  Plans,
  ...more,
});
const member = { "Parent Relationship": "Member" };
const foreign = (name, rows, more) =>
  node("Foreign Scan", rows, { "Relation Name": name, "Remote SQL": name, ...more });
const read = (Plan, plans = {}) =>
  postgres.readEvidence({
    "profile.json": JSON.stringify([{ Plan }]),
    "shards.json": JSON.stringify({ fetchSize: 100, plans }),
  });
const onShard = (name, rows, removed) => [
  { Plan: node("Seq Scan", rows, { "Relation Name": name, "Rows Removed by Filter": removed }) },
];

test("rows count as they arrive, before the coordinator's filter, and pruning is read from the shards", () => {
  const scans = [foreign("t__b0of4", 5, { ...member, "Rows Removed by Filter": 2 }), foreign("t__b2of4", 3, member)];
  const plans = { t__b0of4: onShard("t__b0of4__r1of5", 7, 20), t__b2of4: onShard("t__b2of4__r1of5", 3, 10) };
  const facts = read(node("Append", 8, {}, ...scans), plans);
  expect(facts).toMatchObject({ coordinatorRows: 10, shuffleRows: 0, rowsScanned: 40, shuffleBytes: null });
  expect(operatorsOf(facts, "scan")).toMatchObject([{ table: "t", tablets: [2, 4], partitions: [1, 5] }]);
});

test.each([
  ["left unfinished", foreign("t__p0of2", 10), null],
  ["repeated", foreign("t__p0of2", 500, { "Actual Loops": 2 }), null],
  ["never sent", foreign("t__p0of2", 0, { "Actual Loops": 0 }), 0],
  ["fetched to its end", foreign("t__p0of2", 450), 500],
])("the rows scanned by a statement that was %s", (_, scan, rowsScanned) => {
  expect(read(scan, { t__p0of2: onShard("t__p0of2", 500, 0) }).rowsScanned).toBe(rowsScanned);
});

test.each([
  ["a mean that rounds to nothing", "k = $1", 0, 1000, null],
  ["rows that may have come from memory", "all", 50, 20, null],
  ["a few look-ups beside many rows", "k = $1", 1, 10, 1010],
])("the rows that a repeated scan brings to the coordinator: %s", (_, sql, mean, loops, rows) => {
  const repeated = foreign("u__p0of2", mean, { "Remote SQL": sql, "Actual Loops": loops });
  const facts = read(node("Nested Loop", 1, {}, foreign("t__p0of2", 1000), repeated));
  expect([facts.coordinatorRows, facts.shuffleRows]).toEqual([rows, rows]);
  expect(facts.gaps.join().includes("rounded mean")).toBe(rows === null);
});

test("a pull is a shuffle only when its rows are joined or grouped", () => {
  const scan = foreign("t__p0of2", 9);
  const cte = { ...scan, "Parent Relationship": "InitPlan", "Subplan Name": "CTE c" };
  const plans = [
    node("Sort", 9, {}, scan),
    node("Aggregate", 1, { Strategy: "Plain" }, scan),
    node("Aggregate", 3, { Strategy: "Hashed", "Group Key": ["t.k"] }, scan),
    node("Limit", 1, {}, cte, node("Unique", 1, {}, node("CTE Scan", 9, { "CTE Name": "c" }))),
  ];
  expect(plans.map((plan) => shuffled(read(plan)))).toEqual([false, false, true, true]);
});

test("keys lose their aliases and keep their casts", () => {
  expect(joinKeys(`((r1."A b" = r2.b) AND ((r1.c)::bigint = (r2.d + 1)))`)).toEqual([
    ["A b", "b"],
    ["cast(c as bigint)", "d + 1"],
  ]);
});

const pushed = (n) =>
  node("Foreign Scan", 4, { ...member, Relations: `Aggregate on ((s.a_p${n} a_${n}) LEFT JOIN (s."b p${n}" b_${n}))` });
const SAVED = JSON.stringify([{ Plan: node("Append", 8, {}, pushed(1), pushed(2)), "Execution Time": 3 }], null, 2);

test.each([
  ["bare", SAVED],
  ["framed by psql", `  QUERY PLAN\r\n-----\r\n ${SAVED.replaceAll("\n", "   +\r\n ")}\r\n(1 row)\r\n`],
  ["exported as CSV", `QUERY PLAN\n"${SAVED.replaceAll('"', '""')}"\n`],
])("a saved plan is read %s", (_, text) => {
  const { kind, totalMs, facts } = postgres.inspect(text);
  expect([kind, totalMs, facts.coordinatorRows, facts.rowsScanned]).toEqual(["profile", 3, 8, null]);
  expect(operatorsOf(facts, "join")).toMatchObject([{ strategy: "colocate", type: "left outer" }]);
  expect(operatorsOf(facts, "scan").map(({ table }) => table)).toEqual(["a", "b"]);
});

test("other text is not claimed, and a plan that cannot be read says what to save", () => {
  expect(postgres.inspect("PLAN FRAGMENT 0")).toBeUndefined();
  expect(() => postgres.inspect(SAVED.slice(0, 200))).toThrow(/cut short/);
  expect(() => postgres.inspect("Seq Scan on t  (cost=0.00..35.50 rows=2550 width=4)")).toThrow(/FORMAT JSON/);
});
