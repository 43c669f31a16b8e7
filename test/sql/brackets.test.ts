import { expect, test } from "vitest";
import { closingIndex, onlyParentheses, outermost, splitOutermost } from "../../src/sql/brackets.ts";

const itself = (character) => character;
const split = (text, symbolOf = itself) =>
  splitOutermost([...text], symbolOf, (character) => character === ",").map((part) => part.join(""));

test.each([
  ["(a(b))c", 0, 5],
  ["(a(b))c", 2, 4],
  ["(a(b))c", 1, 1],
  ["[(1),(2))x", 0, 8],
  [")(", 0, 0],
  ["(a(b)", 0, 5],
])("in %s, the item at %i ends at %i", (text, index, end) => {
  expect(closingIndex([...text], index, itself)).toBe(end);
});

test("a bracket counts as its opening, also within a span", () => {
  expect(outermost([..."a(b{c})d"], itself)).toEqual([0, 1, 7]);
  expect(outermost([..."a(b{c})d"], itself, { from: 2, to: 6 })).toEqual([2, 3]);
});

test("splits only outside brackets", () => {
  expect(split("a,f(b,c),[d,e],")).toEqual(["a", "f(b,c)", "[d,e]", ""]);
  expect(split("a,(b,c")).toEqual(["a", "(b,c"]);
  expect(split("f([),b", onlyParentheses)).toEqual(["f([)", "b"]);
});
