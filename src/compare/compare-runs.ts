import { type CellChange, DEFAULT_NOISE, type NoiseModel } from "../analysis/between-engines.ts";
import { type CellTimes, statusOf } from "../analysis/timed-cells.ts";
import { noiseFloor, withMachineError } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import type { Status } from "../record/record.ts";
import { type Allowance, allowanceFor } from "./calibrate.ts";
import { refuseIfAny } from "./comparable.ts";
import { flagsFor } from "./flags.ts";
import { type CompareOptions, type Gate, judgeGate } from "./gate.ts";
import {
  isBroken,
  judgeCell,
  type Outcome,
  type Regression,
  SHUFFLE_TOLERANCE,
  type StatedCell,
  stateOf,
} from "./judge-cell.ts";
import { kindOf } from "./kinds/index.ts";
import { leftOut, pairEngines } from "./pair-engines.ts";
import { diffPlans, type PlanDiff } from "./plan-diff.ts";
import {
  type AnyRun,
  type AnySide,
  type CellFigures,
  cellKey,
  type KindCell,
  type Pair,
  type RunKind,
  type SetUp,
} from "./run-kind.ts";

/** One cell in one of the two runs. Unknown is null. */
export interface Measured extends Pick<CellTimes, "reason" | "medianMs">, CellFigures {
  status: Status;
  rounds: number;
}

export interface CellComparison {
  variant: string;
  task: string;
  /** The same two, under the nouns of the kind of run. */
  layout?: string;
  query?: string;
  strategy?: string;
  group?: string;
  outcome: Outcome;
  regressions: Regression[];
  /** NEW's over OLD's. Null unless both were timed. */
  time: Comparison | null;
  /** The highest ratio among physically identical layouts, with or without the machine's slowdown. */
  highestRatio: number | null;
  old: Measured;
  new: Measured;
  plan: PlanDiff | null;
}

export interface EngineComparison extends SetUp {
  /** Between sweeps: the point that this is of, such as "scale 10". */
  point?: string;
  /** Between sweeps: that point's own. */
  allowance?: Allowance;
  /** The control workload's time in NEW over OLD, by which the cells' ratios are divided. Null when it is not used. */
  machineRatio: number | null;
  cells: CellComparison[];
}

export interface RunComparison extends Gate {
  kind: RunKind["name"];
  /** As a share. */
  shuffleTolerance: number;
  /** The share by which one cell must slow down to stand out from the noise, however many rounds it has. */
  leastSlowdownShown: number;
  engines: EngineComparison[];
}

/** The cells that both engines have, and the later one's new cells that are wrong or failing. */
function matchCells(kind: RunKind, pair: Pair<AnySide>) {
  const stated = (side: AnySide) =>
    kind.cells(side).map((cell): StatedCell => ({ ...cell, state: stateOf(side, cell) }));
  const news = new Map(stated(pair[1]).map((cell) => [cellKey(cell), cell]));
  const matched: Pair<StatedCell>[] = [];
  for (const before of stated(pair[0])) {
    const after = news.get(cellKey(before));
    news.delete(cellKey(before));
    if (!after) continue;
    if (before.times.status === "unsupported" && after.times.status === "unsupported") continue;
    // A cell that is only checked counts where its answer has gone wrong.
    if (!before.onlyChecked || isBroken(after.state)) matched.push([before, after]);
  }
  return { pair, matched, brokenNewcomers: [...news.values()].filter(({ state }) => isBroken(state)) };
}

function measured({ times, figures }: KindCell): Measured {
  const { reason, series, medianMs } = times;
  return { status: statusOf(times), reason, rounds: series.size, medianMs, ...figures };
}

function cellComparison({ words }: RunKind, [before, after]: Pair<KindCell>, change: CellChange | undefined) {
  const { variant, task } = before;
  return {
    variant,
    task,
    [words.variant]: variant,
    [words.task]: task,
    time: change?.time ?? null,
    highestRatio: change?.highestRatio ?? null,
    old: measured(before),
    new: measured(after),
    plan: before.facts && after.facts ? diffPlans(before.facts, after.facts) : null,
  };
}

