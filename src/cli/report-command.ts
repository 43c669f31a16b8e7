import type { Command } from "commander";
import { checkWritable } from "../common/output.ts";
import { type Context, printResult } from "./context.ts";
import { command } from "./options.ts";

async function reportAction(context: Context, path: string, options: { json?: boolean }): Promise<void> {
  const { isExtraction, RunFolder } = await import("../record/run-folder.ts");
  const folder = RunFolder.open(path);
  const record = folder.readAnyRecord();
  checkWritable(folder.path);
  if (isExtraction(record)) {
    const { extractionSummary } = await import("../extract/report/rows.ts");
    const { terminalExtraction } = await import("../extract/report/document.ts");
    const { writeExtractionReports } = await import("../extract/report/write.ts");
    const analysis = await writeExtractionReports(folder, record);
    return printResult(context, options, extractionSummary(analysis), () => terminalExtraction(analysis));
  }
  const { runSummary } = await import("../report/result-rows.ts");
  const { terminalReport } = await import("../report/run/run-document.ts");
  const { writeReports } = await import("../report/write-reports.ts");
  const analysis = await writeReports(folder);
  printResult(context, options, runSummary(analysis), () => terminalReport(analysis));
}

export function reportCommand(context: Context): Command {
  return command("report", "rebuild the reports from a stored run", "results/my-run")
    .argument("<RUN>", "a run folder")
    .action((path, options) => reportAction(context, path, options));
}
