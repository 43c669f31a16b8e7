import { DEFAULT_NOISE, type NoiseModel, noiseModel, type Pair } from "../analysis/between-engines.ts";
import { controlTime, shareControl } from "../analysis/machine-speed.ts";
import { ALPHA, locate, mean, normalQuantile, tQuantile } from "../analysis/statistics.ts";
import { InputError } from "../common/errors.ts";
import { formatList, plural } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { isSameRun, refuseIfAny } from "./comparable.ts";
import { changeText, hardwareDifference } from "./conditions.ts";
import { kindOf } from "./kinds/index.ts";
import { engineIds, pairEngines, type Side, sidesOf } from "./pair-engines.ts";
import { type AnyRun, cellKey } from "./run-kind.ts";

/** The standard deviation of a cell's log time from run to run that a comparison allows for. */
export type Allowance = NoiseModel | Calibration;

export interface Calibration {
  source: "calibration";
  /** Widened for the number of runs. */
  runToRun: number;
  /** The best estimate, before that. */
  measured: number;
  /** The parts of the spread: what moves all cells of a run together, each on its own, and what the samples explain. */
  parts: { wholeRun: number; cell: number; sampling: number };
  runs: string[];
  cells: number;
}

/** Everything in which two runs of one kind differ. */
export function runDifferences(first: AnyRun, other: AnyRun): string[] {
  const kind = kindOf(first);
  const work = kind.workDifferences(first.record, other.record);
  const [a, b] = [first, other].map((run) => formatList(engineIds(run).sort()));
  if (a !== b && first.targets.length + other.targets.length > 2) return [...work, `The engines differ: ${a}; ${b}.`];
  const changes = pairEngines(first, other).pairs.flatMap((pair) => {
    const { changes, defaults, layouts } = kind.setUp(pair);
    return [...changes, ...defaults, ...layouts.flatMap(({ settings, definition }) => [...settings, ...definition])];
  });
  const oneSided = [...kind.oneSided(first.record, other.record), ...kind.oneSided(other.record, first.record)];
  return [
    ...work,
    ...hardwareDifference(first.record, other.record),
    ...oneSided.map((item) => `Only one has the ${item}.`),
    ...new Set(changes.map(changeText)),
  ];
}

/** Refuses all but whole, separate runs that differ in nothing, and returns the first. */
function checkRepeats(runs: readonly AnyRun[]): AnyRun {
  const [first] = runs;
  if (!first || runs.length < 2) throw new InputError("Calibration needs two or more identical runs. Give more.");
  for (const [index, run] of runs.entries()) {
    if (run.record.state !== "complete") {
      throw new InputError(`${run.name} is partial, so it cannot calibrate. Resume it or leave it out.`);
    }
    const twin = runs.slice(0, index).find(({ record }) => isSameRun(record, run.record));
    if (twin) throw new InputError(`${twin.name} and ${run.name} are one run. Calibrate on separate runs.`);
    refuseIfAny(
      `${first.name} and ${run.name} are not identical runs, so the difference between them is more than noise:`,
      runDifferences(first, run),
      "Calibrate on repeats of one command on one machine.",
    );
  }
  return first;
}

/** For each cell that every run timed, its times in every run. With `controlled`, they are over the control's. */
function repeats(first: AnyRun, runs: readonly AnyRun[], controlled: boolean): number[][][] {
  const timed = runs
    .flatMap((run) => pairEngines(first, run).pairs)
    .flatMap(([own, side]) => {
      const unit = controlled ? Math.exp(controlTime(side.target).at) : 1;
      return side.cells.map((cell) => ({
        key: `${cellKey(cell)} ${own.target.id}`,
        times: [...cell.series.values()].map((ms) => ms / unit),
      }));
    })
    .filter(({ times }) => times.length > 0);
  const inEveryRun = [...groupBy(timed, ({ key }) => key).values()].filter(({ length }) => length === runs.length);
  return inEveryRun.map((cells) => cells.map(({ times }) => times));
}

