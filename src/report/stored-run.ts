import { analyseRun, type RunAnalysis } from "../analysis/analyse-run.ts";
import type { SweepAnalysis } from "../analysis/sweep.ts";
import { InputError } from "../common/errors.ts";
import type { RunFolder } from "../record/run-folder.ts";
import type { SweepRecord } from "../record/sweep.ts";

export const analyseFolder = (folder: RunFolder, record = folder.readRecord()): RunAnalysis =>
  analyseRun(record, (cell) => folder.readEvidence(cell));

export function analyseSweep(folder: RunFolder, record: SweepRecord): SweepAnalysis {
  const points = record.points
    .filter((point) => folder.inner(point.folder).hasRecord)
    .map((point) => ({ ...point, analysis: analyseFolder(folder.inner(point.folder)) }));
  if (points.length === 0) {
    throw new InputError(`${folder.path} has not begun its first size or link rate. Continue it with run --resume.`);
  }
  return { record, points };
}
