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

test("a fastest strategy that is not shown to beat the plain SELECT is said not to", () => {
  const against = (name, verdict, ratio) => ({
    ...group(name, "a", ""),
    ranking: [{ comparison: { verdict, ratio } }],
  });
  const groups = [against("x", "faster", 0.5), against("y", "inconclusive", 1.25), against("z", "slower", 2)];
  expect(conclusion({ groups }, { method: { rounds: 10 } }).slice(0, 2)).toEqual([
    "Even the fastest strategy is slower than the plain SELECT on z (0.50× its rate).",
    "The fastest strategy is not shown to beat the plain SELECT on y (0.80× its rate).",
  ]);
});
