import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { EngineFailure } from "../../../src/common/errors.ts";
import { databaseName, newRunId } from "../../../src/engines/database-name.ts";
import { TooManyRows } from "../../../src/engines/engine.ts";
import { dbms as mariadb } from "../../../src/engines/mariadb/dbms.ts";
import { dbms as postgres } from "../../../src/engines/postgres/server/dbms.ts";
import { ROW_STORES } from "../../../src/engines/registry.ts";
import { ConnectionLost } from "../../../src/engines/row-servers/connection.ts";
import { startServers } from "../../../src/engines/row-servers/server-set.ts";
import { cli } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { holdings, killConnection, localRequest, newContext, signal } from "./support.ts";

const CASES = [
  {
    product: mariadb,
    scheme: "mysql",
    slow: "SELECT SLEEP(600)",
    many: (count) => `SELECT seq, REPEAT('x', 100) FROM seq_1_to_${count}`,
    running: (id) => `SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = ${id} AND COMMAND = 'Query'`,
  },
  {
    product: postgres,
    scheme: "postgres",
    slow: "SELECT pg_sleep(600)",
    many: (count) => `SELECT generate_series(1, ${count}), repeat('x', 100)`,
    running: (id) => `SELECT 1 FROM pg_stat_activity WHERE pid = ${id} AND state = 'active'`,
  },
];
const AWKWARD = ["", "\\N", "NULL", "a\tb\r\nc\\", "it's \"so\" ? $1 '' \\'", "😀 é 漢", "\\.", null];
const failureOf = (work) =>
  work.then(
    () => undefined,
    (error) => error,
  );

