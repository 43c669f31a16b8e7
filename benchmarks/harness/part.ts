import { fork } from "node:child_process";
import { once } from "node:events";
import { createWorkFolder } from "../../src/cluster/work-folder.ts";
import { cacheFolder } from "../../src/common/cache.ts";

export interface Options {
  small: number;
  large: number;
  /** In place of every engine for `sample`, and of Spark for `run`. */
  engine?: string;
  rounds?: string;
  /** How long `sample` measures each engine. */
  seconds: number;
  /** Where `run` keeps its two run folders. */
  out?: string;
}

export interface Cost {
  ms: number;
  cpuMs: number;
}

export const never = new AbortController().signal;

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export const peakMiB = (): number => process.resourceUsage().maxRSS / 1024;

export async function costOf(work: () => Promise<unknown>): Promise<Cost> {
  const [cpuBefore, started] = [cpuMs(), performance.now()];
  await work();
  return { ms: performance.now() - started, cpuMs: cpuMs() - cpuBefore };
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
export const describeCost = ({ ms, cpuMs }: Cost): string => `${seconds(ms)} (CPU ${seconds(cpuMs)})`;

export const note = (text: string): void => console.log(`  ${text}`);

export function judge(figure: string, target: string, met: boolean): void {
  console.log(`${met ? "met   " : "MISSED"} ${figure} (target: ${target})`);
  if (!met) process.exitCode = 1;
}

/** In the cache, so that it is on the disk that a run uses and `clean` finds it after a kill. */
export async function scratchFolder() {
  const { path, remove } = await createWorkFolder(cacheFolder(), "benchmark");
  return { path, [Symbol.asyncDispose]: remove };
}

/** Runs a script of this folder to its end, and gives the last message that it sent. */
export async function inFreshProcess<Result>(script: string, args: string[], env = process.env): Promise<Result> {
  const child = fork(new URL(script, import.meta.url), args, { env, stdio: ["ignore", "ignore", "inherit", "ipc"] });
  let result: Result | undefined;
  child.on("message", (message) => {
    result = message as Result;
  });
  const [code, signal] = await once(child, "close");
  if (code !== 0 || result === undefined) throw new Error(`${script} ended with ${code ?? signal}.`);
  return result;
}
