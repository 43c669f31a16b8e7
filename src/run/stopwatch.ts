import { Bench } from "tinybench";

export type Clock = () => number;

/** One sample. With these options tinybench calls `work` exactly once. */
export async function timeOnce<T>(work: () => Promise<T>, now?: Clock): Promise<{ ms: number; value: T }> {
  let value: T | undefined;
  const bench = new Bench({ iterations: 1, time: 0, warmup: false, throws: true, now });
  bench.add(
    "sample",
    async () => {
      value = await work();
    },
    { async: true },
  );
  const [task] = await bench.run();
  if (task?.result.state !== "completed") throw new Error("The sample did not complete.");
  return { ms: task.result.latency.mean, value: value as T };
}

export class Timeout extends Error {}

/** Runs `work` with a signal that aborts with `outer`, or with a `Timeout` after `ms`. */
export async function withTimeout<T>(
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const forward = () => controller.abort(outer.reason);
  outer.addEventListener("abort", forward);
  const timer = setTimeout(
    () => controller.abort(new Timeout(`No answer within ${ms / 1000} s; raise --timeout to wait longer.`)),
    ms,
  );
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", forward);
  }
}

const SERVER_GRACE_SECONDS = 5;

/** The server's own limit on a query. It is later than ours, so that it ends only the queries of a killed run. */
export const serverLimitSeconds = (timeoutMs: number): number => Math.ceil(timeoutMs / 1000) + SERVER_GRACE_SECONDS;
