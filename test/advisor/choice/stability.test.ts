import { expect, test } from "vitest";
import { spikesOf, whyUnstable } from "../../../src/advisor/choice/stability.ts";

/** Runs on each day, from a Wednesday on. */
function judge(runs, inSqlFile = 0, rule = whyUnstable) {
  const days = runs.map((_, index) => new Date(Date.UTC(2025, 0, 1 + index)).toISOString().slice(0, 10));
  const usage = { runs: runs.reduce((sum, each) => sum + each, inSqlFile) };
  return rule({ name: "q", usage, days: new Map(days.map((day, index) => [day, { runs: runs[index] }])) }, days);
}

test.each([
  ["working days only", [9, 10, 12, 0, 0, 8, 11, 10]],
  ["partial first and last days", [1, 200, 180, 5, 5, 220, 0]],
  ["each Saturday", [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0]],
  ["one of two days", [0, 4]],
])("a pattern counts: %s", (_, runs) => {
  expect([judge(runs), judge(runs, 0, spikesOf)]).toEqual([undefined, undefined]);
});

test.each([
  [[0, 500, 0, 0, 0], "It ran on only 1 of the log's 5 days."],
  [[0, 3, 3, 0, 0, 0, 0, 0, 0, 0], "It ran on only 2 of the log's 6 whole working days, and not weekly."],
])("runs of %j do not count, unless the statement is in a .sql file too", (runs, reason) => {
  expect(judge(runs)).toBe(reason);
  expect(judge(runs, 1)).toBeUndefined();
});

test.each([[[2, 2, 900, 0, 0, 3, 2]], [[3, 900, 3]]])("a spike in %j is cut to the usual day", (runs) => {
  expect(judge(runs)).toBeUndefined();
  expect(judge(runs, 0, spikesOf)).toEqual({
    extraRuns: 897,
    note: expect.stringMatching(/^q ran 900 times on 2025-01-0\d\. Only its usual 3 runs a day are counted\.$/),
  });
});
