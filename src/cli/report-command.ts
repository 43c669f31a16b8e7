import type { Command } from "commander";
import { type Context, printResult } from "./context.ts";
import { command } from "./options.ts";

async function reportAction(context: Context, path: string, options: { json?: boolean }): Promise<void> {
  const { RunFolder } = await import("../record/run-folder.ts");
  const { runSummary } = await import("../report/result-rows.ts");
  const { terminalReport } = await import("../report/terminal.ts");
  const { writeReports } = await import("../report/write-reports.ts");
  const analysis = await writeReports(RunFolder.open(path));
  printResult(context, options, runSummary(analysis), () => terminalReport(analysis));
}

export function reportCommand(context: Context): Command {
  return command("report", "rebuild the reports from a stored run", "results/my-run")
    .argument("<RUN>", "a run folder")
    .action((path, options) => reportAction(context, path, options));
}
