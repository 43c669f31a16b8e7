import { cellsOf } from "../analysis/analyse-run.ts";
import { compareSides, DEFAULT_NOISE, type NoiseModel, noiseModel, type Side } from "../analysis/between-engines.ts";
import { loadNoise } from "../analysis/identical-layouts.ts";
import { machineShift, shareControl } from "../analysis/machine-speed.ts";
import { noiseFloor, withMachineError } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import { type JoinStrategy, operatorsOf } from "../engines/facts.ts";
import type { Status } from "../record/record.ts";
import { targetName } from "../report/run-text.ts";
import { allowanceFor, calibrate } from "./calibrate.ts";
import { isSameRun, type NamedRun, namesakes, refuseIfAny, workDifferences } from "./comparable.ts";
import { type Change, defaultChanges, engineChanges, layoutChanges, oneSided, settingChanges } from "./conditions.ts";
import { flagsFor } from "./flags.ts";
import { type CompareOptions, type Gate, judgeGate } from "./gate.ts";
import {
  isBroken,
  judgeCell,
  type Outcome,
  type Placed,
  type Regression,
  SHUFFLE_TOLERANCE,
  stateOf,
} from "./judge-cell.ts";
import { leftOut, pairEngines } from "./pair-engines.ts";
import { diffPlans, type PlanDiff } from "./plan-diff.ts";

/** One cell in one of the two runs. Unknown is null. */
export interface Measured {
  status: Status;
  reason: string | null;
  rounds: number;
  medianMs: number | null;
  joins: JoinStrategy[] | null;
  shuffleBytes: number | null;
  coordinatorRows: number | null;
  rowsScanned: number | null;
  tasks: number | null;
}

export interface CellComparison {
  layout: string;
  query: string;
  outcome: Outcome;
  regressions: Regression[];
  /** NEW's over OLD's. Null unless both were timed. */
  time: Comparison | null;
  /** The highest of this layout's own ratio and its twins', with or without the machine's slowdown. */
  highestRatio: number | null;
  old: Measured;
  new: Measured;
  plan: PlanDiff | null;
}

export interface EngineComparison {
  old: string;
  new: string;
  /** Whether shuffle applies to both. */
  shuffles: boolean;
  /** The control workload's time in NEW over OLD, by which the cells' ratios are divided. Null when it is not used. */
  machineRatio: number | null;
  changes: Change[];
  defaults: Change[];
  layouts: { name: string; definition: Change[]; settings: Change[] }[];
  cells: CellComparison[];
}

export interface RunComparison extends Gate {
  /** As a share. */
  shuffleTolerance: number;
  /** The share by which one query must slow down to stand out from the noise, however many rounds it has. */
  leastSlowdownShown: number;
  engines: EngineComparison[];
}

function measured({ cell: { status, reason, series, medianMs, facts } }: Placed): Measured {
  const { shuffleBytes, coordinatorRows = null, rowsScanned, tasks } = facts;
  const joins = facts.operators.length > 0 ? operatorsOf(facts, "join").map(({ strategy }) => strategy) : null;
  return { status, reason, rounds: series.size, medianMs, joins, shuffleBytes, coordinatorRows, rowsScanned, tasks };
}

const placedCells = (side: Side) =>
  cellsOf(side).map((cell) => ({ name: JSON.stringify([cell.layout, cell.query]), side, cell }));

/** A layout that neither engine supports has nothing to compare. */
const cellPairs = ([before, after]: [Side, Side]) =>
  namesakes(placedCells(before), placedCells(after)).filter((pair) =>
    pair.some(({ cell }) => cell.status !== "unsupported"),
  );

function brokenNewcomers([before, after]: [Side, Side]) {
  const known = new Set(placedCells(before).map(({ name }) => name));
  return placedCells(after)
    .filter((each) => !known.has(each.name) && isBroken(stateOf(each)))
    .map(({ cell }) => ({ ...cell, name: `${cell.layout} on ${cell.query}` }));
}

