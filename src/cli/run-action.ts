import { basename, join } from "node:path";
import { allWell } from "../analysis/analyse-run.ts";
import { fewestRounds } from "../analysis/verdict.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { shellCommand } from "../common/shell.ts";
import type { Dataset } from "../dataset/dataset.ts";
import { chooseTargets, type Target } from "../engines/choose-engine.ts";
import { fileName, RunFolder } from "../record/run-folder.ts";
import { runSummary } from "../report/result-rows.ts";
import { terminalReport } from "../report/terminal.ts";
import { writeReports } from "../report/write-reports.ts";
import { checkCapacity } from "../run/capacity.ts";
import { type RunPlan, runScenario } from "../run/run-scenario.ts";
import { defaultRounds, WARMUP_ROUNDS } from "../run/schedule.ts";
import { loadScenario } from "../scenario/load-scenario.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { DEFAULT_SCENARIO, findScenario } from "../scenario/shipped.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { DEFAULT_SEED } from "./options.ts";
import { createProgress } from "./progress.ts";

interface RunOptions {
  scale: number;
  engine?: string[];
  nodes?: number;
  layout?: string[];
  query?: string[];
  rounds?: number;
  seed: number;
  timeout: number;
  out?: string;
  json?: boolean;
}

/** A timer set for longer fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function runArguments(scenario: string, options: RunOptions, targets: Target[]): string[] {
  const flag = (name: string, values: unknown) =>
    [values ?? []].flat().flatMap((value) => [`--${name}`, String(value)]);
  return [
    "run",
    scenario,
    ...flag("scale", options.scale),
    ...flag(
      "engine",
      targets.map(({ label }) => label),
    ),
    ...flag("nodes", options.nodes),
    ...flag("layout", options.layout),
    ...flag("query", options.query),
    ...flag("rounds", options.rounds),
    ...flag("seed", options.seed === DEFAULT_SEED ? undefined : options.seed),
  ];
}

function planRun(
  { name, scenario, dataset }: { name: string; scenario: Scenario; dataset: Dataset },
  targets: Target[],
  options: RunOptions,
  cache: string,
): RunPlan {
  const { layouts } = scenario;
  const rounds = options.rounds ?? defaultRounds(layouts.length);
  const least = fewestRounds(layouts.length - 1);
  const tooFew =
    rounds < least
      ? [`With ${rounds} rounds no difference can be shown: ${layouts.length} layouts need at least ${least}.`]
      : [];
  const atScale = (scale: number) =>
    shellCommand(["layoutbench", ...runArguments(name, { ...options, scale }, targets)]);
  return {
    scenario,
    dataset,
    targets: targets.map((target) => ({
      target,
      notes: [...checkCapacity(layouts, dataset, target, atScale), ...tooFew],
    })),
    method: {
      rounds,
      warmupRounds: WARMUP_ROUNDS,
      seed: options.seed,
      timeoutMs: Math.min(options.timeout * 1000, MAX_TIMEOUT_MS),
    },
    // The record holds no local path.
    command: runArguments(basename(name), options, targets),
    cacheFolder: cache,
  };
}

function folderFor({ scenario }: RunPlan, out: string | undefined, several: boolean): string {
  if (out !== undefined) return several ? join(out, fileName(scenario.name)) : out;
  const now = new Date()
    .toISOString()
    .replace(/[:.]|Z/g, "")
    .replace("T", "-");
  return join("results", `${now}-${fileName(scenario.name)}`);
}

export async function runAction(context: Context, names: string[], options: RunOptions): Promise<void> {
  const { env, signal } = context;
  const cache = cacheFolder(env);
  const { scale, seed, layout: layouts, query: queries, nodes } = options;
  const loaded = [];
  for (const name of names.length > 0 ? names : [DEFAULT_SCENARIO]) {
    loaded.push({
      name,
      ...(await loadScenario(findScenario(name), { scale, seed, layouts, queries, cacheFolder: cache })),
    });
  }
  if (new Set(loaded.map(({ scenario }) => scenario.name)).size < loaded.length) {
    throw new InputError("Two of the scenarios have the same name. Run them one at a time, or rename a file.");
  }

  const progress = createProgress(context);
  const { targets, why } = await chooseTargets(options.engine ?? [], { nodes, cacheFolder: cache, env });
  progress.notice(why);
  const plans = loaded.map((each) => planRun(each, targets, options, cache));

  const summaries: object[] = [];
  for (const plan of plans) {
    if (signal.aborted) break;
    const folder = RunFolder.create(folderFor(plan, options.out, plans.length > 1));
    const { error } = await runScenario(plan, { store: folder, progress, signal });
    const analysis = await writeReports(folder);
    if (error) throw error;
    if (!allWell(analysis)) context.exitCode = EXIT.failed;
    if (options.json) summaries.push({ folder: folder.path, ...runSummary(analysis) });
    else context.stdout.write(`\n${terminalReport(analysis)}\nRun folder: ${folder.path}\n`);
  }
  if (options.json) printResult(context, options, plans.length > 1 ? summaries : summaries[0], String);
}
