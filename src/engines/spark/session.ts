import { randomUUID } from "node:crypto";
import { unlessAborted } from "../../cluster/waiting.ts";
import type { Row, TableLayout } from "../../common/table.ts";
import type { Evidence, FillingSession, LayoutDesign, Storage } from "../engine.ts";
import { writtenShuffleBytes } from "./evidence.ts";
import { closeSession, type OpenSessions } from "./open-sessions.ts";
import type { SparkRest } from "./rest.ts";
import { applySettings, INCREMENTAL_SETTING } from "./settings.ts";
import {
  analyzeStatement,
  bucketCount,
  databaseStatements,
  dropStatement,
  filesQuery,
  type LoadSource,
  loadStatements,
  qualified,
  setStatement,
  settingStatements,
  storedName,
} from "./sql.ts";
import type { Stage } from "./staging.ts";
import type { ThriftConnections } from "./thrift-connections.ts";
import { ThriftSession } from "./thrift-session.ts";

/** A running Spark, wherever it runs. */
export interface SparkServer {
  thrift: ThriftConnections;
  /** Or why there is none, as a sentence. */
  rest: SparkRest | string;
  stage: Stage;
  /** Where we can read the driver's log: notes the place in it, and gives the evidence of the broadcasts since. */
  watchBroadcasts?(): Promise<() => Promise<Evidence>>;
  /** What each session runs first. */
  prelude?: string[];
  /** For a server that outlives us, which needs to know what to drop. */
  createDatabase?(database: string, signal: AbortSignal): Promise<void>;
  /** For such a server too, which needs to know what to close. */
  sessions?: OpenSessions;
}

/** A comment by which a statement's execution is found again. */
const newTag = () => `/* layoutbench ${randomUUID()} */ `;

/** A file is named `part-<task>-<uuid>_<bucket>.c000…`. Random buckets have no number but their task's. */
function rowsByBucket(table: TableLayout, buckets: number, files: Row[]): number[] | null {
  const pattern = table.hash?.length ? /_(\d+)\.c\d+/ : /^part-(\d+)-/;
  const rows = new Array<number>(buckets).fill(0);
  for (const [name, , count] of files) {
    const bucket = Number(pattern.exec(name ?? "")?.[1]);
    if (!(bucket < buckets)) return null;
    rows[bucket] = (rows[bucket] ?? 0) + Number(count);
  }
  return rows;
}

async function readStorage(
  session: ThriftSession,
  database: string,
  table: TableLayout,
  signal: AbortSignal,
): Promise<Storage> {
  const definition = (await session.run(`SHOW CREATE TABLE ${qualified(database, table)}`, signal))[0]?.[0] ?? null;
  const files = await session.run(filesQuery(database, table), signal);
  const declared = /^INTO (\d+) BUCKETS$/m.exec(definition ?? "")?.[1];
  const buckets = table.hash?.length ? Number(declared) || null : bucketCount(table);
  return {
    bytes: files.reduce((sum, [, bytes]) => sum + Number(bytes), 0),
    definition,
    buckets,
    bucketRows: buckets === null ? null : rowsByBucket(table, buckets, files),
    tablets: null,
  };
}

function renamedTables(tables: TableLayout[]): Evidence {
  const renamed = tables.filter((table) => storedName(table) !== table.name);
  const names = Object.fromEntries(renamed.map((table) => [storedName(table), table.name]));
  return renamed.length > 0 ? { "tables.json": `${JSON.stringify(names)}\n` } : {};
}

/** All that is to be had without the REST API. */
async function explain(session: ThriftSession, sql: string, why: string, signal: AbortSignal): Promise<Evidence> {
  return {
    "plan.txt": (await session.run(`EXPLAIN FORMATTED ${sql}`, signal))[0]?.[0] ?? "",
    "no-profile.txt": `${why} So there are no figures, and the plan is the one from before adaptive execution.\n`,
  };
}

