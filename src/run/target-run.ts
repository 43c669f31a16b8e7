import type { AnswerSource } from "../answers/reference.ts";
import { formatLinkRate } from "../cluster/link-rate.ts";
import { unlessAborted } from "../cluster/waiting.ts";
import { EngineFailure } from "../common/errors.ts";
import type { Row } from "../common/table.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { Client, Cluster, Session } from "../engines/engine.ts";
import { passed } from "../record/measurement.ts";
import type { CellRecord, RunRecord } from "../record/record.ts";
import { drawText, isDrawn, withDraw } from "../scenario/parameters.ts";
import type { Query } from "../scenario/scenario.ts";
import { evidenceKeeper, type KeepEvidence, probeVariants, probingClient } from "./collect-plans.ts";
import type { ConcurrentClients } from "./concurrency.ts";
import { type EnteredTarget, enterTarget, isOpen, type Variant } from "./enter-target.ts";
import { timeFixedCosts, timeFloor } from "./fixed-cost.ts";
import { limitLinks } from "./link-limit.ts";
import { loadVariants } from "./load.ts";
import type { References } from "./references.ts";
import { checkOnce, type Trial } from "./rounds.ts";
import type { RunContext } from "./run-and-record.ts";
import { enterSentSql, sentSql } from "./sent-sql.ts";
import type { Sources } from "./sources.ts";
import { withTimeout } from "./stopwatch.ts";

/** One engine's part in a run of layouts. The caller does the timing. */
export class TargetRun {
  readonly record: EnteredTarget["record"];
  readonly managed: EnteredTarget["managed"];
  readonly #target: EnteredTarget;
  /** The variants that are loaded and checked. */
  #sessions = new Map<Variant, Session>();
  #small: Session | undefined;

  constructor(target: Target, run: RunContext<RunRecord>) {
    this.#target = enterTarget(target, run);
    this.record = this.#target.record;
    this.managed = this.#target.managed;
  }

