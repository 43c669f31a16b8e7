import { unlessAborted } from "../../cluster/waiting.ts";
import { EngineFailure, messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import { cancelStatement } from "../connecting/cancel.ts";
import type { Login } from "../connecting/sign-in.ts";
import { TooManyRows } from "../engine.ts";
import { useDatabase } from "./dialect.ts";
import { FeClient, type Result } from "./fe-client.ts";
import type { Fields } from "./show.ts";

/** True for an error that the FE sent. */
export const isAnswer = (error: unknown): boolean => (error as { sqlMessage?: string }).sqlMessage !== undefined;

const byName = ({ names, rows }: Result): Fields[] =>
  rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));

/** A session on the FE. It outlives a cancelled statement and a lost connection, and runs one statement at a time. */
export class Connection {
  readonly #login: Login;
  /** Sent again after reconnecting. */
  readonly #setup: string[] = [];
  #database: string | undefined;
  #client: FeClient;
  #idle: Promise<unknown> = Promise.resolve();
  #closed = false;
  readonly #clones: Connection[] = [];

  private constructor(login: Login, client: FeClient) {
    this.#login = login;
    this.#client = client;
  }

  static async open(login: Login, signal: AbortSignal): Promise<Connection> {
    return new Connection(login, await FeClient.open(login, signal));
  }

  /** A further connection in the same state, which closes with this one. */
  async clone(signal: AbortSignal): Promise<Connection> {
    const clone = await Connection.open(this.#login, signal);
    this.#clones.push(clone);
    if (this.#closed) clone.close();
    for (const sql of this.#setup) await clone.configure(sql, signal);
    clone.#database = this.#database;
    return clone;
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

  /** The number of rows that it wrote. */
  async insert(sql: string, signal: AbortSignal): Promise<number> {
    return (await this.#enqueue(sql, signal)).written ?? 0;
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
    this.#client.close();
    for (const clone of this.#clones) clone.close();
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
    if (this.#client.broken.aborted) await this.#reconnect(signal);
    const oversized = new AbortController();
    const sent = this.#client.send(sql, () => oversized.signal.aborted || oversized.abort(new TooManyRows()));
    try {
      return await unlessAborted(unlessAborted(sent, oversized.signal), signal);
    } catch (error) {
      if (signal.aborted || oversized.signal.aborted) await this.#cancel(sent);
      // At once, so that no timed query pays for it, and a dead engine is told from a failed statement.
      if (this.#client.broken.aborted && !signal.aborted) await this.#reconnect(signal);
      throw error;
    }
  }

  async #reconnect(signal: AbortSignal): Promise<void> {
    if (this.#closed) throw new Error("The session is closed.");
    this.#client.close();
    try {
      this.#client = await FeClient.open(this.#login, signal);
      if (this.#closed) this.#client.close();
      for (const sql of this.#setup) await unlessAborted(this.#client.send(sql), signal);
    } catch (error) {
      this.#client.close();
      signal.throwIfAborted();
      throw new EngineFailure(`The FE no longer answers: ${messageOf(error)}`);
    }
  }

  /** Returns once the statement has ended. If it will not, the connection is closed, which the engines also take as a cancel. */
  async #cancel(statement: Promise<unknown>): Promise<void> {
    const { id } = this.#client;
    const ended = await cancelStatement<FeClient>(statement, {
      open: (deadline) => FeClient.open(this.#login, deadline),
      findsOurs: async (other) => {
        const [match, ...others] = byName(await other.send("SHOW PROCESSLIST")).filter(({ Id }) => Number(Id) === id);
        return others.length === 0 && this.#database !== undefined && Boolean(match?.Db?.endsWith(this.#database));
      },
      cancel: (other) => other.send(`KILL QUERY ${id}`),
    });
    if (!ended) this.#client.close();
  }
}
