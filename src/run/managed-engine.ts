import { EngineFailure, messageOf } from "../common/errors.ts";
import { rethrowFileFault, saysDiskFull } from "../common/file-fault.ts";
import { type Scrub, scrubber } from "../common/scrub.ts";
import { newRunId } from "../engines/database-name.ts";
import type { Cluster, StartContext } from "../engines/engine.ts";
import type { MeasuredTarget } from "../record/measurement.ts";
import type { RunContext } from "./run-and-record.ts";
import { Watchdog } from "./watchdog.ts";

type Started = Pick<Cluster, "failure" | "ping" | "noticeMs" | "privateText" | "kept" | "stop">;

/** One engine from its start to its stop, in any kind of run: it is watched, and its words are scrubbed. */
export class ManagedEngine<Server extends Started> {
  /** Names its databases. */
  readonly id = newRunId();
  readonly #record: MeasuredTarget;
  readonly #run: RunContext;
  server: Server | undefined;
  watchdog: Watchdog;
  scrub: Scrub;

  constructor(record: MeasuredTarget, run: RunContext) {
    this.#record = record;
    this.#run = run;
    this.watchdog = new Watchdog({ failure: run.signal }, run.signal);
    this.scrub = scrubber(run.privateText);
  }

  /** Aborts when the run is interrupted or the engine is lost. */
  get signal(): AbortSignal {
    return this.watchdog.signal;
  }

  async start(launch: (context: StartContext) => Promise<Server>): Promise<Server> {
    const { progress, signal, timing, privateText } = this.#run;
    const server = await progress.step(`Start ${this.#record.id}`, (update) =>
      launch({ signal, id: this.id, progress: update, notice: progress.notice }),
    );
    this.server = server;
    this.watchdog = new Watchdog(server, signal, timing.method.timeoutMs);
    this.scrub = scrubber(privateText, server.privateText);
    return server;
  }

  /** Returns only if the error may be the fault of the one statement or layout that met it. */
  rethrowIfFatal(error: unknown): void {
    this.signal.throwIfAborted();
    if (error instanceof EngineFailure) throw error;
    rethrowFileFault(error);
    if (saysDiskFull(error)) throw new EngineFailure(`Its disk is full. Free some space there. ${messageOf(error)}`);
  }

  /** The same for a statement that was not watched: it first finds out whether the engine still answers. */
  async examine(error: unknown): Promise<void> {
    if (error instanceof EngineFailure) this.watchdog.lose(error);
    else await this.watchdog.examine();
    this.rethrowIfFatal(error);
  }

  /** Records that this engine cannot go on, and keeps what it has measured. Throws what ends the whole run. */
  fail(error: unknown): void {
    this.#run.signal.throwIfAborted();
    rethrowFileFault(error);
    this.#record.failure = this.scrub(messageOf(this.server?.failure.reason ?? error));
  }

  async stop(): Promise<void> {
    await this.server?.stop();
    for (const line of this.server?.kept ?? []) this.#run.progress.notice(line);
  }
}
