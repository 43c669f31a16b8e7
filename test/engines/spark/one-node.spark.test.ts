import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { unlessAborted } from "../../../src/cluster/waiting.ts";
import { cacheFolder } from "../../../src/common/cache.ts";
import { Duck, readParquet } from "../../../src/common/duckdb.ts";
import { InputError } from "../../../src/common/errors.ts";
import { TooManyRows } from "../../../src/engines/engine.ts";
import { operatorsOf } from "../../../src/engines/facts.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { groupsGone } from "../../cluster/processes.ts";
import * as harness from "./harness.ts";

const { loadLayout, never, returnRate } = harness;
// In the cache, so that it can share the installed Spark through a link.
mkdirSync(join(cacheFolder(), "engines"), { recursive: true });
const root = mkdtempSync(join(cacheFolder(), "spark's dätä, 100% "));
const byItem = { hash: ["item"], buckets: 13 };
const byDay = { partition: { column: "day", bounds: [100, 200, 300] } };
const NO_BROADCAST = { "spark.sql.autoBroadcastJoinThreshold": -1 };

const sources = await harness.makeSources(root, {
  ...harness.RETAIL,
  Order: `SELECT * FROM (VALUES
    (9007199254740993, 12345678901234567890.0123456789::DECIMAL(30,10), DATE '1500-02-28',
     TIMESTAMP '2021-03-14 02:30:00.123456', 'tab\t"q" \\ \${env:HOME} 日本', true, 0.1::FLOAT, 2.5::DOUBLE, -7::TINYINT),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  ) t("Big Id", "a.b", "select", "日時", "x\`y,(z)", flag, f, d, tiny)`,
  "販売 a.b`c": "SELECT 7 AS id",
  events: "SELECT i, TIMESTAMP '2020-01-01' + INTERVAL (i % 60) DAY AS moment FROM range(600) t(i)",
  nothing: "SELECT 1 AS id WHERE false",
});

/** An awkward cache path, a foreign time zone, and configuration that would break the run if it were read. */
function hostileRequest() {
  writeFileSync(join(root, "spark-defaults.conf"), "spark.sql.shuffle.partitions 7\n");
  writeFileSync(join(root, "hive-site.xml"), "not XML");
  writeFileSync(join(root, "core-site.xml"), "not XML");
  symlinkSync(join(cacheFolder(), "engines"), join(root, "engines"));
  const env = {
    ...process.env,
    SPARK_CONF_DIR: root,
    HADOOP_CONF_DIR: root,
    HIVE_CONF_DIR: root,
    TZ: "America/New_York",
  };
  return harness.request({ cacheFolder: root, env });
}

const cluster = await spark.start(hostileRequest(), harness.context());
const layouts = {};
beforeAll(async () => {
  layouts.plain = await loadLayout(cluster, sources, "plain", { sales: {}, returns: {}, item: {} });
  const bucketed = { sales: { ...byItem, ...byDay, sort: ["ticket"] }, returns: byItem, item: byItem };
  layouts.bucketed = await loadLayout(cluster, sources, "bucketed", bucketed, NO_BROADCAST);
});
afterAll(async () => {
  await cluster.stop();
  rmSync(root, { recursive: true });
});

function filesOf(database, table) {
  const folder = join(harness.workFolderOf(cluster), "warehouse", `${database}.db`, table);
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".parquet"));
  return names.sort().map((name) => join(folder, name));
}

async function columnByFile(database, table, column) {
  using duck = await Duck.open();
  const values = [];
  for (const file of filesOf(database, table)) {
    values.push((await duck.rows(`SELECT ${column} FROM ${readParquet([file])}`)).map(([value]) => Number(value)));
  }
  return values;
}
const ascending = (values) => values.toSorted((a, b) => a - b);

test("listens on loopback only", () => {
  const addresses = harness.listeningAddresses(cluster);
  expect(addresses.length).toBeGreaterThanOrEqual(2);
  for (const address of addresses) expect(address).toMatch(harness.ON_LOOPBACK);
});

