import { isWithin } from "../../common/lists.ts";
import { bytesOf } from "../movement/movement.ts";

/** A shuffle of one table's rows by these columns. */
export interface Shuffle {
  columns: readonly string[];
  bytes: number;
}

export interface ScoredKey {
  key: string[];
  /** The bytes of every shuffle whose columns contain the key. */
  avoidableBytes: number;
  /** False for a key that is only ever a part of a shuffle's columns. */
  shuffledOn: boolean;
}

/** A key that avoids this much shuffle is advised even when the next best is close. */
export const LARGE_BYTES = 50e6;
/** A key is clearly best when it avoids this many times as much shuffle as the next. */
export const CLEAR_LEAD = 3;
/** Wide groupings can share exponentially many subsets. Those of the heaviest shuffles are found first. */
const MOST_SUBSETS = 200;

export function scoreKey(key: readonly string[], shuffles: readonly Shuffle[]): ScoredKey {
  const served = shuffles.filter(({ columns }) => isWithin(key, columns));
  return {
    key: [...key],
    avoidableBytes: bytesOf(served),
    shuffledOn: served.some(({ columns }) => isWithin(columns, key)),
  };
}

/** Every set of columns that is shuffled on, and every subset that several share, by avoidable bytes. */
export function scoreKeys(shuffles: readonly Shuffle[]): ScoredKey[] {
  const keys = new Map<string, string[]>();
  const add = (key: string[]) => key.length > 0 && keys.set(JSON.stringify(key), key);
  for (const { columns } of shuffles.toSorted((a, b) => b.bytes - a.bytes)) {
    for (const key of [...keys.values()]) {
      if (keys.size < MOST_SUBSETS) add(key.filter((column) => columns.includes(column)));
    }
    add([...new Set(columns)].sort());
  }
  return [...keys.values()].map((key) => scoreKey(key, shuffles)).sort((a, b) => b.avoidableBytes - a.avoidableBytes);
}

/**
 * The evenly distributed keys that contain no other such key, by avoidable bytes. `isEven` is undefined for a key whose
 * skew is unknown, which then qualifies only if something is shuffled on exactly its columns.
 */
export function contenders<Key extends ScoredKey>(keys: readonly Key[], isEven: (key: Key) => boolean | undefined) {
  const safe = keys.filter((each) => each.avoidableBytes > 0 && (isEven(each) ?? each.shuffledOn));
  const covers = (other: Key, at: number, each: Key, index: number) =>
    isWithin(other.key, each.key) && (other.key.length < each.key.length || at < index);
  return safe
    .filter((each, index) => !safe.some((other, at) => covers(other, at, each, index)))
    .sort((a, b) => b.avoidableBytes - a.avoidableBytes);
}

export type Dominance = "clear" | "close" | "undecided";

/** How far the first of the contenders is ahead. An `undecided` table is left as it is. */
export function dominance([leader, next]: readonly ScoredKey[]): Dominance {
  if (!leader || !next || leader.avoidableBytes >= CLEAR_LEAD * next.avoidableBytes) return "clear";
  return leader.avoidableBytes >= LARGE_BYTES ? "close" : "undecided";
}
