/** Estimates the rest of a job from the pace of its part so far. */
export class TimeLeft {
  readonly #started = performance.now();
  readonly #total: number;
  #done = 0;

  constructor(total: number) {
    this.#total = total;
  }

  advance(): void {
    this.#done++;
  }

  /** A phrase to append to a status, empty until there is a pace. */
  toString(): string {
    const seconds = ((performance.now() - this.#started) / 1000 / this.#done) * (this.#total - this.#done);
    if (this.#done === 0 || seconds < 2) return "";
    return `, about ${seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`} left`;
  }
}
