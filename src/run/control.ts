import { availableParallelism } from "node:os";
import { median } from "../analysis/statistics.ts";
import { Duck } from "../common/duckdb.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { TargetRecord } from "../record/record.ts";
import { timeOnce } from "./stopwatch.ts";

/** Raise it with any change to the work below, so that times of different work are never compared. */
const REVISION = 1;
/** The table is four of DuckDB's row groups, and a thread takes one at a time. */
const MOST_THREADS = 4;
const TABLE = "CREATE TABLE control AS SELECT hash(i) % 50000 AS k, i FROM range(4 * 122880) AS t(i)";
const QUERY = "SELECT max(total) FROM (SELECT sum(i) AS total FROM control GROUP BY k)";
/** The median of a few leaves out one that met the end of an engine's work. */
const REPEATS = 3;

/**
 * A fixed aggregation, timed in every round, which tells how fast the machine was during a run. It does not go through
 * the engine under test, or a slower engine would pass for a slower machine.
 */
export class ControlWorkload {
  readonly #duck: Duck;
  readonly #name: string;
  readonly #targetIds: readonly string[];

  private constructor(duck: Duck, name: string, targetIds: readonly string[]) {
    this.#duck = duck;
    this.#name = name;
    this.#targetIds = targetIds;
  }

  /** Undefined when no target runs on this machine: its speed says nothing about the user's own cluster. */
  static async open(targets: readonly Target[]): Promise<ControlWorkload | undefined> {
    const targetIds = targets.filter(({ request }) => !request.url).map(({ label }) => label);
    if (targetIds.length === 0) return undefined;
    const threads = Math.min(MOST_THREADS, availableParallelism());
    const duck = await Duck.open(":memory:", { threads: String(threads) });
    await duck.run(TABLE);
    // Once untimed, to warm up.
    await duck.run(QUERY);
    const version = await duck.rows("SELECT version()");
    return new ControlWorkload(duck, `aggregation ${REVISION} on DuckDB ${version[0]?.[0]}`, targetIds);
  }

  /** Takes one sample, and enters it for those of the targets in this round that run on this machine. */
  async time(round: number, targets: readonly Pick<TargetRecord, "id" | "control">[]): Promise<void> {
    const times: number[] = [];
    while (times.length < REPEATS) times.push((await timeOnce(() => this.#duck.run(QUERY))).ms);
    const sample = { round, ms: Number(median(times).toPrecision(7)) };
    for (const target of targets.filter(({ id }) => this.#targetIds.includes(id))) {
      // A resumed run repeats the round in which it stopped.
      const earlier = target.control?.workload === this.#name ? target.control.samples : [];
      target.control = { workload: this.#name, samples: [...earlier.filter((each) => each.round < round), sample] };
    }
  }

  [Symbol.dispose](): void {
    this.#duck[Symbol.dispose]();
  }
}
