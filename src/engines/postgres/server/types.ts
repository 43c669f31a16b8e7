import type { Row } from "../../../common/table.ts";
import type { Parameter, RowConnection, ServerFacts } from "../../row-store.ts";

export interface PgResult {
  names: string[];
  /** From PostgreSQL: each column's type. */
  types?: [oid: number, modifier: number][];
  /** As PostgreSQL writes them: `t` and `f`, ISO dates, UTC, floats that read back exactly. */
  rows: Row[];
  /** The rows that it returned or changed. */
  count: number | null;
}

/** A statement's error is `pg`'s `DatabaseError`, with its `code`. */
export interface PgConnection extends RowConnection {
  /** Without parameters, `sql` may be several statements. Past `maxRows` it is cancelled, with `TooManyRows`. */
  run(
    sql: string,
    signal: AbortSignal,
    options?: { parameters?: readonly Parameter[]; maxRows?: number },
  ): Promise<PgResult>;
  /** Feeds a `COPY … FROM STDIN`, and returns the number of rows stored. */
  copy(sql: string, data: AsyncIterable<string | Uint8Array>, signal: AbortSignal): Promise<number>;
}

export interface PgServer {
  /** How the other servers of its set reach it, for `postgres_fdw`. The password must never be stored or shown. */
  peer: { host: string; port: number; user: string; password: string };
  /** With no database: the one that the server is entered by. */
  connect(database: string | undefined, signal: AbortSignal): Promise<PgConnection>;
  /** In UTF-8 and the C locale. The name must come from `databaseName`. */
  createDatabase(database: string, signal: AbortSignal): Promise<void>;
  /** Ends its sessions first. Works after an abort, and is safe to call twice. */
  dropDatabase(database: string): Promise<void>;
}

export interface PgServers extends ServerFacts {
  coordinator: PgServer;
  /** `request.nodes` of them, or none for one node and for `--url`: the coordinator then holds the tables. */
  shards: PgServer[];
  /** Closes every connection, and removes the servers or, on `--url`, our databases. Safe to call twice. */
  stop(): Promise<void>;
}
