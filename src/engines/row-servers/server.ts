import { setTimeout as sleep } from "node:timers/promises";
import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import type { Login } from "../connecting/sign-in.ts";
import { OwnDatabases } from "../own-databases.ts";
import { Connection } from "./connection.ts";
import type { Protocol, RawConnection } from "./protocol.ts";

/** The pause before a silent server is tried again. */
const RETRY_MS = 3000;
/** The same for one that we watch. Its exit, which tells more, ends the pause, and a busy Docker is slow to report it. */
const WATCHED_RETRY_MS = 30_000;

export interface Address {
  login: Login;
  peer: { host: string; port: number };
  /** The database to enter by, where the user named one. */
  entry?: string;
}

/** One running server, with the connections and databases that we have on it. */
export class Server {
  /** How the other servers of its set reach it. The password must never be stored or shown. */
  readonly peer: Address["peer"] & Pick<Login, "user" | "password">;
  readonly databases: OwnDatabases;
  readonly protocol: Protocol;
  readonly address: Address;
  /** Shared by the servers of one set. */
  readonly failure: AbortController;
  readonly #connections = new Map<Connection, string | undefined>();
  readonly #retryMs: number;
  #closed = false;

  /** `watched` is for a server that we started: whoever watches it aborts that when it dies. */
  constructor(protocol: Protocol, address: Address, watched?: AbortController) {
    const failure = watched ?? new AbortController();
    this.#retryMs = watched ? WATCHED_RETRY_MS : RETRY_MS;
    this.protocol = protocol;
    this.address = address;
    this.failure = failure;
    this.peer = { ...address.peer, user: address.login.user, password: address.login.password };
    this.databases = new OwnDatabases({ isAnswer: protocol.isAnswer, drop: (name, until) => this.#drop(name, until) });
    failure.signal.addEventListener("abort", () => this.close(failure.signal.reason));
  }

  async connect(database: string | undefined, signal: AbortSignal): Promise<Connection> {
    const open = (until: AbortSignal) => this.#open(database, until);
    const raw = await open(signal);
    if (this.#closed) {
      raw.close();
      throw this.failure.signal.reason ?? new Error("The server has been stopped.");
    }
    const connection = new Connection(raw, this.protocol.sql, open);
    this.#connections.set(connection, database);
    raw.broken.addEventListener("abort", () => this.#connections.delete(connection));
    return connection;
  }

  /** One statement, on a connection of its own. */
  async ask(sql: string, signal: AbortSignal): Promise<Row[]> {
    using connection = await this.connect(undefined, signal);
    return await connection.query(sql, signal);
  }

  /** As `Cluster.ping`. */
  async ping(signal: AbortSignal): Promise<void> {
    try {
      (await this.#open(undefined, signal)).close();
    } catch (error) {
      if (!this.protocol.isAnswer(error)) throw error;
    }
  }

  createDatabase(database: string, signal: AbortSignal): Promise<void> {
    return this.databases.create(
      database,
      (until) => this.ask(this.protocol.sql.createDatabase(database), until),
      signal,
    );
  }

  /** Not through `connect`, so that it also works after `close`. */
  async #drop(database: string, deadline: AbortSignal): Promise<void> {
    for (const [connection, used] of this.#connections) if (used === database) connection.close();
    const raw = await this.protocol.open(this.address.login, this.address.entry, deadline);
    deadline.addEventListener("abort", () => raw.close());
    await raw.send(this.protocol.sql.dropDatabase(database)).finally(() => raw.close());
  }

  close(reason?: Error): void {
    this.#closed = true;
    for (const connection of this.#connections.keys()) connection.close(reason);
  }

  async #open(database: string | undefined, signal: AbortSignal): Promise<RawConnection> {
    const failure = this.failure.signal;
    const attempt = () => this.protocol.open(this.address.login, database ?? this.address.entry, signal);
    failure.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (this.protocol.isAnswer(error) || this.#closed) throw failure.reason ?? error;
    }
    await sleep(this.#retryMs, undefined, { signal: AbortSignal.any([signal, failure]) }).catch(() => {});
    failure.throwIfAborted();
    return attempt().catch((error) => {
      signal.throwIfAborted();
      this.failure.abort(new EngineFailure(`The server no longer answers: ${messageOf(error) || error.code}`));
      throw failure.reason;
    });
  }
}
