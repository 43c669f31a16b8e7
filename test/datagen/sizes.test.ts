import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateSize, GeneratorInputError, MAX_SCALE, RETAIL_TABLES, validateSpec } from "../../datagen/index.ts";
import { keyCounts } from "../../datagen/sizes.ts";

const rowsAt = (scale) => Object.keys(RETAIL_TABLES).map((table) => estimateSize(table, scale).rows);
const linesPerItem = (scale) => estimateSize("store_sales", scale).rows / estimateSize("item", scale).rows;

test.each([
  [1, [2_880_000, 288_000, 18_000, 100_000, 12, 73_049, 35]],
  [10, [28_800_000, 2_880_000, 102_000, 500_000, 102, 73_049, 45]],
  [100, [288e6, 28_800_000, 204_000, 2e6, 402, 73_049, 55]],
  [1000, [2880e6, 288e6, 300_000, 12e6, 1002, 73_049, 65]],
])("scale %d has the official row counts", (scale, rows) => expect(rowsAt(scale)).toEqual(rows));

test("no count falls as scale grows", () => {
  const scale = fc.double({ min: -5, max: 4.9, noNaN: true }).map((power) => 10 ** power);
  const property = fc.property(scale, fc.double({ min: 1, max: 1.2, noNaN: true }), (small, factor) => {
    const [before, after] = [keyCounts(small), keyCounts(small * factor)];
    return Object.keys(before).every((key) => after[key] >= before[key]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("lines per item stay at 160 up to scale 1 and then rise", () => {
  for (const scale of [0.002, 0.01, 0.1, 0.5, 1]) expect(linesPerItem(scale)).toBeCloseTo(160);
  const rising = [1, 1.1, 2, 5, 10, 11, 20, 100, 101, 1000, 5000, MAX_SCALE].map(linesPerItem);
  expect(rising).toEqual(rising.toSorted((a, b) => a - b));
});

test.each([
  [{ scale: 0 }, /Scale 0 .* above 0/],
  [{ scale: Number.NaN }, /Scale NaN/],
  [{ scale: MAX_SCALE + 1 }, /at most 100000/],
  [{ seed: 1.5 }, /Seed 1.5 .* whole number/],
  [{ skew: { item: 0.09 } }, /0 to 0.08, as an item is on a ticket at most once/],
  [{ skew: { customer: 30 } }, /from 0 to 1/],
  [{ skew: { customer: -0.1 } }, /from 0 to 1/],
  [{ skew: { store: 0.1 } }, /Use customer or item/],
])("refuses %j", (change, message) => {
  const validate = () => validateSpec({ scale: 1, seed: 1, ...change });
  expect(validate).toThrow(GeneratorInputError);
  expect(validate).toThrow(message);
});
