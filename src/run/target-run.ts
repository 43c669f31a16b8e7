import { median } from "../analysis/statistics.ts";
import { unlessAborted } from "../cluster/waiting.ts";
import { EngineFailure, messageOf } from "../common/errors.ts";
import { rethrowFileFault, saysDiskFull } from "../common/file-fault.ts";
import { plural } from "../common/format.ts";
import type { Progress } from "../common/progress.ts";
import type { Row } from "../common/table.ts";
import type { Target } from "../engines/choose-engine.ts";
import { databaseName, newRunId } from "../engines/database-name.ts";
import type { Client, Cluster, Evidence, Session } from "../engines/engine.ts";
import { isSwitchOrNumber } from "../engines/private-settings.ts";
import type { CellRecord, RunRecord, TargetRecord } from "../record/record.ts";
import { fileName, type RunStore } from "../record/run-folder.ts";
import { machineText, type Scrub, scrubber } from "../record/scrub.ts";
import { type Layout, type Query, sqlFor } from "../scenario/scenario.ts";
import type { Crowd } from "./concurrency.ts";
import { enterTarget, type Variant } from "./enter-target.ts";
import { designLayout } from "./layout-design.ts";
import { ChangedByLoad, loadLayout } from "./load-layout.ts";
import { probingClient } from "./probing-client.ts";
import type { References } from "./references.ts";
import { attempt, failCell, type Timing, type Trial } from "./rounds.ts";
import type { Sources } from "./sources.ts";
import { timeOnce, withTimeout } from "./stopwatch.ts";
import { TimeLeft } from "./time-left.ts";
import { Watchdog } from "./watchdog.ts";
import { createWitness, type Witness } from "./witness.ts";

export interface RunContext {
  record: RunRecord;
  store: RunStore;
  progress: Progress;
  signal: AbortSignal;
  timing: Timing;
}

const FLOOR_SAMPLES = 5;

/** Not unsupported, and not failed earlier in a run that is being resumed. */
const isOpen = ({ status }: Pick<CellRecord, "status">): boolean => status === null || status === "ok";

/** One engine's part in a run: every layout loaded, checked and probed on it. The caller does the timing. */
export class TargetRun {
  readonly record: TargetRecord;
  readonly #target: Target;
  readonly #run: RunContext;
  readonly #id = newRunId();
  readonly #copyDatabase = databaseName(this.#id, 0);
  readonly #variants: Variant[];
  /** The variants that are loaded and checked. */
  readonly #sessions = new Map<Variant, Session>();
  #cluster: Cluster | undefined;
  #watchdog: Watchdog;
  #scrub: Scrub;

