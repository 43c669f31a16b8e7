import { EngineFailure } from "../common/errors.ts";
import type { Row } from "../common/table.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { Client, Cluster, Session } from "../engines/engine.ts";
import type { CellRecord, RunRecord } from "../record/record.ts";
import { type Query, sqlFor } from "../scenario/scenario.ts";
import type { Crowd } from "./concurrency.ts";
import { type EnteredTarget, enterTarget, isOpen, type Variant } from "./enter-target.ts";
import { loadVariants } from "./load-variants.ts";
import { evidenceKeeper, type KeepEvidence, probeVariants } from "./probe.ts";
import { probingClient } from "./probing-client.ts";
import type { References } from "./references.ts";
import { checkOnce, type Trial } from "./rounds.ts";
import type { RunContext } from "./see-through.ts";
import type { Sources } from "./sources.ts";

/** One engine's part in a run of layouts. The caller does the timing. */
export class TargetRun {
  readonly record: EnteredTarget["record"];
  readonly life: EnteredTarget["life"];
  readonly #target: EnteredTarget;
  /** The variants that are loaded and checked. */
  #sessions = new Map<Variant, Session>();

  constructor(target: Target, run: RunContext<RunRecord>) {
    this.#target = enterTarget(target, run);
    this.record = this.#target.record;
    this.life = this.#target.life;
  }

  /** Starts the engine, loads every layout that it supports, and checks each answer once. */
  async prepare(sources: Sources, references: References): Promise<void> {
    const { progress, timing, record } = this.#target.run;
    this.#sessions = await loadVariants(this.#target, await this.#start(), sources);
    await progress.step("Check answers", async (update) => {
      // The baseline first, as its answer may become the reference.
      const isBaseline = ({ cell }: Trial<Row[]>) => Number(cell.variant === record.scenario.baseline);
      const keep = record.method.rounds === 0 ? await evidenceKeeper(this.#target) : undefined;
      const open = this.trials(references, keep).filter(({ cell }) => isOpen(cell));
      open.sort((a, b) => isBaseline(b) - isBaseline(a));
      await checkOnce(open, timing, update);
    });
  }

  async #start(): Promise<Cluster> {
    const { engine, request, record, life } = this.#target;
    const cluster = await life.start((context) => engine.start(request, context));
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
    record.notes.push(...cluster.notes.map(life.scrub));
    return cluster;
  }

  #trial(variant: Variant, query: Query, cell: CellRecord, client: Client, references: References): Trial<Row[]> {
    const sql = sqlFor(query, this.#target.engine, variant.layout.name);
    const { watchdog, scrub } = this.life;
    return {
      cell,
      signal: watchdog.signal,
      // The call meets the same failure, and reports it.
      prepare: async (signal) => client.prepare?.(signal).catch(() => {}),
      call: (signal) =>
        client.query(sql, signal).catch((error) => {
          if (error instanceof EngineFailure) watchdog.lose(error);
          throw error;
        }),
      async check(rows) {
        await client.idle?.();
        return references.check(query, cell, rows);
      },
      examine: () => watchdog.examine(cell.status === "ok"),
      scrub,
    };
  }

  /** With `keep`, each trial is also its cell's probe. */
  trials(references: References, keep?: KeepEvidence): Trial<Row[]>[] {
    return [...this.#sessions].flatMap(([variant, session]) =>
      [...variant.cells].map(([query, cell]) => {
        const client = keep ? probingClient(session, (probe) => keep(cell, probe)) : session;
        return this.#trial(variant, query, cell, client, references);
      }),
    );
  }

  /** Opens `count` further clients on every layout. */
  async crowds(references: References, count: number): Promise<Crowd[]> {
    const { watchdog, signal } = this.life;
    const crowds: Crowd[] = [];
    for (const [variant, session] of this.#sessions) {
      const clients: Client[] = [];
      while (clients.length < count) clients.push(await watchdog.during(() => session.addClient(signal)));
      for (const [query, cell] of variant.cells) {
        crowds.push({
          cell,
          note: (text) => variant.record.notes.push(text),
          clients: clients.map((client) => this.#trial(variant, query, cell, client, references)),
        });
      }
    }
    return crowds;
  }

  probe(update: (status: string) => void): Promise<void> {
    return probeVariants(this.#target, this.#sessions, update);
  }
}