export async function openSession(
  server: SparkServer,
  design: LayoutDesign,
  signal: AbortSignal,
): Promise<FillingSession> {
  signal.throwIfAborted();
  const { database } = design;
  const session = await unlessAborted(ThriftSession.open(server.thrift), signal);
  const loaded: TableLayout[] = [];
  const views: string[] = [];
  const masked: TableLayout[] = [];
  const sessions = [session];
  server.sessions?.set(session, masked);
  const runAll = async (statements: string[], signal: AbortSignal) => {
    for (const statement of statements) await session.run(statement, signal);
  };
  const { rest } = server;
  const evidenceOf = async (tag: string, signal: AbortSignal): Promise<Evidence> =>
    typeof rest === "string" ? {} : rest.evidence(tag, AbortSignal.any([signal, server.thrift.broken]));
  let limitSeconds: number | undefined;
  let dropped: Promise<void> | undefined;

  try {
    await runAll(server.prelude ?? [], signal);
    const { settings, defaults, notes } = await applySettings(session, design, signal);
    const [create, use] = databaseStatements(database);
    await (server.createDatabase?.(database, signal) ?? session.run(create, signal));
    await session.run(use, signal);

    const runTagged = async (sql: string, signal: AbortSignal, received?: (rows: Row[]) => void) => {
      const tag = newTag();
      // Rows that are collected bit by bit come from jobs which Spark does not count as the query's.
      const incremental = settings[INCREMENTAL_SETTING]?.toLowerCase() === "true";
      try {
        if (incremental) await session.run(setStatement(INCREMENTAL_SETTING, false), signal);
        const rows = await session.run(tag + sql, signal, limitSeconds);
        received?.(rows);
      } finally {
        if (incremental) await session.run(setStatement(INCREMENTAL_SETTING, true));
      }
      return evidenceOf(tag, signal);
    };
    const load = async (table: TableLayout, source: LoadSource, signal: AbortSignal) => {
      const { prepare, insert, finish } = loadStatements(database, table, source);
      const tag = newTag();
      if (finish.length > 0) masked.push(table);
      const start = performance.now();
      await runAll([...prepare, tag + insert, ...finish], signal);
      const ms = performance.now() - start;
      loaded.push(table);
      views.push(...finish);
      return { ms, shuffleBytes: writtenShuffleBytes(await evidenceOf(tag, signal)) };
    };
    return {
      settings,
      defaults,
      notes,

      load: async (table, source, signal) => load(table, { folder: await server.stage(source, signal) }, signal),
      fill: (table, select, signal) => load(table, { select }, signal),

      async settle(signal) {
        for (const table of loaded) await session.run(analyzeStatement(database, table), signal);
        return [];
      },

      storage: (table, signal) => readStorage(session, database, table, signal),
      query: (sql, signal) => session.run(sql, signal, limitSeconds),
      idle: () => session.idle(),
      async limitQueries(seconds) {
        limitSeconds = seconds;
      },

      async addClient(signal) {
        // A socket takes one of the server's threads, and there may be hundreds of clients for each layout.
        const client = await unlessAborted(ThriftSession.open(server.thrift, { ownSocket: false }), signal);
        sessions.push(client);
        server.sessions?.set(client, masked);
        for (const statement of [...(server.prelude ?? []), ...settingStatements(design), use, ...views]) {
          await client.run(statement, signal);
        }
        return { query: (sql, signal) => client.run(sql, signal, limitSeconds) };
      },

      async explain(sql, signal) {
        return { ...(await explain(session, sql, "The query was not run.", signal)), ...renamedTables(design.tables) };
      },

      async probe(sql, signal, received) {
        const broadcasts = await server.watchBroadcasts?.();
        const ran = typeof rest === "string" ? {} : await runTagged(sql, signal, received);
        const why = typeof rest === "string" ? rest : "Spark's REST API did not report on the query.";
        return {
          ...(ran["plan.txt"] ? ran : await explain(session, sql, why, signal)),
          ...(await broadcasts?.()),
          ...renamedTables(design.tables),
        };
      },

      drop() {
        dropped ??= session.run(dropStatement(database)).then(async () => {
          for (const each of sessions) {
            await closeSession(each, masked);
            server.sessions?.delete(each);
          }
        });
        return dropped;
      },
    };
  } catch (error) {
    session.close().catch(() => {});
    throw error;
  }
}
