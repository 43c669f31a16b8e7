import fc from "fast-check";
import { expect, test } from "vitest";
import { adviseBuckets } from "../../src/buckets/bucket-count.ts";
import { GB, MB, parseSize } from "../../src/buckets/sizes.ts";

const table = fc.record({
  rawBytes: fc.integer({ min: 1, max: 2_000_000 }).map((megabytes) => megabytes * MB),
  partitions: fc.integer({ min: 1, max: 400 }),
});
const tables = fc.array(table, { minLength: 1, maxLength: 3 });
const nodes = fc.integer({ min: 1, max: 100 });
const advise = (rule, question) => adviseBuckets(rule, { tables: [], compression: 3, ...question });
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 200 });
const isPrime = (n) => n > 1 && Array.from({ length: n - 2 }, (_, index) => index + 2).every((each) => n % each > 0);

test("argodb gives the first prime above five a disk, bar 31", () => {
  for (let disks = 1; disks <= 60; disks++) {
    let expected = 5 * disks + 1;
    while (!isPrime(expected) || expected === 31) expected++;
    expect(advise("argodb", { disks }).buckets).toBe(expected);
  }
});

test("argodb passes over 31 for a size too", () => {
  const forQuotient = (quotient) => advise("argodb", { tables: [{ rawBytes: quotient * 150 * MB, partitions: 1 }] });
  expect([0.1, 29, 30, 31, 62].map((quotient) => forQuotient(quotient).buckets)).toEqual([2, 29, 37, 37, 67]);
});

test("argodb gives several tables the least of their own primes", () => {
  check(tables, (tables) => {
    const { buckets } = advise("argodb", { tables });
    expect(isPrime(buckets) && buckets % 31 > 0).toBe(true);
    expect(buckets).toBe(Math.min(...tables.map((each) => advise("argodb", { tables: [each] }).buckets)));
  });
});

test("starrocks loads nodes evenly, and keeps every tablet within 5 GB", () => {
  check(tables, nodes, (tables, nodes) => {
    const advice = advise("starrocks", { tables, nodes });
    expect(advice.buckets % nodes).toBe(0);
    expect(advice.nodeImbalance).toBe(1);
    for (const { bucketBytes } of advice.tables) expect(bucketBytes).toBeLessThanOrEqual(5 * GB);
  });
});

test("starrocks makes tablets under 1 GB only to give each node one", () => {
  check(table, nodes, (table, nodes) => {
    const { buckets, tables } = advise("starrocks", { tables: [table], nodes });
    expect(buckets === nodes || tables[0].bucketBytes >= GB).toBe(true);
  });
});

test("starrocks never gives more buckets than values", () => {
  check(tables, nodes, fc.integer({ min: 1, max: 300 }), (tables, nodes, distinct) => {
    const { buckets } = advise("starrocks", { tables, nodes, distinct });
    expect(buckets).toBeGreaterThan(0);
    expect(buckets).toBeLessThanOrEqual(distinct);
  });
});

test.each(["38.1GB", "38.1 GiB", "38.1g", " 38.1 gb ", "38.1Gi", "39014.4MB"])("reads the size %s", (text) => {
  expect(parseSize(text)).toBeCloseTo(38.1 * GB, 3);
});

test.each([
  ["38.1", "no unit"],
  ["38,1GB", "comma"],
  ["1,024 MB", "comma"],
  ["1.2.3GB", "cannot be read"],
  ["-1GB", "cannot be read"],
  ["", "cannot be read"],
  ["3 rows", "unknown unit"],
  ["0GB", "out of range"],
])("refuses the size %s", (text, cause) => expect(() => parseSize(text)).toThrow(cause));

test("in powers of 1000, only a unit with an i stays binary", () => {
  expect(["500MB", "2k", "1 MiB"].map((text) => parseSize(text, 1000))).toEqual([5e8, 2000, MB]);
});
