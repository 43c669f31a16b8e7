import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { EngineFailure } from "../../src/common/errors.ts";
import { databaseName } from "../../src/engines/database-name.ts";
import { dbms as mariadb } from "../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../src/engines/postgres/server/dbms.ts";
import { checkServers, startServers } from "../../src/engines/row-servers/server-set.ts";
import { settingOfShard } from "../engines/row-servers/support.ts";
import { cli, readRecord, readResults, testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { importMariadb, importPostgres } from "./row-store-images.ts";
import { clean, docker, harness, imageName, namesOf, startContext } from "./support.ts";

const requestFor = (image, more) => ({
  nodes: 1,
  cacheFolder: tempFolder(),
  env: process.env,
  images: [image],
  ...more,
});

test.each([
  [undefined, "postgres:17"],
  ["16.4", "postgres:16.4"],
])("where a runtime answers, version %s means %s", async (version, image) => {
  expect((await checkServers(postgres, requestFor("", { images: undefined, version }))).how).toContain(`${image} on `);
});

const image = imageName("postgres");
beforeAll(() => importPostgres(image));

test("a run on three shards in containers joins there", async () => {
  const out = join(tempFolder(), "run");
  const only = ["--layout", "by-item", "--query", "year-cohort", "--scale", "0.01", "--rounds", "0", "--out", out];
  const where = ["--engine", "postgres", "--nodes", "3", "--image", image];
  const { code, stdout, stderr } = await cli(["run", "line-join", ...where, ...only]);
  expect(code, stdout + stderr).toBe(0);
  expect(readRecord(out).targets[0].topology).toMatch(/^1 coordinator and 3 shards in containers/);
  expect(readResults(out).at(-1)).toMatchObject({ layout: "by-item", status: "ok", expectation: "met" });
});

test("extract runs in a container, which --keep leaves for clean", async () => {
  const small = ["--rows", "2000", "--group", "activity", "--rounds", "0", "--out", join(tempFolder(), "run")];
  const where = ["--engine", "postgres", "--containers", "--image", image, "--keep"];
  // In a process of its own, as clean spares the containers of one that still runs.
  const binary = join(import.meta.dirname, "../../bin/layoutbench.js");
  const { code, stdout, stderr } = await harness([binary, "extract", ...where, ...small], {
    LAYOUTBENCH_CACHE: testCache,
  }).ended;
  const [, id] = stderr.match(/docker exec layoutbench-(\w+)-server cat/) ?? [];
  expect(code, stdout + stderr).toBe(0);
  expect(await namesOf(id)).toEqual(["layoutbench-ID", "layoutbench-ID-server"]);
  await clean(["--kept"]);
  expect(await namesOf(id)).toEqual([]);
});

test("PostgreSQL's coordinator reaches its shards, and a dead shard fails them all", async () => {
  const context = startContext();
  const set = await startServers(postgres, requestFor(image, { nodes: 2 }), context);
  expect(set.topology).toMatch(/^1 coordinator and 2 shards in containers, on /);
  const before = await set.links.sentBytes();
  expect(await settingOfShard(set, 1, "restart_after_crash")).toBe("off");
  expect(await set.links.sentBytes()).toBeGreaterThan(before);

  const { host, password } = set.shards[1].peer;
  const container = docker.getContainer(host);
  const details = await container.inspect();
  expect(JSON.stringify(details)).not.toContain(password);
  expect(details.NetworkSettings.Ports["5432/tcp"]).toMatchObject([{ HostIp: "127.0.0.1" }]);
  const connection = await set.shards[1].connect(undefined, context.signal);
  const waiting = connection.run("SELECT pg_sleep(600)", context.signal).catch((error) => error);
  await container.kill();
  expect(await waiting).toBeInstanceOf(EngineFailure);
  expect(set.failure.reason.message).toMatch(/^PostgreSQL shard 2 exited with code 137.*ready to accept connections/s);
  await set.stop();
  expect(await namesOf(context.id)).toEqual([]);
});

test("MariaDB loads and reads in a container, and can be kept", async () => {
  const own = imageName("mariadb");
  onTestFinished(await importMariadb(own));
  const context = startContext();
  const { signal, id } = context;
  const server = await startServers(mariadb, requestFor(own, { keep: true }), context);
  const { product, coordinator } = server;
  const settings = Object.fromEntries(await coordinator.ask(coordinator.protocol.sql.settings, signal));
  expect({ product, ...settings }).toMatchObject({ product: "MariaDB", max_connections: "300", local_infile: "ON" });
  await coordinator.createDatabase(databaseName(id, 0), signal);
  const connection = await coordinator.connect(databaseName(id, 0), signal);
  await connection.query("CREATE TABLE t (id BIGINT)", signal);
  await connection.load("t", ["id"], [[["9007199254740993"]]], signal);
  expect(await connection.query("SELECT id FROM t", signal)).toEqual([["9007199254740993"]]);
  await server.stop();
  expect(server.kept[1]).toContain(`docker exec layoutbench-${id}-server cat `);
  expect(await namesOf(id)).toEqual(["layoutbench-ID", "layoutbench-ID-server"]);
});
