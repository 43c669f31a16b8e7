import { groupBy } from "../common/group-by.ts";
import { sumOf } from "../common/lists.ts";
import type { LayoutAnalysis, TargetAnalysis } from "./analyse-run.ts";
import { geometricMean, loadNoise } from "./identical-layouts.ts";
import { median } from "./statistics.ts";
import { compareFamily, type Series, VERDICT_ALPHA } from "./verdict.ts";

export interface Payback {
  /** By the average query, when all of the scenario's queries run equally often. */
  savedMs: number;
  /** Queries until the saving covers what the load took beyond the baseline's: the cost for a new table. */
  extraLoad: number;
  /** Queries until it covers the whole load: the cost of rewriting a table that exists. */
  wholeLoad: number;
}

/** Each round's mean over the queries. It is arithmetic, since it is set against a load time in milliseconds. */
function averageQuery({ cells }: LayoutAnalysis): Series {
  const rounds = [...(cells[0]?.series.keys() ?? [])].filter((round) => cells.every(({ series }) => series.has(round)));
  const total = (round: number) => sumOf(cells, ({ series }) => series.get(round) ?? 0);
  return new Map(rounds.map((round) => [round, total(round) / cells.length]));
}

/**
 * By layout, for those with a proven gain only. It must be proven both in the ranking and in total time,
 * since the ranking's geometric mean lets a gain on a short query hide a loss on a long one.
 */
export function paybacks({ layouts, ranking }: TargetAnalysis): Map<string, Payback> {
  const baseline = layouts.find(({ isBaseline }) => isBaseline);
  if (!baseline || baseline.loadMs === null) return new Map();
  const baselineLoadMs = baseline.loadMs;
  const overBaseline = (layout: LayoutAnalysis) => ranking.find(({ name }) => name === layout.name)?.overBaseline;
  const ranked = layouts.filter((layout) => layout === baseline || overBaseline(layout));
  const designs = [...groupBy(ranked, ({ variant }) => variant.physical).values()];
  const timesOf = (identical: LayoutAnalysis[]) => geometricMean(identical.map(averageQuery));
  const reference = timesOf(designs.find((identical) => identical.includes(baseline)) ?? []);
  const others = designs.filter((identical) => !identical.includes(baseline));
  const gap = loadNoise(layouts.flatMap(({ cells }) => cells));
  const totals = compareFamily(
    others.map((identical) => [timesOf(identical), reference, gap]),
    VERDICT_ALPHA,
  );

  return new Map(
    layouts.flatMap((layout): [string, Payback][] => {
      const total = totals[others.findIndex((identical) => identical.includes(layout))];
      if (total?.verdict !== "faster" || overBaseline(layout)?.verdict !== "faster") return [];
      if (layout.loadMs === null) return [];
      const savedMs = median([...reference.values()]) * (1 - total.ratio);
      const queries = (ms: number) => Math.ceil(Math.max(0, ms) / savedMs);
      const extraLoad = queries(layout.loadMs - baselineLoadMs);
      return [[layout.name, { savedMs, extraLoad, wholeLoad: queries(layout.loadMs) }]];
    }),
  );
}
