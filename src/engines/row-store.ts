import type { ColumnType, Row } from "../common/table.ts";
import type { Cluster, Dialect, Engine, EngineRequest, ServerAccess, StartContext } from "./engine.ts";

/** The seam between `extract` and a database of rows and indexes. It is one server: `request.nodes` is not read. */
export interface RowStore extends Pick<Engine, "name" | "summary" | "check"> {
  dialect: RowDialect;
  /** On failure or abort it leaves nothing running. */
  start(request: EngineRequest, context: StartContext): Promise<RowServer>;
  server: Required<Pick<ServerAccess, "schemes" | "leftovers">>;
}

export interface RowDialect extends Dialect {
  /** A `VARCHAR` holds 255 characters, can be indexed, and compares byte by byte. A `TIMESTAMP` has no time zone. */
  type(type: ColumnType): string;
  /** The mark of a bound parameter, counted from 1. Use each once, and in order. */
  parameter(position: number): string;
  /** Follows the closing bracket of `CREATE TABLE`. Empty, or begins with a space. */
  tableOptions: string;
}

/** What is known of running servers, whatever they are used for. */
export type ServerFacts = Omit<Cluster, "open" | "stop" | "bucketSlots">;

export interface RowServer extends ServerFacts {
  /** "PostgreSQL", "MariaDB" or "MySQL", as the server tells it. */
  product: string;
  /** The settings that bear on speed, read back from the server. */
  settings: Record<string, string>;
  /** Creates a database. Its name must come from `databaseName`. */
  open(database: string, signal: AbortSignal): Promise<RowDatabase>;
  /** Closes every connection and removes all that `start` and `open` made. Safe to call twice. */
  stop(): Promise<void>;
}

export interface RowDatabase {
  name: string;
  connect(signal: AbortSignal): Promise<RowConnection>;
  /** Has the server end one of our connections, as an administrator would. Returns once it is gone. */
  kill(connection: Pick<RowConnection, "id">, signal: AbortSignal): Promise<void>;
  /** Closes its connections first. Safe to call twice. */
  drop(): Promise<void>;
}

/** Give an integer that may pass 2^53 as a `bigint`: MySQL compares a string with a number as floating point. */
export type Parameter = string | number | bigint | null;

/**
 * Runs one statement at a time, each committed by itself. Every value comes back as text.
 *
 * A call rejects with the signal's reason after an abort, which cancels the statement on the server; with
 * `ConnectionLost` when the connection is gone; with the server's `failure` when that has died; and with any other
 * error when only the statement failed.
 */
export interface RowConnection {
  /** The server's number for it. */
  id: number;
  /** True once it is closed or lost. It never reconnects: ask the database for another. */
  readonly closed: boolean;
  /** One round trip. Parameters stay values: PostgreSQL binds them, and the MySQL driver escapes them. */
  query(sql: string, parameters: readonly Parameter[], signal: AbortSignal): Promise<Row[]>;
  /**
   * One statement, whose rows come in batches. The server waits while the reader does, so memory stays flat.
   * Leaving the loop early, or an abort, closes the connection.
   */
  stream(sql: string, parameters: readonly Parameter[], signal: AbortSignal): AsyncIterable<Row[]>;
  /** Streams rows in, all or none, and returns how many were stored. A value that does not fit fails it. */
  load(
    table: string,
    columns: readonly string[],
    batches: AsyncIterable<Row[]> | Iterable<Row[]>,
    signal: AbortSignal,
  ): Promise<number>;
  /** Has the server itself end any later query that runs this long, so that none outlives a killed run. */
  limitQueries(seconds: number, signal: AbortSignal): Promise<void>;
  /** Readies a loaded and indexed table for reading: its statistics, and what index-only scans need. */
  analyze(table: string, signal: AbortSignal): Promise<void>;
  /** Safe to call twice. */
  close(): void;
}

/** The connection has gone, and the statement may well succeed on another. */
export class ConnectionLost extends Error {}
