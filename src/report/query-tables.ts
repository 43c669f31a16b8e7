import { type CellAnalysis, cellsOf, hasCoordinator, type TargetAnalysis } from "../analysis/analyse-run.ts";
import { formatBytes, formatCount, formatDuration } from "../common/format.ts";
import { operatorsOf } from "../engines/facts.ts";
import { NOT_APPLICABLE, NOT_TIMED, orUnknown, UNKNOWN } from "./figures.ts";
import { comparisonText, ratioText, type Table, tabulate } from "./tables.ts";

export function verdictOf({ isBaseline, status, comparison, medianMs }: CellAnalysis): string {
  if (status !== "ok") return "";
  if (medianMs === null) return NOT_TIMED;
  return isBaseline ? "baseline" : (comparison?.verdict ?? "");
}

export function verdictText(cell: CellAnalysis): string {
  if (cell.status !== "ok") return cell.status;
  const verdict = comparisonText(cell.comparison) || verdictOf(cell);
  return cell.unchecked === undefined ? verdict : [verdict, "unchecked"].filter(Boolean).join(", ");
}

export function joinsText({ facts }: Pick<CellAnalysis, "facts">): string {
  if (facts.operators.length === 0) return UNKNOWN;
  const strategies = operatorsOf(facts, "join").map(({ strategy }) => strategy);
  const counted = (strategy: string) => {
    const count = strategies.filter((each) => each === strategy).length;
    return count > 1 ? `${count} ${strategy}` : strategy;
  };
  return [...new Set(strategies)].map(counted).join(", ");
}

export function queryTable({ target, layouts }: TargetAnalysis, query: string): Table {
  const cells = layouts.flatMap((layout) => layout.cells.filter((cell) => cell.query === query));
  const ifOk = (text: (cell: CellAnalysis) => string) => (cell: CellAnalysis) =>
    cell.status === "ok" ? text(cell) : "";
  const pulls = hasCoordinator(cells);
  return tabulate(query, cells, [
    { heading: "Layout", text: ({ layout }) => layout },
    {
      heading: "Median",
      numeric: true,
      text: ifOk(({ medianMs }) => (medianMs === null ? "" : formatDuration(medianMs))),
    },
    { heading: "Ratio (95% interval)", numeric: true, text: ({ comparison }) => ratioText(comparison) },
    { heading: "Verdict", text: verdictText },
    pulls
      ? {
          heading: "Rows to coordinator",
          numeric: true,
          text: ifOk(({ facts }) => orUnknown(facts.coordinatorRows ?? null, formatCount)),
        }
      : {
          heading: "Shuffle",
          numeric: true,
          text: ifOk(({ facts }) => (target.shuffles ? orUnknown(facts.shuffleBytes, formatBytes) : NOT_APPLICABLE)),
        },
    {
      heading: "Broadcast",
      numeric: true,
      // Without times, the bytes are the result.
      text: ifOk(({ facts, medianMs }) =>
        target.shuffles && !pulls && medianMs === null ? orUnknown(facts.broadcastBytes, formatBytes) : "",
      ),
    },
    { heading: "Rows scanned", numeric: true, text: ifOk(({ facts }) => orUnknown(facts.rowsScanned, formatCount)) },
    { heading: "Joins", text: ifOk((cell) => (target.shuffles ? joinsText(cell) : "")) },
    { heading: "Expectation", text: ({ expectation }) => expectation.outcome ?? "" },
  ]);
}

