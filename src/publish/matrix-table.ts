import { cellsOf, type TargetAnalysis } from "../analysis/analyse-run.ts";
import { plural } from "../common/format.ts";
import { inNumericOrder } from "../common/lists.ts";
import { overallResult } from "../report/overall-result.ts";
import { hardwareText, scaleAndLinks, targetName } from "../report/run-text.ts";
import { type Table, type TallCell, tabulate, tallCell } from "../report/tables.ts";
import { byScale, facetsOf } from "./filters.ts";
import type { LayoutRun } from "./layout-run.ts";

interface Row {
  run: LayoutRun;
  analysis: TargetAnalysis;
}

function engineCell({ run, analysis }: Row): TallCell {
  const { record } = run.analysis;
  const lines = [targetName(analysis.target), scaleAndLinks(record), record.state !== "complete" && "partial run"];
  return { ...tallCell(lines), href: `#${run.id}` };
}

function conditionsCell({ run, analysis }: Row): TallCell {
  const { hardware, tasks } = run.analysis.record;
  const queries = tasks.length === 1 ? tasks[0]?.name : `${tasks.length} queries`;
  const rounds = plural(Math.max(0, ...cellsOf(analysis).map(({ series }) => series.size)), "round");
  return tallCell([`${queries}, ${rounds}, ${plural(analysis.target.nodes, "node")}`, hardwareText(hardware)]);
}

/** One scenario's layouts, on every engine, version and scale that it ran on. */
export function matrixTable(runs: readonly LayoutRun[]): Table {
  const layouts = new Set(runs.flatMap(({ analysis }) => analysis.record.scenario.layouts.map(({ name }) => name)));
  const rows = runs
    .flatMap((run) =>
      run.analysis.targets.map((analysis) => ({ run, analysis, facets: facetsOf(run, analysis.target) })),
    )
    .sort(
      ({ facets: a }, { facets: b }) =>
        byScale(a.scale, b.scale) || inNumericOrder(`${a.engine} ${a.version}`, `${b.engine} ${b.version}`),
    );
  const table = tabulate<Row>("", rows, [
    { heading: "Engine", text: engineCell },
    ...[...layouts].map((name) => ({
      heading: name,
      numeric: true,
      text: ({ analysis }: Row) => overallResult(analysis, name),
    })),
    { heading: "Conditions", text: conditionsCell },
  ]);
  return { ...table, stacks: true, rowFacets: rows.map(({ facets }) => facets) };
}
