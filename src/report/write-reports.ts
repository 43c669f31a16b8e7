import { analyseRun, type RunAnalysis } from "../analysis/analyse-run.ts";
import type { RunFolder } from "../record/run-folder.ts";
import { htmlReport } from "./html/html-report.ts";
import { markdownReport } from "./markdown.ts";
import { resultRows, rowsToCsv } from "./result-rows.ts";

export function analyseFolder(folder: RunFolder): RunAnalysis {
  return analyseRun(folder.readRecord(), (cell) => folder.readEvidence(cell));
}

/** Builds the reports from what the folder stores, and from nothing else. */
export async function writeReports(folder: RunFolder): Promise<RunAnalysis> {
  const analysis = analyseFolder(folder);
  folder.write("results.csv", rowsToCsv(resultRows(analysis)));
  folder.write("report.md", markdownReport(analysis));
  folder.write("report.html", await htmlReport(analysis, { read: (file) => folder.read(file), details: true }));
  return analysis;
}
