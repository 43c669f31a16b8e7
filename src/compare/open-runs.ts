import { basename, resolve } from "node:path";
import { analyseRun } from "../analysis/analyse-run.ts";
import { InputError } from "../common/errors.ts";
import { analyseExtraction } from "../extract/analyse-extraction.ts";
import { isExtraction, RunFolder } from "../record/run-folder.ts";
import type { NamedRun } from "./comparable.ts";
import type { NamedExtraction } from "./compare-extractions.ts";

/**
 * Runs of one kind, so one of the lists is empty. Each is named by its folder alone, as output gets posted; by the
 * role given too, where folders share a name.
 */
export function openRuns(given: readonly { path: string; role: string }[]) {
  const runs = given.map(({ path, role }) => {
    const folder = RunFolder.open(path);
    return { folder, role, path: resolve(folder.path), name: basename(resolve(folder.path)) };
  });
  const layouts: NamedRun[] = [];
  const extractions: NamedExtraction[] = [];
  for (const { folder, role, path, name: own } of runs) {
    const name = runs.some((other) => other.name === own && other.path !== path) ? `${own} (${role})` : own;
    const record = folder.readAnyRecord();
    if (isExtraction(record)) extractions.push({ ...analyseExtraction(record), name });
    else layouts.push({ ...analyseRun(record, (cell) => folder.readEvidence(cell)), name });
  }
  if (layouts[0] && extractions[0]) {
    throw new InputError(
      `${extractions[0].name} is a run of extract and ${layouts[0].name} is a run of layouts, so they cannot be compared. Give runs of one kind.`,
    );
  }
  return { layouts, extractions };
}

export const numbered = (paths: readonly string[]) =>
  paths.map((path, index) => ({ path, role: `calibration ${index + 1}` }));
