import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { checkAnswer } from "../../src/answers/check-answer.ts";
import { DUCKDB_DIALECT, duckdbReference } from "../../src/answers/duckdb-source.ts";
import { baselineColumns, referenceAround } from "../../src/answers/judge.ts";
import { sameValue } from "../../src/answers/values.ts";
import { Duck } from "../../src/common/duckdb.ts";

const duck = await Duck.open();
await duck.run(
  "CREATE TABLE t AS FROM (VALUES ('a', 9), ('b', 7), ('c', 7), ('d', 7), ('e', 1), ('f', NULL)) v(name, score)",
);
afterAll(() => duck[Symbol.dispose]());

const { signal } = new AbortController();
const reference = (sql) => duckdbReference(duck, sql, (work) => work(signal), signal);
/** From a baseline that answers no further statement. */
const fromAnswerAlone = async (sql, answer) =>
  referenceAround(
    { sql, dialect: DUCKDB_DIALECT, ask: async () => undefined },
    await baselineColumns(duck, sql, answer),
    answer,
  );
const outcome = (known, answer) => Object.keys(checkAnswer(known, answer))[0] ?? "ok";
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
  ["(SELECT * FROM t ORDER BY score DESC LIMIT 1 + 1)", "a9 d7", undefined],
  ["SELECT * FROM t ORDER BY score DESC OFFSET 1 ROW FETCH FIRST 1 ROW ONLY", "d7", undefined],
  ["SELECT name n FROM t ORDER BY t.score DESC, n DESC LIMIT 2", "a b", "Row 2 is (b), not (d)."],
  ["SELECT name FROM t ORDER BY random() LIMIT 2", "f a", undefined],
  ["SELECT name FROM t ORDER BY random() LIMIT 2", "f x", expect.stringContaining("Row 2 is (x)")],
  ["SELECT name FROM t WHERE false", "a", "It has 1 row, not 0. Row 1 is (a)."],
  ["SELECT name FROM t LIMIT 1", "a9", "It has 2 columns, not 1."],
])("%s answered by [%s] gives %s", async (sql, answer, difference) => {
  expect(checkAnswer(await reference(sql), rows(answer))).toEqual({ wrong: difference });
});

test("ties are followed far past the LIMIT, and a row beyond those is not called right", async () => {
  const near = await reference("SELECT range, 1 AS k FROM range(5000) ORDER BY k LIMIT 1");
  expect([outcome(near, [["4999", "1"]]), outcome(near, [["5000", "1"]])]).toEqual(["ok", "wrong"]);
  const far = await reference("SELECT range, 1 AS k FROM range(150000) ORDER BY k LIMIT 1");
  expect([outcome(far, [["150000", "1"]]), outcome(far, [["1", "2"]])]).toEqual(["unchecked", "wrong"]);
});

test("a page far into the rows has its answer", async () => {
  const known = await reference("SELECT range FROM range(1200000) ORDER BY 1 LIMIT 2 OFFSET 1150000");
  expect(outcome(known, [["1150000"], ["1150001"]])).toBe("ok");
  expect(checkAnswer(known, [["1150000"], ["1150002"]]).wrong).toContain("Row 2");
});

test.each([
  ["SELECT name, odd(x) FROM t ORDER BY 2 LIMIT 3 OFFSET 1", "a1 b2 c3", "x1 b2 y3", "unchecked"],
  ["SELECT name, odd(x) FROM t ORDER BY 2 LIMIT 1, 3", "a1 b2 c3", "a1 x2 c3", "wrong"],
  ["SELECT name, odd(x) AS s FROM t ORDER BY s DESC LIMIT 2", "a9 b7", "a9 b7", "ok"],
  ["SELECT name, odd(x) AS s FROM t ORDER BY s DESC LIMIT 2", "a9 b7", "a9 c7", "unchecked"],
  ["SELECT name, odd(x) AS s FROM t ORDER BY s DESC LIMIT 2", "a9 b7", "x9 b7", "wrong"],
  ["SELECT name, odd(x) AS s FROM t ORDER BY s DESC LIMIT 2", "a9 b7", "a9 e1", "wrong"],
  ["SELECT name, x FROM t ORDER BY odd(y) LIMIT 2", "a9 b7", "x1 y2", "unchecked"],
  ["SELECT name, x FROM t ORDER BY odd(y)", "a9 b7", "b7 a9", "unchecked"],
  ["SELECT name, x FROM t ORDER BY odd(y) LIMIT 3", "a9 b7", "x1 y2", "wrong"],
])("from one answer alone to %s, [%s], the answer [%s] is %s", async (sql, right, answer, expected) => {
  expect(outcome(await fromAnswerAlone(sql, rows(right)), rows(answer))).toBe(expected);
});

test("large values that are close still have their order", async () => {
  const known = await reference(
    "FROM (VALUES (1, 1234567.89::DOUBLE), (2, 1234567.88)) v(k, x) ORDER BY x DESC LIMIT 1",
  );
  expect([outcome(known, [["1", "1234567.89"]]), outcome(known, [["2", "1234567.88"]])]).toEqual(["ok", "wrong"]);
});

test("floats that an engine rounds to a tie are not blamed for their order", async () => {
  const known = await reference(
    "FROM (VALUES (9, 10.0000002::DOUBLE), (3, 10.0000001), (1, 5)) v(k, x) ORDER BY x DESC, k",
  );
  const answer = (...keys) => keys.map((key) => [String(key), key === 1 ? "5" : "10.000000"]);
  expect([outcome(known, answer(3, 9, 1)), outcome(known, answer(1, 3, 9))]).toEqual(["unchecked", "wrong"]);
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
    ["float", "3e-10", "9e-10", false],
    ["float", "1234567890.12", "1234567890.13", false],
    ["float", "1234567890.12", "1234567890.1200004", true],
    ["float", "0.0001", "0.0000", false],
    ["float", "0.6666666666666666", "0.6666", true],
    ["float", "0.6666666666666666", "0.6668", false],
    ["single", "1.100000023841858", "1.1", true],
    ["interval", "1 year 2 months 3 days", "1 year 2 mons 3 days", true],
    ["interval", "-3 days -04:05:06", "-3 04:05:06.000000000", true],
    ["interval", "3 days 04:05:06", "3 days 04:05:07", false],
    ["list", "['a', 'b c', NULL]", '{a,"b c",NULL}', true],
    ["list", "[1.5, 2]", "[1.50,2.0]", true],
    ["list", "['a', 'b']", '["b","a"]', false],
    ["list", "['a,b']", "{a,b}", false],
    ["padded", "ab", "ab   ", true],
    ["text", "ab", "ab   ", false],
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
      expect(outcome(known, answer)).toBe("ok");
      answer[pick % answer.length][pick % 2] = "77";
      expect(outcome(known, answer)).toBe("wrong");
    }),
    { seed: 1 },
  );
});
