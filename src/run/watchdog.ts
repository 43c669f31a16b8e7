import { setTimeout as sleep } from "node:timers/promises";
import { DeadlinePassed, waitFor } from "../cluster/waiting.ts";
import { EngineFailure } from "../common/errors.ts";
import { formatDuration } from "../common/format.ts";
import type { Cluster } from "../engines/engine.ts";

const LEAST_PATIENCE_MS = 5000;
/** Longer than a busy server pauses to collect garbage. */
const MOST_PATIENCE_MS = 120_000;
const PATROL = { everyMs: 30_000, patienceMs: MOST_PATIENCE_MS };
const RETRY_MS = 500;

type Watched = Pick<Cluster, "failure" | "ping" | "noticeMs">;

/**
 * Tells a dead or frozen engine from a statement that failed or is slow. Otherwise the engine's fault would be held
 * against a layout, and cost it its finished rounds. It is never at work during a timed call.
 */
export class Watchdog {
  /** Aborts when the run is interrupted or the engine is lost. */
  readonly signal: AbortSignal;
  readonly #cluster: Watched;
  readonly #patienceMs: number;
  readonly #lost = new AbortController();
  #examining: Promise<void> | undefined;

  /** After a failure, the engine has as long to answer as a query has, within bounds. */
  constructor(cluster: Watched, interruption: AbortSignal, timeoutMs = MOST_PATIENCE_MS) {
    this.#cluster = cluster;
    this.#patienceMs = Math.min(Math.max(timeoutMs, LEAST_PATIENCE_MS), MOST_PATIENCE_MS);
    this.signal = AbortSignal.any([interruption, cluster.failure, this.#lost.signal]);
  }

  /** For a failure that only a call shows, such as a lost connection to the user's cluster. */
  lose(cause: unknown): void {
    this.#lost.abort(cause);
  }

  /**
   * Called when a statement has failed. By its end `signal` has aborted if the engine is to blame. A statement that
   * `workedBefore` is worth the wait for a cluster that is slow to notice a lost node.
   */
  examine(workedBefore = false): Promise<void> {
    const until = performance.now() + (workedBefore ? (this.#cluster.noticeMs ?? 0) : 0);
    const watch = async () => {
      await this.#ping(this.#patienceMs, this.signal);
      while (!this.signal.aborted && performance.now() < until) {
        await sleep(RETRY_MS);
        await this.#ping(this.#patienceMs, this.signal);
      }
    };
    this.#examining ??= watch().finally(() => (this.#examining = undefined));
    return this.#examining;
  }

  /** For work that has no deadline, such as a load. If the engine is to blame for its failure, that is what is thrown. */
  async during<T>(work: () => Promise<T>, { everyMs, patienceMs } = PATROL): Promise<T> {
    const done = new AbortController();
    const over = AbortSignal.any([this.signal, done.signal]);
    const patrol = async () => {
      while (await sleep(everyMs, true, { signal: over }).catch(() => false)) await this.#ping(patienceMs, over);
    };
    const patrolling = patrol();
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof EngineFailure)) await this.examine();
      this.signal.throwIfAborted();
      throw error;
    } finally {
      done.abort();
      await patrolling;
    }
  }

  async #ping(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const answers = (each: AbortSignal) =>
      this.#cluster.ping?.(each).then(
        () => true,
        (error) => {
          if (error instanceof EngineFailure) this.lose(error);
          throw error;
        },
      ) ?? true;
    await waitFor("the engine", answers, { timeoutMs, intervalMs: RETRY_MS, signal }).catch((error) => {
      if (!(error instanceof DeadlinePassed)) return;
      const silence = `It has stopped answering: no ping was answered within ${formatDuration(timeoutMs)}.`;
      this.lose(new EngineFailure(`${silence} It may be frozen, short of memory or out of reach.`));
    });
  }
}
