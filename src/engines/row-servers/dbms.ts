import type { ContainerSpec } from "../../cluster/containers/container.ts";
import type { Links } from "../../cluster/links.ts";
import type { Command } from "../../cluster/owned-process.ts";
import type { ColumnType } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import type { UrlForm } from "../connecting/url.ts";
import type { Protocol } from "./protocol.ts";
import type { Server } from "./server.ts";

export type ServerSettings = Record<string, string | number>;

export interface Installation {
  /** The server's program. */
  program: string;
  version: string;
}

/** A folder of one server's own, as its programs reach it. */
export interface ServerFolder {
  program: string;
  path: string;
  /** The name of a file in it that holds `Dbms.local.secret`, until the server is up. */
  secretFile: string;
}

type Step = Pick<Command, "program" | "args" | "quit">;

/** All that differs between PostgreSQL and MariaDB as servers. */
export interface Dbms {
  /** As in `--engine`, and the name of its official image. */
  name: string;
  title: string;
  /** One line for `layoutbench list`. */
  summary: string;
  url: UrlForm;
  /** Imported on use, so that listing engines and designing layouts load no driver. */
  protocol(): Promise<Protocol>;
  /** For `extract`. A `VARCHAR` holds 255 characters, can be indexed, and compares byte by byte. A `TIMESTAMP` has no time zone. */
  columnType(type: ColumnType): string;
  /** Follows the closing bracket of `CREATE TABLE`, and so begins with a space. */
  tableOptions?: string;
  /** Throws `Unavailable` where the user's database should get no schema of ours. */
  checkSchemas?(server: Server, signal: AbortSignal): Promise<void>;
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
    initialise(home: ServerFolder): Promise<Step>;
    serve(home: ServerFolder, port: number, settings: ServerSettings): Step;
    /** Frees what a server that was killed has left outside its folder. */
    clearUp?(home: ServerFolder): Step;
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
  links?: Links;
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
