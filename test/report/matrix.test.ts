import { expect, test } from "vitest";
import { matrixNotes, matrixTables } from "../../src/report/matrix.ts";
import { madeUpRun } from "../compare/made-up.ts";

const onFasterMachine = (interleaved) =>
  madeUpRun({
    engines: ["e", "f"],
    interleaved,
    control: () => 10,
    edit({ targets }) {
      for (const sample of targets[1].control.samples) sample.ms = 5;
    },
  });

test("a ratio between engines that is corrected for the machine's speed says so", () => {
  const run = onFasterMachine(false);
  expect(JSON.stringify(matrixTables(run))).toContain("2.00×");
  expect(matrixNotes(run)[1]).toMatch(/^While f was timed, .* 0\.50× as long as while e was\. The ratios .* divided/);
});

test("engines that shared their rounds need no correction", () => {
  expect(matrixNotes(onFasterMachine(true)).join()).not.toContain("control workload");
});
