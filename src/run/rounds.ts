import { messageOf } from "../common/errors.ts";
import { rethrowFileFault } from "../common/file-fault.ts";
import { type Measurement, passed, type TimedCell } from "../record/measurement.ts";
import type { Status } from "../record/record.ts";
import { schedule } from "./schedule.ts";
import { type Clock, Timeout, timeOnce, withTimeout } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";

/** One cell, ready to be run again and again. */
export interface Trial<Result = unknown> {
  cell: TimedCell;
  /** Aborts when the run is interrupted or this cell's engine dies. */
  signal: AbortSignal;
  /** Outside the clock, before each call. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** The work that is timed. */
  call(signal: AbortSignal): Promise<Result>;
  /** Outside the clock: how a result is wrong, if it is. */
  check(result: Result): string | undefined | Promise<string | undefined>;
  /** After a failed call: aborts `signal` if the engine is to blame, and not this cell. */
  examine?(): Promise<void>;
  /** Makes a message fit to store. */
  scrub(text: string): string;
}

export interface Timing {
  method: Measurement["method"];
  /** Called when a cell has changed. */
  save(): void;
  now?: Clock;
}

const MAX_REASON_LENGTH = 1000;

export function failCell(cell: TimedCell, status: Status, reason: string): void {
  cell.status = status;
  cell.reason = reason.replace(/\s+/g, " ").slice(0, MAX_REASON_LENGTH).trim();
}

/** Runs a trial once and gives its time. A failure marks its own cell; an aborted call marks nothing. */
export async function attempt<Result>(trial: Trial<Result>, { method, now }: Timing): Promise<number | undefined> {
  try {
    const { ms, value } = await withTimeout(method.timeoutMs, trial.signal, async (signal) => {
      await trial.prepare?.(signal);
      return timeOnce(() => trial.call(signal), now);
    });
    const difference = await trial.check(value);
    if (difference === undefined) return ms;
    failCell(trial.cell, "wrong-answer", difference);
  } catch (error) {
    rethrowFileFault(error);
    await trial.examine?.();
    if (!trial.signal.aborted)
      failCell(trial.cell, error instanceof Timeout ? "timeout" : "error", trial.scrub(messageOf(error)));
  }
  return undefined;
}

/** Runs each trial once, and marks those that were right. Throws once a trial's signal has aborted. */
export async function checkOnce(
  trials: readonly Trial[],
  timing: Timing,
  update: (status: string) => void,
): Promise<void> {
  for (const trial of trials) {
    update(`${trial.cell.variant}: ${trial.cell.task}`);
    if ((await attempt(trial, timing)) !== undefined) trial.cell.status ??= "ok";
    timing.save();
    trial.signal.throwIfAborted();
  }
}

/** Warms up, then takes one sample per cell and round. Each inner list holds the trials of one task. */
export async function timeRounds(
  trialsByTask: readonly (readonly Trial[])[],
  timing: Timing,
  update: (status: string) => void,
  beforeRound?: (round: number) => Promise<void>,
): Promise<void> {
  const { rounds, warmupRounds, seed } = timing.method;
  const live = (trial: Trial) => passed(trial.cell) && !trial.signal.aborted;
  const tasks = trialsByTask.map((trials, index) => ({
    warmups: schedule(trials.filter(live), warmupRounds, ~(seed + index)),
    timed: schedule(trials.filter(live), rounds, seed + index),
  }));
  // A resumed run already has its first rounds.
  const taken = Math.min(
    rounds,
    ...trialsByTask
      .flat()
      .filter(live)
      .map(({ cell }) => cell.samples.length),
  );
  if (taken === rounds) return;
  const left = new TimeLeft(warmupRounds + rounds - taken);

  for (let round = 1; round <= warmupRounds; round++) {
    update(`warm-up ${round} of ${warmupRounds}${left}`);
    for (const trial of tasks.flatMap(({ warmups }) => warmups[round - 1] ?? [])) {
      if (live(trial) && (await attempt(trial, timing)) === undefined) timing.save();
    }
    left.advance();
  }
  for (let round = taken + 1; round <= rounds && trialsByTask.flat().some(live); round++) {
    update(`round ${round} of ${rounds}${left}`);
    await beforeRound?.(round);
    for (const trial of tasks.flatMap(({ timed }) => timed[round - 1] ?? [])) {
      if (!live(trial) || trial.cell.samples.length >= round) continue;
      const ms = await attempt(trial, timing);
      if (ms !== undefined) trial.cell.samples.push({ round, ms: Number(ms.toPrecision(7)) });
      timing.save();
    }
    left.advance();
  }
}
