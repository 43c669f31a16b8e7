import { afterAll, describe, expect, test } from "vitest";
import { duckdbReference, duckdbSource } from "../../src/answers/duckdb-source.ts";
import { AnswerJudge, baselineColumns, referenceAround } from "../../src/answers/judge.ts";
import { Duck } from "../../src/common/duckdb.ts";

const duck = await Duck.open();
await duck.run(`
  CREATE TABLE visits AS FROM (VALUES
    (1, 'north', 'ann', 5, 0.1::DOUBLE), (2, 'north', 'bob', 5, 0.2), (3, 'north', 'cy', 2, -0.3),
    (4, 'south', 'dee', 8, 1e-12), (5, 'south', 'eve', 8, 2e-12), (6, 'west', 'fay', 1, 4e-12)
  ) v(id, shop, guest, spent, weight);
  CREATE TABLE reversed AS FROM visits ORDER BY id DESC;
  CREATE TABLE many AS SELECT range AS id, 'n' || range AS label, range % 2 AS odd FROM range(230000)`);
afterAll(() => duck[Symbol.dispose]());

const { signal } = new AbortController();
const unlimited = (work) => work(signal);

async function judged(from, sql, answeredBy) {
  const own = duckdbSource(duck, sql, unlimited, signal);
  const asked = [];
  const source = { ...own, ask: (statement) => asked.push(statement) && own.ask(statement) };
  const rows = await duck.rows(sql);
  const reference =
    from === "DuckDB"
      ? await duckdbReference(duck, sql, unlimited, signal)
      : await referenceAround(own, await baselineColumns(duck, sql, rows), rows);
  return { asked, ...(await new AnswerJudge(reference).judge(await duck.rows(answeredBy), source)) };
}

