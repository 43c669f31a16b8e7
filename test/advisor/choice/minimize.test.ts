import fc from "fast-check";
import { expect, test } from "vitest";
import { minimize } from "../../../src/advisor/choice/minimize.ts";

const graphs = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 8, size: "max" }).chain((sizes) => {
  const factor = fc
    .tuple(
      fc.oneof(
        { weight: 5, arbitrary: fc.shuffledSubarray([...sizes.keys()], { maxLength: Math.min(3, sizes.length) }) },
        { weight: 1, arbitrary: fc.shuffledSubarray([...sizes.keys()]) },
      ),
      fc.array(fc.nat(30), { minLength: 23, maxLength: 23 }),
    )
    .map(([variables, costs]) => ({
      variables,
      cost: (values) => costs[values.reduce((code, value) => code * 4 + value, 0) % costs.length],
    }));
  return fc.record({ sizes: fc.constant(sizes), factors: fc.array(factor, { maxLength: 12, size: "max" }) });
});

const costOf = (factors, values) =>
  factors.reduce((sum, { variables, cost }) => sum + cost(variables.map((each) => values[each])), 0);

const bruteForce = (sizes, factors, values = []) =>
  values.length === sizes.length
    ? costOf(factors, values)
    : Math.min(...Array.from({ length: sizes[values.length] }, (_, v) => bruteForce(sizes, factors, [...values, v])));

test("it finds the least cost that brute force finds", () => {
  const isLeast = fc.property(graphs, ({ sizes, factors }) => {
    const { values, exact } = minimize(sizes, factors);
    expect([exact, costOf(factors, values)]).toEqual([true, bruteForce(sizes, factors)]);
  });
  fc.assert(isLeast, { seed: 1, numRuns: 150 });
});

test("stopped at any point, it gives a whole answer no worse than changing nothing, and says so", () => {
  const isSound = fc.property(graphs, fc.nat(6), ({ sizes, factors }, steps) => {
    let asked = 0;
    const { values, exact } = minimize(sizes, factors, () => ++asked > steps);
    expect(exact).toBe(asked <= steps);
    expect(values.every((value, index) => value >= 0 && value < sizes[index])).toBe(true);
    expect(costOf(factors, values)).toBeLessThanOrEqual(costOf(factors, new Array(sizes.length).fill(0)));
  });
  fc.assert(isSound, { seed: 2, numRuns: 100 });
});

test("a hub with 24 partners is solved without trying their 6^25 combinations", () => {
  const sizes = new Array(25).fill(6);
  const spokes = sizes.slice(1).map((_, index) => ({
    variables: [0, index + 1],
    cost: ([hub, spoke]) => (hub === spoke ? 10 - hub : 20),
  }));
  let steps = 0;
  expect(minimize(sizes, spokes, () => ++steps > 500)).toEqual({ values: sizes.map(() => 5), exact: true });
});
