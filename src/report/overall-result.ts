import type { TargetAnalysis } from "../analysis/analyse-run.ts";
import { notableSkew } from "./conclusion.ts";
import { formatInterval, formatRatio, NOT_TIMED } from "./figures.ts";
import { type TallCell, tallCell } from "./tables.ts";

/** A layout's result over all queries, in one cell of a table. */
export function overallResult({ layouts, ranking, timed }: TargetAnalysis, name: string): TallCell {
  const layout = layouts.find((each) => each.name === name);
  if (!layout) return tallCell(["not run"]);
  const failed = layout.cells.find(({ status }) => status !== "ok");
  if (failed) return { ...tallCell([failed.status]), tone: failed.status === "unsupported" ? undefined : "failed" };
  if (!timed) return tallCell([NOT_TIMED]);
  const { overBaseline, leads } = ranking.find((each) => each.name === name) ?? {};
  const star = leads && ranking.length > 1 ? "★ " : "";
  const skew = notableSkew(layout);
  const unchecked = layout.cells.some((cell) => cell.unchecked !== undefined);
  const caveats = [skew !== undefined && `skew ${skew}`, unchecked && "unchecked"];
  if (layout.isBaseline) return tallCell([`${star}1×`, "baseline", ...caveats]);
  if (!overBaseline) return tallCell([`${star}no baseline`]);
  const { ratio, interval, verdict } = overBaseline;
  return {
    ...tallCell([`${star}${formatRatio(ratio)}`, verdict, interval && formatInterval(interval), ...caveats]),
    tone: verdict,
  };
}
