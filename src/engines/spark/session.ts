import { randomUUID } from "node:crypto";
import { unlessAborted } from "../../cluster/waiting.ts";
import type { Row, TableFiles, TableLayout } from "../../common/table.ts";
import type { LayoutDesign, Session, Storage } from "../engine.ts";
import { writtenShuffleBytes } from "./evidence.ts";
import type { SparkRest } from "./rest.ts";
import { applySettings } from "./settings.ts";
import {
  analyzeStatement,
  bucketCount,
  databaseStatements,
  dropStatement,
  filesQuery,
  loadStatements,
  qualified,
} from "./sql.ts";
import type { ThriftConnections } from "./thrift-connections.ts";
import { ThriftSession } from "./thrift-session.ts";

/** A running Spark, wherever it runs. */
export interface SparkServer {
  thrift: ThriftConnections;
  rest: SparkRest;
  /** Gives a folder, as Spark sees it, that holds these files and no others. */
  stage(source: TableFiles): Promise<string>;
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

export async function openSession(server: SparkServer, design: LayoutDesign, signal: AbortSignal): Promise<Session> {
  signal.throwIfAborted();
  const { database } = design;
  const session = await unlessAborted(ThriftSession.open(server.thrift), signal);
  const loaded: TableLayout[] = [];
  const runAll = async (statements: string[], signal: AbortSignal) => {
    for (const statement of statements) await session.run(statement, signal);
  };
  const evidenceOf = (tag: string, signal: AbortSignal) =>
    server.rest.evidence(tag, AbortSignal.any([signal, server.thrift.broken]));
  let dropped: Promise<void> | undefined;

  try {
    const { settings, notes } = await applySettings(session, design, signal);
    await runAll(databaseStatements(database), signal);
    return {
      settings,
      notes,

      async load(table, source, signal) {
        const { prepare, insert, finish } = loadStatements(database, table, await server.stage(source));
        const tag = newTag();
        const start = performance.now();
        await runAll([...prepare, tag + insert, ...finish], signal);
        const ms = performance.now() - start;
        loaded.push(table);
        return { ms, shuffleBytes: writtenShuffleBytes(await evidenceOf(tag, signal)) };
      },

      async settle(signal) {
        await runAll(
          loaded.map((table) => analyzeStatement(database, table)),
          signal,
        );
        return [];
      },

      storage: (table, signal) => readStorage(session, database, table, signal),
      query: (sql, signal) => session.run(sql, signal),

      async probe(sql, signal) {
        const tag = newTag();
        await session.run(tag + sql, signal);
        return evidenceOf(tag, signal);
      },

      drop() {
        dropped ??= session.run(dropStatement(database)).then(() => session.close());
        return dropped;
      },
    };
  } catch (error) {
    session.close().catch(() => {});
    throw error;
  }
}
