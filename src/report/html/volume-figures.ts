import {
  type CellAnalysis,
  hasCoordinator,
  type LayoutAnalysis,
  type TargetAnalysis,
} from "../../analysis/analyse-run.ts";
import { balanceOf } from "../../analysis/balance.ts";
import { formatBytes, formatCount, formatDuration, plural } from "../../common/format.ts";
import { sumKnown } from "../../engines/facts.ts";
import { formatRate, formatRatio, orUnknown } from "../figures.ts";
import { figure, type Pens, panels, remark } from "./blocks.ts";
import type { BarRow } from "./charts.ts";
import type { Content } from "./markup.ts";

const MOST_BUCKET_CHARTS = 8;

type Format = (value: number) => string;

function bar(label: string, isBaseline: boolean, value: number | null, format: Format): BarRow {
  const parts = value === null ? null : [{ value }];
  return { label, text: orUnknown(value, format), tone: isBaseline ? "plain" : "accent", parts };
}

function cellBar(cell: CellAnalysis, value: number | null, format: Format): BarRow {
  const row = bar(cell.layout, cell.isBaseline, value, format);
  return cell.status === "ok" ? row : { ...row, text: cell.status, parts: null };
}

function barFigure(pens: Pens, title: string, legend: string, rows: BarRow[]): Content {
  return rows.some(({ parts }) => parts) && figure(title, legend, () => pens.charts().barChart(rows));
}

/** In the order of the ranking, to stand beside it: the work that a layout is there to save. */
export function savedWorkFigure(pens: Pens, { target, layouts, ranking }: TargetAnalysis): Content {
  const ranked = ranking.flatMap(({ name }) => layouts.filter((layout) => layout.name === name));
  if (hasCoordinator(ranked.flatMap(({ cells }) => cells))) {
    const pulled = ranked.map(({ name, isBaseline, coordinatorRows }) =>
      bar(name, isBaseline, coordinatorRows, formatCount),
    );
    return barFigure(pens, "Rows to coordinator", "by one run of every query", pulled);
  }
  const rows = ranked.map(({ name, isBaseline, shuffleBytes, cells }) =>
    target.shuffles
      ? bar(name, isBaseline, shuffleBytes, formatBytes)
      : bar(name, isBaseline, sumKnown(cells.map(({ facts }) => facts.rowsScanned)), formatCount),
  );
  return barFigure(pens, target.shuffles ? "Shuffled" : "Rows scanned", "by one run of every query", rows);
}

export function volumeFigures(pens: Pens, cells: CellAnalysis[], shuffles: boolean): Content {
  const bars = (fact: "shuffleBytes" | "coordinatorRows" | "rowsScanned", format: Format) =>
    cells.map((cell) => cellBar(cell, cell.facts[fact] ?? null, format));
  return [
    shuffles && barFigure(pens, "Shuffled", "", bars("shuffleBytes", formatBytes)),
    barFigure(pens, "Rows to coordinator", "", bars("coordinatorRows", formatCount)),
    barFigure(pens, "Rows scanned", "", bars("rowsScanned", formatCount)),
  ];
}

export function loadFigures(pens: Pens, layouts: LayoutAnalysis[]): Content {
  const loaded = layouts.filter(({ variant }) => variant.tables);
  const bars = (cost: "loadMs" | "storedBytes", format: Format) =>
    loaded.map((layout) => bar(layout.name, layout.isBaseline, layout[cost], format));
  return [
    barFigure(pens, "Load time", "one sample", bars("loadMs", formatDuration)),
    barFigure(pens, "Stored", "", bars("storedBytes", formatBytes)),
  ];
}

export function throughputFigure(pens: Pens, query: string, cells: CellAnalysis[]): Content {
  const rows = cells.map((cell) => cellBar(cell, cell.underLoad?.perSecond ?? null, formatRate));
  return barFigure(pens, query, "queries a second; more is better", rows);
}

export function stageFigure(pens: Pens, query: string, cells: CellAnalysis[]): Content {
  const rows = cells.map((cell): BarRow => {
    const { stages, cpuMs } = cell.facts;
    // Without a total, a stage or a node's report may be missing, and the bar would be too short.
    const total = stages.length > 0 && cpuMs !== null ? sumKnown(stages.map((stage) => stage.cpuMs)) : null;
    const row = cellBar(cell, total, formatDuration);
    if (!row.parts) return row;
    const shuffling = stages.filter(({ shuffleBytes }) => shuffleBytes).length;
    return {
      ...row,
      text: `${row.text} in ${plural(stages.length, "stage")}${shuffling > 0 ? `, ${shuffling} shuffling` : ""}`,
      parts: stages.map((stage) => ({ value: stage.cpuMs ?? 0, tone: stage.shuffleBytes ? "warn" : "plain" })),
    };
  });
  return barFigure(pens, query, "CPU by stage; orange ones shuffle", rows);
}

/** Layouts that spread a table in the same way share a chart. */
export function bucketFigures(pens: Pens, layouts: LayoutAnalysis[]): Content {
  const spreads = new Map<string, { table: string; rows: number[]; maxOverMean: number; layouts: string[] }>();
  for (const { name, variant } of layouts) {
    for (const { name: table, bucketRows: rows } of variant.tables ?? []) {
      const spread = balanceOf(rows);
      if (!rows || !spread || rows.length < 2) continue;
      const key = JSON.stringify([table, rows]);
      spreads.set(key, { table, rows, ...spread, layouts: [...(spreads.get(key)?.layouts ?? []), name] });
    }
  }
  const leastEven = [...spreads.values()].sort((a, b) => b.maxOverMean - a.maxOverMean).slice(0, MOST_BUCKET_CHARTS);
  const figures = leastEven.map(({ table, rows, maxOverMean, layouts }) =>
    figure(table, `in ${layouts.join(", ")}; the fullest holds ${formatRatio(maxOverMean)} the mean`, () =>
      pens.charts().bucketChart(rows),
    ),
  );
  return [
    panels(figures),
    spreads.size > leastEven.length && remark(`These are the ${leastEven.length} least even of ${spreads.size}.`),
  ];
}
