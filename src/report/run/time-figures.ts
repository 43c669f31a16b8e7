import type { CellAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import type { CellTimes } from "../../analysis/query-times.ts";
import type { Comparison } from "../../analysis/verdict.ts";
import { formatDuration } from "../../common/format.ts";
import type { EstimateRow, Figure, Tone } from "../charts.ts";
import { orUnknown } from "../figures.ts";
import { ratioText } from "../tables.ts";

const TONES: Record<Comparison["verdict"], Tone> = {
  faster: "accent",
  slower: "warn",
  same: "plain",
  inconclusive: "plain",
};

const toneOf = (comparison: Comparison | undefined): Tone => (comparison ? TONES[comparison.verdict] : "plain");

/** `unjudged` stands where there is no comparison. */
function ratioRow(label: string, comparison: Comparison | undefined, unjudged: string): EstimateRow {
  return {
    label,
    text: comparison ? `${comparison.verdict}: ${ratioText(comparison)}` : unjudged,
    tone: toneOf(comparison),
    estimate: comparison?.ratio ?? (unjudged === "baseline" ? 1 : null),
    interval: comparison?.interval ?? null,
  };
}

function ratioFigure(rows: EstimateRow[]): Figure | undefined {
  if (rows.filter(({ estimate }) => estimate !== null).length < 2) return undefined;
  return {
    title: "Time ÷ the baseline's",
    caption: "with 95% interval; the band is ±5%",
    chart: { type: "ratios", rows },
  };
}

export function rankingFigure({ ranking }: TargetAnalysis): Figure | undefined {
  if (!ranking.some(({ overBaseline }) => overBaseline)) return undefined;
  return ratioFigure(ranking.map(({ name, overBaseline }) => ratioRow(name, overBaseline, "baseline")));
}

export function samplesFigure<Cell extends CellTimes>(
  cells: readonly Cell[],
  row: (cell: Cell) => { label: string; tone: Tone },
): Figure {
  const rows = cells.map((cell) => ({
    ...row(cell),
    text: cell.status === "ok" ? orUnknown(cell.medianMs, formatDuration) : cell.status,
    estimate: cell.medianMs,
    interval: cell.intervalMs,
    samples: [...cell.series.values()],
  }));
  return { title: "Every sample", caption: "with the median and its 95% interval", chart: { type: "samples", rows } };
}

export function timeFigures(cells: CellAnalysis[]): (Figure | undefined)[] {
  if (cells.every(({ medianMs }) => medianMs === null)) return [];
  const ratios = cells.map(({ layout, status, isBaseline, comparison }) => {
    if (status !== "ok") return ratioRow(layout, comparison, status);
    return ratioRow(layout, comparison, isBaseline ? "baseline" : "");
  });
  return [
    samplesFigure(cells, ({ layout, comparison }) => ({ label: layout, tone: toneOf(comparison) })),
    ratioFigure(ratios),
  ];
}
