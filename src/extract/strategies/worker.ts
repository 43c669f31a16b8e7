import { setTimeout as sleep } from "node:timers/promises";
import type { Row } from "../../common/table.ts";
import { ConnectionLost, type RowConnection } from "../../engines/row-store.ts";
import type { Sink } from "../data/checksum.ts";
import type { Counters, FetchContext } from "./strategy.ts";

/** The pause before each further attempt at one statement. */
const RETRY_PAUSES_MS = [0, 50, 250];

/** Runs statements on one connection, and counts them. */
export class Worker {
  readonly #number: number;
  readonly #sink: Sink;
  readonly #counters: Counters;
  readonly #context: FetchContext;

  constructor(number: number, sink: Sink, counters: Counters, context: FetchContext) {
    this.#number = number;
    this.#sink = sink;
    this.#counters = counters;
    this.#context = context;
  }

  /** Gives all of a statement's rows or none, so repeating it after a lost connection repeats no row. */
  query(sql: string): Promise<Row[]> {
    return this.#attempt((connection) => connection.query(sql, [], this.#context.signal));
  }

  /** Its rows come in no order, so there is no cursor to resume from: once one has come, a lost connection fails it. */
  async stream(sql: string, deliver: (rows: Row[]) => void): Promise<void> {
    let begun = false;
    await this.#attempt(
      async (connection) => {
        for await (const rows of connection.stream(sql, [], this.#context.signal)) {
          begun = true;
          deliver(rows);
        }
      },
      () => !begun,
    );
  }

  /** Counts `read` as one task, and passes what it delivers to the sink. */
  async task(read: (deliver: (rows: Row[]) => void) => Promise<void>): Promise<undefined> {
    let delivered = 0;
    await read((rows) => {
      this.#context.signal.throwIfAborted();
      delivered += rows.length;
      this.#sink.add(rows);
    });
    const counters = this.#counters;
    counters.rows += delivered;
    counters.tasks++;
    if (delivered === 0) counters.emptyTasks++;
    counters.largestTaskRows = Math.max(counters.largestTaskRows, delivered);
  }

  async #attempt<T>(statement: (connection: RowConnection) => Promise<T>, repeatable = () => true): Promise<T> {
    const { connections, signal } = this.#context;
    const counters = this.#counters;
    for (let failures = 0; ; failures++) {
      signal.throwIfAborted();
      try {
        const connection = await connections.of(this.#number, signal);
        counters.statements++;
        const start = performance.now();
        const result = await statement(connection);
        counters.slowestStatementMs = Math.max(counters.slowestStatementMs, performance.now() - start);
        return result;
      } catch (error) {
        const pause = RETRY_PAUSES_MS[failures];
        if (!(error instanceof ConnectionLost) || pause === undefined || !repeatable()) throw error;
        counters.retries++;
        await sleep(pause, undefined, { signal });
      }
    }
  }
}