test("buckets remove the shuffle, partitions skip rows, and the answer stays", async () => {
  const { plain, bucketed } = layouts;
  const sql = returnRate("day BETWEEN 100 AND 199");
  expect(await plain.query(sql)).toHaveLength(10);
  expect(await bucketed.query(sql)).toEqual(await plain.query(sql));

  const [before, after] = await Promise.all([plain.facts(sql), bucketed.facts(sql)]);
  expect(before).toMatchObject({ rowsScanned: 22600, networkBytes: 0, complete: true });
  expect(before.shuffleBytes).toBeGreaterThan(1000);
  expect(after).toMatchObject({ shuffleBytes: 0, rowsScanned: 4900 + 2600, complete: true });
  expect(operatorsOf(after, "join").map(({ strategy }) => strategy)).toEqual(["colocate", "colocate"]);
  const lookup = await bucketed.facts("SELECT item, count(*) FROM sales WHERE item = 42 GROUP BY item -- one bucket");
  expect(operatorsOf(lookup, "scan")).toMatchObject([{ table: "sales", tablets: [1, 13] }]);
  expect((await plain.facts("SELECT count(*) FROM range(1000)")).rowsScanned).toBe(0);
});

test("the derived partition column is out of sight, and NULLs are in the first range", async () => {
  expect(await layouts.bucketed.query("SELECT * FROM sales ORDER BY ticket")).toEqual(sources.sales.values);
  const ranges = "SELECT DISTINCT layoutbench_range FROM bucketed.sales WHERE day IS NULL OR day = 99";
  expect(await layouts.bucketed.query(ranges)).toEqual([["0"]]);
});

test("stores one sorted file per bucket and partition, and measures them", async () => {
  const files = filesOf("bucketed", "sales");
  expect(files).toHaveLength(13 * 4);
  for (const tickets of await columnByFile("bucketed", "sales", "ticket")) expect(tickets).toEqual(ascending(tickets));
  const hashed = await layouts.plain.query(
    "SELECT count(*) FROM sales GROUP BY pmod(hash(item), 13) ORDER BY pmod(hash(item), 13)",
  );
  expect(await layouts.bucketed.storage("sales")).toMatchObject({
    bytes: files.reduce((sum, file) => sum + statSync(file).size, 0),
    definition: expect.stringContaining("CLUSTERED BY (item)"),
    buckets: 13,
    bucketRows: hashed.flat().map(Number),
  });
  expect(layouts.bucketed.loads.sales.shuffleBytes).toBeGreaterThan(20_000);
  expect(layouts.plain.loads.sales.shuffleBytes).toBe(0);
  expect((await columnByFile("plain", "sales", "ticket")).flat()).toEqual(
    sources.sales.values.map((row) => Number(row[1])),
  );
});

test("random buckets, sort orders, timestamp ranges and empty tables", async () => {
  const layout = await loadLayout(cluster, sources, "other", {
    sales: { ...byDay, sort: ["item"] },
    returns: { sort: ["item"] },
    item: { buckets: 4 },
    events: { partition: { column: "moment", bounds: ["2020-01-31"] } },
    nothing: { hash: ["id"], buckets: 2, partition: { column: "id", bounds: [5] } },
  });
  const partitions = await columnByFile("other", "sales", "item");
  expect(partitions).toHaveLength(4);
  for (const items of [...partitions, (await columnByFile("other", "returns", "item")).flat()]) {
    expect(items).toEqual(ascending(items));
  }
  expect(await layout.storage("item")).toMatchObject({ buckets: 4, bucketRows: [125, 125, 125, 125] });
  expect(await layout.storage("nothing")).toMatchObject({ bytes: 0, bucketRows: [0, 0] });
  expect((await layout.facts("SELECT sum(i) FROM events WHERE moment < '2020-01-10'")).rowsScanned).toBe(300);
  await layout.session.drop();
  expect(existsSync(join(harness.workFolderOf(cluster), "warehouse", "other.db"))).toBe(false);
});

test("odd names and extreme values come back as they went in", async () => {
  const Order = {
    hash: ["Big Id", "a.b"],
    buckets: 2,
    sort: ["x`y,(z)"],
    partition: { column: "select", bounds: ["2000-01-01"] },
  };
  const { query, facts } = await loadLayout(cluster, sources, "odd", { Order, "販売 a.b`c": {} });
  const scans = operatorsOf(await facts("SELECT id FROM `販売 a.b``c` UNION ALL SELECT tiny FROM `order`"), "scan");
  expect(scans.map(({ table }) => table)).toEqual(["販売 a.b`c", "Order"]);
  const [row, nulls] = sources.Order.values;
  expect(await query("SELECT * FROM `Order` ORDER BY 1")).toEqual([nulls, row.with(6, "0.1")]);
  const text = `it's \\ $\{env:HOME}`;
  expect(await query(`SELECT ${spark.dialect.string(text)}, '', NULL`)).toEqual([[text, "", null]]);
});

