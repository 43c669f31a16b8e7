import { cellsOf, type RunAnalysis } from "../analysis/analyse-run.ts";
import { ratioText } from "../report/tables.ts";
import { joinBlocks, TERMINAL } from "../report/text-format.ts";
import { compareRuns, type RunComparison } from "./compare-runs.ts";
import { cellName, headline, verdictText } from "./wording.ts";

/** Each later engine of a run against the first. Empty when nothing ran on the first, which fails the run anyway. */
export function gateRun(analysis: RunAnalysis, threshold: number | undefined): RunComparison[] {
  const [first, ...later] = analysis.targets;
  if (!first) return [];
  const statuses = new Set(cellsOf(first).map(({ status }) => status));
  const failedThroughout = !statuses.has("ok") && [...statuses].some((status) => status !== "unsupported");
  if (failedThroughout) return [];
  return later.map(({ target: { id } }) =>
    compareRuns(
      { ...analysis, name: first.target.id },
      { ...analysis, name: id },
      { oldEngine: first.target.id, newEngine: id, threshold },
    ),
  );
}

/** To follow the run's own report, which has the tables. */
export function gateText(comparisons: readonly RunComparison[]): string {
  const blocks = comparisons.flatMap((comparison) => {
    const stopped = comparison.engines
      .flatMap(({ cells }) => cells)
      .filter(({ outcome }) => outcome === "regression" || outcome === "undecided")
      .map((cell) => `${cellName(cell)}: ${verdictText(cell)} ${ratioText(cell.time)}`.trimEnd());
    return [
      TERMINAL.paragraph(`Gate on ${comparison.new} against ${comparison.old}. ${headline(comparison)}`),
      ...TERMINAL.list("Not passed", [...comparison.failures, ...stopped]),
      ...TERMINAL.list("Read with care", comparison.flags),
    ];
  });
  return `${joinBlocks(blocks)}\n`;
}
