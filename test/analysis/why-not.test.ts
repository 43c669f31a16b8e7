import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnose } from "../../src/analysis/why-not/diagnose.ts";
import { doris } from "../../src/engines/doris/doris-engine.ts";
import { spark } from "../../src/engines/spark/spark-engine.ts";
import { starrocks } from "../../src/engines/starrocks/starrocks-engine.ts";
import { storedTable } from "../support/stored-table.ts";

const scan = (table, partitions = [1, 1]) => ({ id: table, kind: "scan", table, partitions, inputs: [] });
const exchange = (id, input, distribution = "hash", keys = []) => ({
  id,
  kind: "exchange",
  distribution,
  keys,
  inputs: [input],
});
const join = (inputs, keys, strategy = "shuffle") => ({ id: "join", kind: "join", strategy, keys, inputs });
const shuffledJoin = (keys = [["a_k", "b_k"]], partitions = [1, 1]) => [
  scan("a", partitions),
  scan("b"),
  exchange("x", "a"),
  exchange("y", "b"),
  join(["x", "y"], keys),
];
const table = (name, overrides) => storedTable(name, [`${name}_k`, `${name}_v`], { hash: [`${name}_k`], ...overrides });
const run = (engine, operators, [a, b] = [], settings = {}) =>
  diagnose({ operators }, { tables: [table("a", a), table("b", b)], settings, rules: engine.bucketing.planner });
const grouped = (stable = true) => ({ colocation: { group: "g", stable } });

test.each([
  [
    "missing-column",
    spark,
    shuffledJoin(),
    [{ hash: ["a_k", "a_v"] }],
    "a is hashed on (a_k, a_v), and the keys (a_k) lack a_v.",
  ],
  [
    "missing-column",
    spark,
    shuffledJoin([["(a_k + 1)", "b_k"]]),
    [],
    "the key is (a_k + 1), not the bucket column itself",
  ],
  [
    "cast",
    spark,
    shuffledJoin([["cast(a_k as bigint)", "b_k"]]),
    [{}, { columns: [{ name: "b_k", type: "BIGINT" }] }],
    "a_k is INT and b_k is BIGINT",
  ],
  [
    "null-safe",
    spark,
    shuffledJoin([
      ["coalesce(a_k, 0)", "coalesce(b_k, 0)"],
      ["isnull(a_k)", "isnull(b_k)"],
    ]),
    [],
    "a_k is compared with <=>",
  ],
  ["unequal-buckets", spark, shuffledJoin(), [{ buckets: 5 }], "a has 5 buckets and b has 6"],
  [
    "not-hashed",
    spark,
    shuffledJoin(),
    [{}, { hash: [] }],
    "b is not hashed, so its rows have to be shuffled. Hash it on (b_k)",
  ],
  ["no-group", starrocks, shuffledJoin(), [grouped()], "a and b are not in one colocation group"],
  ["unstable-group", starrocks, shuffledJoin(), [grouped(false), grouped(false)], "is unstable"],
  ["partitions-without-group", doris, shuffledJoin(undefined, [3, 9]), [], "3 partitions of a are read"],
  ["partitions-without-group", starrocks, shuffledJoin(undefined, [3, 9]), [], "3 partitions of a are read"],
  ["empty-table", spark, [], [{ rows: 0 }], "There are no rows in a"],
  ["unknown", spark, shuffledJoin(), [], "the cause is not known"],
  ["unknown", starrocks, shuffledJoin([["some_alias", "b_k"]]), [grouped(), grouped()], "the cause is not known"],
])("%s (%#)", (cause, engine, operators, tables, text) => {
  expect(run(engine, operators, tables)).toEqual([{ cause, text: expect.stringContaining(text) }]);
});