const machineShiftOf = ({ noise }: RunKind, pair: Pair<AnySide>, { source }: NoiseModel) =>
  source === "control" ? noise?.machineShift(pair) : undefined;

/** As a share. */
function leastShown(kind: RunKind, pair: Pair<AnySide>, model: NoiseModel, tests: number): number {
  const floor = noiseFloor(withMachineError(model.runToRun, machineShiftOf(kind, pair, model)), Math.max(1, tests));
  return Math.expm1(Math.max(floor, ...pair.map((side) => kind.noise?.loadNoise(side) ?? 0)));
}

function checkOneKind(first: AnyRun, others: readonly AnyRun[]): void {
  const other = others.find((run) => kindOf(run) !== kindOf(first));
  if (!other) return;
  const [layouts, extraction] = kindOf(first).name === "layouts" ? [first, other] : [other, first];
  throw new InputError(
    `${extraction.name} is a run of extract and ${layouts.name} is a run of layouts, so they cannot be compared. Give runs of one kind.`,
  );
}

/** What changed from one run to another of its kind. All cells are one family, since any one of them fails the gate. */
export function compareRuns<Run extends AnyRun>(before: Run, after: Run, options: CompareOptions = {}): RunComparison {
  const { threshold = THRESHOLD, calibration } = options;
  checkOneKind(before, [after, ...(calibration ?? [])]);
  const kind = kindOf(before);
  const refusal = `${before.name} and ${after.name} cannot be compared:`;
  refuseIfAny(refusal, kind.workDifferences(before.record, after.record), kind.sameWork);
  const pairs = pairEngines(before, after, options);
  const matches = pairs.map((pair) => matchCells(kind, pair));
  const family = matches.flatMap(({ matched }) => matched);
  if (!family.some(([{ times }]) => times.status === "ok")) {
    throw new InputError(
      `${before.name} timed no ${kind.words.variant} and ${kind.words.task} that ${after.name} has. Give a run of the same work that went well.`,
    );
  }

  const calibrationSides = calibration?.flatMap(({ record, targets }) => targets.map((each) => ({ ...each, record })));
  const chosen = kind.noise?.model(pairs, calibrationSides) ?? DEFAULT_NOISE;
  const allowance = allowanceFor(after, calibration, chosen);
  const model = { source: chosen.source, runToRun: allowance.runToRun };
  const changes = new Map(kind.compareTimes(family, model, pairs).map((change, index) => [family[index], change]));
  const engines = matches.map(({ pair, matched }): EngineComparison => {
    const setUp = kind.setUp(pair);
    const machine = machineShiftOf(kind, pair, model);
    const rules = { threshold, shuffles: setUp.shuffles, complete: after.record.state === "complete" };
    const cells = matched.map((cell) => ({
      ...cellComparison(kind, cell, changes.get(cell)),
      ...judgeCell(cell, changes.get(cell), rules),
    }));
    return { ...setUp, machineRatio: machine ? Math.exp(machine.estimate) : null, cells };
  });

  const cells = engines.flatMap((engine) => engine.cells);
  const only = leftOut(before, after, options, kind.oneSided);
  const timed = cells.filter(({ time }) => time);
  // Layouts that are physically the same share one test.
  const tests = new Set(timed.map(({ time }) => time)).size;
  const brokenNewcomers = matches.flatMap((match) => match.brokenNewcomers);
  return {
    kind: kind.name,
    ...judgeGate(before, after, { cells, brokenNewcomers, lost: only.old }),
    flags: flagsFor(before, after, {
      pairs,
      engines,
      only,
      timed,
      tests,
      calibration,
      paired: model.source === "paired",
    }),
    threshold,
    shuffleTolerance: SHUFFLE_TOLERANCE,
    allowance,
    leastSlowdownShown: Math.max(...pairs.map((pair) => leastShown(kind, pair, model, tests))),
    engines,
  };
}
