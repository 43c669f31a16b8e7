import type { ExtractionRecord } from "../../record/extraction.ts";
import type { RunFolder } from "../../record/run-folder.ts";
import { writeRunFiles } from "../../report/write-reports.ts";
import { analyseExtraction, type ExtractionAnalysis } from "../analyse-extraction.ts";
import { extractionDocument } from "./document.ts";
import { extractionRows } from "./rows.ts";

export async function writeExtractionReports(folder: RunFolder, record: ExtractionRecord): Promise<ExtractionAnalysis> {
  const analysis = analyseExtraction(record);
  const document = extractionDocument(analysis, (file) => folder.read(file));
  await writeRunFiles(folder, extractionRows(analysis), () => document);
  return analysis;
}
