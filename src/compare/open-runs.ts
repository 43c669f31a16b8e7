import { basename, resolve } from "node:path";
import { analyseRun } from "../analysis/analyse-run.ts";
import { analyseExtraction, type ExtractionAnalysis } from "../extract/analyse-extraction.ts";
import { isExtraction, RunFolder } from "../record/run-folder.ts";
import type { NamedRun } from "./comparable.ts";

export type OpenRun = NamedRun | (ExtractionAnalysis & { name: string });

/** Each is named by its folder alone, as output gets posted; by the role given too, where folders share a name. */
export function openRuns(given: readonly { path: string; role: string }[]): OpenRun[] {
  const runs = given.map(({ path, role }) => {
    const folder = RunFolder.open(path);
    return { folder, role, path: resolve(folder.path), name: basename(resolve(folder.path)) };
  });
  return runs.map(({ folder, role, path, name: own }) => {
    const name = runs.some((other) => other.name === own && other.path !== path) ? `${own} (${role})` : own;
    const record = folder.readAnyRecord();
    if (isExtraction(record)) return { ...analyseExtraction(record), name };
    return { ...analyseRun(record, (cell) => folder.readEvidence(cell)), name };
  });
}

export const numbered = (paths: readonly string[]) =>
  paths.map((path, index) => ({ path, role: `calibration ${index + 1}` }));
