import { basename } from "node:path";
import { fewestRoundsToRank } from "../analysis/ranking.ts";
import { ALPHA } from "../analysis/statistics.ts";
import { fewestRounds } from "../analysis/verdict.ts";
import { parseLinkRate } from "../cluster/link-rate.ts";
import { InputError } from "../common/errors.ts";
import { plural } from "../common/format.ts";
import { sum } from "../common/lists.ts";
import { shellCommand } from "../common/shell.ts";
import type { AnyDataset } from "../dataset/dataset.ts";
import type { Encoding } from "../dataset/table-options.ts";
import { engineArgument, type Target } from "../engines/choose-engine.ts";
import type { Axis } from "../record/sweep.ts";
import { checkCapacity } from "../run/capacity.ts";
import { fitTogether } from "../run/fit-together.ts";
import { physicalIdentity, supportedLayouts } from "../run/layout-design.ts";
import { refuseQueries } from "../run/refuse-queries.ts";
import type { RunPlan } from "../run/run-plan.ts";
import { defaultRounds, WARMUP_ROUNDS } from "../run/schedule.ts";
import { offSampleKeysNote } from "../scenario/sampled-joins.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { DEFAULT_SEED, storedFlags, timeoutMs } from "./options.ts";

/** The options of one run, which may be a point of a sweep. */
export interface PointOptions {
  scale: number;
  sample?: number;
  data?: string;
  encoding?: Encoding;
  engine?: string[];
  nodes?: number;
  url?: string[];
  resourceGroup?: string;
  containers?: boolean;
  network?: string;
  image?: string[];
  keep?: boolean;
  yes?: boolean;
  layout?: string[];
  query?: string[];
  rounds?: number;
  concurrency?: number;
  seed: number;
  timeout: number;
  out?: string;
  resume?: string;
  failOnRegression?: boolean;
  threshold?: number;
  json?: boolean;
}

/** With a list for one of these, the run is a sweep. */
export interface RunOptions extends Omit<PointOptions, Axis> {
  scale: number | number[];
  sample?: number | number[];
  network?: string | string[];
  project?: number;
}

export function runArguments(scenario: string, options: RunOptions, targets: Target[]): string[] {
  const engines = targets.map(engineArgument);
  const values = {
    scale: options.scale.toString(),
    sample: options.sample?.toString(),
    project: options.project,
    data: options.data && "DIR",
    encoding: options.encoding,
    engine: [...new Set(engines)],
    nodes: options.nodes,
    network: options.network?.toString(),
    url: options.url,
    "resource-group": options.resourceGroup && "GROUP",
    image: options.image,
    layout: options.layout,
    query: options.query,
    rounds: options.rounds,
    concurrency: options.concurrency,
    seed: options.seed === DEFAULT_SEED ? undefined : options.seed,
    containers: options.containers,
  };
  return ["run", scenario, ...storedFlags(values)];
}

/** A warning, if the rounds are too few for one of the kinds of verdict that the run would give. */
function tooFewRounds(scenario: Scenario, targets: Target[], rounds: number, interleaved: boolean): string[] {
  const queries = scenario.queries.length;
  const designs = targets.map((target) => {
    const layouts = supportedLayouts(target, scenario.layouts);
    return new Set(layouts.map((layout) => physicalIdentity(target, layout, scenario))).size;
  });
  const most = Math.max(...designs);
  const needs = [
    { what: "between the layouts", least: most > 1 ? fewestRounds((most - 1) * queries) : 0 },
    { what: "between the engines", least: interleaved ? fewestRounds(most * queries, ALPHA) : 0 },
    { what: "in the ranking", least: most > 1 && queries > 1 ? fewestRoundsToRank(most, queries) : 0 },
  ];
  const tooFew = needs.find(({ least }) => rounds < least);
  if (rounds === 0 || !tooFew) return [];
  const enough = Math.max(...needs.map(({ least }) => least));
  return [
    `With ${plural(rounds, "round")} no difference can be shown ${tooFew.what} of ${scenario.name}. Give --rounds ${enough} or more, or leave it out.`,
  ];
}

/** Turns the options into a plan for one scenario, or refuses one that will not fit. */
export function planRun(
  { name, scenario, dataset }: { name: string; scenario: Scenario; dataset: AnyDataset },
  targets: Target[],
  options: PointOptions,
  cacheFolder: string,
): RunPlan {
  if (options.rounds === 0 && options.concurrency) {
    throw new InputError("--rounds 0 times nothing, and --concurrency times queries under load. Remove one.");
  }
  if (options.rounds === 0 && options.network) {
    throw new InputError("--rounds 0 times nothing, and --network limits the links only for timing. Remove one.");
  }
  for (const { engine } of targets) refuseQueries(scenario, engine);
  const { layouts } = scenario;
  const interleaved = fitTogether(targets, layouts, dataset);
  const counts = targets.map((target) => supportedLayouts(target, layouts).length);
  const perRound = interleaved ? sum(counts) : Math.max(...counts);
  const rounds = options.rounds ?? defaultRounds(perRound, scenario.queries.length);
  const atScale = (scale: number) =>
    shellCommand(["layoutbench", ...runArguments(name, { ...options, scale }, targets)]);
  return {
    scenario,
    dataset,
    targets,
    warnings: [
      ...(dataset.identity.notes ?? []),
      ...(dataset.identity.offSampleKeys ?? []).map(offSampleKeysNote),
      ...tooFewRounds(scenario, targets, rounds, interleaved),
      ...targets.flatMap((target) =>
        checkCapacity(supportedLayouts(target, layouts), dataset, target, options.data ? undefined : atScale),
      ),
    ],
    method: {
      rounds,
      warmupRounds: rounds === 0 ? 0 : WARMUP_ROUNDS,
      concurrency: options.concurrency ?? null,
      interleaved,
      seed: options.seed,
      timeoutMs: timeoutMs(options.timeout),
      linkBitsPerSecond: options.network ? parseLinkRate(options.network) : undefined,
    },
    // The record holds no local path.
    command: runArguments(basename(name), options, targets),
    cacheFolder,
  };
}
