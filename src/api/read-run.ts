import { analyseRun } from "../analysis/analyse-run.ts";
import type { RunRecord } from "../record/record.ts";
import { RunFolder } from "../record/run-folder.ts";
import { runSummary } from "../report/result-rows.ts";

export interface StoredRun extends ReturnType<typeof runSummary> {
  folder: string;
  /** The content of `run.json`, with every sample. */
  record: RunRecord;
}

/** Analyses a run of layouts from its folder or its `run.json`. It needs no engine, and writes nothing. */
export function readRun(path: string): StoredRun {
  const folder = RunFolder.open(path);
  const record = folder.readRecord();
  const analysis = analyseRun(record, (cell) => folder.readEvidence(cell));
  return { folder: folder.path, ...runSummary(analysis), record };
}
