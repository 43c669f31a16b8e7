import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { filesUnder, tempFolder } from "../support/folders.ts";
import { starrocks } from "../workload/support.ts";
import { COMMANDS, exampleOf, PLAN, ROOT, TINY_RUN } from "./support.ts";

/** Without what `npm run` adds, which would point npm back at this checkout. */
const plainEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
);
const run = async (cwd, [program, ...args], env = plainEnv) => promisify(execFile)(program, args, { cwd, env });

/** The work tree as it is now, committed to a repository of its own. */
async function repository() {
  const folder = tempFolder();
  const { stdout } = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], ["commit", "-qm", "Test"]]) await run(folder, [...git, ...args]);
  return folder;
}

const SOURCES = {
  tarball: async (folder) => join(folder, (await run(folder, ["npm", "pack", "--silent"])).stdout.trim()),
  "git URL": async (folder) => `git+${pathToFileURL(folder)}`,
};

const stamps = (folder) => filesUnder(folder).map((file) => `${file} ${statSync(file).mtimeMs}`);

/** A project whose own settings would break the package's TypeScript, with a home and a TMPDIR of its own. */
async function install(source) {
  const project = tempFolder({
    "package.json": '{ "type": "commonjs" }',
    "tsconfig.json": '{ "extends": "./missing.json", "compilerOptions": { "paths": { "*": ["./none"] } } }',
  });
  // --engine-strict refuses a dependency whose newest version has outgrown this Node.
  await run(project, ["npm", "install", source, "--prefer-offline", "--engine-strict", "--no-audit", "--no-fund"]);
  const modules = join(project, "node_modules");
  const [home, temporary] = [tempFolder(), tempFolder()];
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: temporary,
    DOCKER_HOST: `unix://${temporary}/none.sock`,
    npm_config_cache: tempFolder(),
    npm_config_update_notifier: "false",
  };
  await run(project, ["chmod", "-R", "a-w", modules]);
  // The superuser can write there all the same.
  const installed = stamps(modules);
  return {
    project,
    modules,
    env,
    expectNoStrayFiles() {
      expect(stamps(modules)).toEqual(installed);
      expect([temporary, home, join(home, ".cache")].map((folder) => readdirSync(folder))).toEqual([
        [],
        [".cache"],
        ["layoutbench"],
      ]);
    },
  };
}

const installs = {};
beforeAll(async () => {
  const folder = await repository();
  const both = Object.entries(SOURCES).map(async ([name, source]) => {
    installs[name] = await install(await source(folder));
  });
  await Promise.all(both);
});
afterAll(() => run(ROOT, ["chmod", "-R", "u+w", ...Object.values(installs).map(({ modules }) => modules)]));

test.concurrent.each(Object.keys(SOURCES))(
  "installed from a %s, npx layoutbench run does the main job",
  async (name) => {
    const { project, modules, env, expectNoStrayFiles } = installs[name];
    const { stdout } = await run(
      project,
      ["npx", "--no", "layoutbench", "run", ...TINY_RUN, "--out", "results/my-run"],
      env,
    );
    expect(stdout).toContain("return-rate on duckdb");
    expect(readFileSync(join(project, "results/my-run/results.csv"), "utf8").match(/,ok,/g)).toHaveLength(4);
    expect(readFileSync(join(project, "results/my-run/report.html"), "utf8")).toContain("<svg");
    expect(existsSync(join(modules, "vitest"))).toBe(false);
    expectNoStrayFiles();
  },
);

describe("the example in each command's help", () => {
  /** Later options win, and make the work small. `run` has run above. */
  const SMALL = {
    extract: ["--rows", "20000", "--rounds", "0", "--group", "super-seller", "--out", "extraction"],
    generate: ["--scale", "0.01"],
    advise: ["--scale", "0.01", "--out", "advice"],
  };

  beforeAll(() => {
    const inProject = (path) => join(installs.tarball.project, path);
    cpSync(PLAN, inProject("profile.txt"));
    for (const [index, side] of ["before", "after"].entries()) {
      cpSync(inProject("results/my-run"), inProject(`results/${side}`), { recursive: true });
      mkdirSync(inProject(`logs/${side}`), { recursive: true });
      const line = starrocks("select customer_id from orders", { at: `2025-03-0${index + 1} 10:00:00` });
      writeFileSync(inProject(`logs/${side}/fe.audit.log`), line);
    }
  });

  test.concurrent.each(COMMANDS.filter((name) => name !== "run"))("works for %s", async (name) => {
    const { project, env } = installs.tarball;
    const line = ["node_modules/.bin/layoutbench", ...exampleOf(name), ...(SMALL[name] ?? [])].join(" ");
    expect((await run(project, ["sh", "-c", line], env)).stdout).not.toBe("");
  });

  test("writes only to the working folder and the cache", () => installs.tarball.expectNoStrayFiles());
});

test("Ctrl-C in a first run, which also ends the compiler, still leaves the reports", async () => {
  const { project, env } = installs.tarball;
  const args = ["run", ...TINY_RUN, "--rounds", "200", "--out", "interrupted"];
  const child = spawn("node_modules/.bin/layoutbench", args, {
    cwd: project,
    env: { ...env, LAYOUTBENCH_CACHE: tempFolder() },
    detached: true,
  });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
    if (/^Time /m.test(text)) process.kill(-child.pid, "SIGINT");
  });
  expect(await once(child, "close"), stderr).toEqual([130, null]);
  const report = readFileSync(join(project, "interrupted/report.html"), "utf8");
  expect([report.includes("<svg"), report.includes("could not be drawn")]).toEqual([true, false]);
});
