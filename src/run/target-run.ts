import { unlessAborted } from "../cluster/waiting.ts";
import { EngineFailure, messageOf } from "../common/errors.ts";
import type { Progress } from "../common/progress.ts";
import type { Row } from "../common/table.ts";
import type { Target } from "../engines/choose-engine.ts";
import { databaseName, newRunId } from "../engines/database-name.ts";
import type { Cluster, Evidence, Session } from "../engines/engine.ts";
import type { CellRecord, RunRecord, TargetRecord, VariantRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import { machineText, type Scrub, scrubber } from "../record/scrub.ts";
import { type Layout, type Query, sqlFor } from "../scenario/scenario.ts";
import { ddlScript, designLayout, physicalIdentity } from "./layout-design.ts";
import { ChangedByLoad, loadLayout } from "./load-layout.ts";
import type { References } from "./references.ts";
import { attempt, failCell, type Timing, type Trial } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import { withTimeout } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";
import { createWitness } from "./witness.ts";

export interface RunContext {
  record: RunRecord;
  store: RunStore;
  progress: Progress;
  signal: AbortSignal;
  timing: Timing;
}

interface Variant {
  layout: Layout;
  record: VariantRecord;
  cells: Map<Query, CellRecord>;
  /** Set once the layout is loaded and checked. */
  session?: Session;
}

/** One engine's part in a run: every layout loaded, checked and probed on it. The caller does the timing. */
export class TargetRun {
  readonly record: TargetRecord;
  readonly #target: Target;
  readonly #run: RunContext;
  readonly #id = newRunId();
  readonly #variants: Variant[];
  #cluster: Cluster | undefined;
  #signal: AbortSignal;
  #scrub: Scrub;

  /** Enters the target, its variants and its cells in the record. */
  constructor(target: Target, run: RunContext) {
    const { engine, request, label } = target;
    this.#target = target;
    this.#run = run;
    this.#signal = run.signal;
    this.#scrub = scrubber(machineText(request.cacheFolder));
    this.record = {
      id: label,
      engine: engine.name,
      version: null,
      topology: null,
      nodes: request.nodes,
      sharedHost: false,
      shuffles: engine.shuffles,
      memoryBytes: target.room.memoryBytes,
      notes: [],
      failure: null,
    };
    run.record.targets.push(this.record);
    this.#variants = run.record.scenario.layouts.map((layout) => this.#enter(layout));
  }

  #enter(layout: Layout): Variant {
    const { record, store } = this.#run;
    const design = designLayout(this.#target.engine, layout);
    const variant: VariantRecord = {
      target: this.record.id,
      name: layout.name,
      physical: physicalIdentity(this.#target.engine, layout, record.scenario),
      ddl: `ddl/${fileName(this.record.id)}/${fileName(layout.name)}.sql`,
      adaptations: design.adaptations,
      notes: [],
      settings: {},
      tables: null,
    };
    store.write(variant.ddl, ddlScript(layout, design));
    const cells = new Map<Query, CellRecord>();
    for (const query of record.scenario.queries) {
      cells.set(query, {
        target: this.record.id,
        variant: layout.name,
        task: query.name,
        status: design.unsupported ? "unsupported" : null,
        reason: design.unsupported ?? null,
        samples: [],
        evidence: {},
        probeFailure: null,
        interfaceBytes: null,
      });
    }
    record.variants.push(variant);
    record.cells.push(...cells.values());
    return { layout, record: variant, cells };
  }

  /** Starts the engine, loads every layout that it supports, and checks each answer once. */
  async prepare(sources: Sources, references: References): Promise<void> {
    const { progress, timing, record } = this.#run;
    const cluster = await this.#start();
    const wanted = this.#variants.filter(({ cells }) =>
      [...cells.values()].some(({ status }) => status !== "unsupported"),
    );

    await progress.step(`Load ${wanted.length} layouts`, async (update) => {
      update("warming the engine");
      const last = wanted.at(-1);
      if (last) await this.#warm(cluster, last.layout, sources);
      const left = new TimeLeft(wanted.length);
      for (const [index, variant] of wanted.entries()) {
        await this.#load(cluster, variant, index + 1, sources, (status) =>
          update(`${variant.layout.name}: ${status}${left}`),
        );
        left.advance();
        timing.save();
      }
    });

    await progress.step("Check answers", async (update) => {
      // The baseline first, as its answer may become the reference.
      const isBaseline = ({ cell }: Trial<Row[]>) => Number(cell.variant === record.scenario.baseline);
      for (const trial of this.trials(references).sort((a, b) => isBaseline(b) - isBaseline(a))) {
        update(`${trial.cell.variant}: ${trial.cell.task}`);
        if ((await attempt(trial, timing)) !== undefined) trial.cell.status = "ok";
        timing.save();
        this.#signal.throwIfAborted();
      }
    });
  }

  async #start(): Promise<Cluster> {
    const { engine, request } = this.#target;
    const { progress, signal } = this.#run;
    const cluster = await progress.step(`Start ${this.record.id}`, (update) =>
      engine.start(request, { signal, id: this.#id, progress: update, notice: progress.notice }),
    );
    this.#cluster = cluster;
    this.#signal = AbortSignal.any([signal, cluster.failure]);
    this.#scrub = scrubber(machineText(request.cacheFolder), cluster.privateText);
    const { version, topology, nodes, sharedHost } = cluster;
    Object.assign(this.record, { version, topology, nodes, sharedHost });
    this.record.notes.push(...cluster.notes.map(this.#scrub));
    return cluster;
  }

  #open(cluster: Cluster, layout: Layout, suffix: number | "warm"): Promise<Session> {
    return cluster.open(
      designLayout(this.#target.engine, layout, databaseName(this.#id, suffix), cluster.version),
      this.#signal,
    );
  }

  /** Otherwise the first layout's load time would include the engine's own warming up. */
  async #warm(cluster: Cluster, layout: Layout, sources: Sources): Promise<void> {
    let session: Session | undefined;
    try {
      session = await this.#open(cluster, layout, "warm");
      for (const table of layout.tables) await sources.warm(session, table, this.#signal);
    } catch (error) {
      // The real load of this layout will meet the same fault and report it.
      this.#rethrowIfFatal(error);
    }
    if (session) await unlessAborted(session.drop(), this.#signal);
  }

  async #load(
    cluster: Cluster,
    variant: Variant,
    suffix: number,
    sources: Sources,
    update: (status: string) => void,
  ): Promise<void> {
    try {
      const session = await this.#open(cluster, variant.layout, suffix);
      const { dialect } = this.#target.engine;
      const loading = { session, sources, dialect, signal: this.#signal, scrub: this.#scrub, update };
      await loadLayout(variant.layout, variant.record, loading);
      variant.session = session;
    } catch (error) {
      this.#rethrowIfFatal(error);
      const changed = error instanceof ChangedByLoad;
      const reason = this.#scrub(changed ? error.message : `The load failed: ${messageOf(error)}`);
      for (const cell of variant.cells.values()) failCell(cell, changed ? "wrong-answer" : "error", reason);
    }
  }

  #rethrowIfFatal(error: unknown): void {
    this.#signal.throwIfAborted();
    if (error instanceof EngineFailure) throw error;
  }

  #loadedCells(): { cell: CellRecord; query: Query; session: Session; sql: string }[] {
    return this.#variants.flatMap(({ layout, cells, session }) =>
      session
        ? [...cells].map(([query, cell]) => ({
            cell,
            query,
            session,
            sql: sqlFor(query, this.#target.engine, layout.name),
          }))
        : [],
    );
  }

  trials(references: References): Trial<Row[]>[] {
    return this.#loadedCells().map(({ cell, query, session, sql }) => ({
      cell,
      signal: this.#signal,
      call: (signal) => session.query(sql, signal),
      check: (rows) => references.check(query, cell, rows),
      scrub: this.#scrub,
    }));
  }

  /** Stores a plan and a profile for every cell that ran. A failure here costs no timing. */
  async probe(): Promise<void> {
    const { progress, timing } = this.#run;
    const ran = this.#loadedCells().filter(({ cell }) => cell.status === "ok" || cell.status === "wrong-answer");
    this.#signal.throwIfAborted();
    await progress.step("Collect plans and profiles", async (update) => {
      const witness = await createWitness(this.#cluster ?? {}, this.#signal);
      const left = new TimeLeft(ran.length);
      for (const { cell, session, sql } of ran) {
        update(`${cell.variant}: ${cell.task}${left}`);
        try {
          cell.interfaceBytes = await witness(async () => {
            const probe = (signal: AbortSignal) => session.probe(sql, signal);
            this.#storeEvidence(cell, await withTimeout(timing.method.timeoutMs, this.#signal, probe));
          });
        } catch (error) {
          this.#rethrowIfFatal(error);
          cell.probeFailure = this.#scrub(messageOf(error));
        }
        left.advance();
        timing.save();
      }
      for (const { session, record } of this.#variants)
        record.notes.push(...((await session?.recheck?.(this.#signal)) ?? []).map(this.#scrub));
    });
  }

  #storeEvidence(cell: CellRecord, evidence: Evidence): void {
    for (const [name, text] of Object.entries(evidence)) {
      const file = `evidence/${[cell.target, cell.variant, cell.task, name].map(fileName).join("/")}`;
      this.#run.store.write(file, this.#scrub(text));
      cell.evidence[name] = file;
    }
  }

  /** Records that this engine cannot go on. What it has measured stays. */
  fail(error: unknown): void {
    this.record.failure = this.#scrub(messageOf(this.#cluster?.failure.reason ?? error));
  }

  async stop(): Promise<void> {
    await this.#cluster?.stop();
    for (const line of this.#cluster?.kept ?? []) this.#run.progress.notice(line);
  }
}
