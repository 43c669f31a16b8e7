import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, readRecord, readResults, testCache } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";
import {
  ANSWER,
  answerIn,
  atStep,
  contentOf,
  expectNoWorkFolders,
  finishedRun,
  generated,
  mountDisk,
  newPath,
  runArgs,
  shop,
  withCache,
} from "./file-support.ts";

const refusal = (message) => ({ code: 2, stderr: expect.stringMatching(message) });
const FULL_CACHE = /Cannot use .*: the disk is full\. Free some space.*LAYOUTBENCH_CACHE/;

test("a cache that fills while generating keeps no part of a table, and the run resumes", async ({ skip }) => {
  const disk = mountDisk(skip);
  const [scenario, out] = [generated(), newPath()];
  const stop = new AbortController();
  // After the check for room, which comes before the generator makes its table's folders.
  const watch = () => {
    const staged = readdirSync(disk.path, { recursive: true }).some((path) => path.endsWith("reason"));
    if (staged) disk.fill();
    else if (!stop.signal.aborted) setImmediate(watch);
  };
  const result = await cli(runArgs(scenario, out), withCache(disk.path, atStep("Prepare the data", watch)));
  stop.abort();
  expect(result).toMatchObject(refusal(/The disk holding .* filled up.*LAYOUTBENCH_CACHE/));
  expect(filesUnder(disk.path)).toEqual([join(disk.path, "ballast")]);

  const resume = () => cli(["run", scenario, "--resume", out], withCache(disk.path));
  expect(await resume()).toMatchObject(refusal(/need about .* of disk/));
  disk.free();
  expect(await resume()).toMatchObject({ code: 0 });
});

test("a cache that fills while converting does not blame the user's file", async ({ skip }) => {
  const disk = mountDisk(skip, "1m");
  disk.fill(4096);
  const result = await cli(runArgs(shop(), newPath()), withCache(disk.path));
  expect(result).toMatchObject(refusal(FULL_CACHE));
  expect(result.stderr).not.toMatch(/Save it again|shop\.yaml/);
  expectNoWorkFolders(disk.path);
});

test.for(["Start duckdb", "Load"])(
  "a cache that fills at %s fails no layout, and the run resumes",
  async (step, { skip }) => {
    const disk = mountDisk(skip, "16m");
    const [scenario, out] = [shop(), newPath()];
    const result = await cli(runArgs(scenario, out), withCache(disk.path, atStep(step, disk.fill)));
    expect(result).toMatchObject(refusal(FULL_CACHE));
    expect(result.stderr).toContain("--resume");
    expect(readRecord(out)).toMatchObject({ state: "failed", cells: [{ status: null }, { status: null }] });
    expectNoWorkFolders(disk.path);

    disk.free();
    expect(await cli(["run", scenario, "--resume", out], withCache(disk.path))).toMatchObject({ code: 0 });
    expect(answerIn(out)).toEqual(ANSWER);
  },
);

test("a run folder that fills while timing keeps its rounds, and the run resumes", async ({ skip }) => {
  const disk = mountDisk(skip, "4m");
  const [scenario, out, rounds] = [shop(), join(disk.path, "run"), 120];
  // Room for a second copy of the record as it is now, and for both to grow by at least a page, which takes some rounds.
  const leaveLittle = () => disk.fill(Math.ceil(JSON.stringify(readRecord(out), null, 1).length / 4096 + 2) * 4096);
  const result = await cli(runArgs(scenario, out, rounds), atStep("Time", leaveLittle));
  expect(result).toMatchObject(refusal(/--resume.*\nCannot use .*run\.json: the disk is full/));
  const kept = readRecord(out).cells.map(({ samples }) => samples.slice(0, -1));
  expect(kept[0].length).toBeGreaterThan(0);
  expect(filesUnder(out).filter((file) => file.endsWith(".partial"))).toEqual([]);
  expectNoWorkFolders(testCache);

  disk.free();
  expect(await cli(["run", scenario, "--resume", out])).toMatchObject({ code: 0 });
  expect(readRecord(out).cells.map(({ samples }, index) => samples.slice(0, kept[index].length))).toEqual(kept);
  expect(readResults(out).map((row) => Number(row.rounds))).toEqual([rounds, rounds]);
});

