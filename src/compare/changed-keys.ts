import { isDeepStrictEqual } from "node:util";

/** A side that lacks the key is undefined. */
export interface ChangedKey<Value> {
  name: string;
  old: Value | undefined;
  new: Value | undefined;
}

export function changedKeys<Value>(before: Record<string, Value>, after: Record<string, Value>): ChangedKey<Value>[] {
  const [a, b] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...a.keys(), ...b.keys()])]
    .map((name) => ({ name, old: a.get(name), new: b.get(name) }))
    .filter((each) => !isDeepStrictEqual(each.old, each.new));
}
