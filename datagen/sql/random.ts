import { createHash } from "node:crypto";

const LOW_32_BITS = 0xffff_ffff;

/** A 32-bit constant that depends on all its arguments. */
export const constantFor = (...path: (string | number)[]): number =>
  createHash("sha256").update(path.join("/")).digest().readUInt32BE();

const fold = (word: string) => `xor(${word}, ${word} >> 16)`;
// DuckDB refuses to overflow, so factors stay under 2^31 and products fit a BIGINT.
const multiply = (word: string, factor: number) => `((${word} * ${factor}) & ${LOW_32_BITS})`;

export const quote = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** SQL for the element of a list at a position counted from 0. */
export const elementAt = (values: readonly (string | number)[], position: string): string =>
  `[${values.map((value) => (typeof value === "string" ? quote(value) : value)).join(", ")}][1 + (${position})]`;

/**
 * Writes SQL for random draws that are a pure function of the seed and a row's counter. It uses integer arithmetic
 * only: DuckDB's `hash()` and `random()` may change between versions.
 *
 * `seedSteps` scrambles the counter into two 32-bit columns. Each named draw is then a different linear mix of the two,
 * which costs a few operations; the same name gives the same draw.
 */
export class Random {
  readonly #name: string;
  readonly #key: string;

  constructor(name: string, ...key: (string | number)[]) {
    this.#name = name;
    this.#key = [name, ...key].join("/");
  }

  /** Steps that add this generator's columns to a query. `counter` is a BIGINT below 2^32. */
  seedSteps(counter: string): Record<string, string>[] {
    const salted = (word: string, salt: number) => `xor(${word}, ${constantFor(this.#key, salt)})`;
    const column = (stage: string) => `${this.#name}_${stage}`;
    return [
      { [column("1")]: multiply(salted(`(${counter})`, 1), 0x2545_f491) },
      { [column("2")]: multiply(salted(fold(column("1")), 2), 0x7feb_352d) },
      { [column("3")]: multiply(fold(column("2")), 0x21f0_aaad) },
      { [column("a")]: fold(column("3")) },
      { [column("b")]: fold(multiply(salted(column("a"), 3), 0x735a_2d97)) },
    ];
  }

  /** Independent draws from the columns that this generator has added. */
  fork(purpose: string): Random {
    return new Random(this.#name, this.#key, purpose);
  }

  /** Uniform over 0 to `limit` - 1, for a limit below 2^31. */
  below(draw: string, limit: number | string): string {
    const term = (word: string) => `${this.#name}_${word} * ${(constantFor(this.#key, draw, word) >>> 2) | 1}`;
    return `((((${term("a")} + ${term("b")}) & ${LOW_32_BITS}) * (${limit})) >> 32)`;
  }

  between(draw: string, low: number, high: number): string {
    return `(${low} + ${this.below(draw, high - low + 1)})`;
  }

  chance(draw: string, probability: number): string {
    return `(${this.below(draw, 2 ** 30)} < ${Math.round(probability * 2 ** 30)})`;
  }

  pick(draw: string, values: readonly (string | number)[]): string {
    return elementAt(values, this.below(draw, values.length));
  }
}
