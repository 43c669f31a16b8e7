import { mock } from "node:test";
import { DuckDBInstance } from "@duckdb/node-api";
import hive from "hive-driver";
import mysql from "mysql2/promise";
import pg from "pg";
import { cacheFolder } from "../../src/common/cache.ts";
import { whyUnavailable } from "../../src/common/errors.ts";
import { databaseName, newRunId } from "../../src/engines/database-name.ts";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import type { Client, Engine } from "../../src/engines/engine.ts";
import { dbms as mariadb } from "../../src/engines/mariadb/dbms.ts";
import { Connection } from "../../src/engines/mpp/connection.ts";
import { postgres } from "../../src/engines/postgres/postgres-engine.ts";
import { dbms as postgresDbms } from "../../src/engines/postgres/server/dbms.ts";
import { PostgresSession } from "../../src/engines/postgres/session.ts";
import { startServers } from "../../src/engines/row-servers/server-set.ts";
import { spark } from "../../src/engines/spark/spark-engine.ts";
import { never, note } from "./part.ts";

/** Gives the number of rows that came back, and what is left to do once the clock has stopped. */
export type BareCall = (sql: string) => Promise<{ rows: number; close?(): Promise<unknown> }>;

/** Starts an engine, hands over our client and the driver's own call, and stops it. */
type Pairing = (use: (ours: Client, bare: BareCall) => Promise<void>) => Promise<void>;

const request = { nodes: 1, cacheFolder: cacheFolder(), env: process.env };
const context = { signal: never, id: newRunId(), progress() {}, notice: note };
const database = databaseName(context.id, 1);
const emptyLayout = (engine: Engine) => engine.design({ database, tables: [], settings: {} });
const stopping = <Server extends { stop(): Promise<void> }>(server: Server) => ({
  ...server,
  [Symbol.asyncDispose]: () => server.stop(),
});

async function start(engine: Engine) {
  const room = await engine.check(request);
  if (!room.available) throw new Error(whyUnavailable(room));
  return stopping(await engine.start(request, context));
}

export const PAIRINGS: Record<string, Pairing> = {
  async duckdb(use) {
    await using cluster = await start(duckdb);
    const connection = await (await DuckDBInstance.create()).connect();
    await use(await cluster.open(emptyLayout(duckdb), never), async (sql) => ({
      rows: (await connection.runAndReadAll(sql)).getRows().length,
    }));
  },

  async postgres(use) {
    await using servers = stopping(await startServers(postgresDbms, request, context));
    const session = new PostgresSession(emptyLayout(postgres), servers, request.cacheFolder);
    await session.open(never);
    const client = new pg.Client({ ...servers.coordinator.peer, database });
    await client.connect();
    const bare: BareCall = async (text) => ({ rows: (await client.query({ text, rowMode: "array" })).rows.length });
    await use(session, bare).finally(() => client.end());
  },

  /** The connection that StarRocks and Doris are queried through. */
  async mariadb(use) {
    await using servers = stopping(await startServers(mariadb, request, context));
    await servers.coordinator.createDatabase(database, never);
    const login = servers.coordinator.peer;
    using connection = await Connection.open(login, never);
    await connection.use(database, never);
    const client = await mysql.createConnection({ ...login, database, rowsAsArray: true });
    const bare: BareCall = async (sql) => ({ rows: ((await client.query(sql))[0] as unknown[]).length });
    await use({ query: (sql, signal) => connection.rows(sql, signal) }, bare).finally(() => client.end());
  },

  async spark(use) {
    await using cluster = await start(spark);
    const session = await cluster.open(emptyLayout(spark), never);
    // The bare call borrows the session's driver and handle, so that both run under the same settings.
    const spy = mock.method(hive.HiveDriver.prototype, "executeStatement");
    await session.query("SELECT 1", never);
    const [call] = spy.mock.calls;
    spy.mock.restore();
    if (!call) throw new Error("The session sent no statement.");
    const [driver, { sessionHandle }] = [call.this as hive.HiveDriver, call.arguments[0]];
    const orientation = hive.thrift.TCLIService_types.TFetchOrientation.FETCH_NEXT;
    await use(session, async (statement) => {
      const { operationHandle } = await driver.executeStatement({ sessionHandle, statement, runAsync: true });
      await driver.getOperationStatus({ operationHandle });
      const { results } = await driver.fetchResults({ operationHandle, orientation, maxRows: 1000 });
      const rows = results?.columns?.[0]?.i32Val?.values.length ?? 0;
      return { rows, close: () => driver.closeOperation({ operationHandle }) };
    });
  },
};