const WRITERS = {
  run: (out) => runArgs(shop(), out),
  extract: (out) => ["extract", "--out", out],
  advise: (out) => ["advise", "unread.sql", "--out", out],
  generate: (out) => ["generate", "--scale", "0.001", "--table", "reason", "--out", out],
  init: (out) => ["init", "examples/shop", "--out", join(out, "s.yaml")],
  publish: (out) => ["publish", "results/skew", "--out", out],
  savings: (out) => ["savings", "unread.log", "unread.log", "--csv", join(out, "s.csv")],
};

/** Progress lines end in "…", so none means that no work began. */
async function expectRefusedAtOnce(args, message) {
  const cache = tempFolder();
  const result = await cli(args, withCache(cache));
  expect(result).toMatchObject({ ...refusal(message), stdout: "" });
  if (args[0] !== "generate" && args[0] !== "init") expect(result.stderr).not.toContain("…");
  expect(readdirSync(cache)).toEqual([]);
}

test.for(Object.keys(WRITERS))("%s refuses a read-only output folder before it works", async (name, { skip }) => {
  const disk = mountDisk(skip);
  disk.readOnly();
  await expectRefusedAtOnce(WRITERS[name](disk.path), /read-only/);
});

test.each(Object.keys(WRITERS))("%s refuses a file in place of its folder before it works", async (name) => {
  const file = join(tempFolder({ file: "mine" }), "file");
  await expectRefusedAtOnce(WRITERS[name](file), /a file stands in place of a folder|Cannot write the data/);
});

test("no command overwrites a run", async () => {
  const out = await finishedRun();
  const before = contentOf(out);
  for (const name of ["run", "extract", "advise"]) await expectRefusedAtOnce(WRITERS[name](out), /it is not empty/);
  const record = join(out, "run.json");
  await expectRefusedAtOnce(["init", "examples/shop", "--out", record], /exists already/);
  await expectRefusedAtOnce(["savings", "a.log", "b.log", "--csv", record], /exists already/);
  expect(await cli(WRITERS.publish(out))).toMatchObject(refusal(/is in the way/));
  expect(await cli(WRITERS.generate(out))).toMatchObject({ code: 0 });
  expect(contentOf(out)).toMatchObject(before);
});

test("of several scenarios none starts while a later one's folder is taken", async () => {
  const out = tempFolder({ "second/run.json": "{}" });
  expect(await cli([...runArgs(shop("first"), out), shop("second")])).toMatchObject(refusal(/second: it is not empty/));
  expect(readdirSync(out)).toEqual(["second"]);
});

test("a read-only run is compared and published, and report and --resume refuse it", async ({ skip }) => {
  const disk = mountDisk(skip);
  const [scenario, out, stop] = [shop(), join(disk.path, "run"), new AbortController()];
  await cli(runArgs(scenario, out), { signal: stop.signal, ...atStep("Collect", () => stop.abort()) });
  disk.readOnly();
  await expectRefusedAtOnce(["report", out], /read-only/);
  expect(await cli(["run", scenario, "--resume", out])).toMatchObject(refusal(/^Cannot use .*read-only/));
  expect(await cli(["compare", out, out])).toMatchObject({ code: 0 });
  expect(await cli(["publish", out, "--out", newPath()])).toMatchObject({ code: 0 });
});

test.for(["run", "extract", "init"])("%s refuses a read-only cache, and leaves no output", async (name, { skip }) => {
  const disk = mountDisk(skip);
  disk.readOnly();
  const out = newPath();
  expect(await cli(WRITERS[name](out), withCache(join(disk.path, "cache")))).toMatchObject(
    refusal(/Cannot use .*: its disk is read-only.*LAYOUTBENCH_CACHE/),
  );
  expect(existsSync(out)).toBe(false);
});

test("a user without the permission is told so", () => {
  const out = tempFolder();
  chmodSync(out, 0o555);
  // Root keeps its name but loses the right to ignore permissions.
  const drop = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  const [program, ...args] = [...drop, process.execPath, "bin/layoutbench.js", ...WRITERS.savings(out)];
  expect(spawnSync(program, args, { encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("you lack the permission"),
  });
});
