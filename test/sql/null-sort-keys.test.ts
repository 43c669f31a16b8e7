import { afterAll, expect, test } from "vitest";
import { Duck } from "../../src/common/duckdb.ts";
import { translate } from "../../src/engines/postgres/translate.ts";
import { nullableSortKeys } from "../../src/sql/null-sort-keys.ts";

const duck = await Duck.open();
await duck.run("CREATE TABLE t AS FROM (VALUES (1, 7), (2, NULL), (3, 5)) t(id, n)");
afterAll(() => duck[Symbol.dispose]());

// A ! stands where a key must get its NULLS clause.
test.each([
  "SELECT id FROM t ORDER BY id DESC LIMIT 1",
  'SELECT id FROM t ORDER BY t."ID" DESC, n! LIMIT 1',
  "SELECT id FROM t WHERE n > 0 ORDER BY n",
  "SELECT n AS id, id AS n FROM t ORDER BY id!, n",
  "SELECT id, n FROM t ORDER BY 1, 2 DESC!",
  "SELECT a.id FROM t a LEFT JOIN t b ON a.id = b.id + 1 ORDER BY b.id!, a.id",
  "SELECT id, count(*) FROM t GROUP BY ROLLUP (id) ORDER BY id!",
  "SELECT n, count(*) AS c FROM t GROUP BY n ORDER BY c DESC, n!",
  "SELECT DISTINCT id FROM t ORDER BY id",
  "SELECT rank() OVER (ORDER BY n!), sum(id) OVER (ORDER BY id RANGE 1 PRECEDING) FROM t",
  "SELECT string_agg('x' || id, ',' ORDER BY n!, id) FROM t",
  "SELECT id FROM (SELECT n AS id FROM t ORDER BY id! LIMIT 2) x WHERE id > 0 ORDER BY id!",
  "SELECT id FROM t UNION SELECT n FROM t ORDER BY id!",
  "SELECT id FROM t ORDER BY id, n + id!",
])("only a key that can be NULL is changed: %s", async (marked) => {
  const sql = marked.replaceAll("!", "");
  const keys = await nullableSortKeys(duck, sql, (each) => duck.rows(each));
  const neverNull = [...keys.keys()].filter((key) => !keys.get(key));
  expect(translate(sql, neverNull).replace(/ NULLS (FIRST|LAST)/g, "!")).toBe(marked);
});
