import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { checkNewFolder } from "../../src/common/output.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const json = async (args, options) => JSON.parse((await cli([...args, "--json"], options)).stdout);

test("ddl needs no engine", async () => {
  const { code, stdout } = await cli(["ddl", "return-rate", "--engine", "spark", "--layout", "colocated"], {
    env: { PATH: "" },
  });
  expect(code).toBe(0);
  expect(stdout).toMatch(/-- Layout: unbucketed.*-- Layout: colocated.*CLUSTERED BY \(`ss_item_sk`\) INTO 13 BUCKETS/s);
});

test("ddl does not end in the comment on an unsupported layout", async () => {
  const path = join(tempFolder(), "scenario.yaml");
  const layouts = { plain: {}, growing: { tables: { item: { bucketSize: "1GB" } } } };
  writeFileSync(
    path,
    JSON.stringify({ dataset: { generator: "retail" }, queries: { q: { sql: "SELECT count(*) FROM item" } }, layouts }),
  );
  const { stdout, stderr } = await cli(["ddl", path, "--engine", "doris"]);
  expect(stdout, stderr).toMatch(/-- Unsupported: .*-- Layout: plain.*;\s*$/s);
});

test("generate writes a folder per table, and reuses it", async () => {
  const out = tempFolder();
  const args = [
    "generate",
    "--out",
    out,
    "--scale",
    "0.01",
    "--format",
    "csv",
    "--skew",
    "customer=0.3",
    "--table",
    "item",
    "reason",
  ];
  expect((await json(args)).tables.map(({ name, reused }) => [name, reused])).toEqual([
    ["item", false],
    ["reason", false],
  ]);
  expect(readdirSync(join(out, "item")).filter((file) => file.endsWith(".csv"))).toHaveLength(1);
  expect((await json(args)).tables.map(({ reused }) => reused)).toEqual([true, true]);
});

test.each(["", "missing/.."])("--out %j is the working folder, whose files stay", (out) => {
  expect(() => checkNewFolder(out)).toThrow("it is not empty");
});

test("init shows no control character of a file's names", async () => {
  const folder = tempFolder({ "a.csv": "id,\u001b[2Jn\n1,2\n" });
  const { stdout } = await cli(["init", folder, "--out", join(tempFolder(), "s.yaml")]);
  expect(stdout).toContain("id BIGINT,  [2Jn BIGINT");
});

test("list names the scenarios and the engines", async () => {
  const { scenarios, engines, rowStores } = await json(["list"]);
  expect(rowStores.map(({ name }) => name)).toEqual(["mariadb", "postgres"]);
  expect(scenarios.map(({ name }) => name)).toContain("return-rate");
  expect(engines.map(({ name }) => name)).toEqual(expect.arrayContaining(["spark", "duckdb"]));
});

test("doctor says what is missing and what a run would use", async () => {
  const report = await json(["doctor"], {
    env: { PATH: tempFolder(), JAVA_HOME: "", DOCKER_HOST: `unix://${tempFolder()}/none.sock` },
  });
  expect(report.defaultEngine).toBe("duckdb");
  expect(report.rowStores.map(({ name }) => name)).toEqual(["mariadb", "postgres"]);
  expect(report.engines.find(({ name }) => name === "spark")).toMatchObject({
    available: false,
    fix: expect.stringContaining("Java"),
  });
});

test.each(createProgram({}).commands.map((command) => command.name()))("%s --help has an example", async (name) => {
  expect(await cli([name, "--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`Example:\n  layoutbench ${name}`),
  });
});
