import { type CellAnalysis, cellsOf } from "../../analysis/analyse-run.ts";
import {
  type CellChange,
  compareEngineRuns,
  DEFAULT_NOISE,
  type EngineRun,
  type NoiseModel,
  noiseModel,
} from "../../analysis/between-engines.ts";
import { loadNoise } from "../../analysis/identical-layouts.ts";
import { controlTime, machineShift, shareControl } from "../../analysis/machine-speed.ts";
import { InputError } from "../../common/errors.ts";
import { operatorsOf } from "../../engines/facts.ts";
import { queryMetrics, queryValues } from "../../report/metrics.ts";
import { sentenceOn, targetName } from "../../report/run-text.ts";
import { isSameRun, namesakes, onlyIn, workDifferences } from "../comparable.ts";
import { defaultChanges, engineChanges, layoutChanges, settingChanges } from "../conditions.ts";
import type { KindCell, Pair, RunKind } from "../run-kind.ts";

const metrics = queryMetrics("compare", true);

function kindCell(cell: CellAnalysis): KindCell {
  const { facts } = cell;
  const values = queryValues(cell);
  const joins = facts.operators.length > 0 ? operatorsOf(facts, "join").map(({ strategy }) => strategy) : null;
  const figures = { joins, ...Object.fromEntries(metrics.map(({ key }) => [key, values[key] ?? null])) };
  return { variant: cell.layout, task: cell.query, times: cell, facts, figures };
}

function chooseModel(pairs: readonly Pair<EngineRun>[], calibration: readonly EngineRun[] | undefined): NoiseModel {
  const sharedRounds = pairs.every(
    ([a, b]) => isSameRun(a.record, b.record) && a.record.method.interleaved && a.target.id !== b.target.id,
  );
  if (sharedRounds && calibration) {
    throw new InputError(
      "These engines were timed in the same rounds, so there is no noise between runs to calibrate. Leave out --calibrate.",
    );
  }
  // Calibration must measure the noise of the same kind of figure that is then judged.
  return calibration && !shareControl(calibration) ? DEFAULT_NOISE : noiseModel(pairs, sharedRounds);
}

export const LAYOUTS: RunKind<EngineRun> = {
  name: "layouts",
  words: { variant: "layout", task: "query", call: "query" },
  sameWork: "Repeat one with the other's data and queries.",
  metrics,
  workDifferences,
  oneSided: ({ scenario }, { scenario: other }) => [
    ...onlyIn("layout", scenario.layouts, other.layouts),
    ...onlyIn("query", scenario.queries, other.queries),
  ],
  cells: (side) => cellsOf(side).map(kindCell),
  setUp: ([before, after]) => ({
    old: targetName(before.target),
    new: targetName(after.target),
    shuffles: before.target.shuffles && after.target.shuffles,
    changes: engineChanges(before, after),
    defaults: defaultChanges(before, after),
    layouts: namesakes(before.layouts, after.layouts).map((layouts) => ({
      name: layouts[0].name,
      definition: layoutChanges(before, after, layouts[0].name),
      settings: settingChanges(before, after, layouts),
    })),
  }),
  compareTimes(cells, model, pairs) {
    const changes = new Map<KindCell["times"], CellChange>(compareEngineRuns(pairs, model));
    return cells.map(([, after]) => changes.get(after.times));
  },
  warnings: ({ tasks, cells }) => [
    ...sentenceOn(
      [...new Set(cells.filter(({ status }) => status === "unchecked").map(({ task }) => task))],
      (list) => `The answers to ${list} could not be checked in full.`,
    ),
    ...sentenceOn(
      tasks.filter(({ reference }) => reference === "baseline").map(({ name }) => name),
      (list) =>
        `Answers to ${list} were checked against the run's own baseline, so a change in all layouts goes unseen.`,
    ),
  ],
  noise: {
    model: chooseModel,
    controlMs: ({ target }) => Math.exp(controlTime(target).at),
    machineShift: ([before, after]) => machineShift(before, after),
    loadNoise: (side) => loadNoise(cellsOf(side)),
  },
};
