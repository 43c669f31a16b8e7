import { type CellAnalysis, cellsOf, type RunAnalysis, type TargetAnalysis } from "./analyse-run.ts";
import { compareEngineRuns, noiseModel } from "./between-engines.ts";
import { machineShift } from "./machine-speed.ts";
import type { Comparison } from "./verdict.ts";

export interface CrossCell {
  target: TargetAnalysis;
  cell: CellAnalysis;
  /** With the same layout and query on the first target. */
  overFirst: Comparison | undefined;
}

/** Each later target beside the first. */
function withFirst({ record, targets }: RunAnalysis) {
  const [first, ...later] = targets.map((each) => ({ record, target: each.target, cells: cellsOf(each) }));
  if (!first) return [];
  return later.map((side) => ({ first, side, model: noiseModel([[first, side]], record.method.interleaved) }));
}

/** Every cell of every target, compared with the first target's as the gate compares them. */
export function acrossTargets(analysis: RunAnalysis): CrossCell[] {
  const { record, targets } = analysis;
  const changes = new Map(
    withFirst(analysis).flatMap(({ first, side, model }) => [...compareEngineRuns([[first, side]], model)]),
  );
  return record.tasks.flatMap(({ name }) =>
    targets.flatMap((target) =>
      cellsOf(target)
        .filter(({ query }) => query === name)
        .map((cell) => ({ target, cell, overFirst: changes.get(cell)?.time })),
    ),
  );
}

/** For each later target that ran in turn: the control workload's time over the first's, by which its ratios are divided. */
export function machineRatios(analysis: RunAnalysis): { target: string; ratio: number }[] {
  return withFirst(analysis)
    .filter(({ model }) => model.source === "control")
    .map(({ first, side }) => ({ target: side.target.id, ratio: Math.exp(machineShift(first, side).estimate) }));
}

export interface DifferingDefault {
  name: string;
  /** By target id. */
  values: [target: string, value: string][];
}

/** Among targets of one engine. A setting that only some versions have is left out: it cannot be called changed. */
export function differingDefaults({ record }: RunAnalysis): DifferingDefault[] {
  return [...new Set(record.targets.map(({ engine }) => engine))].flatMap((engine) => {
    const targets = record.targets.filter((target) => target.engine === engine);
    const names = [...new Set(targets.flatMap(({ defaults }) => Object.keys(defaults)))].sort();
    return names.flatMap((name) => {
      const values = targets.flatMap(({ id, defaults }): [string, string][] =>
        defaults[name] === undefined ? [] : [[id, defaults[name]]],
      );
      return new Set(values.map(([, value]) => value)).size > 1 ? { name, values } : [];
    });
  });
}