test("a setting is blamed only when it has the blocking value and applies", () => {
  const name = "spark.sql.requireAllClusterKeysForCoPartition";
  const twoKeys = shuffledJoin([
    ["a_k", "b_k"],
    ["a_v", "b_v"],
  ]);
  const causeOf = (operators, value) => run(spark, operators, [], { [name]: value })[0].cause;
  expect([causeOf(twoKeys, "true"), causeOf(twoKeys, "false"), causeOf(shuffledJoin(), "true")]).toEqual([
    "setting",
    "unknown",
    "unknown",
  ]);
  expect(run(doris, shuffledJoin(), [grouped(), grouped()], { disable_colocate_plan: "true" })[0].cause).toBe(
    "setting",
  );
});

test("nothing is said of a colocated join, of unhashed tables, or of a broadcast dimension without buckets", () => {
  const broadcast = [
    scan("a"),
    scan("b"),
    exchange("y", "b", "broadcast"),
    join(["a", "y"], [["a_k", "b_k"]], "broadcast"),
  ];
  expect(run(spark, [scan("a"), scan("b"), join(["a", "b"], [["a_k", "b_k"]], "colocate")])).toEqual([]);
  expect(run(spark, shuffledJoin(), [{ hash: [] }, { hash: [] }])).toEqual([]);
  expect(run(spark, broadcast, [{}, { hash: [] }])).toEqual([]);
  expect(run(spark, broadcast).map(({ cause }) => cause)).toEqual(["broadcast"]);
});

test("a broadcast does not hide a bucket key that would not fit the join", () => {
  const causes = (keys, tables) => {
    const operators = [scan("a"), scan("b"), exchange("y", "b", "broadcast"), join(["a", "y"], keys, "broadcast")];
    return run(starrocks, operators, tables).map(({ cause }) => cause);
  };
  const onKey = [["a_k", "b_k"]];
  expect(causes(onKey, [{ hash: ["a_k", "a_v"] }])).toEqual(["missing-column"]);
  expect(causes([["cast(a_k as BIGINT)", "b_k"]])).toEqual(["cast"]);
  expect(causes(onKey)).toEqual(["broadcast", "no-group"]);
  expect(causes(onKey, [grouped(), grouped()])).toEqual(["broadcast"]);
  expect(causes([["a_v", "b_k"]])).toEqual([]);
});

test("an aggregate is diagnosed at its first shuffle only", () => {
  const aggregate = (id, input, phase) => ({ id, kind: "aggregate", phase, keys: ["a_v"], inputs: [input] });
  const first = [
    scan("a"),
    aggregate("p", "a", "partial"),
    exchange("x", "p", "hash", ["a_v"]),
    aggregate("f", "x", "final"),
  ];
  const found = run(spark, [...first, exchange("z", "f", "hash", ["n"]), aggregate("g", "z", "final")]);
  expect(found).toEqual([
    { cause: "missing-column", text: expect.stringMatching(/^The aggregate over a still shuffles: .* lack a_k/) },
  ]);
});

test("above a colocated join, an aggregate is put down to the table whose buckets come nearest", () => {
  const twoKeys = (name) => ({ hash: [`${name}_k`, `${name}_v`] });
  const joined = [scan("a"), scan("b"), join(["a", "b"], [["a_k", "b_k"]], "colocate")];
  const shuffle = { ...exchange("x", "join", "hash", ["b_k"]), bytes: 1330 };
  const found = run(
    spark,
    [...joined, shuffle, { id: "f", kind: "aggregate", keys: [], inputs: ["x"] }],
    [twoKeys("a"), twoKeys("b")],
  );
  expect(found[0].text).toMatch(/^The aggregate over b .* lack b_v\..* It moves only 1\.33 kB/);
});

test("a plan of any shape, cycles included, gives diagnoses and no crash", () => {
  const id = fc.constantFrom("a", "b", "x", "y", "join");
  const operator = fc.oneof(
    id.map((name) => scan(name)),
    fc.tuple(id, id, fc.constantFrom("hash", "broadcast", "gather")).map((parts) => exchange(...parts)),
    fc.array(id, { maxLength: 3 }).map((inputs) => join(inputs, [["a_k", "b_k"]])),
  );
  fc.assert(
    fc.property(fc.array(operator), (operators) => {
      for (const { text } of run(starrocks, operators)) expect(text).not.toMatch(/undefined|null/);
    }),
    { seed: 1 },
  );
});
