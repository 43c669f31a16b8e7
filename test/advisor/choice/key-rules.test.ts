import { expect, test } from "vitest";
import { contenders, dominance, scoreKeys } from "../../../src/advisor/choice/key-rules.ts";

/** Each shuffle's bytes are a power of ten, so the digits of a key's bytes show which shuffles it avoids. */
function avoidedBy(shuffles, evenness = {}) {
  const keys = scoreKeys(shuffles.map((columns, index) => ({ columns: [...columns], bytes: 10 ** index })));
  const safe = contenders(keys, ({ key }) => evenness[key.join("")]);
  return Object.fromEntries(safe.map(({ key, avoidableBytes }) => [key.join(""), avoidableBytes]));
}

test("rule 1: the key set that every shuffle uses is taken", () => {
  expect(avoidedBy(["ab", "ba", "ab"])).toEqual({ ab: 111 });
});

test("rule 2: a shared subset is taken when it has itself been shuffled on", () => {
  expect(avoidedBy(["ab", "abcd", "abe"])).toEqual({ ab: 111 });
});

test("rule 2: a subset that nothing shuffles on counts only once it is known to be even", () => {
  expect(avoidedBy(["ab", "bc"])).toEqual({ ab: 1, bc: 10 });
  expect(avoidedBy(["ab", "bc"], { b: true })).toEqual({ b: 11 });
  expect(avoidedBy(["abc", "abd", "acd"], { a: true })).toEqual({ a: 111 });
});

test("rule 3: each of several subsets avoids every shuffle that contains it", () => {
  expect(avoidedBy(["ab", "abcd", "abe", "bc", "e"])).toEqual({ ab: 111, bc: 1010, e: 10100 });
});

test("a key that has skewed is never taken, and the wider keys come back", () => {
  expect(avoidedBy(["ab", "abcd", "abe"], { ab: false })).toEqual({ abcd: 10, abe: 100 });
});

test.each([
  [[3e6, 1e6], "clear"],
  [[2.9e6, 1e6], "undecided"],
  [[50e6, 49e6], "close"],
  [[150e6, 50e6], "clear"],
  [[1], "clear"],
])("avoided bytes of %j make the lead %s", (figures, verdict) => {
  expect(dominance(figures.map((avoidableBytes) => ({ avoidableBytes })))).toBe(verdict);
});
