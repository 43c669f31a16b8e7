import { expect, test } from "vitest";
import { postgres } from "../../../src/engines/postgres/postgres-engine.ts";
import { requote } from "../../../src/sql/requote.ts";

test.each([
  [
    "CAST(a AS DOUBLE), b::float, CAST(c AS DOUBLE PRECISION)",
    "CAST(a AS DOUBLE PRECISION), b::REAL, CAST(c AS DOUBLE PRECISION)",
  ],
  ["SELECT a AS double, t.string FROM t", null],
  [`SELECT "Order Date", 'a / b ORDER BY c' -- x / y`, `SELECT "order date", 'a / b ORDER BY c' -- x / y`],
  ["a / b, a // b, -a % c/2", "a * 1.0 / b, a / b, -a % c* 1.0 /2"],
  [
    "ORDER BY a, f(b, c) DESC, d NULLS LAST LIMIT 1, 2",
    "ORDER BY a NULLS FIRST, f(b, c) DESC NULLS LAST, d NULLS LAST LIMIT 1, 2",
  ],
  ["ORDER BY rows, t.limit -- last", "ORDER BY rows NULLS FIRST, t.limit NULLS FIRST -- last"],
  ["sum(a) OVER (ORDER BY b desc ROWS 2 PRECEDING), c", "sum(a) OVER (ORDER BY b desc NULLS LAST ROWS 2 PRECEDING), c"],
  ["10 / 2, 10 / 4, 1.10 / 2, 10 / 2.5", "10 / 2, 10 * 1::float8 / 4, 1.10 * 1::float8 / 2, 10 * 1::float8 / 2.5"],
  ["a / b, $$c / d$$", "a * 1::float8 / b, $$c / d$$"],
  ["ORDER BY ARRAY[a, b], nulls DESC", "ORDER BY ARRAY[a, b] NULLS FIRST, nulls DESC NULLS LAST"],
  ["percentile_cont(0.5) WITHIN GROUP (ORDER BY a)", null],
  ["round(f(a, b), 2), round(c)", "round(CAST(f(a, b) AS NUMERIC), 2), round(CAST(c AS NUMERIC))"],
  ["SELECT 1 FROM (SELECT 2), (SELECT 3) b", "SELECT 1 FROM (SELECT 2) AS unnamed_6, (SELECT 3) b"],
  ["SELECT a IS DISTINCT FROM (SELECT 1), extract(year FROM (SELECT d)) FROM t GROUP BY a, (SELECT 2)", null],
])("%s keeps its meaning", (written, sent) => {
  expect(requote(written, postgres.dialect)).toBe(sent ?? written);
});

const columns = [
  { name: "K", type: "INTEGER" },
  { name: "day", type: "DATE" },
];
const design = (table, request = {}) =>
  postgres.design({ database: "d", settings: {}, tables: [{ name: "T", columns, replicas: 1, ...table }], ...request });

test("a bucket is one foreign table, with ranges on its shard that leave no value out", () => {
  const table = { hash: ["K"], buckets: 4, partition: { column: "day", bounds: ["2024-01-01"] } };
  const { statements } = design(table, { nodes: 3 });
  const foreign = statements.filter((sql) => sql.startsWith("CREATE FOREIGN"));
  expect(foreign.map((sql) => sql.match(/shard(\d)/)[1])).toEqual(["0", "1", "2", "0"]);
  expect(statements.filter((sql) => sql.includes("t__b3of4__r"))).toEqual([
    'CREATE TABLE "d"."t__b3of4__r0of2" PARTITION OF "d"."t__b3of4" DEFAULT',
    `CREATE TABLE "d"."t__b3of4__r1of2" PARTITION OF "d"."t__b3of4" FOR VALUES FROM ('2024-01-01') TO (MAXVALUE)`,
  ]);
});

test("an unbucketed table lies on every shard, and a layout's settings reach them as text", () => {
  const { statements } = design({}, { nodes: 2, settings: { application_name: "a 'b'", "fdw.fetch_size": 5 } });
  expect(statements.filter((sql) => sql.includes("INHERITS"))).toHaveLength(2);
  expect(statements.find((sql) => sql.startsWith("CREATE SERVER"))).toMatch(
    /-c application_name=a\\ ''b''.*"fetch_size" '5'/,
  );
});

test.each([
  [{ bucketSize: 2 ** 30 }, {}, /grow in number/],
  [{ name: "n".repeat(60), hash: ["K"], buckets: 2 }, {}, /Shorten its name by 4/],
  [{ columns: [{ name: "XMin", type: "DOUBLE" }] }, {}, /XMin is reserved/],
  [{ columns: ["a", "b"].map((end) => ({ name: "n".repeat(63) + end, type: "DATE" })) }, {}, /nb the same as another/],
  [{}, { settings: { Standard_Conforming_Strings: "off" } }, /relies on its own value/],
  [{}, { settings: { "fdw.fetchsize": 1 } }, /fdw.fetchsize is no setting/],
])("what PostgreSQL cannot hold is unsupported: %#", (table, request, reason) => {
  expect(design(table, request).unsupported).toMatch(reason);
});
