import { setTimeout as sleep } from "node:timers/promises";
import { EngineFailure, messageOf } from "../common/errors.ts";
import { formatDuration } from "../common/format.ts";

export class DeadlinePassed extends EngineFailure {}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export interface WaitOptions {
  timeoutMs: number;
  intervalMs?: number;
  signal?: AbortSignal;
}

/**
 * Repeats `attempt` until it gives something truthy. An error counts as "not yet", and the last one is quoted when
 * the deadline passes. `what` completes "Waited 2 s for …".
 */
export async function waitFor<T>(
  what: string,
  attempt: (signal: AbortSignal) => Promise<T | undefined | false> | T | undefined | false,
  { timeoutMs, intervalMs = 100, signal }: WaitOptions,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  const over = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
  let lastError = "";
  try {
    while (!over.aborted) {
      try {
        const result = await unlessAborted(Promise.resolve(attempt(over)), over);
        if (result) return result;
      } catch (error) {
        if (!over.aborted) lastError = ` The last error was: ${messageOf(error)}`;
      }
      await sleep(intervalMs, undefined, { signal: over }).catch(() => {});
    }
  } finally {
    clearTimeout(timer);
  }
  signal?.throwIfAborted();
  throw new DeadlinePassed(`Waited ${formatDuration(timeoutMs)} for ${what}.${lastError}`);
}
