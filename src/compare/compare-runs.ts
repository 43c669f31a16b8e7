import { cellsOf } from "../analysis/analyse-run.ts";
import { compareUnpaired, noiseFloor } from "../analysis/unpaired.ts";
import { type Comparison, THRESHOLD } from "../analysis/verdict.ts";
import { InputError } from "../common/errors.ts";
import { type JoinStrategy, operatorsOf } from "../engines/facts.ts";
import type { Status } from "../record/record.ts";
import { stateWarning, targetTitle } from "../report/notes.ts";
import { type Allowance, allowanceFor, calibrate } from "./calibrate.ts";
import { type NamedRun, namesakes, refuseIfAny, workDifferences } from "./comparable.ts";
import { type Change, defaultChanges, engineChanges, layoutChanges, settingChanges } from "./conditions.ts";
import { flagsFor, leftOut } from "./flags.ts";
import { judgeCell, type Outcome, type Placed, type Regression, SHUFFLE_TOLERANCE, stateOf } from "./judge-cell.ts";
import { type EnginePicks, pairEngines, type Side } from "./pair-engines.ts";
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
  old: Measured;
  new: Measured;
  plan: PlanDiff | null;
}

export interface EngineComparison {
  old: string;
  new: string;
  /** Whether shuffle applies to both. */
  shuffles: boolean;
  changes: Change[];
  defaults: Change[];
  layouts: { name: string; definition: Change[]; settings: Change[] }[];
  cells: CellComparison[];
}

export interface RunComparison {
  old: string;
  new: string;
  outcome: Outcome;
  /** False after a regression or a failure. A cell that is not shown safe passes. */
  passesGate: boolean;
  /** What fails the gate and belongs to no compared cell. */
  failures: string[];
  /** What a reader must know before trusting the figures. */
  flags: string[];
  /** As shares. */
  threshold: number;
  shuffleTolerance: number;
  allowance: Allowance;
  /** The share by which one query must slow down to stand out from the allowance, however many rounds it has. */
  leastSlowdownShown: number;
  engines: EngineComparison[];
}

export interface CompareOptions extends EnginePicks {
  /** The share by which a query may slow down. */
  threshold?: number;
  /** Identical runs, to measure the allowance on. */
  calibration?: NamedRun[];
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

function failuresOf(after: NamedRun, pairs: [Side, Side][]): string[] {
  const partial = stateWarning(after.record);
  const brokenNewcomers = pairs.flatMap(([before, side]) => {
    const known = new Set(placedCells(before).map(({ name }) => name));
    return placedCells(side).filter((each) => !known.has(each.name) && ["wrong", "failing"].includes(stateOf(each)));
  });
  return [
    ...(partial ? [`${after.name}: ${partial}`] : []),
    ...brokenNewcomers.map(
      ({ cell }) => `${cell.layout} on ${cell.query} is new, and is ${cell.status}. ${cell.reason}`,
    ),
  ];
}

function compareEngine([before, after]: [Side, Side], cells: CellComparison[]): EngineComparison {
  return {
    old: targetTitle({ ...before.target, topology: null }),
    new: targetTitle({ ...after.target, topology: null }),
    shuffles: before.target.shuffles && after.target.shuffles,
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

/** What changed from one run to another. All cells are one family, since any one of them fails the gate. */
export function compareRuns(before: NamedRun, after: NamedRun, options: CompareOptions = {}): RunComparison {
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

  const allowance = allowanceFor(after, calibration, calibrate);
  const timesOf = ({ cell }: Placed) => [...cell.series.values()];
  const times = compareUnpaired(
    family.map(([a, b]) => [timesOf(b), timesOf(a)]),
    allowance.runToRun,
  );
  const cells = family.map(
    ([a, b], index): CellComparison => ({
      layout: a.cell.layout,
      query: a.cell.query,
      ...judgeCell(a, b, times[index], threshold),
      time: times[index] ?? null,
      old: measured(a),
      new: measured(b),
      plan: diffPlans(a.cell.facts, b.cell.facts),
    }),
  );

  const failures = failuresOf(after, pairs);
  const regressed = cells.some(({ outcome }) => outcome === "regression");
  const passesGate = !regressed && failures.length === 0;
  const lost = leftOut(before, after, pairs, options).old;
  const safe = passesGate && lost.length === 0 && cells.every(({ outcome }) => outcome === "safe");
  const timed = cells.filter(({ time }) => time);
  return {
    old: before.name,
    new: after.name,
    outcome: regressed ? "regression" : safe ? "safe" : "not shown safe",
    passesGate,
    failures,
    flags: flagsFor(before, after, pairs, timed, options),
    threshold,
    shuffleTolerance: SHUFFLE_TOLERANCE,
    allowance,
    leastSlowdownShown: Math.expm1(noiseFloor(allowance.runToRun, Math.max(1, timed.length))),
    engines: pairs.map((pair) =>
      compareEngine(
        pair,
        cells.filter((_, index) => family[index]?.[0].side === pair[0]),
      ),
    ),
  };
}
