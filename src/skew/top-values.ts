import type { KeyValue } from "../engines/bucket-hash.ts";

export interface BucketedValue {
  key: KeyValue[];
  rows: number;
  bucket: number;
}

export const KEPT = 5;

/** NULL first, and NaN last. */
function compareValues(a: KeyValue, b: KeyValue): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (a < b) return -1;
  if (a > b) return 1;
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** The five groups with the most or the fewest rows. Ties go to the lowest key, so the order of arrival does not matter. */
export class TopValues {
  readonly groups: BucketedValue[] = [];
  readonly #sign: number;

  constructor(end: "most" | "fewest") {
    this.#sign = end === "most" ? -1 : 1;
  }

  #compare(a: BucketedValue, b: BucketedValue): number {
    let order = this.#sign * (a.rows - b.rows);
    for (let column = 0; order === 0 && column < a.key.length; column++) {
      order = compareValues(a.key[column] as KeyValue, b.key[column] as KeyValue);
    }
    return order;
  }

  /** Copies what it keeps, so the caller can reuse `group`. */
  offer(group: BucketedValue): void {
    const last = this.groups[KEPT - 1];
    if (last && this.#compare(group, last) >= 0) return;
    this.groups.push({ ...group, key: [...group.key] });
    this.groups.sort((a, b) => this.#compare(a, b)).splice(KEPT);
  }
}
