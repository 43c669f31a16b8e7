// JavaScript, because the binary needs it before it can load TypeScript.
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where datasets, installed engines and engines' working files live. */
export function cacheFolder(env = process.env) {
  return resolve(env.LAYOUTBENCH_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "layoutbench"));
}
