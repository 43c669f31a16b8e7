import { statSync } from "node:fs";
import { join } from "node:path";
import { Duck, quoteString, readParquet } from "../../../src/common/duckdb.ts";
import { databaseName, newRunId } from "../../../src/engines/database-name.ts";
import { tempFolder } from "../../support/folders.ts";

export const signal = new AbortController().signal;
export const requestAt = (url, more = {}) => ({ url, nodes: 3, cacheFolder: tempFolder(), env: {}, ...more });

/** A query's rows as a table to load. */
export async function sourceOf(sql) {
  using duck = await Duck.open();
  const file = join(tempFolder(), "rows.parquet");
  const [[rows]] = await duck.rows(`COPY (${sql}) TO ${quoteString(file)}`);
  const { columns } = await duck.read(`FROM ${readParquet([file])} LIMIT 0`, 0);
  return { columns, files: [file], rows: Number(rows), bytes: statSync(file).size };
}

/** Starts the engine on `request`, and gives a way to load a layout of one table, `t`. */
export async function started(engine, request) {
  const id = newRunId();
  const notices = [];
  const cluster = await engine.start(request, { signal, id, progress() {}, notice: (line) => notices.push(line) });
  let layouts = 0;
  return {
    cluster,
    notices,
    async load(source, features = {}, settings = {}) {
      const table = { name: "t", columns: source.columns, replicas: 1, ...features };
      const design = engine.design({
        database: databaseName(id, ++layouts),
        tables: [table],
        settings,
        version: cluster.version,
      });
      const session = await cluster.open(design, signal);
      await session.load(table, source, signal);
      return { session, table, database: design.database };
    },
    [Symbol.asyncDispose]: () => cluster.stop(),
  };
}

export const COLUMNS = [
  { name: "ratio", type: "DOUBLE" },
  { name: "id", type: "BIGINT" },
  { name: "name", type: "VARCHAR" },
  { name: "day", type: "INTEGER" },
  { name: "moment", type: "TIMESTAMP" },
  { name: "price", type: "DECIMAL(9,2)" },
];

/** Every layout feature, alone and with those that it meets, on a table of `COLUMNS`. */
export const FEATURES = {
  none: {},
  random: { buckets: 4 },
  auto: { hash: ["id"], buckets: "auto" },
  hashed: { hash: ["name", "day"], buckets: 5, replicas: 2 },
  colocated: { hash: ["id"], buckets: 5, colocate: "any name!" },
  colocatedAuto: { hash: ["id"], colocate: "g" },
  growing: { buckets: 2, bucketSize: 1_000_000 },
  partitioned: { partition: { column: "day", bounds: [-5, 10] } },
  byTime: { partition: { column: "moment", bounds: ["2024-01-01"] }, hash: ["id"], buckets: 2 },
  sorted: { sort: ["name", "price"] },
  floatSecond: { sort: ["day", "ratio"] },
  keyed: { primaryKey: ["id", "name"] },
  keyedInOrder: { primaryKey: ["id", "day"], hash: ["id"], sort: ["day"], partition: { column: "day", bounds: [10] } },
  keyedAndSorted: { primaryKey: ["id"], sort: ["name"], buckets: 3 },
};
