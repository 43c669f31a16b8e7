import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

const SUM = { sql: "SELECT sum(amount) AS total, count(*) AS n FROM t" };
const ROWS = Array.from({ length: 100 }, (_, index) => `${index},${index}\n`).join("");

/** A scenario on a CSV file, with a derived column. Its answer is `ANSWER`. */
export function shop(name = "shop", query = SUM) {
  const layouts = { a: {}, b: { tables: { t: { columns: { twice: "id * 2" }, sort: ["twice"] } } } };
  const scenario = JSON.stringify({ dataset: { files: { t: `${name}.csv` } }, queries: { q: query }, layouts });
  const folder = tempFolder({ [`${name}/${name}.yaml`]: scenario, [`${name}/${name}.csv`]: `id,amount\n${ROWS}` });
  return join(folder, name, `${name}.yaml`);
}
export const ANSWER = ["total,n", "4950,100"];
export const answerIn = (out) => readFileSync(join(out, "answers/q.csv"), "utf8").trim().split(/\r?\n/);

export function generated(sql = "SELECT max(r_reason_id), sum(r_reason_sk) FROM reason") {
  return join(tempFolder({ "s.yaml": JSON.stringify({ queries: { q: { sql } }, layouts: { a: {} } }) }), "s.yaml");
}

export const newPath = (name = "run") => join(tempFolder(), name);
export const runArgs = (scenario, out, rounds = 1) => [
  "run",
  scenario,
  "--engine",
  "duckdb",
  "--scale",
  "0.001",
  "--rounds",
  String(rounds),
  "--out",
  out,
];
export const withCache = (cache, rest = {}) => ({ env: { LAYOUTBENCH_CACHE: cache }, ...rest });

/** Runs `work` once, when the progress line that starts with `step` is printed. */
export const atStep = (step, work) => ({ onProgress: (text) => text.startsWith(step) && work() });

export async function finishedRun(scenario = shop()) {
  const out = newPath();
  expect(await cli(runArgs(scenario, out))).toMatchObject({ code: 0 });
  return out;
}

export const contentOf = (folder) =>
  Object.fromEntries(filesUnder(folder).map((file) => [file, readFileSync(file, "base64")]));

export function expectNoWorkFolders(cache) {
  expect(existsSync(join(cache, "work")) ? readdirSync(join(cache, "work")) : []).toEqual([]);
}

/** A small disk of its own for one test, which is skipped where mounting is not permitted. */
export function mountDisk(skip, size = "64m") {
  const path = tempFolder();
  const mount = (...args) => spawnSync("mount", [...args, path]).status;
  if (mount("-t", "tmpfs", "-o", `size=${size}`, "tmpfs") !== 0) skip("mounting a tmpfs needs root on Linux");
  onTestFinished(() => void spawnSync("umount", ["--lazy", path]));
  return {
    path,
    readOnly: () => expect(mount("-o", "remount,ro")).toBe(0),
    /** Takes all the space but `spare` bytes. */
    fill(spare = 0) {
      const { bavail, bsize } = statfsSync(path);
      writeFileSync(join(path, "ballast"), Buffer.alloc(bavail * bsize - spare));
    },
    free: () => rmSync(join(path, "ballast")),
  };
}
