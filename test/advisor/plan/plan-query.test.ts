import { expect, test } from "vitest";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { NoKnownTable, Unreadable } from "../../../src/advisor/plan/unreadable.ts";
import { reportingQueries, reportingTables } from "../reporting-workload.ts";
import { checkFields, outline, plan } from "./support.ts";

const JOINED = "inner{a.k=b.k}(a, b)";

test.each([
  ["SELECT * FROM `A` JOIN [shuffle] b ON A.K = `b`.`k`", JOINED],
  ["SELECT /*+ SET_VAR(n = 1) */ 1 FROM a PARTITION (p1) t CROSS JOIN [broadcast] b ON t.k <=> b.k", JOINED],
  ["SELECT 1 FROM a JOIN b WHERE a.k = b.k", JOINED],
  ["SELECT k FROM a NATURAL JOIN b", JOINED],
  ["SELECT x year, y at, 1 AS order, at.k rows FROM a at JOIN b show ON at.k = show.k", JOINED],
  ["SELECT 'éééééééééééé', x year FROM a", "a"],
  ["SELECT 1 FROM a LEFT SEMI JOIN b USING (k) LEFT ANTI JOIN c USING (k)", "anti{a.k=c.k}(semi{a.k=b.k}(a, b), c)"],
  ["SELECT count() FROM a LIMIT 5, 10", "limit{15}(aggregate{}(a))"],
  ['SELECT 1 FROM a WHERE "s" = "it\'s" AND x = ? AND k = :key', "a[s = 'it''s'; ?; ?]"],
  [
    "SELECT timestampdiff(DAY, day, now()), x DIV 2, group_concat(s SEPARATOR ',') FROM a WHERE s NOT RLIKE 'x'",
    "aggregate{}(a[?])",
  ],
  ["SELECT time_slice(t, INTERVAL 5 minute, floor), last_day(t, month), convert(t, CHAR) FROM d", "d"],
  ["SELECT tag FROM c LATERAL VIEW explode(tags) t AS tag WHERE z = 1", "c[z = 1]"],
  ["SELECT k FROM (SELECT k FROM a WHERE k = 1 SORT BY x DESC, abs(k)) t SORT BY k", "a[k = 1]"],
  ["SELECT k FROM a MINUS SELECT k FROM b", "aggregate{a.k}(anti{a.k=b.k}(a, b))"],
  ["SELECT k FROM a INTERSECT SELECT k FROM b", "aggregate{a.k}(semi{a.k=b.k}(a, b))"],
  ["SELECT * FROM (SELECT k FROM a UNION SELECT y FROM b) u WHERE k = 1", "aggregate{k}(union{}(a[k = 1], b[y = 1]))"],
  [
    "WITH a (n) AS (WITH b AS (SELECT x FROM a) SELECT * FROM b) SELECT 1 FROM a, b WHERE n = y",
    "inner{a.x=b.y}(a, b)",
  ],
  [
    "SELECT x + 1 AS n, sum(k) total FROM a GROUP BY n HAVING total > 1 AND n = 2",
    "filter{?}(aggregate{x + 1}(a[(x + 1) = 2]))",
  ],
  ["SELECT s, x, sum(k) FROM a GROUP BY ALL ORDER BY 3 LIMIT 1", "limit{1}(aggregate{a.s a.x}(a))"],
  ["SELECT k, x FROM a GROUP BY k, x WITH ROLLUP HAVING k = 1", "filter{?}(aggregate{a.k a.x}(a))"],
  [
    "SELECT rank() OVER w r FROM a WINDOW w AS (PARTITION BY k) QUALIFY r = 1 AND k = 2 AND x = 3",
    "filter{? ?}(window{a.k}(a[k = 2]))",
  ],
  ["SELECT * FROM (SELECT * FROM a LIMIT 3) t WHERE k = 1", "filter{?}(limit{3}(a))"],
  [
    "SELECT 1 FROM a LEFT JOIN b ON a.k = b.k AND x = 1 AND y = 2 WHERE a.k = 3",
    "left{a.k=b.k ?}(a[k = 3], b[y = 2; k = 3])",
  ],
  ["SELECT 1 FROM a LEFT JOIN b ON a.k = b.k WHERE y IS NULL", "filter{?}(left{a.k=b.k}(a, b))"],
  [
    "SELECT 1 FROM a LEFT JOIN (SELECT k, 1 one FROM b) t USING (k) WHERE coalesce(one, 0) = 0",
    "filter{?}(left{a.k=b.k}(a, b))",
  ],
  ["SELECT 1 FROM a LEFT JOIN b ON a.k = b.k WHERE y > 1", "inner{a.k=b.k}(a, b[y > 1])"],
  ["SELECT 1 FROM a LEFT JOIN b ON a.k = b.k JOIN c ON y = z", "inner{b.y=c.z a.k=b.k}(a, b, c)"],
  ["SELECT 1 FROM a FULL JOIN b ON a.k = b.k WHERE y > 1", "left{b.k=a.k}(b[y > 1], a)"],
  ["SELECT 1 FROM a RIGHT JOIN b USING (k)", "left{b.k=a.k}(b, a)"],
  ["SELECT 1 FROM a, b WHERE (a.k = b.k AND x = 1) OR (b.k = a.k AND y = 2)", "inner{a.k=b.k ?}(a, b)"],
  [
    "SELECT 1 FROM a, b, c WHERE a.k = b.k AND b.k = c.k AND c.k = 1200 + 11",
    "inner{a.k=b.k b.k=c.k}(a[k = 1211], b[k = 1211], c[k = 1211])",
  ],
  ["SELECT n FROM (SELECT y, x + y n FROM a JOIN b USING (k)) t JOIN c ON y = z", "inner{b.y=c.z a.k=b.k}(a, b, c)"],
  ["SELECT 1 FROM a, b JOIN c ON c.k = a.k", "inner{a.k=c.k}(a, b, c)"],
  ["SELECT 1 FROM a JOIN b ON a.k + 1 = b.k", "inner{k + 1=b.k}(a, b)"],
  ["SELECT 1 FROM a WHERE k NOT IN (SELECT k FROM b WHERE y = x)", "anti{a.x=b.y a.k=b.k}(a, b)"],
  [
    "SELECT 1 FROM a WHERE x = 1 OR EXISTS (SELECT 1 FROM b WHERE b.k = a.k)",
    "filter{?}(left{a.k=b.k}(a, aggregate{b.k}(b)))",
  ],
  ["SELECT (SELECT max(y) FROM b WHERE b.k = a.k) FROM a", "left{a.k=b.k}(a, aggregate{b.k}(b))"],
  ["SELECT 1 FROM a WHERE x > (SELECT avg(y) FROM b WHERE b.k = a.k)", "inner{a.k=b.k ?}(a, aggregate{b.k}(b))"],
  [
    "SELECT 1 FROM a WHERE 0 = (SELECT count(*) FROM b WHERE b.k = a.k)",
    "filter{?}(left{a.k=b.k}(a, aggregate{b.k}(b)))",
  ],
  [
    "SELECT k FROM a GROUP BY k HAVING sum(x) IN (SELECT y FROM b WHERE b.k = a.k)",
    "semi{a.k=b.k sum(x)=b.y}(aggregate{a.k}(a), b)",
  ],
  [
    "SELECT 1 FROM a WHERE EXISTS (SELECT 1 FROM b WHERE EXISTS (SELECT 1 FROM c WHERE c.k = b.k AND z = x))",
    "semi{a.x=c.z}(a, inner{b.k=c.k}(b, aggregate{c.k c.z}(c)))",
  ],
])("%s", async (sql, expected) => {
  const planned = await plan(sql);
  checkFields(planned);
  expect(outline(planned.root)).toBe(expected);
});

