import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where datasets, installed engines and engines' working files live. */
export function cacheFolder(env = process.env): string {
  return resolve(env.LAYOUTBENCH_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "layoutbench"));
}
