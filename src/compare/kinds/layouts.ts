import { type CellAnalysis, cellsOf } from "../../analysis/analyse-run.ts";
import { operatorsOf } from "../../engines/facts.ts";
import { queryMetrics, queryValues } from "../../report/metrics.ts";
import { sentenceOn, targetName } from "../../report/run-text.ts";
import { namesakes, onlyIn, workDifferences } from "../comparable.ts";
import { defaultChanges, type EngineRun, engineChanges, layoutChanges, settingChanges } from "../conditions.ts";
import type { KindCell, RunKind } from "../run-kind.ts";

const metrics = queryMetrics("compare", true);

function kindCell(cell: CellAnalysis): KindCell {
  const { facts } = cell;
  const values = queryValues(cell);
  const joins = facts.operators.length > 0 ? operatorsOf(facts, "join").map(({ strategy }) => strategy) : null;
  const figures = { joins, ...Object.fromEntries(metrics.map(({ key }) => [key, values[key] ?? null])) };
  return { ...cell, figures };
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
};
