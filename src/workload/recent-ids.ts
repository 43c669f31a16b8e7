/** Remembers at least the last `capacity` keys, as 53-bit hashes, in 32 bytes for each. */
export class RecentIds {
  readonly #capacity: number;
  #recent: Float64Array;
  #older: Float64Array | null = null;
  #count = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
    this.#recent = new Float64Array(2 * capacity);
  }

  /** False if the key was there already. */
  add(key: string): boolean {
    const hash = hashOf(key);
    const slot = slotOf(this.#recent, hash);
    if (this.#recent[slot] === hash || this.#older?.[slotOf(this.#older, hash)] === hash) return false;
    this.#recent[slot] = hash;
    if (++this.#count === this.#capacity) {
      const emptied = this.#older?.fill(0) ?? new Float64Array(2 * this.#capacity);
      this.#older = this.#recent;
      this.#recent = emptied;
      this.#count = 0;
    }
    return true;
  }
}

/** Never 0, which marks a free slot. */
function hashOf(key: string): number {
  let low = 1;
  let high = 2;
  for (let index = 0; index < key.length; index++) {
    const code = key.charCodeAt(index);
    low = Math.imul(low ^ code, 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0xc2b2ae35);
    high ^= high >>> 13;
  }
  // 21 bits of one hash and 32 of the other make the 53 that a double holds exactly.
  const hash = (high >>> 11) * 2 ** 32 + (low >>> 0);
  return hash === 0 ? 1 : hash;
}

function slotOf(table: Float64Array, hash: number): number {
  let slot = (hash >>> 0) % table.length;
  while (table[slot] !== 0 && table[slot] !== hash) slot = (slot + 1) % table.length;
  return slot;
}
