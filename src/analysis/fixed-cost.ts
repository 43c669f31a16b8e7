import { sumOf, unique } from "../common/lists.ts";
import { withOption } from "../common/shell.ts";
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
}

/** What the baseline took on a few rows, and at least the time of `SELECT 1`. */
function fixedMs({ query }: Timed, { cells }: RunRecord, target: TargetRecord): number {
  const measured = cells.find((cell) => cell.target === target.id && cell.task === query && cell.fixedMs !== undefined);
  return Math.max(Math.min(MOST_FIXED_MS, measured?.fixedMs ?? 0), target.floorMs ?? 0);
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
