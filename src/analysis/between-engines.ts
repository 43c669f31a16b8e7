import { groupBy } from "../common/group-by.ts";
import { type LayoutTimes, loadNoise, pooled } from "./identical-layouts.ts";
import { machineShift, shareControl, type Timed } from "./machine-speed.ts";
import { hodgesLehmann } from "./statistics.ts";
import { compareUnpaired, RUN_TO_RUN, RUN_TO_RUN_BEYOND_CONTROL, unpairedShift } from "./unpaired.ts";
import { type Comparison, compareFamily, logRatios, type Series } from "./verdict.ts";

/** The times of one engine of one run. */
interface EngineTimes extends Timed {
  cells: readonly (LayoutTimes & { layout: string })[];
}

export type Pair<Item> = readonly [before: Item, after: Item];

/** How the noise that the samples do not show is dealt with. */
export interface NoiseModel {
  /** `paired` sides shared their rounds. With `control`, times are divided by the machine's own slowdown. */
  source: "paired" | "control" | "default";
  /** The standard deviation of a cell's log time that is allowed beyond that. */
  runToRun: number;
}

export const DEFAULT_NOISE = { source: "default", runToRun: RUN_TO_RUN } as const;

/** The narrowest model that holds for all the pairs. */
export function noiseModel(pairs: readonly Pair<EngineTimes>[], sharedRounds: boolean): NoiseModel {
  if (sharedRounds) return { source: "paired", runToRun: 0 };
  return pairs.every(shareControl) ? { source: "control", runToRun: RUN_TO_RUN_BEYOND_CONTROL } : DEFAULT_NOISE;
}

export interface CellChange {
  /** Layouts that are physically the same on both sides share it. */
  time: Comparison;
  /** The highest ratio that any of those layouts has by itself, with or without the machine's slowdown. */
  highestRatio: number;
}

const timesOf = (series: Series): number[] => [...series.values()];

/** The cells that both sides timed, in groups that are physically the same on each side. */
function groupsOf([before, after]: Pair<EngineTimes>, { source }: NoiseModel) {
  const matched = after.cells.flatMap((is) => {
    const was = before.cells.find(({ layout, query }) => layout === is.layout && query === is.query);
    return was?.series.size && is.series.size ? { was, is } : [];
  });
  const gap = Math.max(loadNoise(before.cells), loadNoise(after.cells));
  const machine = source === "control" ? machineShift(before, after) : undefined;
  const groups = groupBy(matched, ({ was, is }) => JSON.stringify([is.query, was.physical, is.physical]));
  return [...groups.values()].map((members) => ({
    members,
    reference: pooled(members.map(({ was }) => was)),
    series: pooled(members.map(({ is }) => is)),
    gap,
    machine,
  }));
}

/** Each later side's times over the earlier's, by the later side's cell. All cells are one family. */
export function compareEngineRuns(
  pairs: readonly Pair<EngineTimes>[],
  model: NoiseModel,
): Map<LayoutTimes, CellChange> {
  const paired = model.source === "paired";
  const groups = pairs.flatMap((pair) => groupsOf(pair, model));
  const comparisons = paired
    ? compareFamily(groups.map(({ series, reference, gap }) => [series, reference, gap]))
    : compareUnpaired(
        groups.map(({ series, reference, gap, machine }) => [timesOf(series), timesOf(reference), { gap, machine }]),
        model.runToRun,
      );
  const ownShift = (series: Series, reference: Series) =>
    paired ? hodgesLehmann(logRatios(series, reference)).estimate : unpairedShift(timesOf(series), timesOf(reference));

  const changes = new Map<LayoutTimes, CellChange>();
  for (const [index, { members, machine }] of groups.entries()) {
    const time = comparisons[index];
    if (!time) continue;
    const measured = Math.max(...members.map(({ was, is }) => ownShift(is.series, was.series)));
    const adjusted = measured - (machine?.estimate ?? 0);
    const highestRatio = Math.max(time.ratio, Math.exp(measured), Math.exp(adjusted));
    for (const { is } of members) changes.set(is, { time, highestRatio });
  }
  return changes;
}