  /** Starts the engine, loads every layout that it supports, and checks each answer once. */
  async prepare(sources: Sources, references: References): Promise<void> {
    const { progress, timing, record } = this.#target.run;
    const cluster = await this.#start();
    // A rate that is out of reach fails now, and not after the loads.
    await this.#limit("Try the links at");
    await this.liftLinks();
    const { sessions, small } = await loadVariants(this.#target, cluster, sources);
    this.#sessions = sessions;
    this.#small = small;
    await this.#drawOnServer(references);
    const loaded = [...this.#sessions.keys()].map(({ layout }) => layout.name);
    enterSentSql(this.record.id, this.#target.engine, loaded, record);
    await progress.step("Check answers", async (update) => {
      const keep = record.method.rounds === 0 ? await evidenceKeeper(this.#target) : undefined;
      const open = this.trials(references, keep).filter(({ cell }) => isOpen(cell));
      // The baseline first, as its answer may become the reference.
      const isBaseline = ({ cell }: Trial) => cell.variant === record.scenario.baseline;
      const ordered = [...open.filter(isBaseline), ...open.filter((trial) => !isBaseline(trial))];
      await checkOnce(ordered, timing, update);
    });
  }

  async #start(): Promise<Cluster> {
    const { engine, request, record, managed } = this.#target;
    const cluster = await managed.start((context) => engine.start(request, context));
    const { version, topology, nodes, sharedHost, bucketSlots = nodes } = cluster;
    if ((record.version ?? version) !== version) {
      throw new Error(
        `Its version is now ${version}, and the earlier rounds ran on ${record.version}. Start a new run.`,
      );
    }
    if (record.version !== null && record.nodes !== nodes) {
      throw new Error(`It now has ${nodes} nodes, and the earlier rounds ran on ${record.nodes}. Start a new run.`);
    }
    Object.assign(record, { version, topology, nodes, sharedHost, bucketSlots });
    record.notes.push(...cluster.notes.map(managed.scrub));
    return cluster;
  }

  /** Limits the data nodes' links to the run's rate, if it has one, and records what they then carry. */
  async limitLinks(): Promise<void> {
    this.record.linkBitsPerSecond = await this.#limit("Limit the links to");
  }

  async #limit(step: string): Promise<number[] | undefined> {
    const { progress, record } = this.#target.run;
    const { server, signal } = this.managed;
    const rate = record.method.linkBitsPerSecond;
    if (rate === undefined) return undefined;
    const limiter = server?.links?.limiter;
    if (!limiter) throw new EngineFailure("Its links cannot be limited. Leave out --network.");
    return await progress.step(`${step} ${formatLinkRate(rate)}`, () => limitLinks(limiter, rate, signal));
  }

  /** Undoes `limitLinks`. Stopping the engine does that too. */
  async liftLinks(): Promise<void> {
    const { server, signal } = this.managed;
    if (this.#target.run.record.method.linkBitsPerSecond !== undefined) await server?.links?.limiter?.lift(signal);
  }

  get #baselineSession(): Session | undefined {
    const { baseline } = this.#target.run.record.scenario;
    return [...this.#sessions].find(([{ layout }]) => layout.name === baseline)?.[1];
  }

  /** Keys of the user's tables can be drawn only from their loaded copies. Those of files are drawn by now. */
  async #drawOnServer({ draws }: References): Promise<void> {
    const { engine, run } = this.#target;
    const { watchdog } = this.managed;
    const session = this.#baselineSession ?? [...this.#sessions.values()][0];
    if (!session) return;
    const query = (sql: string) => watchdog.during(() => session.query(sql, watchdog.signal));
    for (const each of run.record.scenario.queries)
      await draws.make(each, { identifier: engine.dialect.identifier, query });
    await session.idle?.();
  }

  /** The baseline layout, for the further statements that a check may need. */
  #baseline(query: Query): AnswerSource {
    const { engine, run } = this.#target;
    const { baseline } = run.record.scenario;
    const session = this.#baselineSession;
    return {
      sql: sentSql(query, engine, baseline, run.record),
      dialect: engine.dialect,
      ask: async (sql) => {
        try {
          return await withTimeout(run.record.method.timeoutMs, this.managed.signal, async (signal) =>
            session?.query(sql, signal),
          );
        } catch (error) {
          await this.managed.examine(error);
          return undefined;
        } finally {
          await session?.idle?.();
        }
      },
    };
  }

  #trial(query: Query, cell: CellRecord, client: Client, references: References, lookUp: boolean): Trial<Row[]> {
    const { watchdog, scrub } = this.managed;
    const draws = references.draws.of(query);
    const forDraw = (number: number): Pick<Trial<Row[]>, "call" | "check" | "values"> => {
      const draw = draws[number];
      const drawn = withDraw(query, draw);
      const sql = sentSql(drawn, this.#target.engine, cell.variant, this.#target.run.record);
      let baseline: AnswerSource | undefined;
      return {
        values: draw && drawText(draw),
        call: (signal) =>
          client.query(sql, signal).catch((error) => {
            if (error instanceof EngineFailure) watchdog.lose(error);
            throw error;
          }),
        check: async (rows) => {
          baseline ??= this.#baseline(drawn);
          const answered = { query, draw: number > 0 ? draw : undefined, cell, rows, baseline, lookUp };
          const { wrong, unchecked } = await references.check(answered);
          if (unchecked && isOpen(cell)) Object.assign(cell, { status: "unchecked", reason: unchecked });
          return wrong;
        },
      };
    };
    return {
      ...forDraw(0),
      withDraw: isDrawn(query) ? forDraw : undefined,
      cell,
      signal: watchdog.signal,
      // The call meets the same failure, and reports it.
      prepare: async (signal) => client.prepare?.(signal).catch(() => {}),
      idle: async () => client.idle?.(),
      examine: () => watchdog.examine(passed(cell)),
      scrub,
    };
  }

  /** With `keep`, each trial is also its cell's probe. */
  trials(references: References, keep?: KeepEvidence): Trial<Row[]>[] {
    return [...this.#sessions].flatMap(([variant, session]) =>
      [...variant.cells].map(([query, cell]) => {
        const client = keep ? probingClient(session, (probe) => keep(cell, probe)) : session;
        return this.#trial(query, cell, client, references, true);
      }),
    );
  }

  /** Opens `count` further clients on every layout. */
  async concurrentClients(references: References, count: number): Promise<ConcurrentClients[]> {
    const { watchdog, signal } = this.managed;
    const groups: ConcurrentClients[] = [];
    for (const [variant, session] of this.#sessions) {
      const clients: Client[] = [];
      while (clients.length < count) clients.push(await watchdog.during(() => session.addClient(signal)));
      for (const [query, cell] of variant.cells) {
        groups.push({
          cell,
          note: (text) => variant.record.notes.push(text),
          clients: clients.map((client) => this.#trial(query, cell, client, references, false)),
        });
      }
    }
    return groups;
  }

  /** Stores plans and profiles and, in a timed run, what a query costs at any size. */
  async probe(update: (status: string) => void): Promise<void> {
    await probeVariants(this.#target, this.#sessions, update);
    const [session] = this.#sessions.values();
    if (session && this.#target.run.record.method.rounds > 0) await timeFloor(this.#target, session);
    if (this.#small) await timeFixedCosts(this.#target, this.#small);
  }

  /** So that `--keep` leaves only whole layouts. */
  async dropSmallBaseline(): Promise<void> {
    if (this.#small) await unlessAborted(this.#small.drop(), this.managed.signal);
  }
}
