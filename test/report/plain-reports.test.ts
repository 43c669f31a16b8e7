import { expect, test } from "vitest";
import { layoutSummary } from "../../src/publish/summary.ts";
import { runDocument } from "../../src/report/run/run-document.ts";
import { roundsNeededNote } from "../../src/report/run-text.ts";
import { sweepDocument } from "../../src/report/sweep/sweep-document.ts";
import { madeUpRun } from "../compare/made-up.ts";

function runAt(linkBitsPerSecond) {
  return madeUpRun({
    edit({ method, targets }) {
      method.linkBitsPerSecond = linkBitsPerSecond;
      targets[0].done = true;
    },
  });
}
const summaryOf = (analysis) => layoutSummary({ analysis, details: true, tuned: false });

test("the rounds that would settle a verdict are given in words", () => {
  const open = (roundsNeeded) => ({ verdict: "inconclusive", roundsNeeded });
  const verdicts = { a: undefined, b: open(40), c: { verdict: "faster" }, d: open(40), e: open(null) };
  expect(roundsNeededNote(Object.entries(verdicts))).toBe(
    "A conclusive verdict would take about 40 rounds for b and d; more than 500 rounds for e.",
  );
  expect(roundsNeededNote([["c", verdicts.c]])).toBe("");
});

test("a title tells a run on limited links from one without", () => {
  expect(runDocument(runAt(1e9)).title).toBe("made-up on e 1, scale 1 with 1Gbit links");
  expect([runAt(1e9), runAt(undefined)].map((run) => summaryOf(run).title)).toEqual([
    "made-up at scale 1 with 1Gbit links",
    "made-up at scale 1",
  ]);
});

test("the report of several link rates names the size, and says what the layouts are before the queries", () => {
  const points = [null, 1e9].map((value) => ({ value, folder: String(value), analysis: runAt(value ?? undefined) }));
  const { title, blocks } = sweepDocument({ record: { axis: "network", command: [], points }, points });
  expect(title).toBe("made-up on e 1, scale 1, link rate unlimited and 1Gbit");
  expect(blocks.flatMap((block) => (block.kind === "section" && block.title) || []).slice(0, 2)).toEqual([
    "Layouts",
    "q",
  ]);
});

test.each([
  ["pqrs", ["p", "q", "r", "s"]],
  ["pqrst", ["Time ÷ baseline, all 5 queries"]],
])("the published table of the queries %s has the time columns %j", (queries, expected) => {
  const { columns } = summaryOf(madeUpRun({ queries: [...queries] })).table;
  expect(columns.map(({ heading }) => heading).slice(1, -3)).toEqual(expected);
});
