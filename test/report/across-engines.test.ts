import { expect, test } from "vitest";
import { terminalReport } from "../../src/report/run/run-document.ts";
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

const reportOf = (run) => terminalReport(run).replace(/\s+/g, " ");

test("a ratio between engines that is adjusted for the machine's speed says so before the table and in it", () => {
  expect(reportOf(onFasterMachine(false))).toMatch(
    /While f was timed, .* 0\.50× as long as while e was, so the ratios are divided .* ÷ e \(adjusted, 95% CI\) .* 2\.00×/,
  );
});

test("engines that shared their rounds need no adjustment", () => {
  expect(reportOf(onFasterMachine(true))).not.toContain("adjusted");
});