test("settings are read back, stay in their session, and are never ignored", async () => {
  expect(layouts.bucketed.session.settings["spark.sql.autoBroadcastJoinThreshold"]).toBe("-1");
  expect(layouts.plain.session.settings).toMatchObject({
    "spark.sql.autoBroadcastJoinThreshold": "10485760b",
    "spark.sql.shuffle.partitions": "200",
  });
  const open = (settings) => cluster.open(spark.design({ database: "settings", tables: [], settings }), never);
  for (const settings of [
    { "spark.sql.shufle.partitions": 4 },
    { "spark.sql.shuffle.partitions": "many" },
    { "spark.sql.warehouse.dir": "elsewhere" },
    { "spark.executor.memory": "1g" },
  ]) {
    const error = await open(settings).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(Object.keys(settings)[0]);
  }
  const settings = { "my.own": "a`b; c='d'", "spark.sql.adaptive.autoBroadcastJoinThreshold": "1m" };
  expect(await open(settings)).toMatchObject({ settings, notes: [expect.stringContaining("my.own")] });
});

test("an abort stops the tasks, and the session stays usable", async () => {
  const controller = new AbortController();
  const running = layouts.plain.session.query(harness.ENDLESS, controller.signal);
  await harness.untilBusy(cluster);
  controller.abort(new Error("timed out"));
  await expect(running).rejects.toBe(controller.signal.reason);
  await expect.poll(() => harness.activeTasks(cluster)).toBe(0);
  expect(await layouts.plain.query("SELECT count(*) FROM sales")).toEqual([["20000"]]);
});

test("an abort does not wait for a frozen server, which gives no sign of life", async () => {
  await cluster.ping(never);
  const [{ group }] = harness.processesOf(harness.workFolderOf(cluster));
  process.kill(group, "SIGSTOP");
  try {
    await expect(layouts.plain.session.query("SELECT 1", AbortSignal.timeout(10))).rejects.toThrow(/timeout/);
    await expect(unlessAborted(cluster.ping(never), AbortSignal.timeout(300))).rejects.toThrow(/timeout/);
  } finally {
    process.kill(group, "SIGCONT");
  }
  expect(await layouts.plain.query("SELECT 2")).toEqual([["2"]]);
});

test("a bad or oversized query fails alone", async () => {
  await expect(layouts.plain.query("SELECT nope FROM sales")).rejects.toThrow(/^\[UNRESOLVED_COLUMN[^\n]*$/);
  await expect(layouts.plain.query("SELECT * FROM range(1000001)")).rejects.toBeInstanceOf(TooManyRows);
  expect(await layouts.plain.query("SELECT * FROM sales WHERE false")).toEqual([]);
});

test("privateText covers the paths in a plan", async () => {
  let { "plan.txt": plan } = await layouts.bucketed.session.probe(returnRate(), never);
  for (const [text, replacement] of cluster.privateText) plan = plan.replaceAll(text, replacement);
  expect(plan).toContain("file:<work>/warehouse");
  expect(plan).not.toContain("file:/");
});

test("a server without SASL or TLS is recognised from its bare URL", async () => {
  const driver = harness.processesOf(harness.workFolderOf(cluster)).find(({ command }) => /thrift\.port/.test(command));
  const url = `spark://127.0.0.1:${/thrift\.port=(\d+)/.exec(driver.command)[1]}`;
  const check = (options) => spark.check(harness.request({ url, ...options }));
  expect(await check()).toMatchObject({ available: true, how: `Spark ${cluster.version}; no TLS` });
  expect((await check({ url: `${url}?ssl=true` })).reason).toBe("The server offers no TLS.");
  expect((await check({ resourceGroup: "batch" })).reason).toMatch(/no scheduler pools/);
});

test("stop leaves no process and no file", async () => {
  const groups = harness.processesOf(harness.workFolderOf(cluster)).map(({ group }) => group);
  expect(groups).not.toEqual([]);
  await cluster.stop();
  expect(await groupsGone(groups)).toBe(true);
  expect(readdirSync(join(root, "work"))).toEqual([]);
  expect(cluster.failure.aborted).toBe(false);
  await expect(layouts.plain.query("SELECT 1")).rejects.toThrow("Spark has been stopped.");
});
