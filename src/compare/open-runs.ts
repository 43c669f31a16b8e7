import { basename, resolve } from "node:path";
import { analyseExtraction } from "../extract/analyse-extraction.ts";
import { isExtraction, RunFolder } from "../record/run-folder.ts";
import { analyseFolder } from "../report/stored-run.ts";
import type { AnyRun } from "./run-kind.ts";

export interface OpenRun extends AnyRun {
  /** As the user gave it. */
  path: string;
}

/** Each is named by its folder alone, as output gets posted; by the role given too, where folders share a name. */
export function runNames(given: readonly { path: string; role: string }[]): string[] {
  const runs = given.map(({ path, role }) => ({ role, path: resolve(RunFolder.open(path).path) }));
  return runs.map(({ role, path }) => {
    const name = basename(path);
    return runs.some((other) => basename(other.path) === name && other.path !== path) ? `${name} (${role})` : name;
  });
}

export function openRun(path: string, name: string): OpenRun {
  const folder = RunFolder.open(path);
  const record = folder.readAnyRecord();
  return { ...(isExtraction(record) ? analyseExtraction(record) : analyseFolder(folder, record)), name, path };
}

export const numbered = (paths: readonly string[]) =>
  paths.map((path, index) => ({ path, role: `calibration ${index + 1}` }));
