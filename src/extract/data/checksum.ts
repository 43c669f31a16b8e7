import type { Row } from "../../common/table.ts";

/** Takes rows as they arrive, in no order. */
export interface Sink {
  add(rows: readonly Row[]): void;
}

export interface Tally {
  rows: number;
  /** 16 hexadecimal digits. */
  checksum: string;
}

// Beyond every character code.
const END_OF_VALUE = 0x1_0000;
const END_OF_NULL = 0x1_0001;

function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x7feb_352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846c_a68b);
  return twice ^ (twice >>> 16);
}

/**
 * Counts rows and adds up two 32-bit hashes of each. A sum ignores order; unlike XOR, it does not let a pair of
 * duplicates cancel. Each hash is scrambled first, so that changes to two rows do not offset each other.
 */
export class ChecksumSink implements Sink {
  #rows = 0;
  #high = 0;
  #low = 0;

  add(rows: readonly Row[]): void {
    for (const row of rows) {
      let high = 1;
      let low = 2;
      for (const value of row) {
        const text = value ?? "";
        for (let at = 0; at < text.length; at++) {
          const code = text.charCodeAt(at);
          high = Math.imul(high ^ code, 0x0100_0193);
          low = Math.imul(low ^ code, 0x2545_f491);
        }
        const end = value === null ? END_OF_NULL : END_OF_VALUE;
        high = scramble(high ^ end);
        low = scramble(low ^ end);
      }
      this.#high = (this.#high + high) | 0;
      this.#low = (this.#low + low) | 0;
    }
    this.#rows += rows.length;
  }

  get tally(): Tally {
    const digits = [this.#high, this.#low].map((sum) => (sum >>> 0).toString(16).padStart(8, "0"));
    return { rows: this.#rows, checksum: digits.join("") };
  }
}
