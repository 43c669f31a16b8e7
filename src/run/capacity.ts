import { InputError } from "../common/errors.ts";
import { formatBytes } from "../common/format.ts";
import { sum } from "../common/lists.ts";
import { partitionCount } from "../common/table.ts";
import { type AnyDataset, isOnServer } from "../dataset/dataset.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { Layout, ScenarioTable } from "../scenario/scenario.ts";

/** Past this many files or tablets in a table, a run measures their bookkeeping and little else. */
export const MAX_TABLETS = 50_000;
/** A load spills or shuffles its table uncompressed before it writes it. */
const LOAD_SCRATCH_FACTOR = 2;

function checkTablets(layouts: readonly Layout[]): void {
  for (const layout of layouts) {
    for (const { name, partition, buckets } of layout.tables) {
      const partitions = partitionCount(partition);
      if (typeof buckets !== "number" || partitions * buckets <= MAX_TABLETS) continue;
      throw new InputError(
        `Layout "${layout.name}" cuts ${name} into ${partitions} partitions × ${buckets} buckets = ${partitions * buckets} tablets, and the limit is ${MAX_TABLETS}. Use wider partitions, or at most ${Math.floor(MAX_TABLETS / partitions)} buckets.`,
      );
    }
  }
}

/** What the layouts will take on the target, by the dataset's estimates. The tables in `unsized` are not counted. */
export function spaceNeeded(
  layouts: readonly Layout[],
  dataset: AnyDataset,
  { engine, request, room }: Target,
): { stored: number; peak: number; unsized: string[] } {
  const sourceBytes = ({ name }: ScenarioTable) => dataset.tables.find((table) => table.name === name)?.bytes ?? 0;
  const tables = layouts.flatMap((layout) => layout.tables);
  const loaded = sum(tables.map((table) => sourceBytes(table) * table.replicas));
  const used = layouts[0]?.tables ?? [];
  const once = sum(used.map(sourceBytes));
  const unsized = dataset.tables
    .filter(({ name, bytes }) => bytes === null && used.some((table) => table.name === name))
    .map(({ name }) => name);
  const factors = room.diskFactors ?? engine.diskFactors;
  const stored = factors.stored * (loaded + (isOnServer(dataset) ? once : 0));
  const scratch = factors.lingering * loaded + LOAD_SCRATCH_FACTOR * Math.max(0, ...tables.map(sourceBytes));
  // The source files stay on this machine.
  if (request.url || isOnServer(dataset)) return { stored, peak: stored + scratch, unsized };
  const derived = sum(tables.filter((table) => table.derived.length > 0).map(sourceBytes));
  const source = dataset.cached ? 0 : once;
  return { stored, peak: stored + derived + source + scratch, unsized };
}

/** A round size to suggest. It aims at half the room, as rounding to one digit may add as much again. */
export const sizeThatFits = (size: number, neededBytes: number, freeBytes: number): number =>
  Number(((size * freeBytes) / neededBytes / 2).toPrecision(1));

/** Refuses what will not fit, and returns warnings on what barely does. `command` spells the run at another scale. */
export function checkCapacity(
  layouts: readonly Layout[],
  dataset: AnyDataset,
  target: Target,
  command?: (scale: number) => string,
): string[] {
  const { engine, room } = target;
  checkTablets(layouts);
  const { stored, peak } = spaceNeeded(layouts, dataset, target);

  if (room.freeDiskBytes !== null && peak > room.freeDiskBytes) {
    const { scale } = dataset.identity;
    const fitting = scale && sizeThatFits(scale, peak, room.freeDiskBytes);
    const fewer = `${isOnServer(dataset) ? "take a smaller dataset.sample, or " : ""}compare fewer layouts with --layout.`;
    const smaller = fitting && command ? `run: ${command(fitting)}` : fewer;
    throw new InputError(
      `${layouts.length} layouts on ${engine.name} need about ${formatBytes(peak)} of disk, and ${formatBytes(room.freeDiskBytes)} is free. Free some, or ${smaller}`,
    );
  }
  if (room.memoryBytes === null || stored <= room.memoryBytes) return [];
  return [
    `On ${target.label} the layouts will take about ${formatBytes(stored)}, more than its ${formatBytes(room.memoryBytes)} of memory.`,
  ];
}
