import type { Row } from "../../common/table.ts";

/** Statements are refused when they select thousands of expressions. */
const MAX_EXPRESSIONS = 500;

interface Measurement {
  from: string;
  aggregates: string[];
  answer: { resolve(row: Row | null): void; reject(error: unknown): void };
}

/** Uses one connection for one thing at a time, and takes all the measurements that wait for a table in one scan of it. */
export class SharedScans {
  readonly #query: (sql: string) => Promise<Row[] | null>;
  #waiting: Measurement[] = [];
  #last: Promise<unknown> = Promise.resolve();

  /** `query` gives null for a statement that is refused. */
  constructor(query: (sql: string) => Promise<Row[] | null>) {
    this.#query = query;
  }

  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Null when the aggregates cannot be evaluated. */
  measure(from: string, aggregates: string[]): Promise<Row | null> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ from, aggregates, answer: { resolve, reject } });
      void this.inTurn(async () => {
        if (this.#waiting.length === 0) return;
        // Lets other requests of the same tick join the batch.
        await new Promise(setImmediate);
        const batch = this.#nextBatch();
        await this.#answer(batch).catch((error) => {
          for (const { answer } of batch) answer.reject(error);
        });
      });
    });
  }

  #nextBatch(): Measurement[] {
    let size = 0;
    const batch = this.#waiting.filter(({ from, aggregates }, index) => {
      if (from !== this.#waiting[0]?.from) return false;
      size += aggregates.length;
      return index === 0 || size <= MAX_EXPRESSIONS;
    });
    this.#waiting = this.#waiting.filter((waiting) => !batch.includes(waiting));
    return batch;
  }

  async #answer(batch: Measurement[]): Promise<void> {
    const selected = batch.flatMap(({ aggregates }) => aggregates).map((sql, index) => `${sql} AS measure_${index}`);
    const [row] = (await this.#query(`SELECT ${selected.join(", ")} FROM ${batch[0]?.from}`)) ?? [];
    if (row || batch.length === 1) {
      for (const { aggregates, answer } of batch) answer.resolve(row?.splice(0, aggregates.length) ?? null);
      return;
    }
    // Halving finds the measurement that is refused, and the others still share their scans.
    const half = Math.floor(batch.length / 2);
    await this.#answer(batch.slice(0, half));
    await this.#answer(batch.slice(half));
  }
}
