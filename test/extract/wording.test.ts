import { expect, test } from "vitest";
import { conclusion } from "../../src/extract/report/wording.ts";

const fetches = (names) => [...names].map((name) => ({ strategy: { name } }));
const group = (name, leaders, ranking) => ({
  group: { name },
  leaders: fetches(leaders),
  ranking: [...ranking],
  fetches: [],
});

test("a tie of all that were ranked is kept apart from a tie that beat others", () => {
  const groups = [group("sparse", "ab", "ab"), group("dense", "ab", "abc"), group("small", "abc", "abc")];
  expect(conclusion({ groups }, { method: { rounds: 10 } })).toEqual([
    "No strategy was shown to be faster than another on sparse and small.",
    "a and b are tied for fastest on dense.",
  ]);
});
