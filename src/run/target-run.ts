import { EngineFailure, messageOf } from "../common/errors.ts";
import type { Progress } from "../common/progress.ts";
import type { Row } from "../common/table.ts";
import type { Target } from "../engines/choose-engine.ts";
import { databaseName, newRunId } from "../engines/database-name.ts";
import type { Cluster, Session } from "../engines/engine.ts";
import type { CellRecord, LoadedTable, RunRecord, TargetRecord, VariantRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import { machineText, type Scrub, scrubber } from "../record/scrub.ts";
import { type Layout, type Query, sqlFor } from "../scenario/scenario.ts";
import { summaryDifference, summarySql } from "./check-load.ts";
import { ddlScript, designLayout, physicalIdentity } from "./layout-design.ts";
import type { References } from "./references.ts";
import { attempt, failCell, type Timing, type Trial } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import { withTimeout } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";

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
  constructor(target: Target, notes: string[], run: RunContext) {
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
      notes,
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
    return cluster.open(designLayout(this.#target.engine, layout, databaseName(this.#id, suffix), cluster.version), this.#signal);
  }

  /** Otherwise the first layout's load time would include the engine's own warming up. */
  async #warm(cluster: Cluster, layout: Layout, sources: Sources): Promise<void> {
    let session: Session | undefined;
    try {
      session = await this.#open(cluster, layout, "warm");
      for (const table of layout.tables)
        await session.load(table, await sources.sample(table, this.#signal), this.#signal);
    } catch (error) {
      // The real load of this layout will meet the same fault and report it.
      this.#rethrowIfFatal(error);
    }
    await session?.drop();
  }

  async #load(
    cluster: Cluster,
    variant: Variant,
    suffix: number,
    sources: Sources,
    update: (status: string) => void,
  ): Promise<void> {
    const signal = this.#signal;
    const quote = this.#target.engine.dialect.identifier;
    const failAll = (status: "error" | "wrong-answer", reason: string) => {
      for (const cell of variant.cells.values()) failCell(cell, status, this.#scrub(reason));
    };
    try {
      const session = await this.#open(cluster, variant.layout, suffix);
      const loads = [];
      for (const table of variant.layout.tables) {
        update(`loading ${table.name}`);
        const source = await sources.of(table, signal);
        loads.push({ table, source, load: await session.load(table, source.files, signal) });
      }
      update("collecting statistics");
      const unsettled = await session.settle(signal);
      variant.record.notes.push(...[...session.notes, ...unsettled].map(this.#scrub));
      variant.record.settings = Object.fromEntries(
        Object.entries(session.settings).map(([name, value]) => [name, this.#scrub(value)]),
      );

      const tables: LoadedTable[] = [];
      for (const { table, source, load } of loads) {
        update(`checking ${table.name}`);
        const [summary = []] = await session.query(summarySql(table.columns, quote(table.name), quote), signal);
        const difference = summaryDifference(table.columns, source.summary, summary);
        if (difference) return failAll("wrong-answer", `The load changed ${table.name}: ${difference}.`);
        const storage = await session.storage(table, signal);
        const definition = storage.definition && this.#scrub(storage.definition);
        tables.push({ name: table.name, loadMs: load.ms, loadShuffleBytes: load.shuffleBytes, ...storage, definition });
      }
      variant.record.tables = tables;
      variant.session = session;
    } catch (error) {
      this.#rethrowIfFatal(error);
      failAll("error", `The load failed: ${messageOf(error)}`);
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
    const { progress, store, timing } = this.#run;
    const ran = this.#loadedCells().filter(({ cell }) => cell.status === "ok" || cell.status === "wrong-answer");
    this.#signal.throwIfAborted();
    await progress.step("Collect plans and profiles", async (update) => {
      const left = new TimeLeft(ran.length);
      for (const { cell, session, sql } of ran) {
        update(`${cell.variant}: ${cell.task}${left}`);
        try {
          const evidence = await withTimeout(timing.method.timeoutMs, this.#signal, (signal) =>
            session.probe(sql, signal),
          );
          for (const [name, text] of Object.entries(evidence)) {
            const file = `evidence/${[cell.target, cell.variant, cell.task, name].map(fileName).join("/")}`;
            store.write(file, this.#scrub(text));
            cell.evidence[name] = file;
          }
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

  /** Records that this engine cannot go on. What it has measured stays. */
  fail(error: unknown): void {
    this.record.failure = this.#scrub(messageOf(this.#cluster?.failure.reason ?? error));
  }

  async stop(): Promise<void> {
    await this.#cluster?.stop();
  }
}
