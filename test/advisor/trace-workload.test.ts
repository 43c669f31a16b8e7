import { expect, test } from "vitest";
import { scansOf } from "../../src/advisor/plan/plan.ts";
import { nameTables, traceWorkload } from "../../src/advisor/trace-workload.ts";
import { starrocks as engine } from "../../src/engines/starrocks/starrocks-engine.ts";
import { read, starrocks } from "../workload/support.ts";
import { statedTables } from "./stated-tables.ts";

const day = (text) => Date.parse(text) / 86_400_000;
const since = (bound) => `select k from hits where day >= ${bound}`;

/** `hits` holds the year 2024. */
async function trace(files) {
  const hits = {
    name: "hits",
    columns: [
      { name: "k", type: "BIGINT" },
      { name: "day", type: "DATE" },
    ],
    rows: 1e9,
    storedBytes: 1e10,
    statistics: { day: { distinct: 366, range: [day("2024-01-01"), day("2024-12-31")] } },
  };
  const tables = { ...statedTables([hits]), notes: [] };
  const work = { signal: new AbortController().signal, update() {} };
  const named = await nameTables(await read(files), work.signal);
  const model = { tables, rules: engine.bucketing.advice.movement, cluster: { nodes: 3, cores: 24 } };
  const traced = await traceWorkload(named, model, work);
  const daysRead = ({ root }) => day("2025-01-01") - scansOf(root)[0].conditions[0]?.predicate.low;
  const rows = traced.queries.map(({ pattern, plan }) => [pattern.name, pattern.usage.runs, daysRead(plan)]);
  return { ...traced, rows, notes: tables.notes };
}

test.each([
  ["2024-12-31", "current_date() - interval 6 day"],
  ["2024-06-10", "current_date() - interval 6 day"],
  ["2024-06-10", "'2024-06-04'"],
  ["2023-02-07", "'2023-02-01' and day <= '2023-02-07'"],
])("a record of %s reads a week from %s", async (date, bound) => {
  const { rows } = await trace({ log: starrocks(since(bound), { at: `${date} 10:00:00` }) });
  expect(rows).toEqual([[expect.any(String), 1, 7]]);
});

test("a file is read against today, and stale statistics are named", async () => {
  const { notes } = await trace({ "q.sql": since("current_date") });
  expect(notes).toEqual([expect.stringContaining("hits.day after its newest value, 2024-12-31")]);
});

test("a digest's statements are costed apart where they read unlike amounts", async () => {
  const statement = (name, weight, date) => `-- name: ${name}\n-- weight: ${weight}\n${since(`'${date}'`)};\n`;
  const { rows } = await trace({
    "q.sql":
      statement("year", 2, "2024-01-01") + statement("day", 90, "2024-12-31") + statement("two", 8, "2024-12-30"),
  });
  expect(rows).toEqual([
    ["day", 98, 1],
    ["year", 2, 366],
  ]);
});

test("the unread share is of runs and of logged time", async () => {
  const log = starrocks(since(1), { ms: 10 }).concat(
    starrocks("select nope from hits", { ms: 50 }),
    starrocks("select k from (select", { ms: 30 }),
    starrocks(since(2), { ms: 10 }),
    starrocks("select 1 from lake.shop.hits", { ms: 900 }),
  );
  expect((await trace({ log })).unreadShare).toEqual({ runs: 0.5, time: 0.8 });
});

test.each([
  ["q.sql", "SET CATALOG lake; USE shop; SELECT k FROM hits"],
  ["log", starrocks("select k from hits").replace("default_catalog", "lake")],
])("the session's catalog in %s makes it another table", async (name, text) => {
  const { queries, skipped } = await trace({ [name]: text });
  expect([queries, skipped[0].reason]).toEqual([[], expect.stringContaining('"lake.shop.hits", in another catalog')]);
});
