import { expect, test } from "vitest";
import { fakeEngine, fakeScenario, REASONS, runOnFake } from "../support/fake-engine.ts";

const takingOnFewRows = (ms) =>
  fakeEngine({
    onFewRows(call) {
      if (call.sql.includes("DESC")) throw new Error("Division by zero");
      call.ms = ms;
    },
  });

test.each([
  [80, 0.8],
  [30, undefined],
])("a baseline of 100 ms that takes %d ms on its first rows has a fixed share of %s", async (ms, share) => {
  const fake = takingOnFewRows(ms);
  const { record, analysis } = await runOnFake(fake, fakeScenario(2), { rounds: 8 });
  expect(record.cells.map(({ fixedMs }) => fixedMs)).toEqual([ms, undefined]);
  expect(analysis.targets[0].tooSmall?.fixedShare).toBe(share);
  // After every timed call, so that it changes none of them.
  const kinds = fake.state.calls.map(({ kind }) => kind);
  expect(kinds.slice(kinds.indexOf("fixed-cost"))).toEqual(Array(3).fill("fixed-cost"));
});

test("a query that fails on the first rows keeps its results, and the next is still timed", async () => {
  const queries = { failing: { sql: `${REASONS} DESC` }, other: { sql: REASONS } };
  const { record } = await runOnFake(takingOnFewRows(80), fakeScenario(2, queries), { rounds: 2 });
  const baseline = record.cells.filter(({ variant }) => variant === "a");
  expect(baseline.map(({ status, fixedMs }) => [status, fixedMs])).toEqual([
    ["ok", undefined],
    ["ok", 80],
  ]);
});
