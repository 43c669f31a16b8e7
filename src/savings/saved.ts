import { sumOf } from "../common/lists.ts";
import type { Measured, Usage } from "../workload/workload.ts";

export const FIGURES = ["cpuMs", "latencyMs", "shuffleBytes"] as const;
export type Figure = (typeof FIGURES)[number];

export interface Saving {
  /** Negative where the runs now cost more. */
  saved: number;
  /** What they would have cost at the average before. */
  expected: number;
  /** The runs after the change that it covers: those that have the figure, where the earlier log has it too. */
  runs: number;
}

/** A figure is null where no run is covered. */
export interface Saved extends Record<Figure, Saving | null> {
  runs: number;
}

export const perFigure = <T>(value: (figure: Figure) => T) =>
  Object.fromEntries(FIGURES.map((figure) => [figure, value(figure)])) as Record<Figure, T>;

export const meanOf = ({ total, runs }: Measured): number | null => (runs > 0 ? total / runs : null);

/** Each run is compared with the average run before, so that running less often saves nothing. */
export function savedAgainst(before: Usage, after: Usage): Saved {
  const saving = (figure: Figure): Saving | null => {
    const [mean, { total, runs }] = [meanOf(before[figure]), after[figure]];
    return mean === null || runs === 0 ? null : { saved: mean * runs - total, expected: mean * runs, runs };
  };
  return { runs: after.runs, ...perFigure(saving) };
}

export function sumSaved(parts: readonly Saved[]): Saved {
  const saving = (figure: Figure): Saving | null => {
    const known = parts.flatMap((part) => part[figure] ?? []);
    const total = (field: keyof Saving) => sumOf(known, (each) => each[field]);
    return known.length === 0 ? null : { saved: total("saved"), expected: total("expected"), runs: total("runs") };
  };
  return { runs: sumOf(parts, ({ runs }) => runs), ...perFigure(saving) };
}

export interface DaySaved extends Saved {
  day: string;
  /** This day and those before it. */
  soFar: Saved;
}

/** One entry for each day that has a part, in order. */
export function byDay(parts: readonly (Saved & { day: string })[]): DaySaved[] {
  const days = new Map<string, Saved>();
  for (const part of parts) days.set(part.day, sumSaved([days.get(part.day) ?? sumSaved([]), part]));
  let soFar = sumSaved([]);
  return [...days]
    .sort(([a], [b]) => a.localeCompare(b, "en"))
    .map(([day, saved]) => {
      soFar = sumSaved([soFar, saved]);
      return { day, ...saved, soFar };
    });
}
