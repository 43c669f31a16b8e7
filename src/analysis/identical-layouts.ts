import { groupBy } from "../common/group-by.ts";
import { hodgesLehmann, mean } from "./statistics.ts";
import { type Comparison, logRatios, type Series } from "./verdict.ts";

/** The times of one layout on one query. */
export interface LayoutTimes {
  query: string;
  /** Shared by layouts that are physically the same. */
  physical: string;
  series: Series;
}

/** Each round's geometric mean, for the rounds that all the series have. */
export function geometricMean(all: readonly Series[]): Series {
  const [first = new Map<number, number>(), ...others] = all;
  if (others.length === 0) return first;
  const rounds = [...first.keys()].filter((round) => others.every((series) => series.has(round)));
  const meanOf = (round: number) => Math.exp(mean(all.map((series) => Math.log(series.get(round) ?? 0))));
  return new Map(rounds.map((round) => [round, meanOf(round)]));
}

/** The cells that have times, grouped by query and physical design. */
export function identicalGroups<Cell extends LayoutTimes>(cells: readonly Cell[]): Cell[][] {
  const timed = cells.filter(({ series }) => series.size > 0);
  return [...groupBy(timed, ({ query, physical }) => JSON.stringify([query, physical])).values()];
}

/** The members of a group are loads of one design, so they are judged as one. */
export const pooled = (group: readonly { series: Series }[]): Series =>
  geometricMean(group.map(({ series }) => series));

/**
 * The widest log ratio between two layouts that are physically the same, on any query; 0 without such a pair. Each
 * layout is loaded once, so the rounds do not sample this noise.
 */
export function loadNoise(cells: readonly LayoutTimes[]): number {
  let widest = 0;
  for (const group of identicalGroups(cells)) {
    for (const [index, first] of group.entries()) {
      for (const second of group.slice(index + 1)) {
        const { estimate } = hodgesLehmann(logRatios(first.series, second.series));
        if (Math.abs(estimate) > widest) widest = Math.abs(estimate);
      }
    }
  }
  return widest;
}

/** For a layout that is physically the baseline. This is known and not estimated, so it has no interval. */
export function sameByDesign(rounds: number): Comparison {
  return { ratio: 1, interval: null, p: 1, rounds, verdict: "same", roundsNeeded: null };
}
