import { expect, test } from "vitest";
import { Duck } from "../../src/common/duckdb.ts";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import { dialect as mysql } from "../../src/engines/mysql-protocol/quoting.ts";
import { pinClock } from "../../src/sql/clock.ts";

const INSTANT = "2021-03-01T23:59:58.700Z";

test("each reading of the clock gives the instant, in UTC", async () => {
  using duck = await Duck.open();
  const sql = `SELECT now(), CURRENT_TIMESTAMP(3), localtimestamp, current_date - 1, today(), localtime,
    unix_timestamp(), ago(INTERVAL 1 HOUR), age(TIMESTAMP '2021-02-27'), 'yesterday'::date, TIMESTAMP 'now'`;
  expect(await duck.rows(pinClock(sql, INSTANT, duckdb.dialect))).toEqual([
    [
      "2021-03-01 23:59:58+00",
      "2021-03-01 23:59:58+00",
      "2021-03-01 23:59:58",
      "2021-02-28",
      "2021-03-01",
      "23:59:58",
      "1614643198",
      "2021-03-01 22:59:58+00",
      "2 days",
      "2021-02-28",
      "2021-03-01 23:59:58",
    ],
  ]);
});

test("StarRocks and Doris get a DATETIME", () => {
  expect(pinClock("SELECT 'it\\'s now()', now(), curdate()", INSTANT, mysql)).toBe(
    "SELECT 'it\\'s now()', CAST('2021-03-01 23:59:58' AS DATETIME), CAST('2021-03-01' AS DATE)",
  );
});

test("names, strings and comments stay as they are", () => {
  const sql = `SELECT now, t.current_date, "current_date", 1 AS localtime, unix_timestamp(ts), 'today' -- now()`;
  expect(pinClock(sql, INSTANT, duckdb.dialect)).toBe(sql);
});
