import { type RunAnalysis, runSucceeded } from "../analysis/analyse-run.ts";
import { lastRun, type SweepAnalysis } from "../analysis/sweep.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { shellCommand } from "../common/shell.ts";
import { gateRun, gateText } from "../compare/gate-run.ts";
import { settleInOneRun } from "../compare/rerun-command.ts";
import { isOnServer } from "../dataset/dataset.ts";
import { RunFolder } from "../record/run-folder.ts";
import { loadChartLibraries } from "../report/html/libraries.ts";
import { runSummary } from "../report/result-rows.ts";
import { terminalReport } from "../report/run/run-document.ts";
import { type Summary, sweepSummary, terminalSweep } from "../report/sweep/sweep-document.ts";
import { pointsText } from "../report/sweep/wording.ts";
import { writeReports, writeSweepReports } from "../report/write-reports.ts";
import { leaseRunFolder } from "../run/run-lease.ts";
import { type PlannedPoint, runPoints } from "../run/run-points.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { gateExit } from "./gate-options.ts";
import { type Job, planJobs, type Runs } from "./plan-jobs.ts";
import type { RunOptions } from "./plan-run.ts";
import { createProgress } from "./progress.ts";
import { openResumed, resumeAdvice, resumeOptions } from "./resume-options.ts";

interface Finished {
  /** As the user gave it. */
  scenario: string;
  folder: string;
  sweep: SweepAnalysis | undefined;
}

function plannedPoints({ sweep, points }: Job, folder: RunFolder): PlannedPoint[] {
  if (!sweep) return points.map(({ plan, earlier }) => ({ plan, earlier, folder }));
  return points.map((point, index) => ({
    ...point,
    folder: folder.inner(point.folder),
    heading: `At ${pointsText(sweep.axis, point.value)} (${index + 1} of ${points.length})`,
    sameData: sweep.axis === "network",
  }));
}

async function writeAllReports({ sweep: record }: Job, folder: RunFolder) {
  const sweep = record && (await writeSweepReports(folder, record));
  return { sweep, analysis: sweep ? lastRun(sweep) : await writeReports(folder) };
}

const runsOf = (analysis: RunAnalysis, sweep: SweepAnalysis | undefined): RunAnalysis[] =>
  sweep?.points.map((point) => point.analysis) ?? [analysis];

/** Runs each scenario into its folder, hands it to `finished`, and sets the exit code. Of a sweep, `analysis` is the last point's. */
export async function performRuns(
  context: Context,
  runs: Runs,
  finished: (analysis: RunAnalysis, details: Finished) => void,
): Promise<void> {
  const { env, signal } = context;
  const progress = createProgress(context);
  const jobs = await planJobs(context, runs, progress);
  await loadChartLibraries();
  for (const job of jobs) {
    if (signal.aborted) break;
    const folder = runs.resumed?.folder ?? RunFolder.create(job.folder());
    await using _lease = runs.resumed ? undefined : await leaseRunFolder(folder.path, cacheFolder(env));
    if (job.sweep) folder.save(job.sweep);
    const { complete, error } = await runPoints(plannedPoints(job, folder), { progress, signal });
    // Bad input would stop a resume too.
    const resumable = !(error instanceof InputError) && !job.points.some(({ plan }) => isOnServer(plan.dataset));
    if (!complete && resumable) progress.notice(resumeAdvice(job.name, folder.path, runs.options));
    const { analysis, sweep } = await writeAllReports(job, folder).catch((cause) => {
      if (!error)
        progress.notice(`The run is saved. For its reports: ${shellCommand(["layoutbench", "report", folder.path])}`);
      throw error ?? cause;
    });
    if (error) throw error;
    if (!runsOf(analysis, sweep).every(runSucceeded)) context.exitCode = EXIT.failed;
    finished(analysis, { scenario: job.name, folder: folder.path, sweep });
  }
}

/** What `--json` prints of each scenario. */
export interface RunOutput extends Summary {
  folder: string;
  /** With `--fail-on-regression`: each later engine against the first, at each point of a sweep. */
  gate?: ReturnType<typeof gateRun>;
}

/** Judges each run's later engines, sets the exit code, and says how to settle what is undecided. */
function applyGate(context: Context, analysis: RunAnalysis, { scenario, sweep }: Finished, threshold?: number) {
  return runsOf(analysis, sweep).flatMap((run, index) => {
    const point = sweep && pointsText(sweep.record.axis, sweep.points[index]?.value ?? null);
    const gate = gateRun(run, threshold, point);
    const code = gateExit(gate);
    // A failure, also of an earlier run, outranks an undecided gate.
    if (code !== EXIT.ok && context.exitCode !== EXIT.failed) context.exitCode = code;
    if (code === EXIT.undecided) {
      const { command, method } = run.record;
      context.stderr.write(`${settleInOneRun(gate, command.with(1, scenario), method.rounds)}\n`);
    }
    return gate;
  });
}

export async function runAction(
  context: Context,
  scenarios: string[],
  withDefaults: RunOptions,
  typed: Partial<RunOptions>,
): Promise<void> {
  const folder = typed.resume === undefined ? undefined : RunFolder.open(typed.resume);
  await using _lease = folder && (await leaseRunFolder(folder.path, cacheFolder(context.env)));
  const resumed = folder && openResumed(folder);
  const { names, options } = resumed
    ? resumeOptions(resumed, scenarios, typed)
    : { names: scenarios, options: withDefaults };
  const summaries: RunOutput[] = [];
  let last: RunAnalysis | undefined;
  await performRuns(context, { names, options, resumed }, (analysis, finished) => {
    last = analysis;
    const { folder, sweep } = finished;
    if (!options.json) context.stdout.write(`\n${sweep ? terminalSweep(sweep) : terminalReport(analysis)}\n`);
    const gate = options.failOnRegression ? applyGate(context, analysis, finished, options.threshold) : undefined;
    if (options.json) summaries.push({ folder, ...(sweep ? sweepSummary(sweep) : runSummary(analysis)), gate });
    else context.stdout.write(`${gate ? gateText(gate) : ""}Run folder: ${folder}\n`);
  });
  if (typed.resume !== undefined && last) {
    const { updateVerifiedAdvice } = await import("../advisor/report/advice-folder.ts");
    const advice = await updateVerifiedAdvice(typed.resume, last);
    if (advice) context.stderr.write(`The advice in ${advice} is updated with this run.\n`);
  }
  if (summaries.length > 0) printResult(context, options, names.length > 1 ? summaries : summaries[0], String);
}
