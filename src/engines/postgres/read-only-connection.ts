import { setImmediate } from "node:timers/promises";
import type { Connection } from "../row-servers/connection.ts";
import { whyVolatile } from "./volatile.ts";

const ROLLBACK_MS = 60_000;

/** Runs users' SQL: each statement is checked against the catalog, and gets a read-only transaction that is rolled back. */
export class ReadOnlyConnection {
  readonly #connection: Connection;
  /** Statements that the catalog has allowed. */
  readonly #allowed: Set<string>;
  #idle: Promise<unknown> = Promise.resolve();
  #state: "outside" | "begun" | "used" = "outside";

  constructor(connection: Connection, allowed = new Set<string>()) {
    this.#connection = connection;
    this.#allowed = allowed;
  }

  /** Begins the next statement's transaction early, so that its sample does not include that. */
  prepare(signal: AbortSignal): Promise<void> {
    const begun = this.#idle.then(() => this.#begin(signal));
    this.#idle = begun.catch(() => {});
    return begun;
  }

  /** `work` may run `sql`, and statements of our own. */
  run<T>(sql: string, signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    return this.transaction(signal, async (connection) => {
      if (!this.#allowed.has(sql)) {
        const cause = await whyVolatile(connection, sql, signal);
        if (cause) throw new Error(`The query was not sent, as ${cause}.`);
        this.#allowed.add(sql);
      }
      return work(connection);
    });
  }

  /** For statements of our own. */
  transaction<T>(signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    const result = this.#idle.then(async () => {
      await this.#begin(signal);
      this.#state = "used";
      return work(this.#connection);
    });
    const rollBack = async () => {
      // After the caller has had the last row, and so has stopped its clock.
      await setImmediate();
      await this.#rollBack(AbortSignal.timeout(ROLLBACK_MS));
    };
    // If it fails, the next statement tries again and reports why.
    this.#idle = result.then(rollBack, rollBack).catch(() => {});
    return result;
  }

  /** Resolves once the last transaction has been rolled back. */
  async idle(): Promise<void> {
    await this.#idle;
  }

  async #begin(signal: AbortSignal): Promise<void> {
    if (this.#state === "begun") return;
    await this.#rollBack(signal);
    // An abort may leave it begun.
    this.#state = "used";
    await this.#connection.run("BEGIN READ ONLY", signal);
    this.#state = "begun";
  }

  async #rollBack(signal: AbortSignal): Promise<void> {
    if (this.#state === "outside") return;
    await this.#connection.run("ROLLBACK", signal);
    this.#state = "outside";
  }
}
