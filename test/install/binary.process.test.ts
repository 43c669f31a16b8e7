import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { BINARY, PLAN, TINY_RUN } from "./support.ts";

const cwd = tempFolder();
const env = { PATH: process.env.PATH, LAYOUTBENCH_CACHE: tempFolder(), NODE: process.execPath, BINARY };
const options = { cwd, env, encoding: "utf8" };

const shell = (script) =>
  spawnSync(
    "bash",
    ["--norc", "-o", "pipefail", "-c", `layoutbench() { "$NODE" "$BINARY" "$@"; }; ${script}`],
    options,
  );

const HEAVY = [
  ...["@duckdb/node-api", "@observablehq/plot", "@viz-js/viz", "dockerode", "hive-driver"],
  ...["linkedom", "listr2", "mysql2", "pg", "testcontainers"],
];

test.each([
  [["--help"], []],
  [["list"], []],
  [["buckets", "--engine", "starrocks", "--raw-size", "300GB", "--nodes", "12"], []],
  [["inspect", PLAN], []],
  [
    ["run", ...TINY_RUN],
    ["@duckdb/node-api", "@observablehq/plot", "@viz-js/viz", "linkedom"],
  ],
])("%j loads the heavy libraries %j", (args, expected) => {
  const lister = new URL("list-modules.js", import.meta.url).href;
  const { status, stderr, output } = spawnSync(process.execPath, ["--import", lister, BINARY, ...args], {
    ...options,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  expect(status, stderr).toBe(0);
  const loaded = (name) => output[3].includes(`/node_modules/${name}/`);
  expect(["commander", ...HEAVY].filter(loaded)).toEqual(["commander", ...expected]);
  expect(output[1] + stderr).not.toMatch(/[^\P{Cc}\n]/u);
});

test.each(["12.22.9", "20.9.0"])("Node %s is told what is needed", (version) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, "node", { value: "${version}" })`;
  expect(spawnSync(process.execPath, ["--import", pretend, BINARY, "list"], options)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(`needs Node 20.19 or later, and this is ${version}.`),
  });
});

describe("output", () => {
  const LARGE = "layoutbench skew examples/shop/orders.csv --key order_id --buckets 50000 --engine spark --json";

  test("reaches a slow reader whole", () => {
    // The reader waits after the first byte, so the pipe is full when the command has finished.
    const { status, stdout } = shell(`${LARGE} | { read -rn1 first; sleep 0.3; printf %s "$first"; cat; }`);
    expect([status, JSON.parse(stdout).bucketRows.length]).toEqual([0, 50_000]);
  });

  test("ends quietly when the reader has gone", () => {
    const { status, stdout, stderr } = shell(`${LARGE} | head -1`);
    expect([status, stdout]).toEqual([0, "{\n"]);
    expect(stderr).not.toMatch(/EPIPE|error|cannot/i);
  });

  test.runIf(existsSync("/dev/full"))("that cannot be written fails the command", () => {
    expect(shell("layoutbench --version > /dev/full")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^Cannot write to standard output: ENOSPC/),
    });
  });

  test.runIf(process.platform === "linux").each([
    ["", true],
    ["NO_COLOR=1", false],
  ])("on a terminal, with %j, has escape codes: %s", (variable, escapes) => {
    const generate = `"$NODE" "$BINARY" generate --scale 0.01 --table store --out "${join(cwd, "data")}"`;
    const { status, stdout } = spawnSync(
      "script",
      ["-qec", `TERM=xterm ${variable} ${generate}`, "/dev/null"],
      options,
    );
    expect([status, stdout.includes("\x1b")], stdout).toEqual([0, escapes]);
  });
});
