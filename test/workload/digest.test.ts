import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize } from "../../src/workload/normalize.ts";
import { RecentIds } from "../../src/workload/recent-ids.ts";
import { standardSql } from "../../src/workload/standard-sql.ts";

const normalized = (sql) => normalize(sql, "log").tokens.join(" ");
const seeded = { seed: 6, numRuns: 200 };

test.each([
  ["SELECT `A` FROM t /* x */ WHERE b=1; -- y", "select a\nfrom T where B = -2.5e-3"],
  ["a IN (1)", "a in ('x', \"y\", -3)"],
  ["(a, b) IN ((1, 2))", "(a, b) IN ((1, 2), (3, 4))"],
  ["a IN (CAST('1' AS date))", "a IN (CAST('2' AS date), CAST('3' AS date))"],
  ["d > DATE '2020-01-01' AND f = TRUE", "d > '2021-02-02' AND f = false"],
  ["a BETWEEN -1 AND -.5", "a BETWEEN 1 AND 0x1F"],
  ["ORDER BY 1 LIMIT 5, 10", "ORDER BY 1 LIMIT 6, 20"],
  ["GROUP BY substr(a, 1, 2), 3 * b", "GROUP BY substr(a, 3, 4), 5 * b"],
  ["INSERT INTO t PARTITION (p0101) WITH LABEL a SELECT 1", "INSERT INTO t PARTITION (p2, p3) WITH LABEL b SELECT 2"],
])("%s is %s", (one, other) => expect(normalized(one)).toBe(normalized(other)));

test.each([
  ["GROUP BY 1", "GROUP BY 2"],
  ["GROUP BY a, 2", "GROUP BY a, 3"],
  ["GROUP BY ROLLUP (1, 2)", "GROUP BY ROLLUP (1, 3)"],
  ["SELECT a - 1", "SELECT a + 1"],
  ["FROM t1", "FROM t2"],
  ["SELECT 1st", "SELECT 2nd"],
  ["a IN (b, c)", "a IN (b)"],
  ["a IS TRUE", "a IS FALSE"],
  ["a IN (SELECT b, c, c FROM t)", "a IN (SELECT b, c FROM t)"],
])("%s is not %s", (one, other) => expect(normalized(one)).not.toBe(normalized(other)));

const text = fc.string({ unit: fc.constantFrom(..."'\"\\`|;#-/*()\n aé") });
const escaped = (value, mark) => mark + value.replace(/['"\\]/g, "\\$&").replaceAll("\n", "\\n") + mark;

test("no literal, list length or spacing changes a digest", () => {
  const literal = fc.oneof(
    fc.integer().map(String),
    text.map((value) => escaped(value, "'")),
  );
  const gap = fc.constantFrom(" ", "\t", "\r\n", " /* ' */ ", " -- it's\n", " # (\n", "\\n");
  const property = fc.property(fc.array(literal, { minLength: 1 }), literal, gap, (list, one, space) => {
    const sql = ["SELECT a FROM t WHERE a IN (", list.join(`,${space}`), ") AND b =", one].join(space);
    expect(normalized(sql)).toBe("select a from t where a in ( ? ) and b = ?");
  });
  fc.assert(property, seeded);
});

test("a string keeps its value in standard quoting", () => {
  const property = fc.property(text, fc.constantFrom("'", '"'), (value, mark) => {
    expect(standardSql(`SELECT ${escaped(value, mark)};`, "log")).toBe(`SELECT '${value.replaceAll("'", "''")}'`);
  });
  fc.assert(property, seeded);
});

test("ids are remembered for at least the capacity, and then forgotten", () => {
  const seen = new RecentIds(100);
  for (let id = 0; id < 1000; id++) {
    expect(seen.add(`id${id}`)).toBe(true);
    expect(seen.add(`id${Math.max(0, id - 99)}`)).toBe(false);
  }
  expect(seen.add("id0")).toBe(true);
});
