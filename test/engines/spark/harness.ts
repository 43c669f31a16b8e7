import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "../../../src/cluster/waiting.ts";
import { cacheFolder } from "../../../src/common/cache.ts";
import { Duck, quoteString, readParquet } from "../../../src/common/duckdb.ts";
import { newRunId } from "../../../src/engines/database-name.ts";
import { sparkHome } from "../../../src/engines/spark/install.ts";
import { findPrerequisites } from "../../../src/engines/spark/prerequisites.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { runningProcesses } from "../../cluster/processes.ts";

export const never = new AbortController().signal;

export const request = (overrides = {}) => ({ nodes: 1, cacheFolder: cacheFolder(), env: process.env, ...overrides });

export const context = (overrides = {}) => ({
  signal: never,
  id: newRunId(),
  progress() {},
  notice() {},
  ...overrides,
});

/** The homes of the Spark and the Java that a local run would use. Spark is installed if need be. */
export async function installedSpark() {
  const { java, source } = await findPrerequisites(request());
  const home = await sparkHome(source, request(), context());
  return { home, javaHome: java.home };
}

/** Writes each query's rows as a Parquet file, and gives its columns and files by table name. */
export async function makeSources(folder, queries) {
  using duck = await Duck.open();
  const sources = {};
  for (const [name, sql] of Object.entries(queries)) {
    const file = join(folder, `_${name}.parquet`);
    await duck.run(`COPY (${sql}) TO ${quoteString(file)}`);
    const { columns, rows } = await duck.read(`FROM ${readParquet([file])}`, Number.POSITIVE_INFINITY);
    sources[name] = { columns, values: rows, files: [file], rows: rows.length, bytes: statSync(file).size };
  }
  return sources;
}

/** Opens a database and loads the named tables, each under its layout. */
export async function loadLayout(cluster, sources, database, layouts, settings = {}) {
  const tables = Object.entries(layouts).map(([name, layout]) => ({
    name,
    columns: sources[name].columns,
    replicas: 1,
    ...layout,
  }));
  const session = await cluster.open(spark.design({ database, tables, settings }), never);
  const loads = {};
  for (const table of tables) loads[table.name] = await session.load(table, sources[table.name], never);
  await session.settle(never);
  return {
    session,
    loads,
    query: (sql) => session.query(sql, never),
    facts: async (sql) => spark.readEvidence(await session.probe(sql, never)),
    storage: (name) =>
      session.storage(
        tables.find((table) => table.name === name),
        never,
      ),
  };
}

export const RETAIL = {
  sales: `SELECT (i % 500 + 1)::INTEGER AS item, i AS ticket,
    CASE WHEN i % 50 > 0 THEN (i * 7919 % 400)::INTEGER END AS day FROM range(20000) t(i)`,
  returns: "SELECT (i * 7 % 500 + 1)::INTEGER AS item, i * 7 AS ticket FROM range(2100) t(i)",
  item: "SELECT i::INTEGER AS item, 'item ' || i AS name FROM range(1, 501) t(i)",
};

export const returnRate = (filter = "true") => `
  WITH s AS (SELECT item, count(*) AS sold FROM sales WHERE ${filter} GROUP BY item),
       r AS (SELECT item, count(*) AS returned FROM returns GROUP BY item)
  SELECT i.name, sold, returned FROM s JOIN r ON s.item = r.item JOIN item i ON i.item = s.item
  ORDER BY returned / sold DESC, i.name LIMIT 10`;

export const workFolderOf = (cluster) => [...cluster.privateText].find(([, text]) => text === "<work>")[0];

/** All processes in the groups of those whose command line holds `marker`. */
export function processesOf(marker) {
  const all = runningProcesses();
  const groups = all.filter(({ command }) => command.includes(marker)).map(({ group }) => group);
  return all.filter(({ group }) => groups.includes(group));
}

/** The local address of every socket, TCP or UDP, on which the cluster's processes listen. */
export function listeningAddresses(cluster) {
  const pids = processesOf(workFolderOf(cluster)).map(({ pid }) => pid);
  return execFileSync("ss", ["-Hlntup"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => pids.some((pid) => line.includes(`pid=${pid},`)))
    .map((line) => line.split(/\s+/)[4]);
}

export const ON_LOOPBACK = /^(127\.0\.0\.1|\[::ffff:127\.0\.0\.1\]):\d+$/;

/** Occupies every core for hours. */
export const ENDLESS = "SELECT max(hash(id)) FROM range(0, 100000000000000, 1, 64)";

/** As the cluster's own REST API reports it. */
export async function activeTasks(cluster) {
  const driver = processesOf(workFolderOf(cluster)).find(({ command }) => command.includes("spark.ui.port"));
  const applications = `http://127.0.0.1:${/spark\.ui\.port=(\d+)/.exec(driver.command)[1]}/api/v1/applications`;
  const [{ id }] = await (await fetch(applications)).json();
  const executors = await (await fetch(`${applications}/${id}/executors`)).json();
  return executors.reduce((sum, executor) => sum + executor.activeTasks, 0);
}

export const untilBusy = (cluster) =>
  waitFor("tasks to run", async () => (await activeTasks(cluster)) > 0, { timeoutMs: 60_000 });
