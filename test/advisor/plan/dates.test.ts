import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Duck } from "../../../src/common/duckdb.ts";
import { plan } from "./support.ts";

beforeAll(() => vi.useFakeTimers({ now: new Date("2024-03-31T10:20:30Z"), toFake: ["Date"] }));
afterAll(() => vi.useRealTimers());

const shown = (days) =>
  days === null
    ? ""
    : new Date(Math.round(days * 86_400_000))
        .toISOString()
        .replace(/(T00:00:00)?\.000Z/, "")
        .replace("T", " ");
const conditionsOf = async (where) => (await plan(`SELECT * FROM d WHERE ${where}`)).root.conditions;

async function rangeOf(where) {
  const [{ predicate }, ...others] = await conditionsOf(where);
  expect(others).toEqual([]);
  if (predicate.kind !== "range") return predicate.kind;
  return (predicate.parts ?? [predicate]).map(({ low, high }) => `${shown(low)}..${shown(high)}`).join(", ");
}

test.each(
  Object.entries({
    "2024-03-24 10:20:30": [
      "now() - INTERVAL 7 DAY",
      "current_timestamp - INTERVAL '7 days'",
      "now() - '1 week'::interval",
      "now() - 7 * INTERVAL '1 day'",
      "now() - INTERVAL '6 days 24 hours'",
      "now() + INTERVAL -168 HOUR",
      "now() - make_dt_interval(7)",
      "date_sub(now(3), INTERVAL 1 WEEK)",
      "weeks_sub(utc_timestamp(), 1)",
      "hours_add(now(), -24 * 7)",
      "timestampadd(DAY, -7, localtimestamp)",
      "dateadd(day, -7, current_timestamp())",
      "date_add('day', -7, now())",
      "from_unixtime(unix_timestamp() - 7 * 86400)",
      "to_timestamp(extract(epoch FROM now()) - 604800)",
      "(now() AT TIME ZONE 'UTC') - INTERVAL '7d'",
      "'2024-03-24T10:20:30Z'",
    ],
    "2024-03-30": [
      "current_date - 1",
      "date_sub(current_date(), 1)",
      "subdate(curdate(), INTERVAL 1 DAY)",
      "days_add(current_date(), -1)",
      "'yesterday'::date",
      "date(now() - INTERVAL 24 HOUR)",
      "convert(now(), DATE) - 1",
      "date_format(date_sub(now(), 1), '%Y-%m-%d')",
      "date_format(date_sub(current_date, 1), 'yyyyMMdd')",
      "to_date(to_char(now() - INTERVAL '1 day', 'YYYY-MM-DD'), 'YYYY-MM-DD')",
    ],
    "2024-03-01": [
      "date_trunc('month', now())",
      "date_trunc(now(), 'month')",
      "trunc(current_date, 'MM')",
      "month_floor(now())",
      "date_format(now(), '%Y-%m-01')",
      "last_day(add_months(current_date, -1)) + 1",
    ],
    "2024-11-01": ["'2024-11'", "20241101"],
    "2024-03-31": ["to_char(now(), 'yyyymmdd')"],
    "2024-03-31 10:20:00": ["to_char(now(), 'yyyy-mm-dd hh24:mi')", "to_char(now(), 'yyyy-MM-dd HH:mm')"],
    "2024-02-29": ["months_sub(curdate(), 1)", "current_date - INTERVAL '1 mon'"],
    "2024-01-01": ["date_trunc('quarter', now())"],
    "2024-03-25": ["date_trunc('week', now())", "to_monday(now())"],
    "2024-03-31 10:15:00": ["time_slice(now(), INTERVAL 15 minute, floor)"],
  }).flatMap(([time, spellings]) => spellings.map((spelling) => [spelling, time])),
)("%s is %s", async (spelling, time) => {
  expect(await rangeOf(`t >= ${spelling}`)).toBe(`${time}..`);
});

test.each([
  ["t >= '2024-03-01' AND t < '2024-03-03'", "2024-03-01..2024-03-02 23:59:59"],
  ["day > now() - INTERVAL 2 DAY", "2024-03-30.."],
  ["date(t) IN (current_date, current_date - 7)", "2024-03-24..2024-03-24 23:59:59, 2024-03-31..2024-03-31 23:59:59"],
  ["day < '2020-01-01' OR day = '2024-01-01'", "..2019-12-31, 2024-01-01..2024-01-01"],
  ["date_format(t, '%Y%m') = 202402", "2024-02-01..2024-02-29 23:59:59"],
  ["datediff(now(), t) <= 7", "2024-03-24.."],
  ["month(t) = 2", "other"],
  ["date_format(t, '%d-%m-%Y') >= '01-01-2024'", "other"],
  ["t >= date_sub(?, 1)", "other"],
])("%s is %s", async (where, range) => {
  expect(await rangeOf(where)).toBe(range);
});

test("a range through a function holds the rows that DuckDB finds", async () => {
  using duck = await Duck.open();
  await duck.run("CREATE TABLE d AS FROM range(TIMESTAMP '2022-12-30', TIMESTAMP '2024-01-03', INTERVAL 3 HOUR) r(t)");
  for (const [subject, value] of [
    ["CAST(t AS DATE)", "DATE '2023-05-06'"],
    ["date_trunc('month', t)", "DATE '2023-05-01'"],
    ["date_trunc('week', t)", "DATE '2023-05-06'"],
    ["year(t) * 100 + month(t)", "202305"],
    ["t + INTERVAL 3 HOUR", "TIMESTAMP '2023-05-06 12:00:00'"],
    ["DATE '2023-06-01' - CAST(t AS DATE)", "30"],
  ]) {
    for (const operator of ["=", "<", "<=", ">", ">="]) {
      const where = `${subject} ${operator} ${value}`;
      const [{ predicate }] = await conditionsOf(where);
      const [low, high] = [predicate.low ?? 0, predicate.high ?? 1e5].map((days) => Math.round(days * 86_400));
      const differing = await duck.rows(`FROM d WHERE (${where}) <> (epoch(t) BETWEEN ${low} AND ${high}) LIMIT 1`);
      expect([where, predicate.kind, differing]).toEqual([where, "range", []]);
    }
  }
});

test("the data is asked about the folded date, and a scenario gets the query as written", async () => {
  const sql = "SELECT * FROM d WHERE day >= date_sub(current_date(), 1)";
  expect(await plan(sql)).toMatchObject({ select: sql, root: { conditions: [{ sql: `"day" >= DATE '2024-03-30'` }] } });
});