describe.each(["DuckDB", "the baseline"])("against %s", (from) => {
  test.each([
    ["SELECT count(*), sum(spent) FROM visits LIMIT 1", "SELECT 0, 0"],
    ["SELECT guest, spent FROM visits ORDER BY spent DESC LIMIT 1", "SELECT 'nobody', 8"],
    ["SELECT guest FROM visits ORDER BY id", "SELECT guest FROM visits ORDER BY id DESC"],
    ["SELECT sum(weight) FROM visits WHERE id > 3", "SELECT 3 * sum(weight) FROM visits WHERE id > 3"],
    ["SELECT sum(id + 2000000000) / 100 FROM visits", "SELECT (sum(id + 2000000000) + 1) / 100 FROM visits"],
    ["SELECT avg(id + 200000000000) FROM visits", "SELECT avg(id + 200000000000) + 1 / 6 FROM visits"],
    ["SELECT id, label FROM many LIMIT 2", "VALUES (229999, 'n229999'), (229998, 'n7')"],
    // There are free choices, but none that changes the answer.
    ["SELECT guest, row_number() OVER (ORDER BY id) FROM visits", "SELECT guest, 7 - id FROM visits"],
    [
      "SELECT shop, row_number() OVER (ORDER BY sum(spent)) FROM visits GROUP BY shop",
      "SELECT DISTINCT shop, 1 FROM visits",
    ],
    ["SELECT sum(spent) FROM (FROM visits ORDER BY spent DESC LIMIT 1)", "SELECT 5"],
    ["SELECT string_agg(guest, ',' ORDER BY id) FROM visits", "SELECT string_agg(guest, ',') FROM reversed"],
    // The fault is in the part that all right answers share.
    ["SELECT shop, string_agg(guest, ',') FROM visits GROUP BY 1", "SELECT shop, min(guest) FROM visits GROUP BY 1"],
    ["SELECT count(*), approx_count_distinct(guest) FROM visits", "SELECT 5, 6"],
    ["SELECT id, random(), uuid() FROM visits", "SELECT 1, random(), uuid() FROM visits"],
    [
      "SELECT DISTINCT ON (shop) guest, spent FROM visits ORDER BY shop, spent DESC",
      "VALUES ('cy', 2), ('dee', 8), ('fay', 1)",
    ],
  ])("%s is not answered by %s", async (sql, answeredBy) => {
    expect((await judged(from, sql, answeredBy)).wrong).toMatch(/Row/);
  });

  test.each([
    ["SELECT guest FROM visits ORDER BY spent DESC LIMIT 1", "SELECT 'eve'"],
    ["SELECT label FROM many ORDER BY odd LIMIT 1", "SELECT 'n229998'"],
    ["SELECT sum(weight) FROM visits WHERE id < 4", "SELECT (-0.3::DOUBLE + 0.2::DOUBLE) + 0.1::DOUBLE"],
  ])("%s is answered by %s too", async (sql, answeredBy) => {
    expect(await judged(from, sql, answeredBy)).toEqual({ asked: expect.any(Array) });
  });

  test.each([
    [
      "SELECT shop, guest FROM (SELECT *, row_number() OVER (PARTITION BY shop ORDER BY spent DESC) AS n FROM visits) WHERE n = 1",
      /window of row_number\(\)\. Everything except column 2 was/,
      "VALUES ('north', 'bob'), ('south', 'eve'), ('west', 'fay')",
    ],
    [
      "SELECT id, lag(id) OVER w, sum(id) OVER (w ROWS 1 PRECEDING) FROM visits WINDOW w AS (ORDER BY shop)",
      /lag\(\) or .* sum\(\)\. Everything except columns 2 and 3/,
    ],
    [
      "SELECT sum(id), count(*) FROM (SELECT id FROM visits LIMIT 2)",
      /subquery's LIMIT\. Everything except column 1 was/,
    ],
    ["SELECT shop, string_agg(guest, ', ') FROM visits GROUP BY shop", /Everything except the order within column 2/],
    ["SELECT list(guest) FROM visits", /list\(\)\. Everything except the order within column 1/],
    [
      "SELECT shop, any_value(guest), arg_max(guest, spent) FROM visits GROUP BY shop",
      /Everything except columns 2 and 3/,
    ],
    ["SELECT DISTINCT ON (shop) shop, guest FROM visits", /DISTINCT ON\. Everything except column 2/],
    ["SELECT id, random() FROM visits ORDER BY id", /random\(\)\. Everything except column 2 was/],
    ["SELECT id, uuid() FROM visits", /uuid\(\)\. Everything except column 2 was/],
    ["SELECT id FROM visits WHERE random() < 0.5", /random\(\)\. Neither its rows nor/, "SELECT 1 FROM range(9)"],
    ["SELECT count(*), approx_count_distinct(id) FROM visits", /estimate of approx_count_distinct/, "SELECT 6, 9"],
    ["SELECT sum(id) FROM visits TABLESAMPLE 2 ROWS", /a sample of a table/, "SELECT 2"],
  ])("%s has no single answer", async (sql, reason, answeredBy = sql.replace("visits", "reversed")) => {
    const { wrong, unchecked } = await judged(from, sql, answeredBy);
    expect({ wrong, unchecked }).toEqual({ unchecked: expect.stringMatching(reason) });
  });

  test("a sum of 32-bit floats is unchecked when it is a little off, and wrong when it is far off", async () => {
    const off = (total) => judged(from, "SELECT sum(spent::FLOAT) FROM visits", `SELECT ${total}`);
    expect([(await off(29.002)).unchecked, (await off(29.2)).wrong]).toEqual([
      expect.stringContaining("32-bit"),
      "Row 1 is (29.2), not (29).",
    ]);
  });

  test("a small sum of 32-bit floats is not excused by a large one beside it", async () => {
    const sql = "SELECT id, sum(if(id = 1, 1e7, 5000)::FLOAT) FROM visits WHERE id < 3 GROUP BY id";
    expect((await judged(from, sql, "VALUES (1, 1e7), (2, 9000)")).wrong).toContain("Row");
  });

  test.each([
    ["SELECT id, random() FROM many LIMIT 2", "VALUES (229999, 0.5), (229998, 0.25)"],
    ["SELECT coalesce(sum(weight), 0) FROM visits WHERE id < 4", "SELECT (-0.3::DOUBLE + 0.2::DOUBLE) + 0.1::DOUBLE"],
    ["SELECT id, spent::DOUBLE AS s FROM visits ORDER BY s DESC, id LIMIT 1", "SELECT 5, 8"],
  ])("%s is neither blamed nor passed for %s", async (sql, answeredBy) => {
    const { wrong, unchecked } = await judged(from, sql, answeredBy);
    expect({ wrong, unchecked }).toEqual({ unchecked: expect.any(String) });
  });

  test("an answer that matches costs no further statement", async () => {
    const sql = "SELECT sum(weight), row_number() OVER () FROM visits GROUP BY shop LIMIT 5";
    expect(await judged(from, sql, sql)).toEqual({ asked: [] });
  });
});

test("when the source refuses the varied query, the columns without a free choice are still checked", async () => {
  const sql = "SELECT shop, collect_list(guest) AS guests FROM visits GROUP BY shop";
  const source = duckdbSource(duck, sql, unlimited, signal);
  const right = [["north", '["ann","bob"]']];
  const judge = new AnswerJudge(await referenceAround(source, await baselineColumns(duck, sql, right), right));
  expect((await judge.judge([["north", '["bob","ann"]']], source)).unchecked).toContain("Everything except column 2");
  expect((await judge.judge([["south", '["ann","bob"]']], source)).wrong).toContain("Row 1");
});

test("a second engine that is wrong however the query is varied is wrong, not unchecked", async () => {
  const sql = "SELECT id, row_number() OVER (ORDER BY id) FROM visits";
  const reference = await duckdbReference(duck, sql, unlimited, signal);
  const wrongRows = await duck.rows("SELECT id, 7 - id FROM visits");
  const source = { ...duckdbSource(duck, sql, unlimited, signal), ask: async () => wrongRows };
  expect((await new AnswerJudge(reference).judge(wrongRows, source)).wrong).toContain("Row");
});
