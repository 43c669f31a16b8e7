import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import * as doris from "../engines/doris/evidence/fixtures.ts";
import * as starrocks from "../engines/starrocks/evidence/fixtures.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const megabyte = gzipSync(Buffer.alloc(1e6));
const sparkPlan = (name) => readFileSync(`test/engines/spark/fixtures/${name}/plan.txt`, "utf8");
const statingDoris = (version) => starrocks.profile.replace(/StarRocks Version:.*/, `Doris Version: ${version}`);
const folder = tempFolder({
  "spark.txt": sparkPlan("bucket-shuffle"),
  "doris-1.2.txt": statingDoris("doris-1.2.7-rc01"),
  "doris-2.0.txt": doris.profile.replace("4.1.0", "2.0.15"),
  "doris-3.txt": statingDoris("doris-3.0.6"),
  "profile.txt": starrocks.profile,
  "plan.txt": starrocks.plan,
  "colocated.txt": starrocks.colocatedPlan,
  "cut-plan.txt": starrocks.plan.slice(0, starrocks.plan.indexOf("10:AGGREGATE")),
  "failed.txt": starrocks.profile.replace("Finished", "Error"),
  "escape.txt": starrocks.plan.replaceAll("orders", "or\u0007\u009bders"),
  "doris.gz": gzipSync(`\uFEFF${doris.profile.replaceAll("\n", "\r\n")}`),
  "cut.gz": gzipSync(doris.profile).subarray(0, 200),
  "swells.gz": Buffer.concat(Array(101).fill(megabyte)),
  "huge.txt": "",
  "two.txt": starrocks.plan + starrocks.plan,
  "notes.txt": "Summary:\n - nothing to see\n",
  "empty.txt": "",
});
truncateSync(join(folder, "huge.txt"), 100e6 + 1);
const inspect = (name, ...options) => cli(["inspect", join(folder, name), ...options]);

test("a profile's text says what shuffled and where the time went", async () => {
  const { code, stdout } = await inspect("profile.txt", "--engine", "starrocks");
  expect(code).toBe(0);
  expect(stdout).toContain("It shuffles 912 rows and 3.34 kB through 2 exchanges.");
  expect(stdout).toContain("The slowest operator is 0:OLAP_SCAN orders, at 41.0 ms.");
  expect(stdout).toMatch(/3 +bucket +2:PROJECT +4:HASH_JOIN +900 +3.07 kB +2.05 kB/);
});

test.each([
  ["plan.txt", "Pruning leaves 2 of 8 partitions of orders; 1 of 3 tablets of shops."],
  ["colocated.txt", "Nothing is shuffled.\nNo scan skips a partition or a tablet."],
  ["cut-plan.txt", "An incomplete plan from starrocks.\nWhether it shuffles is unknown."],
  ["spark.txt", "A plan from spark.\nIt shuffles through 1 exchange."],
  ["spark.txt", "this plan does not count the partitions"],
  ["doris-3.txt", "An incomplete profile from doris doris-3.0.6."],
  ["failed.txt", "The query's state is Error"],
])("%s says: %s", async (name, sentence) => {
  expect((await inspect(name)).stdout).toContain(sentence);
});

test("names cannot steer the terminal", async () => {
  expect((await inspect("escape.txt")).stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

test("JSON has null for what a plan does not tell", async () => {
  expect(JSON.parse((await inspect("plan.txt", "--json")).stdout)).toMatchObject({
    engine: "starrocks",
    kind: "plan",
    joins: [{ strategy: "broadcast", timeMs: null }, { strategy: "bucket-shuffle" }],
    scans: [{ table: "orders", partitions: [2, 8], tablets: [6, 6] }, { table: "shops" }, { table: "refunds" }],
    networkBytes: null,
    rowsScanned: null,
    complete: true,
  });
});

test("gzip is read, and the engine is told from the text", async () => {
  const summary = JSON.parse((await inspect("doris.gz", "--json")).stdout);
  expect(summary).toMatchObject({ engine: "doris", networkBytes: 3372, rowsScanned: 1520, complete: true });
});

test("- reads standard input", () => {
  const run = spawnSync(process.execPath, ["bin/layoutbench.js", "inspect", "-", "--json"], { input: doris.plan });
  expect(JSON.parse(run.stdout.toString())).toMatchObject({ engine: "doris", kind: "plan" });
});

test.each([
  ["plan.txt", ["--engine", "doris"], "Use --engine starrocks"],
  ["doris.gz", ["--engine", "starrocks"], "Use --engine doris"],
  ["plan.txt", ["--engine", "duckdb"], "not of duckdb"],
  ["plan.txt", ["--engine", "starocks"], "starrocks"],
  ["doris-1.2.txt", [], "Doris 1.2.7, which is too old"],
  ["doris-1.2.txt", ["--engine", "starrocks"], "Doris 1.2.7, which is too old"],
  ["doris-2.0.txt", [], "Doris 2.0.15, which is too old"],
  ["notes.txt", [], "Found no plan or profile"],
  ["empty.txt", [], "it is empty"],
  ["absent.txt", [], "no such file"],
  [".", [], "it is a folder"],
  ["cut.gz", [], "gzip data is cut short"],
  ["swells.gz", [], "limit of 100 MB"],
  ["huge.txt", [], "limit of 100 MB"],
  ["two.txt", [], "more than one plan"],
])("%s %j is refused: %s", async (name, options, message) => {
  expect(await inspect(name, ...options)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});
