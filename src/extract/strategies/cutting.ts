/** Both ends are included. */
export interface IdRange {
  first: bigint;
  last: bigint;
}

export const spanOf = ({ first, last }: IdRange): bigint => last - first + 1n;
export const divideUp = (dividend: bigint, divisor: bigint): bigint => (dividend + divisor - 1n) / divisor;
const lesser = (a: bigint, b: bigint) => (a < b ? a : b);
const greater = (a: bigint, b: bigint) => (a > b ? a : b);

export function* cutRange<T extends IdRange>(range: T, size: bigint): Generator<T> {
  for (let first = range.first; first <= range.last; first += size) {
    yield { ...range, first, last: lesser(first + size - 1n, range.last) };
  }
}

/** From the lowest id of any range to the highest. */
export function enclose(ranges: readonly IdRange[]): IdRange | undefined {
  if (ranges.length === 0) return undefined;
  return {
    first: ranges.map(({ first }) => first).reduce(lesser),
    last: ranges.map(({ last }) => last).reduce(greater),
  };
}

/** Lays the ranges end to end and cuts that line, so a task may end in one range and go on in the next. */
export function* cutEndToEnd<T extends IdRange>(ranges: readonly T[], size: bigint): Generator<T[]> {
  let task: T[] = [];
  let room = size;
  for (const range of ranges) {
    for (let first = range.first; first <= range.last; ) {
      const piece = { ...range, first, last: lesser(first + room - 1n, range.last) };
      task.push(piece);
      room -= spanOf(piece);
      first = piece.last + 1n;
      if (room > 0n) continue;
      yield task;
      task = [];
      room = size;
    }
  }
  if (task.length > 0) yield task;
}

/** Cuts the one range that encloses all. A task has a piece of every range that overlaps it, which may be none. */
export function* cutAcross<T extends IdRange>(ranges: readonly T[], size: bigint): Generator<T[]> {
  const whole = enclose(ranges);
  if (!whole) return;
  for (const { first, last } of cutRange(whole, size)) {
    yield ranges
      .filter((range) => range.first <= last && range.last >= first)
      .map((range) => ({ ...range, first: greater(first, range.first), last: lesser(last, range.last) }));
  }
}

/** More tasks than workers, so that one slow task does not leave the others idle for long. */
const TASKS_PER_WORKER = 4;

/**
 * The ids in one task of a shard key. The published method names the inputs but this formula is our own:
 *
 *     max(starting size × sparsity, span ÷ (4 × workers))
 *
 * Sparsity is ids per row, measured on the key's first rows. `probe` is the id that follows a starting size of them,
 * so the first term is its distance from the first id. A key with no such row is one task.
 */
export function dynamicTaskSize(range: IdRange, probe: bigint | undefined, workers: number): bigint {
  if (probe === undefined) return spanOf(range);
  return greater(probe - range.first, divideUp(spanOf(range), BigInt(TASKS_PER_WORKER * workers)));
}

/** Gathers neighbours into packs of at most `limit` rows. No item may have more than that by itself. */
export function* pack<T extends { rows: number }>(items: Iterable<T>, limit: number): Generator<T[]> {
  let packed: T[] = [];
  let rows = 0;
  for (const item of items) {
    if (rows + item.rows > limit) {
      yield packed;
      packed = [];
      rows = 0;
    }
    packed.push(item);
    rows += item.rows;
  }
  if (packed.length > 0) yield packed;
}
