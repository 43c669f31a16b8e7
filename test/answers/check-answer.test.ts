import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { checkAnswer } from "../../src/answers/check-answer.ts";
import { baselineReference, duckdbReference } from "../../src/answers/reference.ts";
import { sameValue } from "../../src/answers/values.ts";
import { Duck } from "../../src/common/duckdb.ts";

const duck = await Duck.open();
await duck.run(
  "CREATE TABLE t AS FROM (VALUES ('a', 9), ('b', 7), ('c', 7), ('d', 7), ('e', 1), ('f', NULL)) v(name, score)",
);
afterAll(() => duck[Symbol.dispose]());

const reference = (sql) => duckdbReference(duck, sql, new AbortController().signal);
const rows = (text) =>
  text
    .split(" ")
    .filter(Boolean)
    .map((row) => [...row].map((value) => (value === "_" ? null : value)));

test.each([
  ["SELECT name FROM t", "f e d c b a", undefined],
  ["SELECT name FROM t", "f e d c b", "It has 5 rows, not 6. Row (a) is missing."],
  ["SELECT name FROM t", "f e d c b b", "Row 5 is (b), not (a)."],
  ["SELECT name FROM t", "f e x d c b a", "It has 7 rows, not 6. Row 3 is (x), which is not expected."],
  ["SELECT * FROM t ORDER BY score DESC", "a9 d7 b7 c7 e1 f_", undefined],
  ["SELECT * FROM t ORDER BY score DESC", "b7 a9 c7 d7 e1 f_", "Row 1 is (b, 7), not (a, 9)."],
  ["SELECT * FROM t ORDER BY 2 DESC LIMIT 2", "a9 d7", undefined],
  ["SELECT * FROM t ORDER BY 2 DESC LIMIT 2", "a9 x7", "Row 2 is (x, 7), not (b, 7)."],
  ["SELECT * FROM t ORDER BY 2 DESC LIMIT 2", "a9 b7 c7", "It has 3 rows, not 2. Row 3 is (c, 7)."],
  ["SELECT * FROM t ORDER BY 2 DESC LIMIT 3", "a9 d7 d7", expect.stringContaining("is (d, 7), not")],
  ["SELECT name FROM t ORDER BY -score NULLS LAST LIMIT 2", "a c", undefined],
  ["SELECT name FROM t ORDER BY -score NULLS LAST LIMIT 2", "a e", expect.stringContaining("Row 2 is (e)")],
  ["SELECT name FROM t ORDER BY score DESC LIMIT 2 OFFSET 3", "b e", undefined],
  ["SELECT name FROM t LIMIT 2", "f c", undefined],
  ["SELECT name FROM t LIMIT 2", "f x", expect.stringContaining("Row 2 is (x)")],
  ["SELECT name FROM t ORDER BY score LIMIT 1", "f", undefined],
  ["SELECT * FROM t UNION ALL SELECT 'g', 9 ORDER BY score DESC LIMIT 1", "g9", undefined],
  ["SELECT DISTINCT score FROM t ORDER BY t.score DESC LIMIT 2", "9 7", undefined],
  ["SELECT name FROM t WHERE false", "a", "It has 1 row, not 0. Row 1 is (a)."],
  ["SELECT name FROM t LIMIT 1", "a9", "It has 2 columns, not 1."],
])("%s answered by [%s] gives %s", async (sql, answer, difference) => {
  expect(checkAnswer(await reference(sql), rows(answer))).toEqual(difference);
});

test("ties are followed far past the LIMIT, and beyond that only keys are checked", async () => {
  const near = await reference("SELECT range, 1 AS k FROM range(5000) ORDER BY k LIMIT 1");
  expect([checkAnswer(near, [["4999", "1"]]), checkAnswer(near, [["5000", "1"]])]).toEqual([
    undefined,
    expect.any(String),
  ]);
  const far = await reference("SELECT range, 1 AS k FROM range(150000) ORDER BY k LIMIT 1");
  expect([checkAnswer(far, [["149999", "1"]]), checkAnswer(far, [["1", "2"]])]).toEqual([
    undefined,
    expect.any(String),
  ]);
});

test("a page far into the rows has its answer", async () => {
  const known = await reference("SELECT range FROM range(1200000) ORDER BY 1 LIMIT 2 OFFSET 1150000");
  expect(checkAnswer(known, [["1150000"], ["1150001"]])).toBeUndefined();
  expect(checkAnswer(known, [["1150000"], ["1150002"]])).toContain("Row 2");
});

