import { setMaxListeners } from "node:events";
import { unlessAborted } from "../../cluster/waiting.ts";
import { messageOf } from "../../common/errors.ts";
import type { Row } from "../../common/table.ts";
import { cancelStatement } from "../connecting/cancel.ts";
import { resultMeter, TooManyRows } from "../engine.ts";
import { ConnectionLost, type Parameter, type RowConnection } from "../row-store.ts";
import type { Batches, Protocol, Wire } from "./product.ts";

const BATCH_ROWS = 1000;

/** Throws as soon as the signal aborts, even while the source is silent. */
async function* untilAborted<T>(source: AsyncIterable<T> | Iterable<T>, signal: AbortSignal): AsyncGenerator<T> {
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

/** A wire with what both protocols need alike: turns, cancelling, back-pressure, and telling failures apart. */
export class Connection implements RowConnection {
  readonly id: number;
  readonly #wire: Wire;
  readonly #sql: Protocol["sql"];
  readonly #another: (signal: AbortSignal) => Promise<Wire>;
  #idle: Promise<unknown> = Promise.resolve();
  #closedBy?: Error;

  /** `another` opens a further wire to the same database, and rejects with the server's failure once it is dead. */
  constructor(wire: Wire, sql: Protocol["sql"], another: (signal: AbortSignal) => Promise<Wire>) {
    this.id = wire.id;
    this.#wire = wire;
    this.#sql = sql;
    this.#another = another;
  }

  get closed(): boolean {
    return this.#wire.broken.aborted;
  }

  /** Past `maxRows` the statement is cancelled, with `TooManyRows`. */
  async run(
    sql: string,
    signal: AbortSignal,
    {
      parameters = [],
      maxRows,
      single,
    }: { parameters?: readonly Parameter[]; maxRows?: number; single?: boolean } = {},
  ) {
    const rows: Row[] = [];
    const oversized = maxRows === undefined ? undefined : new AbortController();
    const fits = resultMeter(maxRows);
    const keep = (row: Row) => {
      if (!oversized || fits(row)) rows.push(row);
      else if (!oversized.signal.aborted) oversized.abort(new TooManyRows());
    };
    const send = () => this.#wire.send(sql, parameters, keep, single);
    const outcome = await this.#inTurn(send, signal, oversized?.signal);
    return { ...outcome, rows };
  }

  async query(sql: string, parameters: readonly Parameter[], signal: AbortSignal): Promise<Row[]> {
    return (await this.run(sql, signal, { parameters })).rows;
  }

  async *stream(sql: string, parameters: readonly Parameter[], signal: AbortSignal): AsyncGenerator<Row[]> {
    let rows: Row[] = [];
    let running = true;
    let wake = () => {};
    const keep = (row: Row) => {
      if (rows.push(row) !== BATCH_ROWS) return;
      this.#wire.flow(false);
      wake();
    };
    const left = new AbortController();
    const sent = this.#inTurn(() => this.#wire.send(sql, parameters, keep), signal, left.signal, true);
    const ended = sent
      .catch(() => (rows = []))
      .then(() => {
        running = false;
        // The last rows may have filled a batch.
        this.#wire.flow(true);
        wake();
      });
    try {
      while (running || rows.length > 0) {
        if (running && rows.length < BATCH_ROWS) await new Promise<void>((resolve) => (wake = resolve));
        signal.throwIfAborted();
        const batch = rows;
        rows = [];
        this.#wire.flow(true);
        if (batch.length > 0) yield batch;
      }
      await sent;
    } finally {
      if (running) left.abort();
      await ended;
    }
  }

  copy(sql: string, data: AsyncIterable<string | Uint8Array>, signal: AbortSignal): Promise<number> {
    return this.#inTurn(() => this.#wire.feed(sql, untilAborted(data, signal)), signal);
  }

  load(table: string, columns: readonly string[], batches: Batches, signal: AbortSignal): Promise<number> {
    return this.#inTurn(() => this.#wire.load(table, columns, untilAborted(batches, signal)), signal);
  }

  async limitQueries(seconds: number, signal: AbortSignal): Promise<void> {
    await this.run(this.#sql.limitQueries(seconds), signal);
  }

  async analyze(table: string, signal: AbortSignal): Promise<void> {
    // MySQL reports a failure as a row: table, operation, kind, message.
    const problem = (await this.query(this.#sql.analyze(table), [], signal)).find(([, , kind]) => kind === "Error");
    if (problem) throw new Error(String(problem[3]));
  }

  close(reason = new Error("The connection is closed.")): void {
    this.#closedBy ??= reason;
    this.#wire.close();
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
    return new ConnectionLost(`The connection was lost: ${messageOf(this.#wire.broken.reason)}`);
  }

  /** Returns once the statement has ended. If it will not, or `closes` is set, the connection is closed. */
  async #cancel(statement: Promise<unknown>, closes: boolean): Promise<void> {
    if (closes) this.close();
    const ended = await cancelStatement<Wire>(statement, {
      open: this.#another,
      findsOurs: async (other) => {
        let found = false;
        await other.send(this.#sql.find(this.id), [], () => (found = true));
        if (found && closes) await other.send(this.#sql.kill(this.id), [], () => {});
        return found;
      },
      cancel: (other) => other.send(this.#sql.cancel(this.id), [], () => {}),
    });
    if (!ended) this.close();
  }
}
