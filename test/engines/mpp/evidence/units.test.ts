import { expect, test } from "vitest";
import { parseBytes, parseCount, parseMs } from "../../../../src/engines/mpp/evidence/units.ts";

test.each([
  ["12", 12],
  ["1.234K (1234)", 1234],
  ["1.2B (1200000000)", 1.2e9],
  ["1.234K", null],
  ["1.234K (12", null],
  ["", null],
])("the count %j is %s", (text, count) => expect(parseCount(text)).toBe(count));

test.each([
  ["0.00", 0],
  ["1024.00 B", 1024],
  ["1.500 MB", 1.5 * 1024 ** 2],
  ["1.50", null],
  ["-1.000 B", null],
  ["1.500 KB/sec", null],
])("the size %j is %s", (text, bytes) => expect(parseBytes(text)).toBe(bytes));

test.each([
  ["0", 0],
  ["7s5ms", 7005],
  ["1m30s", 90_000],
  ["1hour2min", 3_720_000],
  ["2sec256ms", 2256],
  ["2.031ms", 2.031],
  ["2.31ms", 2.031],
  ["13.7us", 0.013007],
  ["980ns", 0.00098],
])("the time %j is %s ms", (text, ms) => expect(parseMs(text)).toBeCloseTo(ms, 9));

test.each(["N/A", "12", "1min14", "", undefined])("%j is no time", (text) => expect(parseMs(text)).toBeNull());
