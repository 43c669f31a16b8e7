import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { DuckdbSession } from "../../src/engines/duckdb/duckdb-session.ts";
import { ControlWorkload } from "../../src/run/control.ts";
import { cli, readRecord } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const SLOW = "duckdb,disabled_optimizers=filter_pushdown,join_order";
const sql = "SELECT count(*) FROM item a, item b WHERE a.i_item_sk = b.i_item_sk";
const layouts = { a: {}, b: { tables: { item: { sort: ["i_item_id"] } } } };

// No verdict may turn on real times, so samples are taken on a clock by which SLOW's queries take ten times as long.
const clock = vi.hoisted(() => ({ ms: 0 }));
vi.mock("../../src/run/stopwatch.ts", async (original) => {
  const stopwatch = await original();
  return { ...stopwatch, timeOnce: (work) => stopwatch.timeOnce(work, () => ++clock.ms) };
});
const { query } = DuckdbSession.prototype;
vi.spyOn(DuckdbSession.prototype, "query").mockImplementation(function (...args) {
  clock.ms += this.settings.disabled_optimizers ? 100 : 10;
  return query.apply(this, args);
});

async function run(...args) {
  const folder = tempFolder({ "s.yaml": JSON.stringify({ queries: { q: { sql } }, layouts }) });
  const out = join(folder, "run");
  return { out, ...(await cli(["run", join(folder, "s.yaml"), "--scale", "0.01", "--out", out, ...args])) };
}
const gated = (...args) => run("--engine", "duckdb", "--engine", SLOW, "--fail-on-regression", ...args);

test("a slower second engine fails the gate of its run, as it does in compare", async () => {
  const { code, stdout, out } = await gated();
  expect(code, stdout).toBe(1);
  expect(stdout).toContain("a on q: regression (slower)");
  const compared = await cli(["compare", out, out, "--old-engine", "duckdb", "--new-engine", SLOW, "--json"]);
  expect(JSON.parse(compared.stdout)).toMatchObject({ outcome: "regression", allowance: { source: "paired" } });
  const [first, second] = readRecord(out).targets;
  expect(first.control.samples.map(({ round }) => round)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
  expect(second.control).toEqual(first.control);
});

test("too few rounds are announced before loading, and leave the gate undecided", async () => {
  const { code, stdout, stderr } = await gated("--rounds", "3", "--json");
  expect(code).toBe(3);
  expect(JSON.parse(stdout).gate).toMatchObject([{ outcome: "undecided", passesGate: false }]);
  expect(stderr).toMatch(/With 3 rounds no difference can be shown .* Give --rounds 7 or more.*Prepare the data/s);
  expect(stderr).toMatch(/To settle it.*\n {2}layoutbench run '.*s\.yaml' .* --rounds 12 --fail-on-regression\n/);
});

test("a slowdown within the threshold passes", async () => {
  expect((await gated("--rounds", "1", "--threshold", "999999")).code).toBe(0);
});

test.each([
  [["--fail-on-regression"], "Add a second --engine"],
  [["--threshold", "10"], "Add --fail-on-regression"],
])("%j alone is refused before any work", async (args, message) => {
  const { code, stderr, out } = await run("--engine", "duckdb", ...args);
  expect([code, existsSync(out)]).toEqual([2, false]);
  expect(stderr).toContain(message);
});

test("the control workload is entered once a round, and never for the user's own cluster", async () => {
  const theirs = { label: "theirs", request: { url: "postgres://example" } };
  expect(await ControlWorkload.open([theirs])).toBeUndefined();
  using control = await ControlWorkload.open([theirs, { label: "ours", request: {} }]);
  const records = [{ id: "theirs" }, { id: "ours" }];
  for (const round of [1, 2, 2]) await control.time(round, records);
  expect(records.map(({ control }) => control?.samples.map(({ round }) => round))).toEqual([undefined, [1, 2]]);
});
