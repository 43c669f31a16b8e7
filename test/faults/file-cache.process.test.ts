import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { cli, readResults } from "../support/cli.ts";
import { DAMAGES } from "../support/damage.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";
import {
  ANSWER,
  answerIn,
  atStep,
  contentOf,
  expectNoWorkFolders,
  generated,
  newPath,
  runArgs,
  shop,
  withCache,
} from "./file-support.ts";

test.each([
  ["generated data", generated, /\.parquet$/],
  ["a receipt of generated data", generated, /\.json$/],
  ["a converted file", shop, /\.parquet$/],
])("%s is made again when truncated, flipped or missing", async (_, scenario, pattern) => {
  const cache = tempFolder();
  const answer = async () => {
    const out = newPath();
    expect(await cli(runArgs(scenario(), out, 0), withCache(cache))).toMatchObject({ code: 0 });
    return answerIn(out);
  };
  const [right, whole] = [await answer(), contentOf(cache)];
  // Derived files go with their run, so no later one can meet them damaged.
  const [file, ...others] = filesUnder(cache).filter((path) => pattern.test(path));
  expect(others).toEqual([]);
  for (const damage of Object.values(DAMAGES)) {
    damage(file);
    expect(await answer()).toEqual(right);
    expect(contentOf(cache)).toEqual(whole);
  }
});

test("a file that is damaged during a run is never timed", async () => {
  const [cache, out] = [tempFolder(), newPath()];
  const damage = () => filesUnder(join(cache, "data")).forEach(DAMAGES.truncated);
  expect(await cli(runArgs(shop(), out), withCache(cache, atStep("Load", damage)))).toMatchObject({ code: 1 });
  expect(readResults(out).map(({ status, median_ms }) => [status, median_ms])).toEqual(Array(2).fill(["error", ""]));
});

test("runs share an empty cache while clean runs beside them", async () => {
  const cache = newPath("cache");
  const [env, outs] = [{ LAYOUTBENCH_CACHE: cache }, [newPath(), newPath()]];
  const scenarios = [shop(), generated()];
  const args = (out) => [...runArgs(scenarios[0], out), scenarios[1]];
  const children = outs.map((out) =>
    spawn(process.execPath, ["bin/layoutbench.js", ...args(out)], { env: { ...process.env, ...env }, stdio: "ignore" }),
  );
  const ends = Promise.all(children.map((child) => once(child, "exit")));
  const sweeps = [];
  do {
    const { stdout } = await cli(["clean", "--json"], { env: { ...env, DOCKER_HOST: `unix://${cache}.sock` } });
    sweeps.push(JSON.parse(stdout));
  } while (!(await Promise.race([ends, setTimeout(50)])));

  expect(await ends).toEqual(Array(2).fill([0, null]));
  expect(sweeps.flatMap(({ removed, failed }) => [...removed, ...failed])).toEqual([]);
  expect(sweeps.flatMap(({ left }) => left.map(({ reason }) => reason))).toContain("its run is still going");
  expect(outs.map((out) => answerIn(join(out, "shop")))).toEqual([ANSWER, ANSWER]);
  expect(answerIn(join(outs[0], "s"))).toEqual(answerIn(join(outs[1], "s")));
  expectNoWorkFolders(cache);
});

test("spaces, quotes and other scripts in the paths of cache, output, scenario and data", async () => {
  const odd = `l'été "à" 北京 $x [1] 5%`;
  const [cache, out, site, data] = Array.from({ length: 4 }, () => newPath(odd));
  const succeeds = async (args) => expect(await cli(args, withCache(cache))).toMatchObject({ code: 0 });
  await succeeds(runArgs(shop(odd), out));
  expect(answerIn(out)).toEqual(ANSWER);
  await succeeds(["report", out]);
  await succeeds(["compare", out, out]);
  await succeeds(["publish", out, "--out", site]);
  await succeeds([
    "generate",
    "--scale",
    "0.001",
    "--table",
    "store_sales",
    "reason",
    "--format",
    "csv",
    "--out",
    data,
  ]);
  const [fromCache, fromData] = [newPath(), newPath()];
  await succeeds(runArgs(generated(), fromCache, 0));
  await succeeds([...runArgs(generated(), fromData, 0), "--data", data]);
  expect(answerIn(fromData)).toEqual(answerIn(fromCache));
  expect(readFileSync(join(fromCache, "run.json"), "utf8")).not.toContain("北京");
  expectNoWorkFolders(cache);
});
