import { expect, test } from "vitest";
import { criticalValue } from "../../src/analysis/statistics.ts";
import { compareUnpaired, rankSumChances } from "../../src/analysis/unpaired.ts";

const ramp = (count, from, step = 0.1) => Array.from({ length: count }, (_, index) => from + index * step);
const one = (times, reference, runToRun) => compareUnpaired([[times, reference]], runToRun)[0];

function critical(m, n, alpha) {
  let sum = 0;
  const cumulative = rankSumChances(m, n).map((chance) => {
    sum += chance;
    return sum;
  });
  return criticalValue(cumulative, alpha);
}

test.each([
  [3, 3, -1, -1],
  [4, 4, 0, -1],
  [5, 5, 2, 0],
  [5, 10, 8, 4],
  [8, 8, 13, 7],
  [10, 10, 23, 16],
  [12, 12, 37, 27],
  [15, 15, 64, 51],
  [20, 10, 55, 42],
  [20, 20, 127, 105],
])("U for sizes %i and %i has the tabled two-sided critical values", (m, n, at5, at1) => {
  expect([critical(m, n, 0.05), critical(m, n, 0.01)]).toEqual([at5, at1]);
});

test("with no allowance it gives Hollander and Wolfe's result on their permeability data", () => {
  const term = [0.8, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46].map(Math.exp);
  const early = [1.15, 0.88, 0.9, 0.74, 1.21].map(Math.exp);
  const { p, ratio, interval } = one(early, term, 0);
  expect(p).toBeCloseTo(2 * 0.1272, 3);
  expect(Math.log(ratio)).toBeCloseTo(-0.305, 6);
  expect(Math.log(interval.low)).toBeCloseTo(-0.76, 6);
  expect(Math.log(interval.high)).toBeCloseTo(0.15, 6);
});

test("samples without noise leave the allowance's own interval and p-value", () => {
  const { p, interval } = one(ramp(12, 130, 0), ramp(12, 100, 0), 0.1);
  // ln 1.3 is 1.855 standard deviations of a ratio.
  expect(p).toBeCloseTo(0.0636, 3);
  expect(Math.log(interval.high / 1.3)).toBeCloseTo(1.96 * Math.SQRT2 * 0.1, 4);
  expect(Math.log(1.3 / interval.low)).toBeCloseTo(1.96 * Math.SQRT2 * 0.1, 4);
});

test("the test rejects just when the interval leaves out no change", () => {
  const results = ramp(40, 100, 1).map((from) => one(ramp(8, from, 3), ramp(12, 100, 2), 0.05));
  expect(new Set(results.map(({ p }) => p <= 0.05)).size).toBe(2);
  for (const { p, interval } of results) expect(p <= 0.05).toBe(interval.low > 1);
});

test("equal times are the same, and ties are no evidence of a difference", () => {
  expect(one(ramp(12, 100, 0), ramp(12, 100, 0), 0)).toMatchObject({ p: 1, ratio: 1, verdict: "same" });
});

test("a family is corrected, and a pair with an empty side is no part of it", () => {
  const pair = [ramp(5, 50), ramp(5, 100)];
  const [first, empty] = compareUnpaired([pair, [[], [1]], pair], 0);
  expect(first).toMatchObject({ p: expect.closeTo((2 * 2) / 252, 9), verdict: "faster" });
  expect(empty).toBeUndefined();
});

test("no rounds are promised for what the allowance hides", () => {
  for (const from of [100, 120]) {
    expect(one(ramp(12, from), ramp(12, 100), 0.1)).toMatchObject({ verdict: "inconclusive", roundsNeeded: null });
  }
  expect(one(ramp(200, 120, 0.01), ramp(200, 100, 0.01), 0.1).verdict).toBe("inconclusive");
});

test("rounds are promised where they help", () => {
  expect(one(ramp(3, 200), ramp(3, 100), 0.1)).toMatchObject({ interval: null, roundsNeeded: 4 });
  const spread = (count, middle) => ramp(count, 0.5, 1).map((at) => middle * Math.exp(at / count - 0.5));
  const { verdict, roundsNeeded } = one(spread(8, 130), spread(8, 100), 0.05);
  expect(verdict).toBe("inconclusive");
  expect(one(spread(roundsNeeded, 130), spread(roundsNeeded, 100), 0.05).verdict).toBe("slower");
});

test("the approximation for many rounds continues the exact distribution", () => {
  expect(Math.abs(critical(100, 101, 0.05) / 10_100 - critical(100, 100, 0.05) / 10_000)).toBeLessThan(0.001);
});
