import { median } from "../analysis/statistics.ts";
import type { Session } from "../engines/engine.ts";
import { passed } from "../record/measurement.ts";
import type { EnteredTarget } from "./enter-target.ts";
import { sentSql } from "./sent-sql.ts";
import { timeOnce, withTimeout } from "./stopwatch.ts";

/** So few that reading them takes next to no time, and enough that the planner does not take a table for empty. */
export const FIXED_COST_ROWS = 10_000;
const FLOOR_SAMPLES = 5;
const QUERY_SAMPLES = 3;

async function medianMs({ managed, run }: EnteredTarget, session: Session, sql: string, count: number) {
  const { method, now } = run.timing;
  const limited = <T>(work: (signal: AbortSignal) => Promise<T>) => withTimeout(method.timeoutMs, managed.signal, work);
  const times: number[] = [];
  while (times.length < count) {
    await limited(async (signal) => session.prepare?.(signal));
    times.push((await limited((signal) => timeOnce(() => session.query(sql, signal), now))).ms);
    await session.idle?.();
  }
  return median(times);
}

/** Records what `SELECT 1` takes. */
export async function timeFloor(target: EnteredTarget, session: Session): Promise<void> {
  target.record.floorMs = await medianMs(target, session, "SELECT 1", FLOOR_SAMPLES);
}

/**
 * Records what each query takes on `small`, the baseline with only the first rows of each table.
 * It comes after the rounds, when the engine is as warm as it was for them.
 */
export async function timeFixedCosts(target: EnteredTarget, small: Session): Promise<void> {
  const { engine, managed, run, variants } = target;
  const { baseline } = run.record.scenario;
  for (const [query, cell] of variants.find(({ layout }) => layout.name === baseline)?.cells ?? []) {
    if (!passed(cell)) continue;
    try {
      cell.fixedMs = await medianMs(target, small, sentSql(query, engine, baseline, run.record), QUERY_SAMPLES);
    } catch (error) {
      // A query may fail on a part of the rows, as by dividing by zero. Its fixed cost is then unknown.
      await managed.examine(error);
      await small.idle?.();
    }
  }
}
