import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { advise, compare, InputError, readRun, registerEngine, run } from "layoutbench";
import { expect, test } from "vitest";
import { starrocks } from "../../src/engines/starrocks/starrocks-engine.ts";
import { cli, testCache } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

const env = { LAYOUTBENCH_CACHE: testCache };
const newFolder = () => join(tempFolder(), "out");
const TINY = { engine: "duckdb", scale: 0.01, rounds: 2, layout: ["by-item"], query: "one-item", env };

test("an aborted run rejects with the reason, is saved, and can be resumed", async () => {
  const [out, stop, reason] = [newFolder(), new AbortController(), new Error("Enough.")];
  const onProgress = (line) => line.startsWith("Time ") && stop.abort(reason);
  await expect(run("sort-order", { ...TINY, out, signal: stop.signal, onProgress })).rejects.toBe(reason);
  expect(readRun(out).state).toBe("interrupted");

  const resumed = await run("sort-order", { resume: out, env });
  expect(resumed.results).toMatchObject([
    { layout: "natural", status: "ok", rounds: 2 },
    // So small a table is one row group, of which a filter can skip nothing.
    { layout: "by-item", status: "ok", expectation: "missed" },
  ]);
  expect(resumed).toMatchObject({ folder: out, state: "complete", ok: false });
  expect(readRun(out).results).toEqual(resumed.results);
});

test("reading a run writes nothing", () => {
  const stamps = () => filesUnder("results/skew").map((file) => statSync(file).mtimeMs);
  const before = stamps();
  expect(readRun("results/skew/run.json")).toMatchObject({ scenario: "skew", record: { formatVersion: 1 } });
  expect(stamps()).toEqual(before);
});

test("compare gives what --json prints", async () => {
  const { stdout } = await cli(["compare", "results/skew", "results/skew", "--threshold", "12", "--json"]);
  const comparison = await compare("results/skew", "results/skew", { threshold: 12 });
  expect(JSON.stringify(comparison, null, 2)).toBe(stdout.trim());
  expect(comparison.passesGate).toBe(true);
});

test("a registered engine's audit log is read, and gets advice by its own rules", async () => {
  const folder = tempFolder({
    "log.csv": 'at,own_statement\n2025-03-01 10:00:00,"SELECT customer, count(*) FROM orders GROUP BY customer"\n',
    "tables.sql": "CREATE TABLE orders (id BIGINT, customer BIGINT) DISTRIBUTED BY HASH(id) BUCKETS 12;",
    "stats.yaml":
      "tables: { orders: { rows: 900M, size: 20GB, columns: { id: { distinct: 900M }, customer: { distinct: 50M } } } }",
  });
  const [log, ddl, stats] = ["log.csv", "tables.sql", "stats.yaml"].map((name) => join(folder, name));
  const adviseIt = () => advise(log, { ddl, stats, nodes: 3, whatIf: false, out: newFolder(), env });
  await expect(adviseIt()).rejects.toThrow(InputError);

  const table = { ...starrocks.auditLog.table, statement: ["own_statement"], time: ["at"] };
  registerEngine({ ...starrocks, name: "fork", auditLog: { ...starrocks.auditLog, table } });
  const advice = await adviseIt();
  expect(advice).toMatchObject({ ok: true, engine: "fork", recommendations: [{ table: "orders", key: ["customer"] }] });
  expect(JSON.parse(readFileSync(join(advice.folder, "advice.json"), "utf8")).ddl).toBe(advice.ddl);
});

test.each([
  ["sort-order", { scael: 1 }, /no option "scael".*scale/],
  ["sort-order", { json: false }, /no option "json"/],
  ["sort-order", { scale: -1 }, /Give a number above 0/],
  ["sort-order", { yes: "no" }, /yes takes true or false/],
  ["sort-order", { out: "package.json/run" }, /package\.json/],
  ["--help", {}, /"--help" is neither a shipped scenario nor a file/],
])("run(%j, %j) rejects with an InputError", async (scenario, options, message) => {
  const error = await run(scenario, { ...TINY, out: newFolder(), ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
