import { basename, join } from "node:path";
import { takeLimiterImage } from "../cluster/containers/images.ts";
import { cacheFolder } from "../common/cache.ts";
import { InputError } from "../common/errors.ts";
import { unique } from "../common/lists.ts";
import { checkNewFolder, checkWritable } from "../common/output.ts";
import type { Progress } from "../common/progress.ts";
import { TOOL_VERSION } from "../common/tool-version.ts";
import { isOnServer } from "../dataset/dataset.ts";
import { chooseTargets, type Target } from "../engines/choose-engine.ts";
import { FORMAT_VERSION } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import { fileName } from "../record/run-folder.ts";
import type { AxisValue, SweepRecord } from "../record/sweep.ts";
import { checkResumable } from "../run/resume.ts";
import type { RunPlan } from "../run/run-plan.ts";
import { checkShape } from "../scenario/check-shape.ts";
import { loadScenario } from "../scenario/load-scenario.ts";
import { ScenarioFile } from "../scenario/scenario-file.ts";
import { DEFAULT_SCENARIO, findScenario } from "../scenario/shipped.ts";
import { askForClusters } from "./ask-for-clusters.ts";
import type { Context } from "./context.ts";
import { checkGate } from "./gate-options.ts";
import { type PointOptions, planRun, type RunOptions, runArguments } from "./plan-run.ts";
import { datedFolder, RESULTS_FOLDER } from "./results-folder.ts";
import { checkPointsKept, type Resumed } from "./resume-options.ts";
import { serverAccess } from "./server-access.ts";
import { type Points, pointsOf } from "./sweep-options.ts";

export interface Runs {
  names: string[];
  options: RunOptions;
  resumed?: Resumed;
}

/** One scenario, and all that goes into its run folder. */
export interface Job {
  /** As the user gave it. */
  name: string;
  /** A dated one is named when it is asked for. */
  folder(): string;
  /** Undefined for a single run, which has one point. */
  sweep: SweepRecord | undefined;
  points: { value: AxisValue; folder: string; plan: RunPlan; earlier: RunRecord | undefined }[];
}

function sweepRecord(name: string, { axis, points }: Points, options: RunOptions, targets: Target[]) {
  if (!axis) return undefined;
  return {
    formatVersion: FORMAT_VERSION,
    kind: "sweep",
    toolVersion: TOOL_VERSION,
    command: runArguments(basename(name), options, targets),
    axis,
    points: points.map(({ value, folder }) => ({ value, folder })),
    project: options.project,
  } satisfies SweepRecord;
}

/** Loads the scenarios, chooses the engines and plans every run. All refusals and questions come here, before any work. */
export async function planJobs(
  context: Context,
  { names, options, resumed }: Runs,
  progress: Progress,
): Promise<Job[]> {
  const { env, signal } = context;
  const { out, nodes, resourceGroup, containers, image: images, keep } = options;
  const cache = cacheFolder(env);
  // Loading a scenario may convert its files, which is slow.
  if (out !== undefined && names.length <= 1) checkNewFolder(out);
  else checkWritable(resumed?.folder.path ?? out ?? RESULTS_FOLDER);
  checkWritable(cache);
  const wanted = { names: options.engine ?? [], urls: options.url ?? [] };
  using access = serverAccess(context, wanted, resourceGroup);
  const load = async (name: string, point: PointOptions, temporary: boolean, mayScan = false) => {
    const { scale, sample, seed, data, encoding, layout: layouts, query: queries } = point;
    const server = { open: access.open, mayScan };
    const given = { scale, sample, temporary, seed, data, encoding, layouts, queries, server };
    return { name, ...(await loadScenario(findScenario(name), { ...given, cacheFolder: cache, signal })) };
  };

  const scenarios = [];
  for (const name of names.length > 0 ? names : [DEFAULT_SCENARIO]) {
    const split = pointsOf(options, checkShape(new ScenarioFile(findScenario(name))).dataset);
    if (resumed) checkPointsKept(resumed, split);
    const points = [];
    for (const point of split.points) {
      points.push({ ...point, loaded: await load(name, point.options, split.axis === "scale") });
    }
    scenarios.push({ name, axis: split.axis, points });
  }
  // The question below may wait longer than the server keeps an idle connection.
  access.close();
  const allPoints = scenarios.flatMap(({ points }) => points);
  if (unique(allPoints.map(({ loaded }) => loaded.scenario.name)).length < scenarios.length) {
    throw new InputError("Two of the scenarios have the same name. Run them one at a time, or rename a file.");
  }

  // The command of a sweep's unlimited point names the limiter's image too.
  const { limiterImage, images: engineImages } = takeLimiterImage(images);
  const { targets, why } = await chooseTargets(wanted, {
    nodes,
    resourceGroup,
    containers,
    images: engineImages,
    limiterImage: allPoints.some((point) => point.options.network) ? limiterImage : undefined,
    keep,
    fromTables: allPoints.some(({ loaded }) => isOnServer(loaded.dataset)),
    withoutFiles: allPoints.every(({ loaded }) => isOnServer(loaded.dataset)),
    cacheFolder: cache,
    env,
  });
  checkGate(options, targets.length);
  progress.notice(why);

  const jobs = scenarios.map((scenario) => {
    const points = scenario.points.map((point) => ({
      ...point,
      plan: planRun(point.loaded, targets, point.options, cache),
      earlier: resumed?.runs.get(point.folder),
    }));
    const largest = (points.at(-1) as (typeof points)[number]).plan;
    const folder = () => {
      if (out === undefined) return datedFolder(largest.scenario.name);
      return scenarios.length > 1 ? join(out, fileName(largest.scenario.name)) : out;
    };
    if (!resumed) checkNewFolder(folder());
    for (const { earlier, plan } of points) if (earlier) checkResumable(earlier, plan);
    const { name } = scenario;
    return { name, folder, sweep: sweepRecord(name, scenario, options, targets), points, largest };
  });
  const planned = jobs.flatMap(({ points }) => points);
  for (const warning of unique(planned.flatMap(({ plan }) => plan.warnings))) progress.notice(warning);
  const largestPlans = jobs.map(({ largest }) => largest);
  await askForClusters(context, largestPlans, targets, options, progress);
  for (const point of planned) {
    const { name, dataset } = point.loaded;
    if (!isOnServer(dataset) || !dataset.provisional) continue;
    const scanned = await progress.step("Find the partitions' ranges", () => load(name, point.options, false, true));
    point.plan = planRun(scanned, targets, point.options, cache);
  }
  return jobs;
}
