import { type CellAnalysis, cellsOf, type RunAnalysis, type TargetAnalysis } from "./analyse-run.ts";
import { compareUnpaired } from "./unpaired.ts";
import { type Comparison, compareFamily } from "./verdict.ts";

export interface CrossCell {
  target: TargetAnalysis;
  cell: CellAnalysis;
  /** With the same layout and query on the first target. */
  overFirst: Comparison | undefined;
}

/** Every cell of every target, compared with the first target's. The cells of one query are one family. */
export function acrossTargets({ record, targets }: RunAnalysis): CrossCell[] {
  const [first] = targets;
  return record.tasks.flatMap(({ name }) => {
    const cells = targets.flatMap((target) =>
      cellsOf(target).flatMap((cell) => (cell.query === name ? { target, cell } : [])),
    );
    const pairs = cells.flatMap(({ target, cell }) => {
      const reference = cells.find((other) => other.target === first && other.cell.layout === cell.layout)?.cell;
      return target !== first && cell.series.size > 0 && reference?.series.size ? { cell, reference } : [];
    });
    const comparisons = record.method.interleaved
      ? compareFamily(pairs.map(({ cell, reference }) => [cell.series, reference.series]))
      : compareUnpaired(
          pairs.map(({ cell, reference }) => [[...cell.series.values()], [...reference.series.values()]]),
        );
    return cells.map((each) => ({
      ...each,
      overFirst: comparisons[pairs.findIndex(({ cell }) => cell === each.cell)],
    }));
  });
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
