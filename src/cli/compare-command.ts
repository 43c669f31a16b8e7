import { type Command, InvalidArgumentError, Option } from "commander";
import type { NamedRun } from "../compare/comparable.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { command } from "./options.ts";

interface Options {
  json?: boolean;
  markdown?: boolean;
  failOnRegression?: boolean;
  threshold?: number;
  calibrate?: string[];
  oldEngine?: string;
  newEngine?: string;
}

function percentAsShare(text: string): number {
  if (!/^\d{1,6}(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError("Give a percentage, such as 10 or 2.5.");
  return Number.parseFloat(text) / 100;
}

async function compareAction(context: Context, oldPath: string, newPath: string, options: Options): Promise<void> {
  const { compareRuns } = await import("../compare/compare-runs.ts");
  const { numbered, openRuns } = await import("../compare/open-runs.ts");
  const { MARKDOWN, renderComparison, TERMINAL } = await import("../compare/render.ts");
  const [before, after, ...calibration] = openRuns([
    { path: oldPath, role: "old" },
    { path: newPath, role: "new" },
    ...numbered(options.calibrate ?? []),
  ]) as [NamedRun, NamedRun, ...NamedRun[]];
  const comparison = compareRuns(before, after, { ...options, calibration: options.calibrate && calibration });
  printResult(context, options, comparison, () => renderComparison(comparison, options.markdown ? MARKDOWN : TERMINAL));
  if (options.failOnRegression && !comparison.passesGate) context.exitCode = EXIT.failed;
}

export function compareCommand(context: Context): Command {
  return command("compare", "what changed between two runs", "results/before results/after --fail-on-regression")
    .argument("<OLD>", "the earlier run's folder")
    .argument("<NEW>", "the later run's folder")
    .option("--fail-on-regression", "exit with 1 on a slowdown, more shuffle, a broken query or a partial run")
    .option("--threshold <PERCENT>", "the slowdown that is tolerated (default: 5)", percentAsShare)
    .option("--calibrate <RUN...>", "two or more identical runs, to measure the noise between runs on")
    .option("--old-engine <ID>", "only this engine of OLD")
    .option("--new-engine <ID>", "only this engine of NEW")
    .addOption(new Option("--markdown", "print Markdown, as for a pull request").conflicts("json"))
    .action((oldPath, newPath, options) => compareAction(context, oldPath, newPath, options));
}
