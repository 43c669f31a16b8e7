import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { blocksOf, pageNamed } from "../docs/pages.ts";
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
  // In place of `npm ci`: packing needs the compilers.
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}

const SOURCES = {
  tarball: async (folder) => join(folder, (await run(folder, ["npm", "pack", "--silent"])).stdout.trim()),
  "git URL": async (folder) => `git+${pathToFileURL(folder)}`,
};

const stamps = (folder) => filesUnder(folder).map((file) => `${file} ${statSync(file).mtimeMs}`);

/** A CommonJS project with a broken tsconfig.json, and with a home and a TMPDIR of its own. */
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
let checkout;
beforeAll(async () => {
  checkout = await repository();
  const both = Object.entries(SOURCES).map(async ([name, source]) => {
    installs[name] = await install(await source(checkout));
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
    expect(["vitest", "tsx", "layoutbench/src"].filter((path) => existsSync(join(modules, path)))).toEqual([]);
    expectNoStrayFiles();
  },
);

describe("the library", () => {
  test("runs the example of its page", async () => {
    const { project, env } = installs["git URL"];
    writeFileSync(join(project, "example.mjs"), blocksOf(pageNamed("docs/library.md"), "js")[0]);
    const { stdout } = await run(project, ["node", "example.mjs"], env);
    expect(stdout).toMatch(
      /^natural: ok, [\d.]+ ms\nby-item: ok, [\d.]+ ms\nPasses the gate: (true|false)\n(Distribute \w+ by \w[\w,]*\n)+$/,
    );
  });

  test("has declarations that fit the example and the toy engine, and that refuse mistakes", async () => {
    const { project } = installs.tarball;
    const files = {
      "example.mts": blocksOf(pageNamed("docs/library.md"), "js")[0],
      "toy.mts": readFileSync(join(ROOT, "test/api/toy-engine.ts"), "utf8"),
      "mistakes.mts": `import { advise, readRun, run } from "layoutbench";
        // @ts-expect-error
        await run("skew", { scale: "big" });
        // @ts-expect-error
        readRun("a").record.noSuchKey;
        // @ts-expect-error
        (await advise("a")).recommendations[0].noSuchKey;`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), text);
    const compilerOptions = { strict: true, noEmit: true, module: "nodenext", types: ["node"] };
    writeFileSync(join(project, "check.json"), JSON.stringify({ compilerOptions, files: Object.keys(files) }));
    const checked = await run(project, [join(ROOT, "node_modules/.bin/tsc"), "-p", "check.json"]).catch(
      (error) => error,
    );
    expect([checked.stdout, checked.code]).toEqual(["", undefined]);
  });
});

test("a checkout never runs a stale build", async () => {
  const importIt = () => run(checkout, ["node", "--input-type=module", "-e", 'import "layoutbench"']);
  await importIt();
  const program = join(checkout, "src/cli/program.ts");
  writeFileSync(program, readFileSync(program, "utf8").replace("Benchmark table", "Edited: table"));
  expect((await run(checkout, ["npm", "run", "cli", "--", "--help"])).stdout).toContain("Edited: table");
  await expect(importIt()).rejects.toThrow("npm run build");
});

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

test("Ctrl-C in a first run still leaves the reports", async () => {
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