// One server of our own, which also plays the user's.
describe.each(CASES)("$product.title", ({ product, scheme, slow, many, running }) => {
  const store = ROW_STORES.find(({ name }) => name === product.name);
  const { columnType: type, tableOptions = "" } = store;
  const home = tempFolder({ ".my.cnf": "[mysqld]\nno-such-option\n" });
  const own = localRequest({ env: { HOME: home, MYSQL_HOME: home, PGDATA: home, PGOPTIONS: "--no-such-option" } });
  let [set, theirs, server, database, watcher] = [];
  const connect = () => server.coordinator.connect(database, signal);
  const isRunning = async ({ id }) => (await watcher.query(running(id), signal)).length > 0;
  const databases = async () => (await set.coordinator.ask(set.coordinator.protocol.sql.databases, signal)).flat();

  beforeAll(async () => {
    set = await startServers(product, own, newContext());
    const { port, password } = set.coordinator.peer;
    theirs = { ...own, url: `${scheme}://127.0.0.1:${port}`, env: { LAYOUTBENCH_PASSWORD: password } };
    server = await store.start(theirs, newContext());
    database = databaseName(newRunId(), 0);
    await server.coordinator.createDatabase(database, signal);
    watcher = await connect();
    await watcher.query(
      `CREATE TABLE t (id ${type("BIGINT")} PRIMARY KEY, note ${type("VARCHAR")})${tableOptions}`,
      signal,
    );
  });
  afterAll(async () => {
    await server?.stop();
    await set?.stop();
  });

  test("itself ends a query at its limit, which a later and longer one does not lift", async () => {
    const connection = await connect();
    for (const seconds of [1, 3600]) await connection.limitQueries(seconds, signal);
    await expect(connection.query(slow, signal)).rejects.toThrow(/statement.time/);
    connection.close();
  });

  if (product === mariadb)
    test("gives every row where the server limits a SELECT", async () => {
      await set.coordinator.ask("SET GLOBAL sql_select_limit = 2", signal);
      onTestFinished(() => set.coordinator.ask("SET GLOBAL sql_select_limit = DEFAULT", signal));
      expect(await (await connect()).query(many(5), signal)).toHaveLength(5);
    });

  if (product === postgres)
    test("keeps the name of the user's database out of what is stored", async () => {
      const { privateText, stop } = await store.start({ ...theirs, url: `${theirs.url}/${database}` }, newContext());
      await stop();
      expect(privateText.get(database)).toBe("<database>");
    });

  test("says what it is and what was changed, and keeps the password to itself", async () => {
    expect(server).toMatchObject({ product: product.title, version: set.version });
    const { coordinator } = server;
    expect(await coordinator.ask(coordinator.protocol.sql.settings, signal)).toContainEqual(["max_connections", "300"]);
    expect(set.notes[0]).toContain("max_connections=300");
    const { password } = set.coordinator.peer;
    expect([set, server].map(({ privateText }) => privateText.get(password))).toEqual(["<password>", "<password>"]);
    const { servers, folders } = holdings(own.cacheFolder);
    expect(readFileSync(`/proc/${servers[0]}/cmdline`, "utf8")).not.toContain(password);
    expect(readdirSync(join(folders[0], ".."))).not.toContain("secret");
  });

  test.each(product === mariadb ? ["OFF", "ON"] : ["ON"])(
    "loads all rows exactly or none (bulk path %s)",
    async (bulk) => {
      if (product === mariadb) await watcher.query(`SET GLOBAL local_infile = ${bulk}`, signal);
      const connection = await connect();
      const load = (batches) => connection.load("t", ["id", "note"], batches, signal);
      await connection.query("DELETE FROM t", signal);
      const rows = AWKWARD.map((note, index) => [String(2n ** 53n + BigInt(index)), note]);
      expect(await load([rows.slice(0, 3), [], rows.slice(3)])).toBe(rows.length);
      expect(await load([])).toBe(0);
      for (const bad of [["x", ""], ["2", "y".repeat(256)], rows[0]]) {
        expect(await failureOf(load([[["1", "fine"]], [bad]]))).toBeInstanceOf(Error);
      }
      const broken = async function* () {
        yield [["1", "fine"]];
        await sleep(20);
        throw new Error("no more");
      };
      await expect(load(broken())).rejects.toThrow("no more");
      await expect(connection.load("missing", ["id"], [[["1"]]], signal)).rejects.toThrow("missing");
      const silent = async function* () {
        yield [["1", "fine"]];
        await new Promise(() => {});
      };
      await expect(connection.load("t", ["id", "note"], silent(), AbortSignal.timeout(100))).rejects.toThrow("timeout");

      await connection.analyze("t", signal);
      await expect(connection.analyze("missing", signal)).rejects.toThrow("missing");
      expect(await connection.query("SELECT * FROM t ORDER BY id", signal)).toEqual(rows);
    },
  );

  test("gives every type back as the text that went in", async () => {
    const values = {
      TINYINT: "-7",
      INTEGER: "12",
      "DECIMAL(20,2)": "123456789012345678.90",
      DOUBLE: "0.1",
      DATE: "2040-02-29",
      TIMESTAMP: "2040-02-29 23:59:58",
    };
    const names = Object.keys(values).map((_, index) => `c${index}`);
    const columns = Object.keys(values).map((each, index) => `${names[index]} ${type(each)}`);
    await watcher.query(`CREATE TABLE kinds (${columns})`, signal);
    await watcher.load("kinds", names, [[Object.values(values)]], signal);
    expect(await watcher.query("SELECT * FROM kinds", signal)).toEqual([Object.values(values)]);
  });

  test.each([1, 1000, 2501])("streams %i rows once each, and goes on", async (count) => {
    const ids = [];
    for await (const rows of watcher.stream(many(count), signal)) ids.push(...rows.map(([id]) => Number(id)));
    expect(ids).toEqual(Array.from({ length: count }, (_, index) => index + 1));
    expect(await watcher.query("SELECT 1", signal)).toEqual([["1"]]);
  });

  test("holds the server back for a slow reader, and stops it for one who leaves", async () => {
    const connection = await connect();
    let batches = 0;
    for await (const rows of connection.stream(many(1_000_000_000), signal)) {
      expect(rows.length).toBeLessThan(2000);
      await sleep(100);
      expect(await isRunning(connection)).toBe(true);
      if (++batches === 4) break;
    }
    expect(connection.closed).toBe(true);
    await expect.poll(() => isRunning(connection)).toBe(false);
  });

  test("cancels on the server, and the connection stays usable", async () => {
    const connection = await connect();
    await expect(connection.query(slow, AbortSignal.timeout(50))).rejects.toThrow("timeout");
    // PostgreSQL sends the error before it marks the connection as idle.
    await expect.poll(() => isRunning(connection)).toBe(false);
    await expect(connection.run(many(1_000_000_000), signal, { maxRows: 10 })).rejects.toThrow(TooManyRows);
    expect(await connection.query("SELECT 1", signal)).toEqual([["1"]]);
  });

  test("tells a lost connection from a failed statement", async () => {
    const [idle, busy, reading] = await Promise.all([connect(), connect(), connect()]);
    expect(await failureOf(idle.query("SELECT nothing", signal))).not.toBeInstanceOf(ConnectionLost);
    const waiting = failureOf(busy.query(slow, signal));
    const read = async () => {
      for await (const _ of reading.stream(many(1_000_000_000), signal));
    };
    const streaming = failureOf(read());
    await expect.poll(() => isRunning(busy)).toBe(true);
    for (const connection of [idle, busy, reading]) await killConnection(server.coordinator, database, connection);
    for (const error of [await waiting, await streaming, await failureOf(idle.query("SELECT 1", signal))]) {
      expect(error).toBeInstanceOf(ConnectionLost);
    }
    expect(server.failure.aborted).toBe(false);
  });

  test("lets nobody in without the password, and reads none from the driver's own variables", async () => {
    const { password } = set.coordinator.peer;
    const variables = {
      PGPASSWORD: password,
      MYSQL_PWD: password,
      PGOPTIONS: "--no",
      PGUSER: "no",
      PGDATABASE: "no",
      PGSSLMODE: "require",
      PGSSLNEGOTIATION: "direct",
      PGREPLICATION: "true",
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
    const reason = "The server refused the user or the password.";
    expect(await store.check({ ...theirs, env: {} })).toEqual({
      available: false,
      reason,
      fix: "Put the password in LAYOUTBENCH_PASSWORD.",
    });
    expect(await store.check({ ...theirs, env: { LAYOUTBENCH_PASSWORD: "wrong" } })).toMatchObject({ reason });
    expect((await store.check(theirs)).how).toBe(`${product.title} ${set.version}; no TLS`);
    expect((await store.check({ ...theirs, url: `${theirs.url}?tls=required` })).reason).toBe(
      "The server offers no TLS.",
    );
  });

  test("drops its own databases and no other, and clean finds a kept one", async () => {
    await set.coordinator.ask("CREATE DATABASE layoutbench_mine", signal);
    const before = await databases();
    const [first, second] = [0, 1].map((index) => databaseName(newRunId(), index));
    const run = await store.start(theirs, newContext());
    await run.coordinator.createDatabase(first, signal);
    await run.coordinator.connect(first, signal);
    await expect(run.coordinator.createDatabase("layoutbench_mine", signal)).rejects.toThrow(
      "not a database that layoutbench made",
    );
    await expect(run.coordinator.createDatabase(database, signal)).rejects.toThrow("exists");
    await run.stop();
    expect(await databases()).toEqual(before);

    const old = second.replace(/_.{7}/, `_${newRunId(0).slice(0, 7)}`);
    const kept = await store.start({ ...theirs, keep: true }, newContext());
    await kept.coordinator.createDatabase(old, signal);
    await kept.stop();
    const { stdout } = await cli(["clean", "--url", theirs.url, "--yes", "--json"], { env: theirs.env });
    expect(JSON.parse(stdout)).toMatchObject({ removed: [{ name: old }], left: [{ name: database }] });
    expect(await databases()).toEqual(before);
  });

  test("a dead server is a failure, with its log where it is ours", async () => {
    const ours = await set.coordinator.connect(undefined, signal);
    const errors = [ours, await connect()].map((connection) => failureOf(connection.query(slow, signal)));
    process.kill(holdings(own.cacheFolder).servers[0], "SIGKILL");
    expect(await Promise.all(errors)).toEqual([set.failure.reason, server.failure.reason]);
    expect(server.failure.reason).toBeInstanceOf(EngineFailure);
    // Where the end of the log begins depends on how many connections were logged, and some lines have no date.
    expect(set.failure.reason.message).toMatch(/was ended by SIGKILL. Its log ends:\n(.*\n)*\d{4}-/);
    expect(set.failure.reason.message).not.toContain(own.cacheFolder);
  });
});