export function layoutTable(analysis: TargetAnalysis): Table {
  const { target, layouts, ranking, timed } = analysis;
  const place = (name: string) => ranking.findIndex((ranked) => ranked.name === name);
  const ordered = layouts.toSorted(
    (a, b) => (place(a.name) + 1 || layouts.length + 1) - (place(b.name) + 1 || layouts.length + 1),
  );
  const loaded =
    (figure: "loadMs" | "loadShuffleBytes" | "storedBytes", format: (value: number) => string) =>
    (layout: (typeof layouts)[number]) =>
      layout.variant.tables ? orUnknown(layout[figure], format) : "";
  const leaders = ranking.filter(({ leads }) => leads).map(({ name }) => name);
  const standing = (name: string) => {
    if (!timed) return NOT_TIMED;
    if (place(name) < 0) return "unranked";
    return leaders.includes(name) ? (leaders.length > 1 ? "tied best" : "best") : "";
  };
  return tabulate("All queries", ordered, [
    { heading: "Layout", text: ({ name }) => name },
    { heading: "Standing", text: ({ name }) => standing(name) },
    {
      heading: "Ratio (95% interval)",
      numeric: true,
      text: ({ name, isBaseline }) =>
        isBaseline && timed ? "baseline" : ratioText(ranking[place(name)]?.overBaseline),
    },
    { heading: "Load (one sample)", numeric: true, text: timed ? loaded("loadMs", formatDuration) : () => "" },
    {
      heading: "Load shuffle",
      numeric: true,
      text: target.shuffles && !hasCoordinator(cellsOf(analysis)) ? loaded("loadShuffleBytes", formatBytes) : () => "",
    },
    { heading: "Stored", numeric: true, text: loaded("storedBytes", formatBytes) },
  ]);
}

/** The measured work behind each time. */
export function workTable({ target, layouts }: TargetAnalysis): Table {
  const cells = layouts.flatMap((layout) => layout.cells).filter(({ status }) => status === "ok");
  const fact = (
    heading: string,
    name: "shuffleRows" | "broadcastBytes" | "networkBytes" | "tasks" | "cpuMs" | "peakMemoryBytes" | "spillBytes",
    format: (value: number) => string,
  ) => ({
    heading,
    numeric: true,
    text: ({ facts }: CellAnalysis) =>
      cells.some((cell) => cell.facts[name] !== null) ? orUnknown(facts[name], format) : "",
  });
  return tabulate("Work per query", cells, [
    { heading: "Layout", text: ({ layout }) => layout },
    { heading: "Query", text: ({ query }) => query },
    {
      heading: "Median's 95% interval",
      numeric: true,
      text: ({ intervalMs }) =>
        intervalMs ? `${formatDuration(intervalMs.low)} – ${formatDuration(intervalMs.high)}` : "",
    },
    ...(target.shuffles
      ? [
          fact("Shuffled rows", "shuffleRows", formatCount),
          fact("Broadcast", "broadcastBytes", formatBytes),
          fact("Network", "networkBytes", formatBytes),
        ]
      : []),
    {
      heading: "Sent by interfaces",
      numeric: true,
      text: ({ interfaceBytes }) => (interfaceBytes === null ? "" : formatBytes(interfaceBytes)),
    },
    fact("Tasks", "tasks", formatCount),
    fact("CPU", "cpuMs", formatDuration),
    fact("Peak memory", "peakMemoryBytes", formatBytes),
    fact("Spill", "spillBytes", formatBytes),
  ]);
}

export function stageTable({ layouts }: TargetAnalysis): Table {
  const stages = layouts.flatMap(({ cells }) =>
    cells.flatMap((cell) => cell.facts.stages.map((stage) => ({ cell, stage }))),
  );
  return tabulate("Stages", stages, [
    { heading: "Layout", text: ({ cell }) => cell.layout },
    { heading: "Query", text: ({ cell }) => cell.query },
    { heading: "Stage", text: ({ stage }) => stage.name },
    { heading: "Tasks", numeric: true, text: ({ stage }) => orUnknown(stage.tasks, formatCount) },
    { heading: "CPU", numeric: true, text: ({ stage }) => orUnknown(stage.cpuMs, formatDuration) },
    { heading: "Rows scanned", numeric: true, text: ({ stage }) => orUnknown(stage.rowsScanned, formatCount) },
    { heading: "Shuffle written", numeric: true, text: ({ stage }) => orUnknown(stage.shuffleBytes, formatBytes) },
    { heading: "Shuffled rows", numeric: true, text: ({ stage }) => orUnknown(stage.shuffleRows, formatCount) },
  ]);
}
