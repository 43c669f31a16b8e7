import { existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { waitFor } from "../../../src/cluster/waiting.ts";
import { EngineFailure, InputError } from "../../../src/common/errors.ts";
import { scrubber } from "../../../src/common/scrub.ts";
import { databaseName, newRunId } from "../../../src/engines/database-name.ts";
import { operatorsOf } from "../../../src/engines/facts.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { ThriftSession } from "../../../src/engines/spark/thrift-session.ts";
import { open } from "../../advisor/tables/support.ts";
import { workplace } from "../../faults/engine-support.ts";
import { filesUnder, tempFolder } from "../../support/folders.ts";
import { expectSameSkew, expectSampledJoin, scenarioFile, TABLES } from "../server-tables.ts";
import * as harness from "./harness.ts";
import { PASSWORD, startUserServer, USER } from "./user-server.ts";

const { loadLayout, never } = harness;
const root = tempFolder();
const cacheFolder = tempFolder();
const shared = tempFolder({ "theirs.txt": "" });
const server = await startUserServer(root);
afterAll(() => server.stop());

const sources = await harness.makeSources(tempFolder(), {
  sales: harness.RETAIL.sales,
  "Odd Names": `SELECT 1 AS "Größe, 名", TIMESTAMP '2024-03-31 02:30:00.123456' AS moment`,
});
const PER_ITEM = "SELECT max(n) FROM (SELECT count(*) AS n FROM sales GROUP BY item)";
const THEIRS = ["default", "layoutbench_notes", "shop"];
await server.run("CREATE DATABASE shop");
await server.run("CREATE DATABASE layoutbench_notes");
await server.run("CREATE TABLE shop.sales USING parquet AS SELECT 42 AS id");
const theirSettings = await server.run("SET");

const secure = (options = "") => `spark://${USER}@127.0.0.1:${server.ports.thrift}?ca=${server.ca}${options}`;
const plain = (options = "") => `jdbc:hive2://127.0.0.1:${server.plain.port}/default;user=${USER}${options}`;
const request = (url, rest = {}) => ({ url, nodes: 1, cacheFolder, env: { LAYOUTBENCH_PASSWORD: PASSWORD }, ...rest });
const databases = async () => (await server.run("SHOW DATABASES")).flat().sort();

async function start(url, rest = {}) {
  const notices = [];
  const context = harness.context({ notice: (text) => notices.push(text) });
  const cluster = await spark.start(request(url, rest), context);
  onTestFinished(() => cluster.stop());
  const load = (number, tables, settings) =>
    loadLayout(cluster, sources, databaseName(context.id, number), tables, settings);
  return { cluster, load, notices, id: context.id };
}

async function rest(path) {
  const applications = `http://127.0.0.1:${server.ports.ui}/api/v1/applications`;
  const [{ id }] = await (await fetch(applications)).json();
  return (await fetch(`${applications}/${id}/${path}`)).json();
}
const untilJobs = (running) =>
  waitFor("jobs", async () => (await rest("jobs?status=running")).length > 0 === running, { timeoutMs: 60_000 });

const opening = vi.spyOn(ThriftSession, "open");
async function heldSessions() {
  const opened = opening.mock.settledResults.filter(({ type }) => type === "fulfilled");
  return (await Promise.all(opened.map(({ value }) => server.holds(value)))).filter(Boolean).length;
}

afterEach(async () => {
  expect(await databases()).toEqual(THEIRS);
  expect(await server.run("SELECT * FROM shop.sales")).toEqual([["42"]]);
  expect(await server.run("SET")).toEqual(theirSettings);
  expect(readdirSync(server.warehouse).sort()).toEqual(["layoutbench_notes.db", "shop.db"]);
  expect(readdirSync(shared)).toEqual(["theirs.txt"]);
  expect(existsSync(join(cacheFolder, "work")) ? readdirSync(join(cacheFolder, "work")) : []).toEqual([]);
});

test("uses TLS where the server has it, and verifies it", async () => {
  const bare = `hive2://${USER}@127.0.0.1:${server.ports.thrift}`;
  expect((await spark.check(request(secure()))).how).toMatch(/^Spark 4\.\S+; TLS$/);
  expect((await spark.check(request(bare))).reason).toMatch(/^TLS with the server failed/);
  expect((await spark.check(request(`${bare}?tls=unverified`))).how).toMatch(/; unverified TLS$/);
  expect((await spark.check(request(plain()))).how).toMatch(/; no TLS$/);
  expect((await spark.check(request(plain(";ssl=true")))).reason).toBe("The server offers no TLS.");
});

test.each([
  [secure(), { env: { LAYOUTBENCH_PASSWORD: "wrong" } }, /refused the user or the password/],
  [secure(), { env: {} }, /refused the user or the password/],
  [secure(`&folder=${join(shared, "missing")}`), {}, /folder in --url is missing/],
  [secure(`&ui=http://127.0.0.1:${server.ports.ui}/elsewhere`), {}, /does not answer as this server's web UI/],
  [`spark://127.0.0.1:${server.ports.ui}`, {}, /does not answer as a Thrift server/],
])("check refuses case %#", async (url, rest, reason) => {
  expect((await spark.check(request(url, rest))).reason).toMatch(reason);
});

test("a wrong password is named as such, and never repeated", async (context) => {
  const env = { LAYOUTBENCH_PASSWORD: "hunter2#wrong", LAYOUTBENCH_DEBUG: "1" };
  const { code, text } = await workplace(context).start(["run", "s.yaml", "--url", secure(), "--yes"], { env }).ended;
  expect([code, text]).toEqual([2, expect.stringContaining("refused the user or the password")]);
  expect(text).not.toContain("hunter2");
});

test("measures in its own databases, session and pool, and stores nothing private", async () => {
  const { cluster, load } = await start(secure(), { resourceGroup: "bench pool" });
  expect(cluster).toMatchObject({ nodes: 1, notes: [], topology: expect.stringContaining("2 cores") });
  const unbucketed = await load(1, { sales: {} }, { "spark.sql.shuffle.partitions": 3 });
  const odd = { hash: ["Größe, 名"], buckets: 2 };
  const bucketed = await load(2, { sales: { hash: ["item"], buckets: 4 }, "Odd Names": odd });
  expect(await bucketed.query(PER_ITEM)).toEqual([["40"]]);
  expect(await bucketed.query("SELECT * FROM `Odd Names`")).toEqual(sources["Odd Names"].values);
  expect((await unbucketed.facts(PER_ITEM)).shuffleBytes).toBeGreaterThan(1000);
  expect(await bucketed.facts(PER_ITEM)).toMatchObject({ shuffleBytes: 0, rowsScanned: 20_000, gaps: [] });
  expect((await rest("stages?status=complete"))[0].schedulingPool).toBe("bench pool");

  const storage = await bucketed.storage("sales");
  expect(storage.bucketRows.reduce((a, b) => a + b)).toBe(20_000);
  const evidence = Object.values(await bucketed.session.probe(PER_ITEM, never));
  const stored = scrubber(cluster.privateText)(
    [...evidence, storage.definition, USER, PASSWORD, "127.0.0.1"].join(" "),
  );
  expect(stored).toContain("file:<warehouse>/layoutbench_");
  expect(stored).not.toContain("file:/");
  expect(stored).toMatch(/<user> <password> <host>$/);

  const design = spark.design({ database: "shop", tables: [], settings: {} });
  await expect(cluster.open(design, never)).rejects.toThrow(/not a database that layoutbench made/);
  await cluster.stop();
  expect(cluster.failure.aborted).toBe(false);
});

test("no session stays on the server, whatever the tables' names and however the run ends", async () => {
  opening.mockClear();
  const { cluster, load } = await start(plain());
  await load(1, {});
  await load(2, {});
  await (await load(3, { "Odd Names": {} })).session.addClient(never);
  await cluster.ping(never);
  expect(await heldSessions()).toBe(6);
  // As when the run is killed. Spark cannot close the two sessions with the view by itself.
  server.plain.cut();
  await expect.poll(heldSessions).toBe(2);
  await cluster.stop();
  await expect.poll(heldSessions).toBe(0);
});

test("loads through a shared folder, and without the REST API still has the plan", async () => {
  const otherName = join(root, "mount");
  symlinkSync(shared, otherName);
  const { cluster, load } = await start(plain(`;ui=none;folder=${shared};serverFolder=file://${otherName}`));
  const { facts, loads, query } = await load(1, { sales: {} });
  expect(readdirSync(shared)).toHaveLength(2);
  expect(await query("SELECT * FROM sales ORDER BY ticket")).toEqual(sources.sales.values);
  expect(loads.sales.shuffleBytes).toBeNull();
  const found = await facts(PER_ITEM);
  expect(found).toMatchObject({ shuffleBytes: null, rowsScanned: null, gaps: [expect.stringContaining("ui=none")] });
  expect(operatorsOf(found, "exchange").map(({ distribution }) => distribution)).toEqual(["gather", "hash"]);
  await cluster.stop();
});

test("a server that does not see the folder is refused before any load", async () => {
  mkdirSync(join(root, "another"));
  const error = await start(plain(`;folder=${shared};serverFolder=${join(root, "another")}`)).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/cannot read the folder .* serverFolder=PATH/);
});

test("a lost connection fails the cluster, ends its query, and its databases are still dropped", async () => {
  const { cluster, load, notices } = await start(plain());
  const running = (await load(1, {})).query(harness.ENDLESS).catch((error) => error);
  await untilJobs(true);
  server.plain.cut();
  expect(await running).toBeInstanceOf(EngineFailure);
  expect(cluster.failure.aborted).toBe(true);
  await cluster.stop();
  await untilJobs(false);
  expect(notices).toEqual([]);
});

test("an abort in the middle of a load leaves nothing", async () => {
  const { cluster, load } = await start(secure());
  const { session } = await load(1, {});
  const controller = new AbortController();
  const table = { name: "sales", columns: sources.sales.columns, hash: ["item"], buckets: 300, replicas: 1 };
  const loading = session.load(table, sources.sales, controller.signal).catch((error) => error);
  const writing = () =>
    readdirSync(server.warehouse, { recursive: true }).some((name) => /attempt_.*parquet/.test(name));
  await waitFor("files to be written", writing, { timeoutMs: 60_000, intervalMs: 10 });
  controller.abort(new Error("interrupted"));
  expect(await loading).toBe(controller.signal.reason);
  await cluster.stop();
  await untilJobs(false);
});

test("kept databases and a killed run's files are leftovers, and nothing else is", async () => {
  const { cluster, load, id } = await start(secure(), { keep: true });
  await load(1, { "Odd Names": {} });
  await cluster.stop();
  expect(cluster.kept.join("\n")).toContain(id);
  const files = databaseName(newRunId(0), "ready");
  mkdirSync(join(shared, files, "source-1"), { recursive: true });

  const leftovers = await spark.server.leftovers(request(secure(`&folder=${shared}`)), never);
  expect(leftovers.databases).toEqual([files, databaseName(id, 1)]);
  await expect(leftovers.drop("shop")).rejects.toThrow(/not a database that layoutbench made/);
  for (const database of leftovers.databases) await leftovers.drop(database);
});

test("tables on the server are sampled, laid out and counted there, and only read", async () => {
  const source = join(server.warehouse, "big.db");
  const files = () => filesUnder(source).map((file) => [file, statSync(file).mtimeMs]);
  await server.run("CREATE DATABASE big");
  try {
    const orders = TABLES.orders.replace("AS TIMESTAMP", "AS TIMESTAMP_NTZ");
    await server.run(`CREATE TABLE big.orders USING parquet AS ${orders}`);
    await server.run(
      `CREATE TABLE big.users USING parquet AS SELECT *, array(id) AS tags FROM (${TABLES["the-users"]})`,
    );
    const before = files();
    const options = { env: { LAYOUTBENCH_PASSWORD: PASSWORD } };
    // No file is sent, so a folder that is missing does no harm.
    const url = secure(`&folder=${join(shared, "missing")}`);
    const scenario = scenarioFile({ from: "spark_catalog.big.users", bonus: "pmod(id, 4)" });
    const { stderr, ddl, everything } = await expectSampledJoin(url, options, scenario);
    expect(stderr).toMatch(/3 databases .* up to about \d/);
    expect(ddl).toMatch(/FROM `spark_catalog`.`big`.`users`\nWHERE md5.*`bonus` BIGINT/s);
    for (const secret of [USER, PASSWORD, "127.0.0.1", "file:/"]) expect(everything).not.toContain(secret);

    await expectSameSkew("spark", url, options, ["id", "customer --type customer=BIGINT", "note,day,price,moment"]);
    expect(files()).toEqual(before);
  } finally {
    await server.run("DROP DATABASE big CASCADE");
  }
});

test("the advisor reads a table's layout and figures", async () => {
  await server.run("CREATE DATABASE big");
  const reader = await spark.server.readTables(request(secure()), never);
  try {
    const layout = "PARTITIONED BY (size) CLUSTERED BY (customer) SORTED BY (day) INTO 2 BUCKETS";
    await server.run(`CREATE TABLE big.orders USING parquet ${layout} AS ${TABLES.orders}`);
    const access = { open: async () => ({ reader, dialect: spark.dialect, signal: never }), async confirmScan() {} };
    const tables = await open({ kind: "server", server: access }, ["big.orders"]);
    expect(tables.list).toMatchObject([
      { rows: 5000, partitions: 7, current: { hash: ["customer"], buckets: 2, sort: ["day"] } },
    ]);
    // A local master has one executor, its driver.
    expect(await reader.nodeCores(never)).toEqual([expect.any(Number)]);
    expect(await tables.statistics("orders", "customer")).toMatchObject({ nullShare: 0.2, range: [0, 399] });
    expect((await tables.statistics("orders", "day")).range).toEqual([19737, 19796]);
    const shares = ['"id" < 500', "no_such(id)"].map((sql) => tables.matchingShare("orders", [sql]));
    expect(await Promise.all(shares)).toEqual([0.1, null]);
    expect((await tables.distinct("orders", ["size", "day"])) / 420).toBeCloseTo(1, 0.5);
  } finally {
    reader.close();
    await server.run("DROP DATABASE big CASCADE");
  }
});
