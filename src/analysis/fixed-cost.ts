import { sumOf, unique } from "../common/lists.ts";
import { withOption } from "../common/shell.ts";
import type { QueryFacts } from "../engines/facts.ts";
import { type RunRecord, sampleOf, type TargetRecord } from "../record/record.ts";

/** Planning and scheduling take less than this. A query that takes longer on a few rows, as a cross join can, is working on them. */
const MOST_FIXED_MS = 1000;

/** A run whose times are mostly fixed cost, and so say little about larger tables. */
export interface TooSmall {
  /** Of the baseline's time. */
  fixedShare: number;
  /** The arguments that measure larger sizes too. Empty when the run had all of the user's data. */
  sweep: string[];
}

interface Timed {
  query: string;
  isBaseline: boolean;
  medianMs: number | null;
  facts: Pick<QueryFacts, "cpuMs">;
}

/** The time that a query's CPU work does not fill. It is too low where the profile counts waiting for a core as work. */
function idleMs({ medianMs, facts: { cpuMs } }: Timed, record: RunRecord, target: TargetRecord): number {
  if (cpuMs === null || record.method.linkBitsPerSecond !== undefined) return 0;
  // The hardware in the record is only the client's when the cluster is the user's own.
  const cores = record.command.includes("--url") ? (target.bucketSlots ?? target.nodes) : record.hardware.cores;
  return (medianMs ?? 0) - cpuMs / cores;
}

/** What the baseline took on a few rows, and at least the time of `SELECT 1`. Runs of 0.1.0 did not measure it. */
function fixedMs(timed: Timed, record: RunRecord, target: TargetRecord): number {
  const own = record.cells.filter((cell) => cell.target === target.id && cell.task === timed.query);
  const ms = own.find((cell) => cell.fixedMs !== undefined)?.fixedMs ?? idleMs(timed, record, target);
  return Math.max(Math.min(MOST_FIXED_MS, ms), target.floorMs ?? 0);
}

function sweepFor(record: RunRecord): string[] {
  const { command, dataset } = record;
  const from = (size: number, most = Number.POSITIVE_INFINITY) =>
    unique([1, 3, 10].map((factor) => Math.min(most, Number((factor * size).toPrecision(6))))).join();
  const sample = sampleOf(record) ?? 1;
  if (sample < 1) return withOption(command, "--sample", from(sample, 1));
  if (dataset.scale === null || command.includes("--data")) return [];
  return withOption(command, "--scale", from(Math.max(1, dataset.scale)));
}

/** Judged on the baseline: a layout that removes nearly all of the work is rightly left with little but fixed cost. */
export function tooSmall(cells: readonly Timed[], record: RunRecord, target: TargetRecord): TooSmall | undefined {
  const baseline = cells.filter(({ isBaseline }) => isBaseline);
  // Whatever another layout saves was not fixed.
  const fastestMs = ({ query }: Timed) =>
    Math.min(...cells.flatMap((cell) => (cell.query === query && cell.medianMs) || []));
  const fixed = sumOf(baseline, (cell) => Math.min(fastestMs(cell), fixedMs(cell, record, target)));
  const fixedShare = fixed / sumOf(baseline, ({ medianMs }) => medianMs ?? 0);
  return fixedShare > 0.5 ? { fixedShare, sweep: sweepFor(record) } : undefined;
}
