import type { ExtractionRecord } from "../../record/extraction.ts";
import type { RunFolder } from "../../record/run-folder.ts";
import { rowsToCsv } from "../../report/result-rows.ts";
import { analyseExtraction, type ExtractionAnalysis } from "../analyse-extraction.ts";
import { htmlExtraction } from "./html.ts";
import { extractionRows } from "./rows.ts";
import { markdownExtraction } from "./text.ts";

export async function writeExtractionReports(folder: RunFolder, record: ExtractionRecord): Promise<ExtractionAnalysis> {
  const analysis = analyseExtraction(record);
  folder.write("results.csv", rowsToCsv(extractionRows(analysis)));
  folder.write("report.md", markdownExtraction(analysis));
  folder.write("report.html", await htmlExtraction(analysis, (file) => folder.read(file)));
  return analysis;
}
