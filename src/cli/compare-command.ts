import { type Command, Option } from "commander";
import type { Named } from "../compare/comparable.ts";
import type { Gate } from "../compare/gate.ts";
import type { Judged } from "../compare/wording.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { gateExit, thresholdOption } from "./gate-options.ts";
import { command, storedFlags } from "./options.ts";

export interface CompareOptions {
  json?: boolean;
  markdown?: boolean;
  failOnRegression?: boolean;
  threshold?: number;
  calibrate?: string[];
  oldEngine?: string;
  newEngine?: string;
}

async function compareAction(
  context: Context,
  oldPath: string,
  newPath: string,
  options: CompareOptions,
): Promise<void> {
  const { numbered, openRuns } = await import("../compare/open-runs.ts");
  const { enginesForOneRun, settleRuns } = await import("../compare/settle.ts");
  const { MARKDOWN, TERMINAL } = await import("../report/text-format.ts");
  const { layouts, extractions } = openRuns([
    { path: oldPath, role: "old" },
    { path: newPath, role: "new" },
    ...numbered(options.calibrate ?? []),
  ]);

  function judge<Run extends Named, Comparison extends Gate & { engines: { cells: Judged[] }[] }>(
    runs: Run[],
    compare: (before: Run, after: Run, options: CompareOptions & { calibration?: Run[] }) => Comparison,
    render: (comparison: Comparison, format: typeof TERMINAL) => string,
    inOneRun?: (before: Run, after: Run, options: CompareOptions) => string[] | undefined,
  ): void {
    const [before, after, ...calibration] = runs as [Run, Run, ...Run[]];
    const comparison = compare(before, after, { ...options, calibration: options.calibrate && calibration });
    printResult(context, options, comparison, () => render(comparison, options.markdown ? MARKDOWN : TERMINAL));
    const code = gateExit([comparison]);
    if (options.failOnRegression) context.exitCode = code;
    if (code !== EXIT.undecided) return;
    // The command holds local paths, so it stays out of the output that gets posted.
    const picks = storedFlags({ "old-engine": options.oldEngine, "new-engine": options.newEngine });
    const engines = inOneRun?.(before, after, options);
    const advice = settleRuns(
      comparison,
      { ...before, path: oldPath },
      { ...after, path: newPath },
      { engines, picks },
    );
    context.stderr.write(`${advice}\n`);
  }

  if (extractions.length > 0) {
    const { compareExtractions } = await import("../compare/compare-extractions.ts");
    const { renderExtractionComparison } = await import("../compare/render-extractions.ts");
    return judge(extractions, compareExtractions, renderExtractionComparison);
  }
  const { compareRuns } = await import("../compare/compare-runs.ts");
  const { renderComparison } = await import("../compare/render.ts");
  judge(layouts, compareRuns, renderComparison, enginesForOneRun);
}

export function compareCommand(context: Context): Command {
  return command("compare", "what changed between two runs", "results/before results/after --fail-on-regression")
    .argument("<OLD>", "the earlier run's folder")
    .argument("<NEW>", "the later run's folder")
    .option(
      "--fail-on-regression",
      "exit with 1 on a slowdown, more shuffle, a broken query or a partial run, and with 3 if undecided",
    )
    .addOption(thresholdOption())
    .option("--calibrate <RUN...>", "two or more identical runs, from which to measure the noise between runs")
    .option("--old-engine <ID>", "only this engine of OLD")
    .option("--new-engine <ID>", "only this engine of NEW")
    .addOption(new Option("--markdown", "print Markdown, as for a pull request").conflicts("json"))
    .action((oldPath, newPath, options) => compareAction(context, oldPath, newPath, options));
}
