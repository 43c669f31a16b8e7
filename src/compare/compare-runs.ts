import { type CellChange, compareEngineRuns, type NoiseModel, type Pair } from "../analysis/between-engines.ts";
import { loadNoise } from "../analysis/identical-layouts.ts";
import { machineShift } from "../analysis/machine-speed.ts";
import { type CellTimes, statusOf } from "../analysis/query-times.ts";
import { noiseFloor, withMachineError } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import type { Status } from "../record/record.ts";
import { type Allowance, allowanceFor, chooseModel } from "./calibrate.ts";
import { refuseIfAny } from "./comparable.ts";
import { flagsFor, onlyNewFlag, onlyOldFlag } from "./flags.ts";
import { type Gate, judgeGate, judgeNewRun } from "./gate.ts";
import {
  isBroken,
  judgeChange,
  type Outcome,
  type Regression,
  SHUFFLE_TOLERANCE,
  type StatedCell,
} from "./judge-change.ts";
import { kindOf } from "./kinds/index.ts";
import { type EnginePicks, pairEngines, type Side } from "./pair-engines.ts";
import { diffPlans, type PlanDiff } from "./plan-diff.ts";
import { type AnyRun, type CellFigures, cellKey, type KindCell, type RunKind, type SetUp } from "./run-kind.ts";

interface CompareOptions extends EnginePicks {
  threshold?: number;
  /** Identical runs, to measure the allowance on. */
  calibration?: AnyRun[];
}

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
  old: string;
  new: string;
  /** What a reader must know before trusting the figures. */
  flags: string[];
  /** The share by which a query may slow down. */
  threshold: number;
  allowance: Allowance;
  /** As a share. */
  shuffleTolerance: number;
  /** The share by which one cell must slow down to stand out from the noise, however many rounds it has. */
  leastSlowdownShown: number;
  engines: EngineComparison[];
}

/** The cells that both engines have, and the later engine with only those that the earlier one lacks. */
function matchCells(pair: Pair<Side>) {
  const news = new Map(pair[1].cells.map((cell) => [cellKey(cell), cell]));
  const matched: Pair<StatedCell>[] = [];
  for (const before of pair[0].cells) {
    const after = news.get(cellKey(before));
    news.delete(cellKey(before));
    if (!after) continue;
    if (before.status === "unsupported" && after.status === "unsupported") continue;
    // A cell that is only checked counts where its answer has gone wrong.
    if (!before.onlyChecked || isBroken(after.state)) matched.push([before, after]);
  }
  return { pair, matched, added: { ...pair[1], cells: [...news.values()] } };
}

function measured(cell: KindCell): Measured {
  const { reason, series, medianMs, figures } = cell;
  return { status: statusOf(cell), reason, rounds: series.size, medianMs, ...figures };
}

function cellComparison({ words }: RunKind, [before, after]: Pair<KindCell>, change: CellChange | undefined) {
  const { layout: variant, query: task } = before;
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

const machineShiftOf = (pair: Pair<Side>, { source }: NoiseModel) =>
  source === "control" ? machineShift(...pair) : undefined;

/** As a share. */
function leastShown(pair: Pair<Side>, model: NoiseModel, tests: number): number {
  const floor = noiseFloor(withMachineError(model.runToRun, machineShiftOf(pair, model)), Math.max(1, tests));
  return Math.expm1(Math.max(floor, ...pair.map(({ cells }) => loadNoise(cells))));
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
export function compareRuns(before: AnyRun, after: AnyRun, options: CompareOptions = {}): RunComparison {
  const { threshold = THRESHOLD, calibration } = options;
  checkOneKind(before, [after, ...(calibration ?? [])]);
  const kind = kindOf(before);
  const refusal = `${before.name} and ${after.name} cannot be compared:`;
  refuseIfAny(refusal, kind.workDifferences(before.record, after.record), kind.sameWork);
  const { pairs, onlyOld, onlyNew } = pairEngines(before, after, options);
  const matches = pairs.map(matchCells);
  if (!matches.flatMap(({ matched }) => matched).some(([{ status }]) => status === "ok")) {
    throw new InputError(
      `${before.name} timed no ${kind.words.variant} and ${kind.words.task} that ${after.name} has. Give a run of the same work that went well.`,
    );
  }

  const chosen = chooseModel(pairs, calibration);
  const allowance = allowanceFor(after, calibration, chosen);
  const model = { source: chosen.source, runToRun: allowance.runToRun };
  const changes = compareEngineRuns(pairs, model);
  const engines = matches.map(({ pair, matched }): EngineComparison => {
    const setUp = kind.setUp(pair);
    const machine = machineShiftOf(pair, model);
    const rules = { threshold, shuffles: setUp.shuffles, complete: after.record.state === "complete" };
    const cells = matched.map((cell) => ({
      ...cellComparison(kind, cell, changes.get(cell[1])),
      ...judgeChange(cell, changes.get(cell[1]), rules),
    }));
    return { ...setUp, machineRatio: machine ? Math.exp(machine.estimate) : null, cells };
  });

  const cells = engines.flatMap((engine) => engine.cells);
  const timed = cells.filter(({ time }) => time);
  // Layouts that are physically the same share one test.
  const tests = new Set(timed.map(({ time }) => time)).size;
  const named = (sides: Side[]) => sides.map(({ target }) => `engine ${target.id}`);
  const lost = onlyOldFlag(before.name, [...named(onlyOld), ...kind.oneSided(before.record, after.record)]);
  const { failures, doubts } = judgeNewRun(after, [...matches.map(({ added }) => added), ...onlyNew]);
  const outcomes = cells.map(({ outcome }) => outcome);
  return {
    kind: kind.name,
    old: before.name,
    new: after.name,
    ...judgeGate(outcomes, failures, [...lost, ...doubts]),
    flags: [
      ...flagsFor(before, after, { pairs, engines, timed, tests, calibration, paired: model.source === "paired" }),
      ...lost,
      ...onlyNewFlag(after.name, [...named(onlyNew), ...kind.oneSided(after.record, before.record)]),
      ...doubts,
    ],
    threshold,
    shuffleTolerance: SHUFFLE_TOLERANCE,
    allowance,
    leastSlowdownShown: Math.max(...pairs.map((pair) => leastShown(pair, model, tests))),
    engines,
  };
}