test.each([
  ["x IN (1, 2, 2)", { kind: "equals", values: 2, constants: [1, 2] }],
  ["x = 1 OR x = ?", { kind: "equals", values: 2 }],
  ["10 > x", { kind: "range", low: null, high: 9 }],
  ["x IS NOT NULL", { kind: "not", of: { kind: "is-null" } }],
  ["day BETWEEN '1970-01-02' AND DATE '1970-01-01' + INTERVAL 30 DAY", { kind: "range", low: 1, high: 30 }],
  ["day <= date_add('1970-01-31', INTERVAL '1' MONTH)", { kind: "range", low: null, high: 58 }],
  ["day >= CAST('1970-01-11' AS DATE) - INTERVAL '3 days'", { kind: "range", low: 7, high: null }],
  ["x > k", { kind: "other" }],
])("the predicate of %s", async (condition, predicate) => {
  expect((await plan(`SELECT * FROM a WHERE ${condition}`)).root.conditions).toMatchObject([{ predicate }]);
});

test.each([
  ["a.k = b.k", undefined],
  ["a.k <=> b.k", true],
  ["NOT (a.k IS DISTINCT FROM b.k)", true],
  ["a.k = b.k OR (b.k IS NULL AND a.k IS NULL)", true],
])("whether %s is null-safe", async (condition, nullSafe) => {
  const { root } = await plan(`SELECT x FROM a JOIN b ON ${condition}`);
  expect(root.equalities.map((pair) => pair.nullSafe)).toEqual([nullSafe]);
});

test("a cast on a key is marked, unless it changes nothing", async () => {
  const { root } = await plan("SELECT * FROM a JOIN b ON CAST(s AS SIGNED) = CAST(y AS BIGINT)");
  const [[left, right]] = root.equalities;
  expect(left).toMatchObject({ cast: true, type: "BIGINT", from: [{ stored: { column: "s" } }] });
  expect(right.stored).toEqual({ table: "b", column: "y" });
});

test("grouping sets and distinct arguments are kept", async () => {
  const { root } = await plan(
    "SELECT count(DISTINCT x), sum(DISTINCT x), count(DISTINCT day) FROM a GROUP BY ROLLUP (k, s)",
  );
  const names = (lists) => lists.map((fields) => fields.map(({ name }) => name).join());
  expect([names(root.groupingSets), names(root.distinct)]).toEqual([
    ["", "k", "k,s"],
    ["x", "day"],
  ]);
});

