import { sumOf } from "../common/lists.ts";

export interface RowsPerValue {
  min: number;
  median: number;
  mean: number;
  p99: number;
  max: number;
  standardDeviation: number;
}

/** The values that have `from` to `to` rows each, and the rows that they have together. */
export interface HistogramBin {
  from: number;
  to: number;
  values: number;
  rows: number;
}

/** How many values have each row count. n rows have under √(2n) different counts, so it is exact and small. */
export class Frequencies {
  readonly #valuesByRows = new Map<number, { values: number }>();
  values = 0;

  add(rows: number, values = 1): void {
    const entry = this.#valuesByRows.get(rows);
    if (entry) entry.values += values;
    else this.#valuesByRows.set(rows, { values });
    this.values += values;
  }

  #ascending() {
    return [...this.#valuesByRows].map(([rows, { values }]) => ({ rows, values })).sort((a, b) => a.rows - b.rows);
  }

  spread(): RowsPerValue | null {
    if (this.values === 0) return null;
    const counts = this.#ascending();
    const average = (of: (rows: number) => number) =>
      sumOf(counts, ({ rows, values }) => of(rows) * values) / this.values;
    const atRank = (rank: number) => {
      let seen = 0;
      for (const { rows, values } of counts) {
        seen += values;
        if (seen >= rank) return rows;
      }
      throw new RangeError(`There is no value of rank ${rank}.`);
    };
    const mean = average((rows) => rows);
    const middle = (this.values + 1) / 2;
    return {
      min: atRank(1),
      median: (atRank(Math.floor(middle)) + atRank(Math.ceil(middle))) / 2,
      mean,
      p99: atRank(Math.ceil(0.99 * this.values)),
      max: atRank(this.values),
      standardDeviation: Math.sqrt(average((rows) => (rows - mean) ** 2)),
    };
  }

  /** Bins double in width, and empty ones are left out. */
  histogram(): HistogramBin[] {
    const bins = new Map<number, HistogramBin>();
    for (const { rows, values } of this.#ascending()) {
      const from = 2 ** Math.floor(Math.log2(rows));
      const bin = bins.get(from) ?? { from, to: 2 * from - 1, values: 0, rows: 0 };
      bins.set(from, { ...bin, values: bin.values + values, rows: bin.rows + rows * values });
    }
    return [...bins.values()];
  }
}
