import { analyseRun, type RunAnalysis } from "../analysis/analyse-run.ts";
import type { RunFolder } from "../record/run-folder.ts";
import type { Document } from "./document.ts";
import { writeDocument } from "./formats.ts";
import { type ResultRow, resultRows, rowsToCsv } from "./result-rows.ts";
import { runDocument } from "./run/run-document.ts";

export function analyseFolder(folder: RunFolder): RunAnalysis {
  return analyseRun(folder.readRecord(), (cell) => folder.readEvidence(cell));
}

/** The report files of any kind of run. */
export async function writeRunFiles(folder: RunFolder, document: Document, rows: ResultRow[]): Promise<void> {
  folder.write("results.csv", rowsToCsv(rows));
  const links = [
    { text: "Results as CSV", href: "results.csv" },
    { text: "Run record", href: "run.json" },
  ];
  await writeDocument("report", { ...document, links }, (file, text) => folder.write(file, text));
}

/** Builds the reports from what the folder stores, and from nothing else. */
export async function writeReports(folder: RunFolder): Promise<RunAnalysis> {
  const analysis = analyseFolder(folder);
  const document = runDocument(analysis, { read: (file) => folder.read(file) });
  await writeRunFiles(folder, document, resultRows(analysis));
  return analysis;
}
