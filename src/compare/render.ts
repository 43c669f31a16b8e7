import { groupBy } from "../common/group-by.ts";
import type { Format } from "../report/text-format.ts";
import type { EngineComparison, RunComparison } from "./compare-runs.ts";
import type { Gate } from "./gate.ts";
import { cellChanges, cellName, cellTables, fromTo, headline, method, setUpChanges, unknowns } from "./wording.ts";

/** Layouts that are physically the same change alike, so each diff is shown once. */
function planDiffs({ cells }: EngineComparison, format: Format): string[] {
  return [...groupBy(cells, ({ plan }) => plan?.lines.join("\n"))].flatMap(([diff, alike]) =>
    diff ? format.diff(`Plan of ${alike.map(cellName).join("; ")}`, diff) : [],
  );
}

export function opening(gate: Gate, conclusion: string, format: Format): string[] {
  return [
    format.heading(`${gate.old} → ${gate.new}`, 2),
    format.paragraph(conclusion),
    ...format.list("Failures", gate.failures),
    ...format.list("Read with care", gate.flags),
  ];
}

/** The conclusion first, then the figures and plans behind it. */
export function renderComparison(comparison: RunComparison, format: Format): string {
  return [
    ...opening(comparison, headline(comparison), format),
    ...comparison.engines.flatMap((engine) => [
      format.heading(fromTo(engine.old, engine.new), 3),
      ...cellTables(engine).map(format.table),
      ...format.list("Changes in the set-up", setUpChanges(engine)),
      ...format.list("Changes in the queries", cellChanges(engine)),
      ...format.list("Unknown", unknowns(engine)),
      ...planDiffs(engine, format),
    ]),
    ...format.list("Method", method(comparison)),
  ].join("\n\n");
}
