import { setMaxListeners } from "node:events";
import { unlessAborted } from "../../cluster/waiting.ts";
import { messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import { cancelStatement } from "../connecting/cancel.ts";
import { resultMeter, TooManyRows } from "../engine.ts";
import type { Protocol, RawConnection, SendOptions } from "./protocol.ts";

const BATCH_ROWS = 1000;

/** The connection has gone, and the statement may well succeed on another. */
export class ConnectionLost extends Error {}

type Source<T> = AsyncIterable<T> | Iterable<T>;

/** Throws as soon as the signal aborts, even while the source is silent. */
async function* untilAborted<T>(source: Source<T>, signal: AbortSignal): AsyncGenerator<T> {
  const items = (async function* () {
    yield* source;
  })();
  try {
    for (;;) {
      const next = await unlessAborted(items.next(), signal);
      if (next.done) return;
      yield next.value;
    }
  } finally {
    items.return().catch(() => {});
  }
}

/**
 * Runs one statement at a time, each committed by itself, and never reconnects. Every value comes back as text.
 *
 * A call rejects with the signal's reason after an abort, which cancels the statement on the server; with
 * `ConnectionLost` when the connection is gone; with the server's `failure` when that has died; and with any other
 * error when only the statement failed.
 */
export class Connection {
  /** The server's number for it. */
  readonly id: number;
  readonly #raw: RawConnection;
  readonly #sql: Protocol["sql"];
  readonly #another: (signal: AbortSignal) => Promise<RawConnection>;
  #idle: Promise<unknown> = Promise.resolve();
  #closedBy?: Error;

  /** `another` opens a further connection to the same database, and rejects with the server's failure once it is dead. */
  constructor(raw: RawConnection, sql: Protocol["sql"], another: (signal: AbortSignal) => Promise<RawConnection>) {
    this.id = raw.id;
    this.#raw = raw;
    this.#sql = sql;
    this.#another = another;
  }

  get closed(): boolean {
    return this.#raw.broken.aborted;
  }

  /** Past `maxRows` the statement is cancelled, with `TooManyRows`. */
  async run(
    sql: string,
    signal: AbortSignal,
    { maxRows, ...options }: Omit<SendOptions, "onRow"> & { maxRows?: number } = {},
  ) {
    const rows: Row[] = [];
    const oversized = maxRows === undefined ? undefined : new AbortController();
    const fits = resultMeter(maxRows);
    const onRow = (row: Row) => {
      if (!oversized || fits(row)) rows.push(row);
      else if (!oversized.signal.aborted) oversized.abort(new TooManyRows());
    };
    const send = () => this.#raw.send(sql, { ...options, onRow });
    const types = await this.#inTurn(send, signal, oversized?.signal);
    return { rows, types };
  }

  async query(sql: string, signal: AbortSignal, parameters?: SendOptions["parameters"]): Promise<Row[]> {
    return (await this.run(sql, signal, { parameters })).rows;
  }

  /** The server waits while the reader does, so memory stays flat. Leaving early, or an abort, closes the connection. */
  async *stream(sql: string, signal: AbortSignal): AsyncGenerator<Row[]> {
    let rows: Row[] = [];
    let running = true;
    let wake = () => {};
    const onRow = (row: Row) => {
      if (rows.push(row) !== BATCH_ROWS) return;
      this.#raw.flow(false);
      wake();
    };
    const left = new AbortController();
    const sent = this.#inTurn(() => this.#raw.send(sql, { onRow }), signal, left.signal, true);
    const ended = sent
      .catch(() => (rows = []))
      .then(() => {
        running = false;
        // The last rows may have filled a batch.
        this.#raw.flow(true);
        wake();
      });
    try {
      while (running || rows.length > 0) {
        if (running && rows.length < BATCH_ROWS) await new Promise<void>((resolve) => (wake = resolve));
        signal.throwIfAborted();
        const batch = rows;
        rows = [];
        this.#raw.flow(true);
        if (batch.length > 0) yield batch;
      }
      await sent;
    } finally {
      if (running) left.abort();
      await ended;
    }
  }

  copy(sql: string, data: Source<string>, signal: AbortSignal): Promise<number> {
    return this.#inTurn(() => this.#raw.feed(sql, untilAborted(data, signal)), signal);
  }

  /** Stores all rows or none, and returns how many. A value that does not fit fails it. */
  load(table: string, columns: readonly string[], batches: Source<Row[]>, signal: AbortSignal): Promise<number> {
    return this.#inTurn(() => this.#raw.load(table, columns, untilAborted(batches, signal)), signal);
  }

  /** Has the server itself end any later query that runs this long, so that none outlives a killed run. */
  async limitQueries(seconds: number, signal: AbortSignal): Promise<void> {
    await this.run(this.#sql.limitQueries(seconds), signal);
  }

  /** Readies a loaded and indexed table for reading: its statistics, and what index-only scans need. */
  async analyze(table: string, signal: AbortSignal): Promise<void> {
    // MySQL reports a failure as a row: table, operation, kind, message.
    const problem = (await this.query(this.#sql.analyze(table), signal)).find(([, , kind]) => kind === "Error");
    if (problem) throw new Error(String(problem[3]));
  }

  close(reason = new Error("The connection is closed.")): void {
    this.#closedBy ??= reason;
    this.#raw.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #inTurn<T>(start: () => Promise<T>, signal: AbortSignal, own?: AbortSignal, closes = false): Promise<T> {
    // Every worker of a run waits on the one signal.
    setMaxListeners(0, signal);
    const result = this.#idle.then(async () => {
      signal.throwIfAborted();
      if (this.closed) throw await this.#whyBroken(signal);
      const work = start();
      try {
        return await unlessAborted(own ? unlessAborted(work, own) : work, signal);
      } catch (error) {
        if (signal.aborted || own?.aborted) await this.#cancel(work, closes);
        else if (this.closed) throw await this.#whyBroken(signal);
        throw error;
      }
    });
    this.#idle = result.catch(() => {});
    return result;
  }

  /** Rejects instead when the whole server has gone. */
  async #whyBroken(signal: AbortSignal): Promise<Error> {
    if (this.#closedBy) return this.#closedBy;
    (await this.#another(signal)).close();
    return new ConnectionLost(`The connection was lost: ${messageOf(this.#raw.broken.reason)}`);
  }

  /** Returns once the statement has ended. If it will not, or `closes` is set, the connection is closed. */
  async #cancel(statement: Promise<unknown>, closes: boolean): Promise<void> {
    if (closes) this.close();
    const ended = await cancelStatement<RawConnection>(statement, {
      open: this.#another,
      findsOurs: async (other) => {
        let found = false;
        await other.send(this.#sql.find(this.id), { onRow: () => (found = true) });
        if (found && closes) await other.send(this.#sql.kill(this.id));
        return found;
      },
      cancel: (other) => other.send(this.#sql.cancel(this.id)),
    });
    if (!ended) this.close();
  }
}
