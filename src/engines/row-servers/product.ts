import type { ContainerSpec } from "../../cluster/containers/container.ts";
import type { Command } from "../../cluster/owned-process.ts";
import type { Row } from "../../common/table.ts";
import type { Login, LoginRefusal } from "../connecting/sign-in.ts";
import type { UrlForm } from "../connecting/url.ts";
import type { Parameter } from "../row-store.ts";

export interface Outcome {
  names: string[];
  /** From PostgreSQL: each column's type. */
  types?: [oid: number, modifier: number][];
  /** The rows that it returned or changed, where the server says. */
  count: number | null;
}

export type Batches = AsyncIterable<Row[]> | Iterable<Row[]>;

/** One connection of a driver, with nothing but its protocol. */
export interface Wire {
  id: number;
  /** Aborted once it is lost or closed, which also rejects the call under way. */
  broken: AbortSignal;
  /** With `single`, the server refuses a text of several statements. MySQL's protocol always does. */
  send(sql: string, parameters: readonly Parameter[], onRow: (row: Row) => void, single?: boolean): Promise<Outcome>;
  /** Stops reading from the server, or goes on. */
  flow(reading: boolean): void;
  /** Runs a statement that reads `data` from the client, and returns the rows stored. */
  feed(sql: string, data: AsyncIterable<string | Uint8Array>): Promise<number>;
  load(table: string, columns: readonly string[], batches: AsyncIterable<Row[]>): Promise<number>;
  close(): void;
}

export interface Protocol {
  /** With no database: the one that every server has, or none. */
  open(login: Login, database: string | undefined, signal: AbortSignal): Promise<Wire>;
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

export type ServerSettings = Record<string, string | number>;

export interface Installation {
  /** The server's program. */
  program: string;
  version: string;
}

/** A folder of one server's own, as its programs reach it. */
export interface Home {
  program: string;
  path: string;
  /** The name of a file in it that holds `Product.local.secret`, until the server is up. */
  secretFile: string;
}

type Step = Pick<Command, "program" | "args" | "quit">;

/** All that differs between PostgreSQL and MariaDB as servers. */
export interface Product {
  /** As in `--engine`, and the name of its official image. */
  name: string;
  title: string;
  url: UrlForm;
  protocol: Protocol;
  /** The oldest version that works, by the title that a server gives itself. */
  oldest: Record<string, string>;
  /** Where it differs from the defaults, for a server that may take this much memory. */
  settings(memoryBytes: number): ServerSettings;
  client(port: number): string;
  container: {
    defaultTag: string;
    spec(settings: ServerSettings, passwordFile: string): Pick<ContainerSpec, "command" | "env" | "sharedMemoryBytes">;
  };
  local: {
    program: string;
    /** Where packages put it. A `*` ends a folder's name. */
    folders: string[];
    versionArgs: string[];
    /** Finds the version in what those arguments make it print. */
    version: RegExp;
    install: string;
    refusesRoot: boolean;
    secret(password: string): string;
    /** Makes the folder `data`. */
    initialise(home: Home): Promise<Step>;
    serve(home: Home, port: number, settings: ServerSettings): Step;
    /** Frees what a server that was killed has left outside its folder. */
    clearUp?(home: Home): Step;
  };
}

/** The servers of one start, before anything has connected to them. */
export interface Launched {
  nodes: { login: Login; peer: { host: string; port: number } }[];
  /** Completes "3 servers …". */
  where: string;
  privateText: Map<string, string>;
  failure: AbortSignal;
  kept?: string[];
  sentBytes?(): Promise<number>;
  /** Called once every server answers. */
  ready(): Promise<void>;
  stop(): Promise<void>;
}

export interface Launch {
  /** One for each server, as it should start a sentence. */
  titles: string[];
  password: string;
  settings: ServerSettings;
}
