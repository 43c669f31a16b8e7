import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  hodgesLehmann,
  holm,
  medianInterval,
  outliers,
  signedRankCriticalValue,
  signedRankP,
} from "../../src/analysis/statistics.ts";
import { compareFamily, fewestRounds } from "../../src/analysis/verdict.ts";

describe("Wilcoxon signed-rank test", () => {
  // The standard table of two-sided critical values; -1 is its dash.
  const table = {
    0.05: [-1, 0, 2, 3, 5, 8, 10, 13, 17, 21, 25, 29, 34, 40, 46, 52, 58, 65, 73, 81, 89, 98, 107, 116, 126, 137],
    0.01: [-1, -1, -1, 0, 1, 3, 5, 7, 9, 12, 15, 19, 23, 27, 32, 37, 42, 48, 54, 61, 68, 75, 83, 91, 100, 109],
  };
  test.each(Object.entries(table))("has the published critical values for 5 to 30 pairs at %s", (alpha, values) => {
    expect(values.map((_, index) => signedRankCriticalValue(index + 5, Number(alpha)))).toEqual(values);
  });

  test("gives Hollander and Wolfe's depression example its published p-value, estimate and interval", () => {
    const before = [1.83, 0.5, 1.62, 2.48, 1.68, 1.88, 1.55, 3.06, 1.3];
    const after = [0.878, 0.647, 0.598, 2.05, 1.06, 1.29, 1.06, 3.14, 1.29];
    const differences = before.map((value, index) => value - after[index]);
    const { estimate, interval } = hodgesLehmann(differences);
    expect(signedRankP(differences)).toBeCloseTo(0.03906, 5);
    expect([estimate, interval.low, interval.high].map((value) => +value.toFixed(3))).toEqual([0.46, 0.01, 0.786]);
  });

  test("equals an enumeration of all sign patterns, ties and zeros included", () => {
    const enumerate = (values) => {
      const kept = values.filter(Boolean);
      const sizes = kept.map(Math.abs);
      const ranks = sizes.map(
        (size) =>
          sizes.filter((other) => other < size).length + sizes.filter((other) => other === size).length / 2 + 0.5,
      );
      const distance = (signOf) => Math.abs(ranks.reduce((sum, rank, index) => sum + rank * signOf(index), 0));
      const patterns = Array.from({ length: 2 ** kept.length }, (_, bits) =>
        distance((index) => ((bits >> index) & 1 ? 1 : -1)),
      );
      return patterns.filter((value) => value >= distance((index) => Math.sign(kept[index]))).length / patterns.length;
    };
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -5, max: 5 }), { maxLength: 9 }), (values) => {
        expect(signedRankP(values)).toBeCloseTo(enumerate(values), 12);
      }),
      { seed: 1 },
    );
  });
});

test("the median's interval uses the published order statistics", () => {
  const upTo = (count) => Array.from({ length: count }, (_, index) => count - index);
  expect([5, 6, 12, 15, 20].map((count) => medianInterval(upTo(count)))).toEqual([
    null,
    { low: 1, high: 6 },
    { low: 3, high: 10 },
    { low: 4, high: 12 },
    { low: 6, high: 15 },
  ]);
});

test("Holm's correction steps down and never reorders", () => {
  expect(holm([0.01, 0.04, 0.03, 0.005]).map((p) => +p.toFixed(3))).toEqual([0.03, 0.06, 0.06, 0.02]);
});

test("only far values are outliers", () => {
  expect(outliers([100, 101, 99, 102, 98, 104, 100, 250])).toEqual([250]);
});

describe("verdicts", () => {
  const judge = (ratios) =>
    compareFamily([
      [new Map(ratios.map((ratio, round) => [round, 100 * ratio])), new Map(ratios.map((_, round) => [round, 100]))],
    ])[0];
  const around = (centre, spread, count = 12) =>
    Array.from({ length: count }, (_, index) => centre * (1 + spread * ((2 * index) / (count - 1) - 1)));

  test.each([
    [0.7, 0.1, "faster"],
    [1.3, 0.1, "slower"],
    [1, 0.02, "same"],
    [1.03, 0.005, "same"],
    [1, 0.3, "inconclusive"],
    [1.045, 0.03, "inconclusive"],
  ])("a ratio of %s ± %s is %s", (centre, spread, verdict) => {
    expect(judge(around(centre, spread)).verdict).toBe(verdict);
  });

  test("five rounds prove nothing, however large the gap", () => {
    expect(judge(around(0.1, 0.01, 5))).toMatchObject({ verdict: "inconclusive", interval: null, roundsNeeded: 6 });
    expect([1, 4, 100].map((comparisons) => fewestRounds(comparisons))).toEqual([7, 9, 14]);
  });

  test("the rounds it asks for do settle an inconclusive result", () => {
    const { verdict, roundsNeeded } = judge(around(1.12, 0.3));
    expect(verdict).toBe("inconclusive");
    expect(judge(around(1.12, 0.3, roundsNeeded + 3)).verdict).toBe("slower");
  });
});
