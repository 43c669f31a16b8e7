import { type Command, Option } from "commander";
import type { FolderOptions } from "../compare/compare-folders.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { gateExit, thresholdOption } from "./gate-options.ts";
import { command } from "./options.ts";

export interface CompareOptions extends FolderOptions {
  json?: boolean;
  markdown?: boolean;
  failOnRegression?: boolean;
}

async function compareAction(context: Context, oldPath: string, newPath: string, options: CompareOptions) {
  const { compareFolders } = await import("../compare/compare-folders.ts");
  const { comparisonSection } = await import("../compare/document.ts");
  const { markdownText } = await import("../report/markdown.ts");
  const { terminalText } = await import("../report/terminal.ts");
  const { comparison, advice } = compareFolders(oldPath, newPath, options);
  const render = options.markdown ? markdownText : terminalText;
  printResult(context, options, comparison, () => render(comparisonSection(comparison)));
  const code = gateExit([comparison]);
  if (options.failOnRegression) context.exitCode = code;
  // The advice holds local paths, so it stays out of the output that gets posted.
  if (code === EXIT.undecided) context.stderr.write(`${advice.join("\n")}\n`);
}

export function compareCommand(context: Context): Command {
  return command("compare", "what changed between two runs", "results/before results/after --fail-on-regression")
    .argument("<OLD>", "the earlier run's folder")
    .argument("<NEW>", "the later run's folder")
    .option(
      "--fail-on-regression",
      "exit with 1 on a slowdown, more shuffle, a broken query or a partial run, and with 3 if noise could explain a large slowdown",
    )
    .addOption(thresholdOption())
    .option("--calibrate <RUN...>", "two or more identical runs, from which to measure the noise between runs")
    .option("--old-engine <ID>", "only this engine of OLD")
    .option("--new-engine <ID>", "only this engine of NEW")
    .addOption(new Option("--markdown", "print Markdown, as for a pull request").conflicts("json"))
    .action((oldPath, newPath, options) => compareAction(context, oldPath, newPath, options));
}
