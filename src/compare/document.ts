import { groupBy } from "../common/group-by.ts";
import { type Block, list, remark, section, table, text } from "../report/document.ts";
import { PAIRED_NOTE } from "../report/run-text.ts";
import type { EngineComparison, RunComparison } from "./compare-runs.ts";
import { KINDS } from "./kinds/index.ts";
import { cellName } from "./run-kind.ts";
import { cellChanges, cellTables, fromTo, headline, method, setUpChanges, unknowns } from "./wording.ts";

const CORRECTED_NOTE =
  "A verdict is stricter than its interval, as it is corrected for the number of comparisons. So an interval can exclude 1 without a regression.";

/** Layouts that are physically the same change alike, so each diff is shown once. */
function planDiffs({ cells }: EngineComparison): Block[] {
  return [...groupBy(cells, ({ plan }) => plan?.lines.join("\n") ?? "")].map(([diff, alike]) => ({
    kind: "diff",
    title: `Plan of ${alike.map(cellName).join("; ")}`,
    text: diff,
  }));
}

/** The conclusion first, then the figures and plans behind it. */
export function comparisonSection(comparison: RunComparison): Block {
  const { words } = KINDS[comparison.kind];
  const engines = comparison.engines.map((engine) =>
    section(
      [fromTo(engine.old, engine.new), engine.point].filter(Boolean).join(", "),
      cellTables(engine, KINDS[comparison.kind]).map(table),
      remark(comparison.allowance.source === "paired" && PAIRED_NOTE, CORRECTED_NOTE),
      list(setUpChanges(engine), "Changes in the set-up"),
      list(cellChanges(engine), `Changes by ${words.call}`),
      list(unknowns(engine), "Unknown"),
      planDiffs(engine),
    ),
  );
  return section(
    `${comparison.old} → ${comparison.new}`,
    text(headline(comparison)),
    list(comparison.failures, "Failures"),
    list(comparison.flags, "Read with care"),
    engines,
    list(method(comparison), "Method"),
  );
}
