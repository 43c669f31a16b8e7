import { expect, test } from "vitest";
import { namedTables } from "../../../src/advisor/plan/named-tables.ts";
import { planQuery } from "../../../src/advisor/plan/plan-query.ts";
import { NoKnownTable } from "../../../src/advisor/plan/unreadable.ts";
import { Duck } from "../../../src/common/duckdb.ts";
import { plan, table } from "./support.ts";

test.each([
  ["SELECT db.a.k, internal.db.a.x, db.a.* FROM internal.db.a;", "SELECT a.k, a.x, a.* FROM a"],
  ["SELECT `d b`.`a`.`k` FROM `d b`.`a`", 'SELECT "a"."k" FROM "a"'],
  ["SELECT 'é€😀 db.a', \"é\" FROM DB . /* c */ A", "SELECT 'é€😀 db.a', 'é' FROM   /* c */ A"],
  ["SELECT a.a.k, a.x FROM a.a", "SELECT a.k, a.x FROM a"],
  ["SELECT k FROM`db`.a", "SELECT k FROM a"],
  ["SELECT k FROM 1db.a", "SELECT k FROM a"],
  ["SELECT t.tags.c.n FROM db.c t", "SELECT t.tags.c.n FROM c t"],
  ["SELECT k FROM `default_cluster:db`.a PARTITION(p1)", "SELECT k FROM a"],
  ["WITH unused AS (SELECT db.b.y FROM db.b) SELECT 1 FROM a", "WITH unused AS (SELECT b.y FROM b) SELECT 1 FROM a"],
  [
    "SELECT 1 FROM a ORDER BY (SELECT 1 FROM db.b) LIMIT (SELECT 1 FROM db.c)",
    "SELECT 1 FROM a ORDER BY (SELECT 1 FROM b) LIMIT (SELECT 1 FROM c)",
  ],
  ["SELECT day + INTERVAL (SELECT 1 FROM db.b) DAY FROM db.a", "SELECT day + INTERVAL (SELECT 1 FROM b) DAY FROM a"],
  ["SELECT 1 FROM (db.a JOIN [shuffle] db.b USING (k))", "SELECT 1 FROM (a JOIN [shuffle] b USING (k))"],
  ["WITH t AS (SELECT * FROM db.b) INSERT INTO db.b SELECT * FROM t", "WITH t AS (SELECT * FROM b) SELECT * FROM t"],
  ["SELECT t.a.n FROM a, (SELECT tags a FROM db.c) t", "SELECT t.a.n FROM a, (SELECT tags a FROM c) t"],
])("%s", async (sql, select) => {
  expect((await plan(sql)).select).toBe(select);
});

test("a table that loses its database is not taken for a CTE", async () => {
  const sql = "WITH b AS (SELECT k + 1 AS k FROM db.b) SELECT b.k, t.y FROM b, db.b t, b AS again";
  using duck = await Duck.open();
  await duck.run("CREATE SCHEMA db; CREATE TABLE db.b AS SELECT 1 k, 2 y; CREATE TABLE b AS SELECT 10 k, 20 y");
  expect(await duck.rows((await plan(sql)).select)).toEqual([["11", "20"]]);
});

test("a table of another database is not the known one", async () => {
  const tables = [table("a", "k", "Sales")];
  expect((await planQuery("SELECT k FROM sales.a", tables, { database: "other" })).select).toBe("SELECT k FROM a");
  await expect(planQuery("SELECT k FROM a", tables, { database: "other" })).rejects.toBeInstanceOf(NoKnownTable);
  await expect(planQuery("SELECT k FROM other.a", tables, { database: "sales" })).rejects.toBeInstanceOf(NoKnownTable);
});

test("tables are named without a catalog, and without CTEs", async () => {
  const sql =
    "INSERT INTO db.out WITH t AS (SELECT * FROM t), u AS (SELECT * FROM t) SELECT * FROM u, c.d.u, T WHERE EXISTS (SELECT 1 FROM v, V w)";
  expect(await namedTables(sql)).toEqual({ reads: [["t"], ["c", "d", "u"], ["V"]], writes: ["db", "out"] });
});
