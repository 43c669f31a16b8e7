import type { CellAnalysis, LayoutAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import { balanceOf } from "../../analysis/balance.ts";
import { formatDuration, plural } from "../../common/format.ts";
import { sumKnown } from "../../engines/facts.ts";
import { type BarRow, type Figure, largest } from "../charts.ts";
import { type Figures, figures } from "../document.ts";
import { formatRate, formatRatio, orUnknown } from "../figures.ts";
import { queryMetrics, queryValues } from "../metrics.ts";
import { loadMetrics, mainMetrics } from "./query-tables.ts";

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

function barFigure(title: string, caption: string, rows: BarRow[]): Figure | undefined {
  return rows.some(({ parts }) => parts) ? { title, caption, chart: { type: "bars", rows } } : undefined;
}

/** The work that a layout is there to save, in the order of the ranking that it stands beside. */
export function savedWorkFigure(analysis: TargetAnalysis): Figure | undefined {
  const ranked = analysis.ranking.flatMap(({ name }) => analysis.layouts.filter((layout) => layout.name === name));
  const [metric] = mainMetrics(analysis);
  if (!metric) return undefined;
  const rows = ranked.map(({ name, isBaseline, cells }) => {
    const total = sumKnown(cells.map((cell) => queryValues(cell)[metric.key] ?? null));
    return bar(name, isBaseline, total, metric.format);
  });
  return barFigure(metric.heading, "by one run of every query", rows);
}

export function volumeFigures(cells: CellAnalysis[], shuffles: boolean): (Figure | undefined)[] {
  return queryMetrics("query", shuffles).map(({ key, heading, format }) => {
    const rows = cells.map((cell) => cellBar(cell, queryValues(cell)[key] ?? null, format));
    return barFigure(heading, "", rows);
  });
}

export function loadFigures(analysis: TargetAnalysis): (Figure | undefined)[] {
  const loaded = analysis.layouts.filter(({ variant }) => variant.tables);
  return loadMetrics(analysis).map(({ key, heading, format }) => {
    const rows = loaded.map((layout) => bar(layout.name, layout.isBaseline, layout[key], format));
    return barFigure(heading, "", rows);
  });
}

export function throughputFigure(query: string, cells: CellAnalysis[]): Figure | undefined {
  const rows = cells.map((cell) => cellBar(cell, cell.underLoad?.perSecond ?? null, formatRate));
  return barFigure(query, "queries a second; more is better", rows);
}

export function stageFigure(query: string, cells: CellAnalysis[]): Figure | undefined {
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
  return barFigure(query, "CPU by stage; orange ones shuffle", rows);
}

/** Layouts that distribute a table in the same way share a chart. All charts of a table have the same scale. */
export function bucketFigures(layouts: LayoutAnalysis[]): Figures {
  const distributions = new Map<string, { table: string; rows: number[]; maxOverMean: number; layouts: string[] }>();
  for (const { name, variant } of layouts) {
    for (const { name: table, bucketRows: rows } of variant.tables ?? []) {
      const balance = balanceOf(rows);
      if (!rows || !balance || rows.length < 2) continue;
      const key = JSON.stringify([table, rows]);
      distributions.set(key, { table, rows, ...balance, layouts: [...(distributions.get(key)?.layouts ?? []), name] });
    }
  }
  const leastEven = [...distributions.values()]
    .sort((a, b) => b.maxOverMean - a.maxOverMean)
    .slice(0, MOST_BUCKET_CHARTS);
  const charts = leastEven.map(({ table, rows, maxOverMean, layouts }): Figure => {
    const mostRows = largest(leastEven.filter((each) => each.table === table).flatMap((each) => each.rows));
    const caption = `in ${layouts.join(", ")}; the fullest bucket holds ${formatRatio(maxOverMean)} the mean`;
    return { title: table, caption, chart: { type: "buckets", rows, mostRows } };
  });
  const leftOut =
    distributions.size > charts.length ? ` These are the ${charts.length} most skewed of ${distributions.size}.` : "";
  return figures(charts, `Rows in each bucket. The dashed line is the mean.${leftOut}`);
}