test.each([
  ["INSERT INTO b SELECT k, x FROM a", ["k", "y"]],
  ["INSERT INTO db.b PARTITION (p1) WITH LABEL load_1 (Y, k) SELECT k, x FROM a", ["y", "k"]],
  ["INSERT OVERWRITE TABLE b PARTITION (k = 1) WITH t AS (SELECT x FROM a) SELECT * FROM t", ["y"]],
  ["WITH t AS (SELECT k, x FROM a) INSERT INTO b (SELECT * FROM t)", ["k", "y"]],
  [
    "CREATE TABLE IF NOT EXISTS b DISTRIBUTED BY HASH (k) BUCKETS 8 PROPERTIES ('n' = '1') AS SELECT x y, k FROM a",
    ["y", "k"],
  ],
  ["CREATE TABLE fresh AS SELECT k FROM a", undefined],
])("%s", async (sql, columns) => {
  const { target, writes, select } = await plan(sql);
  expect([writes, target]).toEqual([true, columns && { table: "b", columns }]);
  expect((await plan(select)).writes).toBe(false);
});

const doubling = (body) =>
  `WITH t0 AS (SELECT k FROM a)${Array.from({ length: 60 }, (_, n) => `, t${n + 1} AS (${body(`t${n}`)})`).join("")} SELECT * FROM t60 WHERE k = 1`;

test.each([
  ["an unknown table", "SELECT * FROM a, db.some_view", /"db.some_view"/],
  ["an unknown column", "SELECT dey FROM a", /"dey".*"day"/],
  ["an unknown column in backticks", "SELECT `nope` FROM a", /"nope"/],
  ["an ambiguous column", "SELECT k FROM a, b", /ambiguous/],
  ["a recursive CTE", "WITH RECURSIVE r AS (SELECT k FROM a UNION ALL SELECT k FROM r) SELECT * FROM r", /recursive/],
  ["a table function", "SELECT 1 FROM a, query_table('db.a')", /query_table/],
  ["a shuffle that is spelt out", "SELECT k FROM a DISTRIBUTE BY k", /not understand DISTRIBUTE BY/],
  ["a template for a table", "SELECT 1 FROM {{ ref('a') }}", /variable or template/],
  ["a right semi join", "SELECT 1 FROM a RIGHT SEMI JOIN b USING (k)", /RIGHT SEMI/],
  ["an outer column in a subquery's select list", "SELECT (SELECT max(y) + x FROM b) FROM a", /"x"/],
  ["a subquery in a named window", "SELECT 1 FROM a WINDOW w AS (ORDER BY (SELECT 1 FROM db.a))", /named window/],
  ["a subquery in a clause that is not parsed", "SELECT 1 FROM a PARTITION ((SELECT 1 FROM db.a))", /PARTITION/],
  ["a long list of tables", `SELECT 1 FROM ${"a, ".repeat(2000)}a`, /too large/],
  ["a long list of values", `SELECT 1 FROM a WHERE k IN (${"1, ".repeat(30_000)}1)`, /too large/],
  ["an update", "UPDATE a SET x = 1", /not a SELECT/],
  ["two statements", "SELECT 1 FROM a; SELECT 2", /several/],
  ["a cut string", "SELECT 1 FROM a WHERE s = 'ab", /never closed/],
  ["code in a comment", "SELECT 1 FROM /*! db. */ a", /comment/],
  ["bad syntax", "SELECT 1 FROM a WHERE", /cannot be parsed/],
  ["a long text", `SELECT '${"x".repeat(1e6)}' FROM a`, /too large/],
  ["deep brackets", `SELECT ${"(".repeat(5000)}1${")".repeat(5000)} FROM a`, /too large/],
  ["a long chain", `SELECT ${"x + ".repeat(2000)}1 FROM a`, /too large/],
  ["CTEs that double", doubling((t) => `SELECT * FROM ${t} UNION ALL SELECT * FROM ${t}`), /too large/],
  [
    "aliases that double",
    `SELECT k n0${Array.from({ length: 60 }, (_, n) => `, n${n} + n${n} n${n + 1}`).join("")} FROM a`,
    /too large/,
  ],
])("refuses %s", async (_, sql, message) => {
  const error = await plan(sql).catch((error) => error);
  expect(error.constructor).toBe(Unreadable);
  expect(error.message).toMatch(message);
});

test("a condition stays above expressions that double", async () => {
  expect(outline((await plan(doubling((t) => `SELECT k + k AS k FROM ${t}`))).root)).toBe("filter{?}(a)");
});

test.each(["SELECT 1", "SELECT @@version_comment LIMIT 1", "SELECT * FROM information_schema.a"])(
  "%s has no known table",
  async (sql) => {
    await expect(plan(sql)).rejects.toBeInstanceOf(NoKnownTable);
  },
);

test("a hundred reporting queries over 25 tables plan", async () => {
  expect([reportingTables.length, new Set(reportingQueries.map(({ sql }) => sql)).size]).toEqual([25, 100]);
  for (const { sql } of reportingQueries) checkFields(await planQuery(sql, reportingTables, null));
});
