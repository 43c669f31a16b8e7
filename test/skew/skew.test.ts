import fc from "fast-check";
import { expect, test } from "vitest";
import { bucketHash } from "../../src/engines/starrocks/bucket-hash.ts";
import { judgeSkew } from "../../src/skew/judge-skew.ts";
import { measureSkew } from "../../src/skew/measure-skew.ts";

const key = [{ name: "id", type: "INTEGER" }];
const batch = (groups) => ({ columns: [groups.map(([value]) => value)], rows: groups.map(([, rows]) => rows) });
const measure = (groups, buckets) => measureSkew([batch(groups)], { key, buckets, hash: bucketHash });
const equalValues = (count, rows) => Array.from({ length: count }, (_, index) => [index + 1, rows]);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

test("gives the figures of a small key", async () => {
  const skew = await measure([...[1, 2, 3, 10].map((rows, index) => [index + 1, rows]), [null, 4]], 5);
  expect(skew).toMatchObject({
    rows: 20,
    distinct: 4,
    nullShare: 0.2,
    bucketRows: [2, 4, 4, 0, 10],
    maxOverMean: 2.5,
    emptyBuckets: 1,
    spread: { min: 1, median: 2.5, mean: 4, p99: 10, max: 10, standardDeviation: Math.sqrt(12.5) },
    histogram: [
      { from: 1, to: 1, values: 1, rows: 1 },
      { from: 2, to: 3, values: 2, rows: 5 },
      { from: 8, to: 15, values: 1, rows: 10 },
    ],
  });
  expect(skew.top[0]).toEqual({ value: ["4"], rows: 10, share: 0.5, bucket: 4 });
  expect(skew.bottom.map(({ value }) => value[0])).toEqual(["1", "2", "3", null, "4"]);
});

test.each([
  ["even", null, equalValues(20_000, 3)],
  ["skewed", "hot-value", [...equalValues(20_000, 3), [-5, 30_000]]],
  ["skewed", "hot-value", [...equalValues(1, 3), [-5, 30_000]]],
  ["uneven", "nulls", [...equalValues(20_000, 3), [null, 3000]]],
  ["skewed", "nulls", [[null, 5]]],
  ["skewed", "few-values", equalValues(10, 1000)],
])("judges a key %s by %s", async (verdict, cause, groups) => {
  expect(judgeSkew(await measure(groups, 10))).toMatchObject({ verdict, cause });
});

test("finds empty buckets behind many evenly spread values", async () => {
  const bucketOf = (value) => bucketHash.bucket(bucketHash.step("INTEGER")(0, value), 4);
  const values = equalValues(4000, 1).filter(([value]) => bucketOf(value) < 2);
  const skew = await measure(values, 4);
  expect(skew).toMatchObject({ emptyBuckets: 2, spread: { standardDeviation: 0 } });
  expect(judgeSkew(skew).cause).toBe("collisions");
});

test("keeps every row, whatever the order and batches of the groups", async () => {
  const group = fc.tuple(fc.option(fc.integer()), fc.integer({ min: 1, max: 6 }));
  const groups = fc.uniqueArray(group, { minLength: 1, maxLength: 40, selector: ([value]) => value });
  await fc.assert(
    fc.asyncProperty(groups, fc.integer({ min: 1, max: 50 }), async (groups, buckets) => {
      const skew = await measure(groups, buckets);
      const counts = groups.map(([, rows]) => rows).sort((a, b) => a - b);
      expect(sum(skew.bucketRows)).toBe(sum(counts));
      expect(sum(skew.histogram.map(({ values }) => values))).toBe(skew.distinct);
      expect(skew.bottom.map(({ rows }) => rows)).toEqual(counts.slice(0, 5));
      expect(skew.top.map(({ rows }) => rows)).toEqual(counts.toReversed().slice(0, 5));
      const singly = groups.toReversed().map((each) => batch([each]));
      expect(await measureSkew(singly, { key, buckets, hash: bucketHash })).toEqual(skew);
    }),
    { seed: 1 },
  );
});
