import type { Row } from "../../common/table.ts";
import type { Login, LoginRefusal } from "../connecting/sign-in.ts";

/** As PostgreSQL describes a column of an answer. */
export type AnswerType = [oid: number, modifier: number];

export interface SendOptions {
  onRow?(row: Row): void;
  /** For PostgreSQL alone, which binds them to `$1`, `$2`…. */
  parameters?: readonly (string | number)[];
  /** The server then refuses a text of several statements. MySQL's protocol always does. */
  single?: boolean;
}

/** One connection of a driver, with nothing but its protocol. */
export interface RawConnection {
  id: number;
  /** Aborted once it is lost or closed, which also rejects the call under way. */
  broken: AbortSignal;
  /** Only PostgreSQL gives the types. */
  send(sql: string, options?: SendOptions): Promise<AnswerType[]>;
  /** Stops reading from the server, or goes on. */
  flow(reading: boolean): void;
  /** Runs a statement that reads `data` from the client, and returns the rows stored. */
  feed(sql: string, data: AsyncIterable<string>): Promise<number>;
  load(table: string, columns: readonly string[], batches: AsyncIterable<Row[]>): Promise<number>;
  close(): void;
}

export interface Protocol {
  /** With no database: the one that every server has, or none. */
  open(login: Login, database: string | undefined, signal: AbortSignal): Promise<RawConnection>;
  refusalOf(error: unknown): LoginRefusal | undefined;
  /** True for an error that a running server sent, after which it still runs. */
  isAnswer(error: unknown): boolean;
  sql: {
    /** One row: the product, its version, and whether this user may create databases (`1` or `0`). */
    identify: string;
    /** Rows of name and value. */
    settings: string;
    databases: string;
    createDatabase(name: string): string;
    dropDatabase(name: string): string;
    analyze(table: string): string;
    /** Gives a row only while that connection is open on the database that the asking one uses. */
    find(id: number): string;
    /** Has the server end this connection's queries after so long, unless its own limit is shorter. */
    limitQueries(seconds: number): string;
    cancel(id: number): string;
    kill(id: number): string;
  };
}
