// Measures how much identical runs differ beyond what their samples show, which `compare` must allow for.
// Usage: npm run bench:run-to-run -- RUN RUN…
import { RUN_TO_RUN } from "../src/analysis/unpaired.ts";
import { InputError } from "../src/common/errors.ts";
import { calibrate } from "../src/compare/calibrate.ts";
import { numbered, openRuns } from "../src/compare/open-runs.ts";
import { conditions } from "../src/report/notes.ts";
import { targetTitle } from "../src/report/run-text.ts";

try {
  const runs = openRuns(numbered(process.argv.slice(2))).layouts;
  const { runToRun, measured, parts, cells } = calibrate(runs);
  for (const { record, targets } of runs.slice(0, 1)) {
    for (const each of targets) {
      console.log(`${record.scenario.name} on ${targetTitle(each.target)}. ${conditions(record, each)}`);
    }
  }
  console.log(`
Standard deviations of a cell's log time, over ${runs.length} runs of ${cells} cells:
  ${parts.wholeRun.toFixed(4)}  all cells of a run together
  ${parts.cell.toFixed(4)}  each cell on its own
  ${parts.sampling.toFixed(4)}  explained by the samples
  ${measured.toFixed(4)}  run to run: the first two less the third, in squares
  ${runToRun.toFixed(4)}  the allowance: the same, with the first two widened by Student's t
  ${RUN_TO_RUN.toFixed(4)}  the default allowance (RUN_TO_RUN)

A cell's log time is the Hodges-Lehmann estimate of its samples, and the parts come from a two-way analysis of
variance of cells by runs. The log ratio of two runs varies by √2 times as much.`);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
