// The real command line, with a stopwatch around every call to an engine. It sends a `Metering` as it ends.
import type { Cluster, Session } from "../../src/engines/engine.ts";
import { ENGINES } from "../../src/engines/registry.ts";
import { cpuMs, peakMiB } from "./part.ts";

/** The time between two lines of progress. */
export interface Phase {
  title: string;
  ms: number;
  /** While a call to the engine was open. */
  engineMs: number;
  /** Of this process, during those calls. */
  overlapCpuMs: number;
  /** So far. */
  peakMiB: number;
}

export type Metering = Phase[];

const phases: Metering = [];
const begin = (title: string) => phases.push({ title, ms: 0, engineMs: 0, overlapCpuMs: 0, peakMiB: 0 });
let openCalls = 0;
let last = { ms: 0, cpuMs: 0 };

/** Books the time since the last call. */
function book(): void {
  const now = { ms: performance.now(), cpuMs: cpuMs() };
  const phase = phases.at(-1) as Phase;
  phase.ms += now.ms - last.ms;
  phase.peakMiB = peakMiB();
  if (openCalls > 0) {
    phase.engineMs += now.ms - last.ms;
    phase.overlapCpuMs += now.cpuMs - last.cpuMs;
  }
  last = now;
}

async function asEngineTime<T>(call: () => Promise<T>): Promise<T> {
  book();
  openCalls++;
  try {
    return await call();
  } finally {
    book();
    openCalls--;
  }
}

/** Every method of a cluster or a session is asynchronous. */
function metered<T extends Cluster | Session>(target: T): T {
  return new Proxy(target, {
    get(_, name) {
      const member = Reflect.get(target, name);
      if (typeof member !== "function") return member;
      return async (...args: unknown[]) => {
        const result = await asEngineTime(() => member.apply(target, args));
        return name === "open" ? metered(result as Session) : result;
      };
    },
  });
}

for (const engine of ENGINES) {
  const start = engine.start.bind(engine);
  engine.start = async (request, context) => metered(await asEngineTime(() => start(request, context)));
}

const write = process.stderr.write.bind(process.stderr);
process.stderr.write = (text: string) => {
  const title = /^(\S.*)…$/m.exec(text)?.[1] ?? (text.startsWith("  done in") ? "Between steps" : undefined);
  if (title) {
    book();
    begin(title);
  }
  return write(`    ${text}`);
};

begin("Start-up");
await import("../../src/cli/main.ts");
book();
process.send?.(phases);
