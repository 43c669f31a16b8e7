import { formatCount, formatWhole } from "../common/format.ts";
import { groupBy } from "../common/group-by.ts";
import { NOT_TIMED } from "../report/figures.ts";
import { ratioText, type Table, tabulate } from "../report/tables.ts";
import type { Format } from "../report/text-format.ts";
import { allowanceText, percent } from "./calibrate.ts";
import type { ExtractionComparison, FetchComparison, Fetched } from "./compare-extractions.ts";
import { changeText } from "./conditions.ts";
import { opening } from "./render.ts";
import { fromTo, headline, safeRule, verdictText } from "./wording.ts";

function groupTables(cells: FetchComparison[]): Table[] {
  const both = (heading: string, text: (side: Fetched) => string) => ({
    heading,
    numeric: true,
    text: (cell: FetchComparison) => fromTo(text(cell.old), text(cell.new)),
  });
  const rate = ({ status, rowsPerSecond }: Fetched) =>
    status !== "ok" ? status : rowsPerSecond === null ? NOT_TIMED : formatCount(rowsPerSecond);
  return [...groupBy(cells, ({ group }) => group)].map(([group, own]) =>
    tabulate<FetchComparison>(group, own, [
      { heading: "Strategy", text: ({ strategy }) => strategy },
      both("Rows/s", rate),
      { heading: "Time ratio (95%)", numeric: true, text: ({ time }) => ratioText(time) },
      { heading: "Verdict", text: verdictText },
      both("Statements", ({ work }) => (work ? formatWhole(work.statements) : "none")),
      both("Tasks", ({ work }) => (work ? formatWhole(work.tasks) : "none")),
    ]),
  );
}

const fault = ({ strategy, group, new: { status, reason } }: FetchComparison): string[] =>
  status === "ok" ? [] : [`${strategy} on ${group}: ${status}. ${reason ?? ""}`];

export function renderExtractionComparison(comparison: ExtractionComparison, format: Format): string {
  const { engines, allowance, threshold } = comparison;
  return [
    ...opening(comparison, headline(comparison, { cell: "a strategy on a group", call: "fetch" }), format),
    ...engines.flatMap((engine) => [
      format.heading(fromTo(engine.old, engine.new), 3),
      ...groupTables(engine.cells).map(format.table),
      ...format.list("Changes in the set-up", engine.changes.map(changeText)),
      ...format.list("Problems", engine.cells.flatMap(fault)),
    ]),
    ...format.list("Method", [
      allowanceText(allowance),
      `Ratios are new time over old. A regression is a slowdown beyond noise and ${percent(threshold)}, or a fetch that is newly wrong, failing or untimed. ${safeRule(threshold)}`,
    ]),
  ].join("\n\n");
}
