import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const unverifiedAdvice = () => tempFolder({ "advice.json": "{}" });

test("the help's example publishes every run under results/, and passes over advice without one", async () => {
  const folders = readdirSync("results").map((name) => join("results", name));
  const { code, stdout, stderr } = await cli([
    "publish",
    ...folders,
    unverifiedAdvice(),
    "--out",
    join(tempFolder(), "site"),
    "--json",
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("it holds advice, and no run")]);
  expect(JSON.parse(stdout).runs.length).toBeGreaterThanOrEqual(folders.length);
});

test("without any run there is nothing to publish", async () => {
  const result = await cli(["publish", unverifiedAdvice(), "--out", join(tempFolder(), "site")]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("--verify") });
});
