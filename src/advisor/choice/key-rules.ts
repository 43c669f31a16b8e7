import { isWithin } from "../../common/lists.ts";
import { bytesOf } from "../movement/movement.ts";

/** Rows of one table that an operator needs together by these columns. */
export interface Shuffle {
  columns: readonly string[];
  bytes: number;
}

export interface CreditedKey {
  key: string[];
  /** The bytes of every shuffle whose columns contain the key. */
  credit: number;
  /** False for a key that is only ever a part of a shuffle's columns. */
  shuffledOn: boolean;
}

/** From this credit on, the leading key needs no margin. */
export const LARGE_BYTES = 50e6;
export const CLEAR_LEAD = 3;
/** Wide groupings can share exponentially many subsets. Those of the heaviest shuffles are found first. */
const MOST_SUBSETS = 200;

export function creditKey(key: readonly string[], shuffles: readonly Shuffle[]): CreditedKey {
  const served = shuffles.filter(({ columns }) => isWithin(key, columns));
  return {
    key: [...key],
    credit: bytesOf(served),
    shuffledOn: served.some(({ columns }) => isWithin(columns, key)),
  };
}

/** Every key set that is shuffled on, and every subset that several share, the most credited first. */
export function creditKeys(shuffles: readonly Shuffle[]): CreditedKey[] {
  const keys = new Map<string, string[]>();
  const add = (key: string[]) => key.length > 0 && keys.set(JSON.stringify(key), key);
  for (const { columns } of shuffles.toSorted((a, b) => b.bytes - a.bytes)) {
    for (const key of [...keys.values()]) {
      if (keys.size < MOST_SUBSETS) add(key.filter((column) => columns.includes(column)));
    }
    add([...new Set(columns)].sort());
  }
  return [...keys.values()].map((key) => creditKey(key, shuffles)).sort((a, b) => b.credit - a.credit);
}

/**
 * The three key rules: the keys that are safe and contain no other safe key, the most credited first. Rules 1 and 2
 * are the cases where one is left. `isEven` is undefined for a key of whose skew nothing is known.
 */
export function contenders<Key extends CreditedKey>(keys: readonly Key[], isEven: (key: Key) => boolean | undefined) {
  const safe = keys.filter((each) => each.credit > 0 && (isEven(each) ?? each.shuffledOn));
  const covers = (other: Key, at: number, each: Key, index: number) =>
    isWithin(other.key, each.key) && (other.key.length < each.key.length || at < index);
  return safe
    .filter((each, index) => !safe.some((other, at) => covers(other, at, each, index)))
    .sort((a, b) => b.credit - a.credit);
}

export type Dominance = "clear" | "close" | "undecided";

/** Whether the first of the contenders may be taken. */
export function dominance([leader, next]: readonly CreditedKey[]): Dominance {
  if (!leader || !next || leader.credit >= CLEAR_LEAD * next.credit) return "clear";
  return leader.credit >= LARGE_BYTES ? "close" : "undecided";
}
