import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { EngineFailure } from "../common/errors.ts";
import { LogTail } from "./log-tail.ts";

const GRACE_SECONDS = 10;

/**
 * Becomes the program, after leaving behind a watcher that reads a pipe from us. However we end, even by SIGKILL,
 * the pipe closes and the watcher kills the whole process group.
 */
function supervisor(quit?: Command["quit"]): string {
  const ask = `kill -s ${quit} $$; kill -s CONT $$; n=0; while [ $((n += 1)) -le ${GRACE_SECONDS} ] && kill -0 $$; do sleep 1; done;`;
  return `(read -r _ <&3; ${quit ? ask : ""} kill -s KILL 0) 2>/dev/null & exec "$@" 3<&-`;
}

/** On Linux, a program's path to `Command.openFolder`. It needs no right to the folders above that one. */
export const OPEN_FOLDER = "/proc/self/fd/4";

export interface Command {
  /** As it should start a sentence: "The Spark master". */
  name: string;
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  onLine?(line: string): void;
  /** The signal that it gets some seconds before it is killed, to clear up after itself. `CONT` lets it finish. */
  quit?: "QUIT" | "CONT";
  /** Only root can give this. */
  user?: { uid: number; gid: number };
  /** The descriptor of a folder that it inherits. */
  openFolder?: number;
}

/** A program and all that it starts, none of which outlives this process. */
export class OwnedProcess {
  /** Its exit code, or the signal or error that ended it. By then its children have been killed. */
  readonly ended: Promise<number | string>;
  /** The same, without waiting for children that have left its process group. */
  readonly exited: Promise<number | string>;
  readonly #child: ChildProcess;
  readonly #quit: Command["quit"];
  readonly #log = new LogTail();

  constructor({ program, args, cwd, env, onLine, quit, user, openFolder }: Command) {
    // Detached, so that it has a process group of its own and Ctrl-C reaches only us.
    const child = spawn("/bin/sh", ["-c", supervisor(quit), "sh", program, ...args], {
      cwd,
      env,
      detached: true,
      ...user,
      stdio: ["ignore", "pipe", "pipe", "pipe", openFolder ?? "ignore"],
    });
    this.#quit = quit;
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
    this.exited = new Promise((resolve) => {
      this.ended.then(resolve);
      // The delay lets its last words arrive.
      child.once("exit", (code, signal) => setTimeout(resolve, 500, code ?? String(signal)).unref());
    });
  }

  /** The end of its output, without stack frames. */
  get log(): string {
    return this.#log.text;
  }

  async kill(): Promise<void> {
    if (this.#quit) {
      this.#child.kill(`SIG${this.#quit}`);
      // A frozen server must wake to end its children, which are in groups of their own.
      this.#child.kill("SIGCONT");
      await Promise.race([this.ended, sleep(GRACE_SECONDS * 1000, undefined, { ref: false })]);
    }
    // Once it has ended, its id may be someone else's.
    if (this.#child.exitCode === null && this.#child.signalCode === null) this.#killGroup();
    await (this.#quit ? this.exited : this.ended);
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
    server.exited.then((end) => fail(typeof end === "number" ? `exited with code ${end}` : `was ended by ${end}`));
  }

  /** Saves nothing: these servers hold nothing that is kept. */
  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#processes.map((server) => server.kill()));
  }
}
