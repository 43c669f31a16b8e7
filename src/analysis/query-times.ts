import { type MeasuredTarget, passed, type TimedCell } from "../record/measurement.ts";
import type { Status } from "../record/record.ts";
import { type Interval, median, medianInterval, outliers } from "./statistics.ts";
import type { Comparison, Series } from "./verdict.ts";

/** What a cell's samples come to, in any kind of run. */
export interface CellTimes {
  /** A cell that is stored as `unchecked` is timed and ranked as any other, so here it is `ok` with `unchecked` set. */
  status: Exclude<Status, "unchecked">;
  reason: string | null;
  /** What of its answer could not be checked. */
  unchecked?: string;
  /** Whole rounds only; empty unless the status is `ok` and the run was timed. */
  series: Series;
  medianMs: number | null;
  intervalMs: Interval | null;
  outliersMs: number[];
  /** With the baseline; absent for the baseline itself and when either has no times. */
  comparison?: Comparison;
}

/** The status that a program is given, which never takes an unchecked answer for a right one. */
export const statusOf = ({ status, unchecked }: CellTimes): Status => (unchecked === undefined ? status : "unchecked");

/** Returns a look-up for the cells of one task on one target. */
export function summariseTimes(
  cells: readonly TimedCell[],
  rounds: number,
  target: MeasuredTarget,
): (cell: TimedCell) => CellTimes {
  const checked = cells.filter(passed);
  // A round that was cut short is left out: it ran for the variants that came early in it only.
  const wholeRounds = Math.min(...checked.map(({ samples }) => samples.length));
  const timed = wholeRounds > 0 ? checked : [];
  const seriesOf = (cell: TimedCell): Series =>
    new Map(timed.includes(cell) ? cell.samples.slice(0, wholeRounds).map(({ round, ms }) => [round, ms]) : []);

  return (cell) => {
    const series = seriesOf(cell);
    const times = [...series.values()];
    const untimed = cell.status === null || (passed(cell) && times.length === 0 && rounds > 0);
    const status = untimed ? "error" : (cell.status ?? "error");
    return {
      status: status === "unchecked" ? "ok" : status,
      ...(status === "unchecked" && { unchecked: cell.reason ?? "" }),
      reason: untimed ? `Not timed: ${target.failure ? "the engine failed" : "the run ended"} first.` : cell.reason,
      series,
      medianMs: times.length > 0 ? median(times) : null,
      intervalMs: medianInterval(times),
      outliersMs: outliers(times),
    };
  };
}