test("against the baseline, a tie at the OFFSET is held against no one", async () => {
  const known = await baselineReference(
    duck,
    "SELECT name, odd(x) FROM t ORDER BY 2 LIMIT 3 OFFSET 1",
    rows("a1 b2 c3"),
  );
  expect(["x1 b2 y3", "a1 x2 c3"].map((answer) => checkAnswer(known, rows(answer)) === undefined)).toEqual([
    true,
    false,
  ]);
});

test("against the baseline, a tie at the LIMIT is held against no one, but the rest is checked", async () => {
  for (const sql of [
    "SELECT name, score FROM t ORDER BY score DESC LIMIT 2",
    "SELECT name, odd(x) AS s FROM t ORDER BY s DESC LIMIT 2",
  ]) {
    const known = await baselineReference(duck, sql, rows("a9 b7"));
    expect(["a9 c7", "x9 b7", "a9 e1"].map((answer) => checkAnswer(known, rows(answer)) === undefined)).toEqual([
      true,
      false,
      false,
    ]);
  }
});

test("against the baseline, an order that cannot be seen does not let any rows pass", async () => {
  for (const sql of [
    "SELECT name, odd(x) FROM t ORDER BY odd(x) LIMIT 2",
    "SELECT name, x FROM t ORDER BY odd(y) LIMIT 2",
    "SELECT ?! ORDER BY 2 LIMIT 2",
  ]) {
    const known = await baselineReference(duck, sql, rows("a9 b7"));
    expect(["a9 b7", "x1 y2"].map((answer) => checkAnswer(known, rows(answer)) === undefined)).toEqual([true, false]);
  }
});

test("floats that an engine rounds to a tie may come in either order", async () => {
  const known = await reference(
    "FROM (VALUES (9, 10.0000002::DOUBLE), (3, 10.0000001), (1, 5)) v(k, x) ORDER BY x DESC, k",
  );
  const answer = (...keys) => keys.map((key) => [String(key), key === 1 ? "5" : "10.000000"]);
  expect([checkAnswer(known, answer(3, 9, 1)), checkAnswer(known, answer(1, 3, 9))]).toEqual([
    undefined,
    expect.any(String),
  ]);
});

describe("values", () => {
  test.each([
    ["exact", "1.50", "15E-1", true],
    ["exact", "0", "-0.00", true],
    ["exact", "9007199254740993", "9007199254740992", false],
    ["exact", "1234567890.12", "1234567890.13", false],
    ["exact", "0", null, false],
    ["float", "0.30000000000000004", "0.3", true],
    ["float", "33.333333333333336", "33.3333", true],
    ["float", "33.333333333333336", "33.33", false],
    ["float", "100", "100.01", false],
    ["float", "0", "", false],
    ["float", "NaN", "nan", true],
    ["float", "Infinity", "-inf", false],
    ["boolean", "true", "1", true],
    ["boolean", "true", "0", false],
    ["time", "2000-01-01 10:00:00.12", "2000-01-01 10:00:00.120000", true],
    ["time", "2000-01-01 00:00:00", "2000-01-01", true],
    ["time", "2000-01-01 10:00:10", "2000-01-01 10:00:01", false],
    ["text", "007", "7", false],
    ["untyped", "007", "7", false],
    ["untyped", "1234567890.12", "1234567890.13", false],
    ["untyped", "0.30000000000000004", "0.3", true],
  ])("%s: %s and %s are the same: %s", (kind, expected, actual, same) => {
    expect(sameValue(expected, actual, kind)).toBe(same);
  });
});

test("any order of unordered rows passes, and any one changed value fails", () => {
  const row = fc.tuple(fc.integer({ min: 0, max: 3 }), fc.integer({ min: 1, max: 5 }));
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 20 }), fc.nat(), (values, pick) => {
      const known = {
        kinds: ["exact", "float"],
        keyColumns: [],
        groups: [{ rows: values.map(([key, x]) => [`${key}`, `${x / 3}`]), take: values.length }],
      };
      const answer = values.map(([key, x]) => [`${key}.0`, `${x / 3 + 1e-12}`]).reverse();
      expect(checkAnswer(known, answer)).toBeUndefined();
      answer[pick % answer.length][pick % 2] = "77";
      expect(checkAnswer(known, answer)).toBeDefined();
    }),
    { seed: 1 },
  );
});
