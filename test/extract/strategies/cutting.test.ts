import fc from "fast-check";
import { expect, test } from "vitest";
import {
  cutAcross,
  cutEndToEnd,
  cutRange,
  dynamicTaskSize,
  enclose,
  pack,
  spanOf,
} from "../../../src/extract/strategies/cutting.ts";

const SEEDED = { seed: 1 };
const size = fc.bigInt(1n, 40n);
const ranges = fc
  .tuple(
    fc.constantFrom(0n, 2n ** 53n - 50n, 2n ** 63n - 200n),
    fc.array(fc.tuple(fc.bigInt(0n, 120n), fc.bigInt(0n, 60n)), { maxLength: 5 }),
  )
  .map(([base, all]) => all.map(([start, more], table) => ({ table, first: base + start, last: base + start + more })));

const idsIn = (pieces) =>
  pieces
    .flatMap((piece) =>
      Array.from({ length: Number(spanOf(piece)) }, (_, n) => `${piece.table}/${piece.first + BigInt(n)}`),
    )
    .sort();

test("ranges laid end to end are covered once, by tasks that are full but for the last", () => {
  fc.assert(
    fc.property(ranges, size, (all, size) => {
      const tasks = [...cutEndToEnd(all, size)];
      expect(idsIn(tasks.flat())).toEqual(idsIn(all));
      expect(tasks).toHaveLength(Math.ceil(idsIn(all).length / Number(size)));
      expect(tasks.slice(0, -1).every((task) => idsIn(task).length === Number(size))).toBe(true);
    }),
    SEEDED,
  );
});

test("ranges cut across are covered once, by tasks no wider than the size", () => {
  fc.assert(
    fc.property(ranges, size, (all, size) => {
      const tasks = [...cutAcross(all, size)];
      expect(idsIn(tasks.flat())).toEqual(idsIn(all));
      expect(tasks.every((task) => task.length === 0 || spanOf(enclose(task)) <= size)).toBe(true);
    }),
    SEEDED,
  );
});

test("dynamic tasks adjoin from the first id to the last, and are few whatever the span", () => {
  const id = fc.bigInt(0n, 2n ** 62n);
  fc.assert(
    fc.property(
      id,
      id,
      fc.option(fc.bigInt(1n, 10_000n)),
      fc.integer({ min: 1, max: 16 }),
      (first, more, gap, workers) => {
        const range = { first, last: first + more };
        const tasks = [...cutRange(range, dynamicTaskSize(range, gap ? first + gap : undefined, workers))];
        expect([...tasks.map((task) => task.first), range.last + 1n]).toEqual([
          first,
          ...tasks.map(({ last }) => last + 1n),
        ]);
        expect(tasks.length).toBeLessThanOrEqual(4 * workers);
      },
    ),
    SEEDED,
  );
});

test("a sparser key gets wider tasks", () => {
  const range = { first: 1n, last: 16_000n };
  expect([501n, 5_001n, undefined].map((probe) => dynamicTaskSize(range, probe, 4))).toEqual([1_000n, 5_000n, 16_000n]);
});

test("the published example takes 19,999 tasks of 500, the last for its last id alone", () => {
  const tasks = [...cutRange({ first: 1_000n, last: 10_000_000n }, 500n)];
  expect(tasks).toHaveLength(19_999);
  expect(tasks.at(-1)).toEqual({ first: 10_000_000n, last: 10_000_000n });
});

test("packs hold every item once, and are neither empty nor over the limit", () => {
  fc.assert(
    fc.property(fc.array(fc.record({ rows: fc.integer({ min: 1, max: 10 }) })), (items) => {
      const packs = [...pack(items, 10)];
      expect(packs.flat()).toEqual(items);
      const sizes = packs.map((packed) => packed.reduce((sum, { rows }) => sum + rows, 0));
      expect(sizes.filter((rows) => rows < 1 || rows > 10)).toEqual([]);
    }),
    SEEDED,
  );
});

test("tasks are cut as they are asked for", () => {
  const endless = [{ first: 1n, last: 2n ** 62n }];
  for (const cut of [cutEndToEnd, cutAcross]) expect(cut(endless, 5n).next().value).toEqual([{ first: 1n, last: 5n }]);
});
