import { type Command, InvalidArgumentError, Option } from "commander";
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
  const { numbered, openRuns } = await import("../compare/open-runs.ts");
  const { MARKDOWN, TERMINAL } = await import("../report/text-format.ts");
  const { layouts, extractions } = openRuns([
    { path: oldPath, role: "old" },
    { path: newPath, role: "new" },
    ...numbered(options.calibrate ?? []),
  ]);

  function judge<Run, Comparison extends { passesGate: boolean }>(
    runs: Run[],
    compare: (before: Run, after: Run, options: Options & { calibration?: Run[] }) => Comparison,
    render: (comparison: Comparison, format: typeof TERMINAL) => string,
  ): void {
    const [before, after, ...calibration] = runs as [Run, Run, ...Run[]];
    const comparison = compare(before, after, { ...options, calibration: options.calibrate && calibration });
    printResult(context, options, comparison, () => render(comparison, options.markdown ? MARKDOWN : TERMINAL));
    if (options.failOnRegression && !comparison.passesGate) context.exitCode = EXIT.failed;
  }

  if (extractions.length > 0) {
    const { compareExtractions } = await import("../compare/compare-extractions.ts");
    const { renderExtractionComparison } = await import("../compare/render-extractions.ts");
    return judge(extractions, compareExtractions, renderExtractionComparison);
  }
  const { compareRuns } = await import("../compare/compare-runs.ts");
  const { renderComparison } = await import("../compare/render.ts");
  judge(layouts, compareRuns, renderComparison);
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
