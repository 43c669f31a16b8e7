import { basename, resolve } from "node:path";
import { RunFolder } from "../record/run-folder.ts";
import { analyseFolder } from "../report/write-reports.ts";
import type { NamedRun } from "./comparable.ts";

/** Each is named by its folder alone, as output gets posted; by the role given too, where folders share a name. */
export function openRuns(given: readonly { path: string; role: string }[]): NamedRun[] {
  const runs = given.map(({ path, role }) => {
    const folder = RunFolder.open(path);
    return { folder, role, path: resolve(folder.path), name: basename(resolve(folder.path)) };
  });
  return runs.map(({ folder, role, path, name }) => ({
    ...analyseFolder(folder),
    name: runs.some((other) => other.name === name && other.path !== path) ? `${name} (${role})` : name,
  }));
}

export const numbered = (paths: readonly string[]) =>
  paths.map((path, index) => ({ path, role: `calibration ${index + 1}` }));
