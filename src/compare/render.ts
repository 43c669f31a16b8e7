import type { Format } from "../report/text-format.ts";
import type { EngineComparison, RunComparison } from "./compare-runs.ts";
import { cellChanges, cellName, cellTables, engineTitle, headline, method, setUpChanges, unknowns } from "./wording.ts";

/** Layouts that are physically the same change alike, so each diff is shown once. */
function planDiffs({ cells }: EngineComparison, format: Format): string[] {
  const namesByDiff = new Map<string, string[]>();
  for (const cell of cells) {
    const diff = cell.plan?.lines.join("\n");
    if (diff) namesByDiff.set(diff, [...(namesByDiff.get(diff) ?? []), cellName(cell)]);
  }
  return [...namesByDiff].map(([diff, names]) => format.diff(`Plan of ${names.join("; ")}`, diff));
}

export function opening(
  comparison: Pick<RunComparison, "old" | "new" | "failures" | "flags">,
  conclusion: string,
  format: Format,
): string[] {
  return [
    format.heading(`${comparison.old} → ${comparison.new}`, 2),
    format.paragraph(conclusion),
    ...format.list("Failures", comparison.failures),
    ...format.list("Read with care", comparison.flags),
  ];
}

/** The conclusion first, then the figures and plans behind it. */
export function renderComparison(comparison: RunComparison, format: Format): string {
  return [
    ...opening(comparison, headline(comparison), format),
    ...comparison.engines.flatMap((engine) => [
      format.heading(engineTitle(engine), 3),
      ...cellTables(engine).map(format.table),
      ...format.list("Changes in the set-up", setUpChanges(engine)),
      ...format.list("Changes in the queries", cellChanges(engine)),
      ...format.list("Unknown", unknowns(engine)),
      ...planDiffs(engine, format),
    ]),
    ...format.list("Method", method(comparison)),
  ].join("\n\n");
}