/**
 * A two-way analysis of variance of cells by runs. What moves a whole run is seen only once a run, however many cells
 * there are, so each part is widened by Student's t for its own degrees of freedom (Banerjee's method).
 */
function measureNoise(repeated: number[][][], runs: readonly AnyRun[]): Calibration {
  const cells = repeated.map((cell) => cell.map(locate));
  if (cells.length === 0) throw new InputError("Nothing was timed in all the runs. Calibrate on runs that went well.");

  const deviations = cells.map((cell) => cell.map(({ at }) => at - mean(cell.map(({ at }) => at))));
  const shifts = runs.map((_, run) => mean(deviations.map((cell) => cell[run] ?? 0)));
  const freedom = runs.length - 1;
  const variance = (values: number[]) => (mean(values.map((value) => value ** 2)) * runs.length) / freedom;
  const wholeRun = variance(shifts);
  const cell = variance(deviations.flatMap((each) => each.map((deviation, run) => deviation - (shifts[run] ?? 0))));
  const sampling = mean(cells.flat().map((each) => each.variance));

  const widened = (part: number, degrees: number) =>
    degrees > 0 ? part * (tQuantile(degrees) / normalQuantile(ALPHA)) ** 2 : 0;
  const beyondSamples = (total: number) => Math.sqrt(Math.max(0, total - sampling));
  return {
    source: "calibration",
    runToRun: beyondSamples(widened(wholeRun, freedom) + widened(cell, freedom * (cells.length - 1))),
    measured: beyondSamples(wholeRun + cell),
    parts: { wholeRun: Math.sqrt(wholeRun), cell: Math.sqrt(cell), sampling: Math.sqrt(sampling) },
    runs: runs.map(({ name }) => name),
    cells: cells.length,
  };
}

export function calibrate(runs: readonly AnyRun[], controlled = false): Calibration {
  return measureNoise(repeats(checkRepeats(runs), runs, controlled), runs);
}

export function chooseModel(pairs: readonly Pair<Side>[], calibration: readonly AnyRun[] | undefined): NoiseModel {
  const sharedRounds = pairs.every(
    ([a, b]) => isSameRun(a.record, b.record) && a.record.method.interleaved && a.target.id !== b.target.id,
  );
  if (!calibration) return noiseModel(pairs, sharedRounds);
  if (sharedRounds) {
    throw new InputError(
      "These engines were timed in the same rounds, so there is no noise between runs to calibrate. Leave out --calibrate.",
    );
  }
  // Calibration must measure the noise of the same kind of figure that is then judged.
  return shareControl(calibration.flatMap((run) => sidesOf(run))) ? noiseModel(pairs, false) : DEFAULT_NOISE;
}

/** The allowance for judging `after`: that of `model`, or what the calibration runs show. */
export function allowanceFor(after: AnyRun, calibration: readonly AnyRun[] | undefined, model: NoiseModel): Allowance {
  if (calibration?.some(({ record }) => isSameRun(record, after.record))) {
    throw new InputError(`${after.name} is being judged, so its slowdown would count as noise. Calibrate without it.`);
  }
  return calibration ? calibrate(calibration, model.source === "control") : model;
}

export const percent = (share: number): string => `${+(100 * share).toFixed(1)}%`;

export function allowanceText(allowance: Allowance): string {
  if (allowance.source === "paired") {
    return "The engines were timed in the same rounds, so they are compared round by round. Each was started only once, and its speed can vary by chance from one start to the next.";
  }
  const size = `Noise between separate runs is taken to have a standard deviation of ${percent(allowance.runToRun)}, on top of the noise within each run`;
  if (allowance.source !== "calibration") {
    const which = allowance.source === "control" ? "with" : "without";
    return `${size}. That is the default for runs ${which} a control workload (a fixed query that measures the machine's speed) in common. Measure this machine's own noise with --calibrate.`;
  }
  const { measured, cells, runs } = allowance;
  return `${size}. It was measured as ${percent(measured)} on ${plural(cells, "measurement")} repeated in ${formatList(runs)}, and raised because ${runs.length} runs give only a rough estimate.`;
}
