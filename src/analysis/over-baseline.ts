import { identicalGroups, type LayoutTimes, pooled, sameByDesign } from "./identical-layouts.ts";
import { type Comparison, compareFamily, fewestRounds, VERDICT_ALPHA } from "./verdict.ts";

type Cells = readonly (LayoutTimes & { isBaseline: boolean })[];

/** The fewest rounds with which `overBaseline` can tell any of these cells apart; 0 if there is nothing to tell. */
export function fewestRoundsFor(cells: Cells): number {
  const { length } = identicalGroups(cells).filter((group) => !group.some(({ isBaseline }) => isBaseline));
  return length > 0 ? fewestRounds(length) : 0;
}

/**
 * Compares the cells of one engine with the baseline's. All queries are one family, so that a scenario with more of
 * them has no more false verdicts. `gap` is the engine's `loadNoise`.
 */
export function overBaseline<Cell extends Cells[number]>(
  cells: readonly Cell[],
  gap: number,
): Map<Cell, Comparison | undefined> {
  const groups = identicalGroups(cells);
  const baselines = groups.filter((group) => group.some(({ isBaseline }) => isBaseline));
  const others = groups.flatMap((group) => {
    const baseline = baselines.find(([first]) => first?.query === group[0]?.query);
    return baseline && baseline !== group ? { group, baseline } : [];
  });
  const comparisons = compareFamily(
    others.map(({ group, baseline }) => [pooled(group), pooled(baseline), gap]),
    VERDICT_ALPHA,
  );

  const found = new Map<Cell, Comparison | undefined>();
  for (const [index, { group }] of others.entries()) {
    for (const cell of group) found.set(cell, comparisons[index]);
  }
  for (const cell of baselines.flat()) {
    if (!cell.isBaseline) found.set(cell, sameByDesign(cell.series.size));
  }
  return found;
}
