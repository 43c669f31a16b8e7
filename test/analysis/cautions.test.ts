import { expect, test } from "vitest";
import { balanceOf, rowsByNode } from "../../src/analysis/balance.ts";
import { cautions } from "../../src/analysis/cautions.ts";

const flags = ({ ms = 1000, rowsScanned = 5, rows = 5, buckets = null, floorMs = 20 }) =>
  cautions(ms, { facts: { rowsScanned }, tables: [{ name: "t", rows, buckets }] }, { floorMs, bucketSlots: 4 }).map(
    ({ text }) => text,
  );

test.each([
  [{}, undefined],
  [{ ms: 59 }, "too short to say much about a layout, as SELECT 1 alone takes 20.0 ms"],
  [{ ms: 61 }, undefined],
  [{ ms: 4, floorMs: 0.1 }, "too short"],
  [{ rowsScanned: 0 }, "scanned no rows"],
  [{ rowsScanned: null }, undefined],
  [{ rowsScanned: 0, rows: 0 }, undefined],
  [{ buckets: 3 }, "t has 3 buckets, and the cluster can scan 4 in parallel"],
  [{ buckets: 4 }, undefined],
  [{ ms: null }, undefined],
  [{ ms: null, buckets: 3 }, "t has 3 buckets"],
])("%j is flagged: %s", (cell, text) => {
  expect(flags(cell)).toEqual(text ? [expect.stringContaining(text)] : []);
});

test("a node without tablets counts against evenness", () => {
  const tablets = [
    { node: 0, rows: 10 },
    { node: 1, rows: 10 },
    { node: 0, rows: 10 },
  ];
  expect(balanceOf(rowsByNode({ tablets }, 3))).toEqual({ least: 0, most: 20, maxOverMean: 2, empty: 1 });
  expect([balanceOf([0, 0]), balanceOf(null)]).toEqual([undefined, undefined]);
});
