import { expect, test } from "vitest";
import { whyUnstable } from "../../../src/advisor/choice/stability.ts";

/** Runs on each day, from a Wednesday on. */
function judge(runs, inSqlFile = 0) {
  const days = runs.map((_, index) => new Date(Date.UTC(2025, 0, 1 + index)).toISOString().slice(0, 10));
  const usage = { runs: runs.reduce((sum, each) => sum + each, inSqlFile) };
  return whyUnstable({ usage, days: new Map(days.map((day, index) => [day, { runs: runs[index] }])) }, days);
}

test.each([
  ["working days only", [9, 10, 12, 0, 0, 8, 11, 10]],
  ["partial first and last days", [1, 200, 180, 5, 5, 220, 0]],
  ["each Saturday", [0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0]],
  ["one of two days", [0, 4]],
])("a pattern counts: %s", (_, runs) => {
  expect(judge(runs)).toBeUndefined();
});

test.each([
  [[0, 500, 0, 0, 0], "It ran on only 1 of the log's 5 days."],
  [[0, 3, 3, 0, 0, 0, 0, 0, 0, 0], "It ran on only 2 of the log's 6 whole working days, and not weekly."],
  [[2, 2, 900, 0, 0, 3, 2], "It ran 900 times on 2025-01-03, over 10 times its usual 3 a day."],
])("runs of %j do not count, unless the statement is in a .sql file too", (runs, reason) => {
  expect(judge(runs)).toBe(reason);
  expect(judge(runs, 1)).toBeUndefined();
});
