import { type CellAnalysis, cellsOf, type TargetAnalysis } from "../../analysis/analyse-run.ts";
import type { CellTimes } from "../../analysis/timed-cells.ts";
import type { Comparison } from "../../analysis/verdict.ts";
import { formatDuration } from "../../common/format.ts";
import { orUnknown } from "../figures.ts";
import { ratioText } from "../tables.ts";
import { figure, type Pens } from "./blocks.ts";
import type { EstimateRow, Tone } from "./charts.ts";
import type { Content } from "./markup.ts";

export const cellsFor = (target: TargetAnalysis, query: string): CellAnalysis[] =>
  cellsOf(target).filter((cell) => cell.query === query);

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

function ratioFigure(pens: Pens, title: string, rows: EstimateRow[]): Content {
  if (rows.filter(({ estimate }) => estimate !== null).length < 2) return false;
  return figure(title, "with 95% interval; the band is ±5%", () => pens.charts().ratioChart(rows));
}

export function rankingFigure(pens: Pens, { ranking }: TargetAnalysis): Content {
  const rows = ranking.map(({ name, overBaseline }) => ratioRow(name, overBaseline, "baseline"));
  return ranking.some(({ overBaseline }) => overBaseline) && ratioFigure(pens, "Time ÷ the baseline's", rows);
}

export function samplesFigure<Cell extends CellTimes>(
  pens: Pens,
  cells: readonly Cell[],
  row: (cell: Cell) => { label: string; tone: Tone },
): Content {
  const times = cells.map((cell) => ({
    ...row(cell),
    text: cell.status === "ok" ? orUnknown(cell.medianMs, formatDuration) : cell.status,
    estimate: cell.medianMs,
    interval: cell.intervalMs,
    samples: [...cell.series.values()],
  }));
  return figure("Every sample", "with the median and its 95% interval", () => pens.charts().sampleChart(times));
}

export function timeFigures(pens: Pens, cells: CellAnalysis[]): Content {
  if (cells.every(({ medianMs }) => medianMs === null)) return false;
  const ratios = cells.map(({ layout, status, isBaseline, comparison }) =>
    ratioRow(layout, comparison, status !== "ok" ? status : isBaseline ? "baseline" : ""),
  );
  return [
    samplesFigure(pens, cells, ({ layout, comparison }) => ({ label: layout, tone: toneOf(comparison) })),
    ratioFigure(pens, "Time ÷ the baseline's", ratios),
  ];
}
