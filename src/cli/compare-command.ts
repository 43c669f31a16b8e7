import { type Command, Option } from "commander";
import type { RunComparison } from "../compare/compare-runs.ts";
import type { AnyRun } from "../compare/run-kind.ts";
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

type Stored = AnyRun & { path: string };

async function compareAction(
  context: Context,
  oldPath: string,
  newPath: string,
  options: CompareOptions,
): Promise<void> {
  const { numbered, openRun, runNames } = await import("../compare/open-runs.ts");
  const { joinComparisons, matchPoints } = await import("../compare/compare-sweeps.ts");
  const { enginesForOneRun, settleRuns } = await import("../compare/rerun-command.ts");
  const { compareRuns } = await import("../compare/compare-runs.ts");
  const { comparisonSection } = await import("../compare/document.ts");
  const { markdownText } = await import("../report/markdown.ts");
  const { terminalText } = await import("../report/terminal.ts");
  const given = [{ path: oldPath, role: "old" }, { path: newPath, role: "new" }, ...numbered(options.calibrate ?? [])];
  const names = runNames(given);
  const paths = given.map(({ path }) => path);
  const points = matchPoints(paths);
  const compared = (points?.shared ?? [{ paths }]).map(({ paths }) => {
    const runs = paths.map((path, index): Stored => ({ ...openRun(path, names[index] ?? ""), path }));
    const [before, after, ...calibration] = runs as [Stored, Stored, ...Stored[]];
    const gate = compareRuns(before, after, { ...options, calibration: options.calibrate && calibration });
    return { before, after, gate };
  });
  const gates = compared.map(({ gate }) => gate);
  const comparison = points ? joinComparisons(points, gates) : (gates[0] as RunComparison);
  const render = options.markdown ? markdownText : terminalText;
  printResult(context, options, comparison, () => render(comparisonSection(comparison)));
  const code = gateExit([comparison]);
  if (options.failOnRegression) context.exitCode = code;
  if (code !== EXIT.undecided) return;
  // The command holds local paths, so it stays out of the output that gets posted.
  const picks = storedFlags({ "old-engine": options.oldEngine, "new-engine": options.newEngine });
  for (const { before, after, gate } of compared.filter(({ gate }) => gate.outcome === "undecided")) {
    const engines = enginesForOneRun(gate, before, after, options);
    context.stderr.write(`${settleRuns(gate, before, after, { engines, picks })}\n`);
  }
}

export function compareCommand(context: Context): Command {
  return command(
    "compare",
    "what changed between two runs, or two sweeps",
    "results/before results/after --fail-on-regression",
  )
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
