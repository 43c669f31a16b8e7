import { crc32 } from "node:zlib";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/common/errors.ts";
import { bucketHash as doris } from "../../src/engines/doris/bucket-hash.ts";
import { bucketHash as spark } from "../../src/engines/spark/bucket-hash.ts";
import { bucketHash as starrocks } from "../../src/engines/starrocks/bucket-hash.ts";

const hashOf = (hash, ...key) => key.reduce((sofar, [type, value]) => hash.step(type)(sofar, value), hash.seed);
const bucketOf = (hash, buckets, ...key) => hash.bucket(hashOf(hash, ...key), buckets);
const ofHex = (hex) => crc32(Buffer.from(hex, "hex"));
const days = (date) => Date.parse(date) / 86_400_000;
const micros = (second, extra = 0n) => BigInt(Date.parse(`${second}Z`)) * 1000n + extra;

describe.each([
  ["StarRocks", starrocks],
  ["Doris", doris],
])("%s", (_, hash) => {
  test.each([
    ["INTEGER", 0, 558161692],
    ["INTEGER", 1, 2583214201],
    ["INTEGER", 7, 3163809701],
    ["INTEGER", -1, 4294967295],
    ["BIGINT", 1n, 2844319735],
    ["BIGINT", 7n, 1877464688],
    ["BIGINT", null, 558161692],
    ["VARCHAR", null, 558161692],
    ["VARCHAR", "abc", 891568578],
    ["VARCHAR", "", 0],
    ["VARCHAR", "é", ofHex("c3a9")],
    ["BOOLEAN", 1, ofHex("01")],
    ["TINYINT", -2, ofHex("fe")],
    ["SMALLINT", -2, ofHex("feff")],
    ["DECIMAL(18,2)", -2n, ofHex("feffffffffffffff")],
    ["DECIMAL(19,2)", -2n, ofHex(`fe${"ff".repeat(15)}`)],
    ["DECIMAL(38,0)", 2n ** 64n + 3n, ofHex("03000000000000000100000000000000")],
  ])("%s %s", (type, value, expected) => expect(hashOf(hash, [type, value])).toBe(expected));

  test("chains the columns of a composite key", () => {
    expect(hashOf(hash, ["INTEGER", 1], ["INTEGER", 2])).toBe(58791804);
    expect(hashOf(hash, ["INTEGER", 1], ["BIGINT", 1n])).toBe(752519838);
    expect(hashOf(hash, ["INTEGER", 1], ["VARCHAR", ""])).toBe(2583214201);
  });

  test("refuses floating point, and dates that the engine cannot hold", () => {
    expect([hash.step("FLOAT"), hash.step("DOUBLE")]).toEqual([undefined, undefined]);
    expect(() => hashOf(hash, ["DATE", 2 ** 31 - 1])).toThrow(InputError);
  });
});

test("gives the buckets that the engines' manuals show", () => {
  expect([1, 7].map((id) => bucketOf(starrocks, 3, ["INTEGER", id]))).toEqual([1, 2]);
  expect([1, 2, 3, 4, 5, 6, 7, 8].map((id) => bucketOf(doris, 5, ["INTEGER", id]))).toEqual([1, 0, 1, 4, 4, 1, 1, 3]);
});

test("StarRocks hashes dates as text, and short decimals in 8 bytes", () => {
  expect(hashOf(starrocks, ["DATE", days("2019-08-22")])).toBe(4020234145);
  expect(hashOf(starrocks, ["TIMESTAMP", micros("2019-08-22T01:02:03")])).toBe(crc32("2019-08-22 01:02:03"));
  expect(hashOf(starrocks, ["TIMESTAMP", micros("1969-12-31T23:59:59", 40n)])).toBe(
    crc32("1969-12-31 23:59:59.000040"),
  );
  expect(hashOf(starrocks, ["DECIMAL(7,2)", 1n])).toBe(ofHex("0100000000000000"));
  expect(hashOf(starrocks, ["DECIMAL(27,9)", -2_000_000_003n])).toBe(ofHex("fefffffffffffffffdffffff"));
});

test("Doris hashes dates as bit fields, and short decimals in 4 bytes", () => {
  expect(hashOf(doris, ["DATE", days("2019-08-22")])).toBe(ofHex("16c70f00"));
  expect(hashOf(doris, ["TIMESTAMP", micros("2019-08-22T01:02:03", 4n)])).toBe(ofHex("04003008c1e2f801"));
  expect(hashOf(doris, ["DECIMAL(9,2)", 1n])).toBe(ofHex("01000000"));
  expect(hashOf(doris, ["DECIMAL(27,9)", 1n])).toBe(ofHex(`01${"00".repeat(15)}`));
});

test("Spark's values", () => {
  expect(hashOf(spark, ["INTEGER", 1])).toBe(-559580957);
  expect([1, 2, 4242, null].map((id) => bucketOf(spark, 13, ["INTEGER", id]))).toEqual([0, 7, 9, 3]);
  expect([1n, 2n, 4242n, null].map((id) => bucketOf(spark, 13, ["BIGINT", id]))).toEqual([5, 1, 8, 3]);
  // The example of hash() in Spark's manual: hash('Spark', array(123), 2).
  expect(hashOf(spark, ["VARCHAR", "Spark"], ["INTEGER", 123], ["INTEGER", 2])).toBe(-1321691492);
});
