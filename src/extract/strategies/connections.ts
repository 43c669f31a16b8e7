import type { RowConnection, RowDatabase } from "../../engines/row-store.ts";

/** A connection for each worker, kept between fetches so that connecting is not timed. One fetch at a time. */
export class Connections implements Disposable {
  readonly count: number;
  readonly #database: Pick<RowDatabase, "connect">;
  readonly #byWorker = new Map<number, RowConnection>();

  private constructor(database: Pick<RowDatabase, "connect">, count: number) {
    this.#database = database;
    this.count = count;
  }

  static async open(database: Pick<RowDatabase, "connect">, count: number, signal: AbortSignal): Promise<Connections> {
    const connections = new Connections(database, count);
    try {
      await connections.restore(signal);
    } catch (error) {
      connections[Symbol.dispose]();
      throw error;
    }
    return connections;
  }

  /** Replaces those that a failed or aborted fetch left closed, which the next fetch would do in its own time. */
  async restore(signal: AbortSignal): Promise<void> {
    for (let worker = 0; worker < this.count; worker++) await this.of(worker, signal);
  }

  async of(worker: number, signal: AbortSignal): Promise<RowConnection> {
    const existing = this.#byWorker.get(worker);
    if (existing && !existing.closed) return existing;
    const fresh = await this.#database.connect(signal);
    this.#byWorker.set(worker, fresh);
    return fresh;
  }

  [Symbol.dispose](): void {
    for (const connection of this.#byWorker.values()) connection.close();
  }
}
