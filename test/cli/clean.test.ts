import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownerRecord } from "../../src/cluster/owner.ts";
import { createWorkFolder } from "../../src/cluster/work-folder.ts";
import { databaseName, newRunId } from "../../src/engines/database-name.ts";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

function clean(args, cache = tempFolder()) {
  return cli(["clean", ...args], { env: { LAYOUTBENCH_CACHE: cache, DOCKER_HOST: `unix://${cache}/none.sock` } });
}

test("without a container runtime it still removes dead runs' folders, and says what it could not see", async () => {
  const cache = tempFolder({ "work/theirs/notes.txt": "" });
  const [live, dead] = [await createWorkFolder(cache, "live"), await createWorkFolder(cache, "dead")];
  writeFileSync(
    join(dead.path, "owner.json"),
    JSON.stringify({ ...JSON.parse(ownerRecord()), pid: spawnSync("true").pid }),
  );
  const { code, stdout } = await clean(["--kept"], cache);
  expect([code, ...[dead.path, live.path, join(cache, "work/theirs")].map(existsSync)]).toEqual([0, false, true, true]);
  expect(stdout).toMatch(/^Removed\n.*dead-.*Left alone\n.*Containers were not looked for/s);
});

test("--data removes copies of users' files, older ones too, but no generated data and nothing during a run", async () => {
  const files = ["tables/a/1.parquet", "data/table-b/2.parquet", "data/retail-1-c/3.parquet"];
  const cache = tempFolder(Object.fromEntries(files.map((file) => [file, ""])));
  const left = () => files.map((file) => existsSync(join(cache, file)));
  const live = await createWorkFolder(cache, "live");
  expect((await clean(["--data"], cache)).stdout).toMatch(/still\s+going,/);
  expect(left()).toEqual([true, true, true]);
  await live.remove();
  await clean(["--data"], cache);
  expect(left()).toEqual([false, false, true]);
});

/** Gives an engine a cluster that holds databases of these ages in hours, and one of the user's. */
function clusterWith(ages, drop = () => {}) {
  const names = ages.map((hours) => databaseName(newRunId(Date.now() - hours * 3_600_000), 0));
  const state = { names, dropped: [] };
  const leftovers = async () => ({
    databases: [...names, "layoutbench_sales"],
    drop: async (name) => drop(name) ?? state.dropped.push(name),
  });
  duckdb.server = { leftovers };
  onTestFinished(() => delete duckdb.server);
  return state;
}
const URL_ARGS = ["--url", "duckdb://cluster"];

test("databases are listed with their age, and nothing is dropped without consent", async () => {
  const cluster = clusterWith([72.5, 2.5]);
  const { code, stderr } = await clean(URL_ARGS);
  expect([code, cluster.dropped]).toEqual([2, []]);
  expect(stderr).toContain(`${cluster.names[0]} (3 days old)`);
  expect(stderr).toMatch(/Drop 1 database .*--yes/);
});

test.each([
  [[], 1],
  [["--older-than", "2"], 2],
  [["--older-than", "0"], 3],
])("young databases stay unless told: %j", async (args, count) => {
  const cluster = clusterWith([25, 23, -1]);
  const { code, stdout, stderr } = await clean([...URL_ARGS, "--yes", "--json", ...args]);
  expect(stderr.includes("runs that are still going")).toBe(count > 1);
  expect([code, cluster.dropped]).toEqual([0, cluster.names.slice(0, count)]);
  expect(JSON.parse(stdout).left.map(({ name }) => name)).toEqual(cluster.names.slice(count));
});

test("one failed drop is reported and does not stop the others", async () => {
  const cluster = clusterWith([50, 40], (name) =>
    name === cluster.names[0] ? Promise.reject(new Error("Access denied")) : undefined,
  );
  const { code, stdout } = await clean([...URL_ARGS, "--yes"]);
  expect([code, cluster.dropped]).toEqual([1, [cluster.names[1]]]);
  expect(stdout).toMatch(/Could not be removed\n.*Access denied/);
});

test.each([
  [["--older-than", "1"]],
  [["--engine", "doris"]],
  [[...URL_ARGS, "--kept"]],
  [[...URL_ARGS, "--data"]],
  [[...URL_ARGS, "--older-than", "1d"]],
  [URL_ARGS],
])("%j is bad usage", async (args) => {
  expect(await clean(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/--url|hours/) });
});
