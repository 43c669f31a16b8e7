import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { dbms as postgres } from "../../src/engines/postgres/server/dbms.ts";
import { startServers } from "../../src/engines/row-servers/server-set.ts";
import { holdings, localRequest, newContext, signal } from "../engines/row-servers/support.ts";
import { cli, readRecord, readResults } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const SMALL = ["--rows", "2000", "--task-size", "100000", "--workers", "2"];

test("on the user's server it asks first, checks every group, and leaves nothing", async () => {
  const set = await startServers(postgres, localRequest(), newContext());
  onTestFinished(() => set.stop());
  const { coordinator } = set;
  const { port, user, password } = coordinator.peer;
  const out = join(tempFolder(), "run");
  const args = ["extract", "--url", `postgres://${user}@127.0.0.1:${port}`, ...SMALL, "--rounds", "1", "--out", out];
  const env = { LAYOUTBENCH_PASSWORD: password };

  const unasked = await cli(args, { env });
  expect([unasked.code, existsSync(out)]).toEqual([2, false]);
  expect(unasked.stderr).toMatch(/will create 1 database.*Add --yes/s);

  const { code, stdout, stderr } = await cli([...args, "--yes", "--json"], { env });
  expect(code, stdout + stderr).toBe(0);
  const { results } = JSON.parse(stdout);
  expect(results.map(({ status }) => status)).toEqual(Array(45).fill("ok"));
  const sparse = results.filter(({ group }) => group === "sparse-example");
  expect(sparse.find(({ strategy }) => strategy === "horizontal")).toMatchObject({ rows: 200, tasks: 100, rounds: 1 });
  for (const secret of [password, `127.0.0.1:${port}`]) expect(JSON.stringify(readRecord(out))).not.toContain(secret);
  const ours = "SELECT datname FROM pg_database WHERE datname LIKE 'layoutbench\\_%'";
  expect(await coordinator.ask(ours, signal)).toEqual([]);
});

test("a server that dies and then Ctrl-C on the next keep the finished rounds, and leave nothing running", async () => {
  const { cacheFolder, env } = localRequest();
  const out = join(tempFolder(), "run");
  const interrupt = new AbortController();
  const engines = ["--engine", "postgres", "--engine", "mariadb"];
  const running = cli(["extract", ...engines, ...SMALL, "--group", "activity", "--rounds", "500", "--out", out], {
    env: { ...env, LAYOUTBENCH_CACHE: cacheFolder },
    signal: interrupt.signal,
  });
  onTestFinished(async () => {
    interrupt.abort();
    await running;
  });
  async function afterTwoRounds(engine) {
    const cells = () => readRecord(out).cells.filter(({ target }) => target === engine);
    const rounds = async () => Math.min(...cells().map(({ samples }) => samples.length));
    await expect.poll(rounds, { interval: 20 }).toBeGreaterThan(1);
    return holdings(cacheFolder);
  }

  const postgres = await afterTwoRounds("postgres");
  process.kill(postgres.servers[0], "SIGKILL");
  const mariadb = await afterTwoRounds("mariadb");
  interrupt.abort(new Error("Interrupted."));

  const { code, stdout } = await running;
  expect([code, stdout]).toEqual([130, expect.stringMatching(/was interrupted.*The engine failed/s)]);
  expect(readResults(out).map(({ status, rounds }) => [status, rounds > 1])).toEqual(Array(10).fill(["ok", true]));
  await expect.poll(() => [...postgres.left(), ...mariadb.left()]).toEqual([]);
  expect(readdirSync(join(cacheFolder, "work"))).toEqual([]);
});
