import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import mysql from "mysql2";
import { unlessAborted } from "../../cluster/waiting.ts";
import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import { MAX_RESULT_ROWS, TooManyRows } from "../engine.ts";
import { useDatabase } from "./dialect.ts";
import type { Fields } from "./show.ts";

const CONNECT_MS = 15_000;
const CANCEL_MS = 10_000;

export interface Login {
  host: string;
  port: number;
  user: string;
  password: string;
  /** Absent for a connection without TLS. */
  tls?: { ca?: string; rejectUnauthorized: boolean };
}

interface Result {
  names: string[];
  rows: Row[];
}

/** One MySQL connection, which remembers whether it has broken. */
class Link {
  readonly #socket: Socket;
  readonly #client: mysql.Connection;
  readonly #broken = new AbortController();
  readonly broken = this.#broken.signal;

  private constructor({ tls, ...login }: Login) {
    this.#socket = connect({
      host: login.host,
      port: login.port,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: 30_000,
    });
    this.#client = mysql.createConnection({
      ...login,
      // mysql2 gives TLS no name when the host is an IP address, and Node would check the certificate against "localhost".
      stream: Object.assign(this.#socket, { _host: login.host }),
      ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
      connectTimeout: CONNECT_MS,
      charset: "UTF8MB4_GENERAL_CI",
      // Older Doris front ends drop a client that sends attributes, and no server may ask for our files.
      flags: ["-CONNECT_ATTRS", "-LOCAL_FILES"],
      rowsAsArray: true,
      // Text is labelled as MySQL's three-byte utf8, whose decoder would spoil emoji.
      typeCast: (field) => field.string("utf8"),
    });
    this.#client.on("error", (error) => this.#broken.abort(error));
  }

  static async open(login: Login, signal: AbortSignal): Promise<Link> {
    signal.throwIfAborted();
    const link = new Link(login);
    const connected = new Promise<void>((resolve, reject) =>
      link.#client.connect((error) => (error ? reject(error) : resolve())),
    );
    await unlessAborted(connected, signal).catch((error) => {
      link.close();
      throw error;
    });
    return link;
  }

  get id(): number {
    return this.#client.threadId;
  }

  /** Past `MAX_RESULT_ROWS` it calls `overflow` and keeps no more rows. */
  send(sql: string, overflow = () => {}): Promise<Result> {
    const sent = new Promise<Result>((resolve, reject) => {
      const result: Result = { names: [], rows: [] };
      this.#client
        .query(sql)
        .on("fields", (fields?: { name: string }[]) => {
          result.names = fields?.map(({ name }) => name) ?? [];
        })
        .on("result", (row: unknown) => {
          if (!Array.isArray(row)) return;
          if (result.rows.length < MAX_RESULT_ROWS) result.rows.push(row);
          else overflow();
        })
        .on("error", (error) => {
          if (error.fatal) this.#broken.abort(error);
          reject(error);
        })
        .on("end", () => resolve(result));
    });
    return unlessAborted(sent, this.broken);
  }

  close(): void {
    this.#broken.abort(new Error("The connection was closed."));
    this.#client.destroy();
    // mysql2 only half-closes its socket, which a frozen server would hold open for ever.
    this.#socket.destroy();
  }
}

const byName = ({ names, rows }: Result): Fields[] =>
  rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));

/** A session on the front end. It outlives a cancelled statement and a broken link, and runs one statement at a time. */
export class Connection {
  readonly #login: Login;
  /** Sent again on a new link. */
  readonly #setup: string[] = [];
  #database: string | undefined;
  #link: Link;
  #idle: Promise<unknown> = Promise.resolve();
  #closed = false;

  private constructor(login: Login, link: Link) {
    this.#login = login;
    this.#link = link;
  }

  static async open(login: Login, signal: AbortSignal): Promise<Connection> {
    return new Connection(login, await Link.open(login, signal));
  }

  /** Runs a statement whose effect the session must keep. */
  async configure(sql: string, signal: AbortSignal): Promise<void> {
    await this.rows(sql, signal);
    this.#setup.push(sql);
  }

  async use(database: string, signal: AbortSignal): Promise<void> {
    await this.configure(useDatabase(database), signal);
    this.#database = database;
  }

  async rows(sql: string, signal: AbortSignal): Promise<Row[]> {
    return (await this.#enqueue(sql, signal)).rows;
  }

  async value(sql: string, signal: AbortSignal): Promise<string | undefined> {
    return (await this.rows(sql, signal))[0]?.[0] ?? undefined;
  }

  async fields(sql: string, signal: AbortSignal): Promise<Fields[]> {
    return byName(await this.#enqueue(sql, signal));
  }

  async variables(signal: AbortSignal): Promise<Map<string, string>> {
    const rows = await this.rows("SHOW VARIABLES", signal);
    // Doris lists some under a prefix that SET does not need.
    return new Map(rows.map(([name, value]) => [name?.replace(/^experimental_/, "") ?? "", value ?? ""]));
  }

  close(): void {
    this.#closed = true;
    this.#link.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #enqueue(sql: string, signal: AbortSignal): Promise<Result> {
    const result = this.#idle.then(() => this.#run(sql, signal));
    this.#idle = result.catch(() => {});
    return result;
  }

  async #run(sql: string, signal: AbortSignal): Promise<Result> {
    signal.throwIfAborted();
    if (this.#link.broken.aborted) await this.#reconnect(signal);
    const oversized = new AbortController();
    const sent = this.#link.send(sql, () => oversized.signal.aborted || oversized.abort(new TooManyRows()));
    try {
      return await unlessAborted(unlessAborted(sent, oversized.signal), signal);
    } catch (error) {
      if (signal.aborted || oversized.signal.aborted) await this.#cancel(sent);
      // At once, so that no timed query pays for it, and a dead engine is told from a failed statement.
      if (this.#link.broken.aborted && !signal.aborted) await this.#reconnect(signal);
      throw error;
    }
  }

  async #reconnect(signal: AbortSignal): Promise<void> {
    if (this.#closed) throw new Error("The session is closed.");
    this.#link.close();
    try {
      this.#link = await Link.open(this.#login, signal);
      if (this.#closed) this.#link.close();
      for (const sql of this.#setup) await unlessAborted(this.#link.send(sql), signal);
    } catch (error) {
      this.#link.close();
      signal.throwIfAborted();
      throw new EngineFailure(`The front end no longer answers: ${messageOf(error)}`);
    }
  }

  /** Returns once the statement has ended. If it will not, the link is closed, which the engines also take as a cancel. */
  async #cancel(statement: Promise<unknown>): Promise<void> {
    let running = true;
    const ended = statement.catch(() => {}).then(() => (running = false));
    const deadline = AbortSignal.timeout(CANCEL_MS);
    const { id } = this.#link;
    let other: Link | undefined;
    try {
      other = await Link.open(this.#login, deadline);
      // Behind a load balancer this may be another front end, where the same number is someone else's connection.
      const listed = byName(await unlessAborted(other.send("SHOW PROCESSLIST"), deadline));
      const [match, ...others] = listed.filter(({ Id }) => Number(Id) === id);
      const found = others.length === 0 && this.#database !== undefined && match?.Db?.endsWith(this.#database);
      // Repeated, because a kill that comes while the query is being planned is lost.
      while (found && running) {
        await unlessAborted(other.send(`KILL QUERY ${id}`), deadline);
        await Promise.race([ended, sleep(250)]);
      }
    } catch {
      // Closing the link is the remedy for every failure here.
    }
    other?.close();
    if (running) this.#link.close();
  }
}