function compareEngine([before, after]: [Side, Side], model: NoiseModel, cells: CellComparison[]): EngineComparison {
  return {
    old: targetName(before.target),
    new: targetName(after.target),
    shuffles: before.target.shuffles && after.target.shuffles,
    machineRatio: model.source === "control" ? Math.exp(machineShift(before, after).estimate) : null,
    changes: engineChanges(before, after),
    defaults: defaultChanges(before, after),
    layouts: namesakes(before.layouts, after.layouts).map((layouts) => ({
      name: layouts[0].name,
      definition: layoutChanges(before, after, layouts[0].name),
      settings: settingChanges(before, after, layouts),
    })),
    cells,
  };
}

function chooseModel(pairs: [Side, Side][], calibration: NamedRun[] | undefined): NoiseModel {
  const sharedRounds = pairs.every(
    ([a, b]) => isSameRun(a.record, b.record) && a.record.method.interleaved && a.target.id !== b.target.id,
  );
  if (sharedRounds && calibration) {
    throw new InputError("These engines shared their rounds, so no allowance applies. Leave out --calibrate.");
  }
  // Calibration must measure the noise of the same kind of figure that is then judged.
  const calibrates = calibration?.flatMap(({ record, targets }) => targets.map(({ target }) => ({ record, target })));
  return calibrates && !shareControl(calibrates) ? DEFAULT_NOISE : noiseModel(pairs, sharedRounds);
}

/** As a log ratio. */
function leastShown([before, after]: [Side, Side], { source, runToRun }: NoiseModel, family: number): number {
  const machine = source === "control" ? machineShift(before, after) : undefined;
  const floor = noiseFloor(withMachineError(runToRun, machine), Math.max(1, family));
  return Math.max(floor, loadNoise(cellsOf(before)), loadNoise(cellsOf(after)));
}

/** What changed from one run to another. All cells are one family, since any one of them fails the gate. */
export function compareRuns(before: NamedRun, after: NamedRun, options: CompareOptions<NamedRun> = {}): RunComparison {
  const { threshold = THRESHOLD, calibration } = options;
  const refusal = `${before.name} and ${after.name} cannot be compared:`;
  refuseIfAny(refusal, workDifferences(before.record, after.record), "Repeat one with the other's data and queries.");
  const pairs = pairEngines(before, after, options);
  const family = pairs.flatMap(cellPairs);
  if (!family.some(([{ cell }]) => cell.status === "ok")) {
    throw new InputError(
      `${before.name} timed no layout and query that ${after.name} has. Give a run of the same scenario that went well.`,
    );
  }

  const chosen = chooseModel(pairs, calibration);
  const allowance = allowanceFor(after, calibration, (runs) => calibrate(runs, chosen.source === "control"), chosen);
  const model = { source: chosen.source, runToRun: allowance.runToRun };
  const changes = compareSides(pairs, model);
  const cells = family.map(
    ([a, b]): CellComparison => ({
      layout: a.cell.layout,
      query: a.cell.query,
      ...judgeCell(a, b, changes.get(b.cell), threshold),
      time: changes.get(b.cell)?.time ?? null,
      highestRatio: changes.get(b.cell)?.highestRatio ?? null,
      old: measured(a),
      new: measured(b),
      plan: diffPlans(a.cell.facts, b.cell.facts),
    }),
  );

  const only = leftOut(before, after, options, oneSided);
  const timed = cells.filter(({ time }) => time);
  const tests = new Set(timed.map(({ time }) => time)).size;
  return {
    ...judgeGate(before, after, { cells, brokenNewcomers: pairs.flatMap(brokenNewcomers), lost: only.old }),
    flags: flagsFor(before, after, pairs, { only, timed, calibration, paired: model.source === "paired" }),
    threshold,
    shuffleTolerance: SHUFFLE_TOLERANCE,
    allowance,
    leastSlowdownShown: Math.expm1(Math.max(...pairs.map((pair) => leastShown(pair, model, tests)))),
    engines: pairs.map((pair) =>
      compareEngine(
        pair,
        model,
        cells.filter((_, index) => family[index]?.[0].side === pair[0]),
      ),
    ),
  };
}