  constructor(target: Target, run: RunContext) {
    ({ record: this.record, variants: this.#variants } = enterTarget(target, run.record, run.store));
    this.#target = target;
    this.#run = run;
    this.#watchdog = new Watchdog({ failure: run.signal }, run.signal);
    this.#scrub = scrubber(machineText(target.request.cacheFolder));
  }

  get #signal(): AbortSignal {
    return this.#watchdog.signal;
  }

  /** Starts the engine, loads every layout that it supports, and checks each answer once. */
  async prepare(sources: Sources, references: References): Promise<void> {
    const { progress, timing, record } = this.#run;
    const cluster = await this.#start();
    const wanted = this.#variants.filter(({ cells }) => [...cells.values()].some(isOpen));
    const copying = wanted.length > 0 && sources.copy?.bind(sources, cluster, this.#copyDatabase);
    const copy =
      copying &&
      (await progress.step("Copy the source tables", (update) =>
        this.#watchdog.during(() => copying({ signal: this.#signal, update })),
      ));

    await progress.step(`Load ${plural(wanted.length, "layout")}`, async (update) => {
      const last = wanted.at(-1);
      if (last && record.method.rounds > 0) {
        update("warming the engine");
        await this.#watchdog.during(() => this.#warm(cluster, last.layout, sources));
      }
      const left = new TimeLeft(wanted.length);
      for (const [index, variant] of wanted.entries()) {
        const estimate = String(left);
        await this.#load(cluster, variant, index + 1, sources, (status) =>
          update(`${variant.layout.name}: ${status}${estimate}`),
        );
        left.advance();
        timing.save();
      }
      if (copy) await this.#watchdog.during(() => unlessAborted(copy.drop(), this.#signal));
    });

    await progress.step("Check answers", async (update) => {
      // The baseline first, as its answer may become the reference.
      const isBaseline = ({ cell }: Trial<Row[]>) => Number(cell.variant === record.scenario.baseline);
      const witness = record.method.rounds === 0 ? await createWitness(cluster, this.#signal) : undefined;
      const open = this.trials(references, witness).filter(({ cell }) => isOpen(cell));
      for (const trial of open.sort((a, b) => isBaseline(b) - isBaseline(a))) {
        update(`${trial.cell.variant}: ${trial.cell.task}`);
        if ((await attempt(trial, timing)) !== undefined) trial.cell.status = "ok";
        timing.save();
        this.throwIfEnded();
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
    this.#watchdog = new Watchdog(cluster, signal, this.#run.timing.method.timeoutMs);
    this.#scrub = scrubber(machineText(request.cacheFolder), cluster.privateText);
    const { version, topology, nodes, sharedHost, bucketSlots = nodes } = cluster;
    if ((this.record.version ?? version) !== version) {
      throw new Error(
        `Its version is now ${version}, and the earlier rounds ran on ${this.record.version}. Start a new run.`,
      );
    }
    Object.assign(this.record, { version, topology, nodes, sharedHost, bucketSlots });
    this.record.notes.push(...cluster.notes.map(this.#scrub));
    return cluster;
  }

  #open(cluster: Cluster, layout: Layout, suffix: number | "warm"): Promise<Session> {
    const database = databaseName(this.#id, suffix);
    const design = designLayout(this.#target.engine, layout, database, cluster.version, this.#copyDatabase);
    // The version, known only now, may rule out what the engine as such can do.
    return design.unsupported ? Promise.reject(new Error(design.unsupported)) : cluster.open(design, this.#signal);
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
      const session = await this.#watchdog.during(() => this.#open(cluster, variant.layout, suffix));
      const { dialect } = this.#target.engine;
      const loading = { session, sources, dialect, signal: this.#signal, scrub: this.#scrub, update };
      await this.#watchdog.during(() => loadLayout(variant.layout, variant.record, loading));
      this.#sessions.set(variant, session);
      this.record.defaults = Object.fromEntries(
        Object.entries(session.defaults ?? {}).filter(([, value]) => isSwitchOrNumber(value)),
      );
    } catch (error) {
      this.#rethrowIfFatal(error);
      const changed = error instanceof ChangedByLoad;
      // It loaded before this resume, so its rounds stand and another resume can try again.
      if (variant.record.tables && !changed) throw error;
      const reason = this.#scrub(changed ? error.message : `The load failed: ${messageOf(error)}`);
      for (const cell of [...variant.cells.values()].filter(isOpen))
        failCell(cell, changed ? "wrong-answer" : "error", reason);
    }
  }

  /** Throws once the run is interrupted or the engine has died. */
  throwIfEnded(): void {
    this.#signal.throwIfAborted();
  }

  #rethrowIfFatal(error: unknown): void {
    this.throwIfEnded();
    if (error instanceof EngineFailure) throw error;
    // A full disk is not the fault of the layout that met it.
    rethrowFileFault(error);
    if (saysDiskFull(error)) throw new EngineFailure(`Its disk is full. Free some space there. ${messageOf(error)}`);
  }

  #trial(variant: Variant, query: Query, cell: CellRecord, client: Client, references: References): Trial<Row[]> {
    const sql = sqlFor(query, this.#target.engine, variant.layout.name);
    return {
      cell,
      signal: this.#signal,
      call: (signal) =>
        client.query(sql, signal).catch((error) => {
          if (error instanceof EngineFailure) this.#watchdog.lose(error);
          throw error;
        }),
      check: (rows) => references.check(query, cell, rows),
      examine: () => this.#watchdog.examine(cell.status === "ok"),
      scrub: this.#scrub,
    };
  }

  /** With a witness, each trial is also its cell's probe. */
  trials(references: References, witness?: Witness): Trial<Row[]>[] {
    return [...this.#sessions].flatMap(([variant, session]) =>
      [...variant.cells].map(([query, cell]) => {
        const client = witness ? probingClient(session, (probe) => this.#keepEvidence(cell, witness, probe)) : session;
        return this.#trial(variant, query, cell, client, references);
      }),
    );
  }

  /** Opens `count` further clients on every layout. */
  async crowds(references: References, count: number): Promise<Crowd[]> {
    const crowds: Crowd[] = [];
    for (const [variant, session] of this.#sessions) {
      const clients: Client[] = [];
      while (clients.length < count) clients.push(await this.#watchdog.during(() => session.addClient(this.#signal)));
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

  /** Stores a plan and a profile for every cell that ran. A failure here costs no timing. */
  async probe(update: (status: string) => void): Promise<void> {
    const { timing } = this.#run;
    const limited = <T>(work: (signal: AbortSignal) => Promise<T>) =>
      withTimeout(timing.method.timeoutMs, this.#signal, work);
    const witness = await createWitness(this.#cluster ?? {}, this.#signal);
    const left = new TimeLeft(this.#sessions.size);
    for (const [{ layout, cells, record }, session] of this.#sessions) {
      for (const [query, cell] of cells) {
        if (cell.status !== "ok" && cell.status !== "wrong-answer") continue;
        if (timing.method.rounds === 0 && Object.keys(cell.evidence).length > 0) continue;
        update(`${cell.variant}: ${cell.task}${left}`);
        try {
          const sql = sqlFor(query, this.#target.engine, layout.name);
          await this.#keepEvidence(cell, witness, () => limited((signal) => session.probe(sql, signal)));
        } catch (error) {
          if (!(error instanceof EngineFailure)) await this.#watchdog.examine();
          this.#rethrowIfFatal(error);
          cell.probeFailure = this.#scrub(messageOf(error));
        }
        timing.save();
      }
      const doubts = await this.#watchdog.during(async () => session.recheck?.(this.#signal));
      record.notes.push(...(doubts ?? []).map(this.#scrub));
      left.advance();
    }

    const [session] = this.#sessions.values();
    const floor: number[] = [];
    while (session && timing.method.rounds > 0 && floor.length < FLOOR_SAMPLES) {
      floor.push((await limited((signal) => timeOnce(() => session.query("SELECT 1", signal), timing.now))).ms);
      this.record.floorMs = median(floor);
    }
  }

  async #keepEvidence(cell: CellRecord, witness: Witness, probe: () => Promise<Evidence>): Promise<void> {
    cell.interfaceBytes = await witness(async () => this.#storeEvidence(cell, await probe()));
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
