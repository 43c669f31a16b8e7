// Runs every sh block of every page. layoutbench.ts states how a command is shrunk, and what it must end in.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { plan } from "../engines/starrocks/evidence/fixtures.ts";
import { readRecord, readResults } from "../support/cli.ts";
import { folderFor } from "./fixtures.ts";
import { layoutbench } from "./layoutbench.ts";
import { blocksOf, manifest, pageNamed, pages, root } from "./pages.ts";
import { runBlock } from "./shell.ts";

const [QUICK_START, OWN_DATA] = ["docs/quick-start.md", "docs/own-data.md"];

/** All that is not run here, and why. */
const LEFT_OUT = [
  // These need the registry. CI begins with the first, and test/install does the others.
  /^npm (ci|init -y|pack|install git\+GIT_URL)$/,
  new RegExp(`^npm install \\./${manifest.name}-${manifest.version}\\.tgz$`),
  // The suites are CI's own steps, and a benchmark needs minutes on an idle machine. Their names must exist.
  /^npm (test$|run (-s )?(test|bench):)/,
];

/** Every program that a block may call. Any other is an error of bash's. */
function programs(options = {}) {
  const run = (args, call) => layoutbench(args, { ...call, ...options });
  return {
    layoutbench: run,
    npx([name, ...args], call) {
      expect(manifest.bin).toHaveProperty([name]);
      return run(args, call);
    },
    npm(args, call) {
      const [verb, name, ...rest] = args.filter((word) => word !== "-s");
      if (verb === "run") expect(manifest.scripts).toHaveProperty([name]);
      if (LEFT_OUT.some((pattern) => pattern.test(`npm ${args.join(" ")}`))) return;
      const [program, script, ...own] = (verb === "run" ? manifest.scripts[name] : "").split(" ");
      expect([program, script], "Teach this test the command").toEqual(["node", manifest.bin.layoutbench]);
      // npm keeps for itself the options before the dashes.
      if (rest.length > 0) expect(rest.shift()).toBe("--");
      return run([...own, ...rest], call);
    },
    // Stand-ins, as both would reach another machine.
    git([verb, url, folder], { cwd }) {
      expect([verb, url]).toEqual(["clone", "GIT_URL"]);
      mkdirSync(join(cwd, folder));
    },
    mysql: () => plan,
  };
}

const withCommands = pages.filter((page) => blocksOf(page, "sh").length > 0 && page.name !== OWN_DATA);

test.each(withCommands.map(({ name }) => name))("the commands of %s work", async (name) => {
  const folder = await folderFor(name);
  // The first run is promised to take seconds and to go well, so it keeps its size.
  const available = programs({ asWritten: name === QUICK_START });
  for (const block of blocksOf(pageNamed(name), "sh")) await runBlock(block, folder, available);
});

test(`the steps of ${OWN_DATA} lead from two CSV files to a report`, async () => {
  const [page, folder] = [pageNamed(OWN_DATA), await folderFor()];
  const [init, ...others] = blocksOf(page, "sh");
  await runBlock(init, folder, programs());
  const scenario = join(folder, "shop.yaml");
  const edited = readFileSync(scenario, "utf8").replace("queries:\n", `$&${blocksOf(page, "yaml")[0]}\n`);
  writeFileSync(scenario, edited);
  await expect(runBlock(init, folder, programs())).rejects.toThrow("exists already");
  expect(readFileSync(scenario, "utf8")).toBe(edited);
  for (const block of others) await runBlock(block, folder, programs());

  const out = join(folder, "shop-run");
  expect(readResults(out).map(({ status }) => status)).toEqual(Array(9).fill("ok"));
  expect(readFileSync(join(out, "report.md"), "utf8")).toContain("colocated");
  const total = (file, column) =>
    parse(readFileSync(file), { columns: true }).reduce((sum, row) => sum + Number(row[column]), 0);
  expect(total(join(out, "answers/revenue.csv"), "revenue")).toBeCloseTo(
    total(join(root, "examples/shop/orders.csv"), "amount"),
  );
  expect(readRecord(out).dataset).toMatchObject({ synthetic: false, scale: null });
  expect(JSON.stringify(readRecord(out))).not.toContain(folder);
});

describe("this test", () => {
  test.each([
    ["layoutbench run --engine spark --nodez 3", "unknown option"],
    ["layoutbench run nothing --engine spark", "neither a shipped scenario"],
    ["layoutbench run --url starrocks://me@fe:9030?tsl=off", "unknown option"],
    ["layoutbench lst && layoutbench list", "unknown command"],
    ["npm run bench --scale 10", "'--'"],
    ["npm run bench:nothing", "bench:nothing"],
    ["npm publish", "Teach this test"],
    ["ls && layoutbench list", "ls: command not found"],
  ])("fails on %s", async (block, message) => {
    await expect(runBlock(block, await folderFor(), programs())).rejects.toThrow(message);
  });

  test("runs loops and redirections", async () => {
    const folder = await folderFor();
    await runBlock("for n in 7 12; do layoutbench buckets --rule argodb --disks $n > $n.txt; done", folder, programs());
    expect(existsSync(join(folder, "7.txt"))).toBe(true);
    expect(readFileSync(join(folder, "12.txt"), "utf8")).toContain("61");
  });
});
