// Measures the gate between separate runs: how often identical runs pass it, and how often it stops a 20% slowdown.
// Usage: npm run bench:run-to-run -- --minutes M --out DIR -- ARGUMENTS OF RUN   repeats a run for that long
//        npm run bench:run-to-run -- RUN RUN…                                    judges stored identical runs
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { analyseRun, cellsOf, type RunAnalysis } from "../src/analysis/analyse-run.ts";
import { identicalGroups } from "../src/analysis/identical-layouts.ts";
import { controlTime, shareControl } from "../src/analysis/machine-speed.ts";
import { RUN_TO_RUN, RUN_TO_RUN_BEYOND_CONTROL } from "../src/analysis/unpaired.ts";
import { InputError } from "../src/common/errors.ts";
import { formatDuration, plural } from "../src/common/format.ts";
import { shellCommand } from "../src/common/shell.ts";
import { calibrate } from "../src/compare/calibrate.ts";
import { compareRuns } from "../src/compare/compare-runs.ts";
import type { Outcome } from "../src/compare/judge-change.ts";
import { numbered, runNames } from "../src/compare/open-runs.ts";
import type { RunRecord } from "../src/record/record.ts";
import { RunFolder } from "../src/record/run-folder.ts";
import { table } from "../src/report/document.ts";
import { markdownText } from "../src/report/markdown.ts";
import { conditions } from "../src/report/notes.ts";
import { targetTitle } from "../src/report/run-text.ts";
import { analyseFolder } from "../src/report/stored-run.ts";

type NamedRun = RunAnalysis & { name: string };

const SLOWDOWN = 1.2;
const BIN = fileURLToPath(new URL("../bin/layoutbench.js", import.meta.url));
/** Kept back from the time allowed, for judging the pairs. */
const JUDGING_SHARE = 0.08;

/** Repeats a run, each time in a process of its own, for as long as another one fits in the time. */
function repeatRun(runArguments: string[], minutes: number, out: string): string[] {
  const deadline = performance.now() + minutes * 60_000 * (1 - JUDGING_SHARE);
  const folders: string[] = [];
  let lastMs = 0;
  while (performance.now() + lastMs < deadline) {
    const folder = join(out, `same-${folders.length + 1}`);
    const started = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, "run", ...runArguments, "--out", folder]);
    if (status !== 0)
      throw new InputError(`${stdout}${stderr}\nThe run into ${folder} failed. Choose one that goes well.`);
    lastMs = performance.now() - started;
    folders.push(folder);
    console.error(`${folder}: ${formatDuration(lastMs)}`);
  }
  return folders;
}

/** A changed copy, without plans and profiles, so that times alone decide the gate. */
function edited({ name, record }: NamedRun, edit: (record: RunRecord) => void): NamedRun {
  const copy = structuredClone(record);
  edit(copy);
  return { ...analyseRun(copy, () => ({})), name };
}

function withoutControl({ targets }: RunRecord): void {
  for (const target of targets) target.control = undefined;
}

/** Multiplies the real samples, as no change to an engine is known to cost exactly this much. */
function slowed(run: NamedRun, cells: readonly { layout: string; query: string }[]): NamedRun {
  return edited(run, (record) => {
    for (const { variant, task, samples } of record.cells) {
      if (!cells.some(({ layout, query }) => layout === variant && query === task)) continue;
      for (const sample of samples) sample.ms *= SLOWDOWN;
    }
  });
}

/** The gate's outcome for every ordered pair of runs, with the later one as each of its `versions`. */
function outcomes(runs: readonly NamedRun[], versions: (run: NamedRun) => NamedRun[]): Outcome[] {
  return runs.flatMap((run) =>
    versions(run).flatMap((after) =>
      runs.filter((before) => before !== run).map((before) => compareRuns(before, after).outcome),
    ),
  );
}

function gateRows(label: string, runs: readonly NamedRun[]): string[][] {
  const cells = (run: NamedRun) => run.targets.flatMap(cellsOf);
  const cases: Record<string, (run: NamedRun) => NamedRun[]> = {
    identical: (run) => [run],
    "one query 20% slower": (run) => identicalGroups(cells(run)).map((group) => slowed(run, group)),
    "all queries 20% slower": (run) => [slowed(run, cells(run))],
  };
  return Object.entries(cases).map(([name, versions]) => {
    const all = outcomes(runs, versions);
    const share = (...wanted: Outcome[]) =>
      `${Math.round((100 * all.filter((outcome) => wanted.includes(outcome)).length) / all.length)}%`;
    return [label, name, String(all.length), share("safe", "not shown safe"), share("undecided"), share("regression")];
  });
}

function noiseRow(label: string, runs: readonly NamedRun[], controlled: boolean): string[] {
  const { parts, measured, runToRun } = calibrate(runs, controlled);
  const allowed = controlled ? RUN_TO_RUN_BEYOND_CONTROL : RUN_TO_RUN;
  const figures = [parts.wholeRun, parts.cell, parts.sampling, measured, runToRun, allowed];
  return [label, ...figures.map((figure) => figure.toFixed(3))];
}

function printTable(labels: string[], figures: string[], rows: string[][]): void {
  const columns = [
    ...labels.map((heading) => ({ heading })),
    ...figures.map((heading) => ({ heading, numeric: true })),
  ];
  console.log(`\n${markdownText(table({ title: "", columns, rows }))}`);
}

function report(folders: string[]): void {
  const names = runNames(numbered(folders));
  const stored = folders.map((path, index) => ({ ...analyseFolder(RunFolder.open(path)), name: names[index] ?? path }));
  const { cells } = calibrate(stored);
  const { record, targets } = stored[0] as NamedRun;
  console.log(
    `${plural(stored.length, "run")} of \`${shellCommand(["layoutbench", ...record.command])}\`, with ${plural(cells, "measurement")}.`,
  );
  for (const each of targets) console.log(`${targetTitle(each.target)}. ${conditions(record, each)}`);

  const sides = stored.flatMap((run) => run.targets.map(({ target }) => ({ record: run.record, target })));
  const kinds = [{ label: "not used", controlled: false, runs: stored.map((run) => edited(run, withoutControl)) }];
  if (shareControl(sides)) {
    kinds.unshift({ label: "used", controlled: true, runs: stored.map((run) => edited(run, () => {})) });
    const times = sides.map(({ target }) => Math.exp(controlTime(target).at));
    console.log(
      `The control workload took ${formatDuration(Math.min(...times))} to ${formatDuration(Math.max(...times))}.`,
    );
  }
  printTable(
    ["Control workload", "New run"],
    ["Comparisons", "Passes (exit 0)", "Undecided (exit 3)", "Regression (exit 1)"],
    kinds.flatMap(({ label, runs }) => gateRows(label, runs)),
  );
  printTable(
    ["Control workload"],
    ["Whole run", "Each query", "Samples", "Beyond the samples", "Calibrated allowance", "Default allowance"],
    kinds.map(({ label, runs, controlled }) => noiseRow(label, runs, controlled)),
  );
  console.log(`
The comparisons are all ordered pairs of the runs, so they are not independent. A slowdown multiplies the new run's
measured times by ${SLOWDOWN}. The second table holds standard deviations of a query's log time from run to run.`);
}

try {
  const options = { minutes: { type: "string" }, out: { type: "string" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.minutes === undefined && values.out === undefined) report(positionals);
  else if (values.out && Number(values.minutes) > 0) report(repeatRun(positionals, Number(values.minutes), values.out));
  else throw new InputError("To repeat a run, give both --minutes, above 0, and --out.");
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
