import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startStandIn } from "../stand-ins/cluster.ts";
import { cli, readRecord } from "../support/cli.ts";
import { filesUnder, tempFolder } from "../support/folders.ts";

test("on the user's cluster: asks first, then checks, verifies, and leaves only what was there", async () => {
  using standIn = await startStandIn("doris");
  const { catalog, statements } = standIn.frontEnd;
  await catalog.createDatabase("shop");
  await catalog.duck(`CREATE TABLE shop.orders AS SELECT i AS id, i % 5000 AS user_id FROM range(20000) t(i);
    CREATE TABLE shop.visits AS SELECT i AS id, i % 5000 AS visitor FROM range(20000) t(i)`);
  const workload = tempFolder({
    "q.sql": "SELECT sum(o.id), sum(v.id) FROM orders o JOIN visits v ON o.user_id = v.visitor",
  });
  const out = join(tempFolder(), "advice");
  const args = ["advise", workload, "--url", standIn.url, "--database", "shop", "--out", out];

  const unasked = await cli(args);
  expect([unasked.code, unasked.stderr]).toEqual([2, expect.stringContaining("Add --yes")]);
  expect(statements.filter((sql) => /count\(|^CREATE/i.test(sql))).toEqual([]);

  const { code, stdout, stderr } = await cli([...args, "--yes", "--verify", "--rounds", "0"]);
  expect(code, stderr).toBe(0);
  const { whatIf, verification } = JSON.parse(readFileSync(join(out, "advice.json"), "utf8"));
  expect(whatIf).toMatchObject({ state: "checked", keys: [{ verdict: "used" }, { verdict: "used" }] });
  expect(verification.total.measured.saved).toBeGreaterThan(0);
  expect(stdout).toContain("Predicted beside measured");
  expect(readRecord(join(out, "run")).state).toBe("complete");
  expect([...catalog.databases.keys()]).toEqual(["shop"]);
  expect(filesUnder(out).filter((file) => readFileSync(file, "utf8").includes(new URL(standIn.url).host))).toEqual([]);

  writeFileSync(join(workload, "failing.sql"), "SELECT no_such_function(id) FROM orders");
  const failed = await cli([...args.with(-1, tempFolder()), "--yes", "--no-what-if", "--verify", "--rounds", "0"]);
  expect(failed.code, failed.stderr).toBe(1);
  expect(failed.stdout).toMatch(/the\s+advice\s+is\s+not\s+the\s+cause.*no_such_function/s);
});

test.each([
  [[], { nodes: 2, cores: 32 }],
  [["--nodes", "5"], { nodes: 5, cores: 80 }],
])("the size of the user's cluster is the default: %j", async (more, expected) => {
  using standIn = await startStandIn("doris", { nodes: 2 });
  const { catalog } = standIn.frontEnd;
  await catalog.createDatabase("shop");
  await catalog.duck("CREATE TABLE shop.orders AS SELECT i AS id FROM range(100) t(i)");
  const workload = tempFolder({ "q.sql": "SELECT count(*) FROM shop.orders" });
  const quiet = ["--yes", "--no-what-if", "--json", "--out", join(tempFolder(), "advice")];
  const { stdout } = await cli(["advise", workload, "--url", standIn.url, ...quiet, ...more]);
  expect(JSON.parse(stdout)).toMatchObject({ cluster: expected, notes: [] });
});
