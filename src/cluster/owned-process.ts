import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { EngineFailure } from "../common/errors.ts";
import { LogTail } from "./log-tail.ts";

/**
 * Becomes the program, after leaving behind a watcher that reads a pipe from us. However we end, even by SIGKILL,
 * the pipe closes and the watcher kills the whole process group.
 */
const SUPERVISOR = '(read -r _ <&3; kill -s KILL 0) & exec "$@" 3<&-';

export interface Command {
  /** As it should start a sentence: "The Spark master". */
  name: string;
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  onLine?(line: string): void;
}

/** A program and all that it starts, none of which outlives this process. */
export class OwnedProcess {
  /** Its exit code, or the signal or error that ended it. By then its children have been killed. */
  readonly ended: Promise<number | string>;
  readonly #child: ChildProcess;
  readonly #log = new LogTail();

  constructor({ program, args, cwd, env, onLine }: Command) {
    // Detached, so that it has a process group of its own and Ctrl-C reaches only us.
    const child = spawn("/bin/sh", ["-c", SUPERVISOR, "sh", program, ...args], {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    this.#child = child;
    for (const input of [child.stdout, child.stderr]) {
      if (!input) continue;
      createInterface({ input }).on("line", (line) => {
        this.#log.add(line);
        onLine?.(line);
      });
    }
    child.once("exit", () => this.#killGroup());
    this.ended = new Promise((resolve) => {
      child.once("error", (error) => resolve(error.message));
      child.once("close", (code, signal) => resolve(code ?? String(signal)));
    });
  }

  /** The end of its output, without stack frames. */
  get log(): string {
    return this.#log.text;
  }

  async kill(): Promise<void> {
    // Once it has ended, its id may be someone else's.
    if (this.#child.exitCode === null && this.#child.signalCode === null) this.#killGroup();
    await this.ended;
  }

  #killGroup(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // The group is already gone.
    }
  }
}

/** The long-running processes of one cluster: when any of them ends, the cluster has failed. */
export class Servers {
  readonly #processes: OwnedProcess[] = [];
  readonly #failure = new AbortController();
  readonly failure = this.#failure.signal;
  #stopping = false;

  /** `fatalLine` matches output that tells of a death we cannot see, such as that of a server's own child. */
  start(command: Command, fatalLine?: RegExp): void {
    const fail = (event: string) => {
      if (this.#stopping) return;
      this.#failure.abort(new EngineFailure(`${command.name} ${event}. Its log ends:\n${server.log || "(empty)"}`));
    };
    const onLine = (line: string) => {
      if (fatalLine?.test(line)) fail("reported a failure");
      command.onLine?.(line);
    };
    const server = new OwnedProcess({ ...command, onLine });
    this.#processes.push(server);
    server.ended.then((end) => fail(typeof end === "number" ? `exited with code ${end}` : `was ended by ${end}`));
  }

  /** Kills without warning: these servers hold nothing that is kept. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#processes.map((server) => server.kill()));
  }
}
