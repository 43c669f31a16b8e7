import type { CellAnalysis, TargetAnalysis } from "../../analysis/analyse-run.ts";
import { formatBytes, formatCount } from "../../common/format.ts";
import { groupBy } from "../../common/group-by.ts";
import type { QueryFacts } from "../../engines/facts.ts";
import type { Figure } from "../charts.ts";
import { type Figures, figures } from "../document.ts";
import { planGraph, stepsOf } from "./plan-drawing.ts";
import { inRankOrder } from "./query-tables.ts";

const MOST_PLANS = 6;
/** Beyond this a drawing is unreadable, and slow to lay out. */
const MOST_STEPS = 120;

function exchangedText({ coordinatorRows, shuffleBytes }: QueryFacts): string {
  if (typeof coordinatorRows === "number") return `${formatCount(coordinatorRows)} rows to coordinator`;
  return shuffleBytes === null ? "shuffle unknown" : `shuffles ${formatBytes(shuffleBytes)}`;
}

function planOf({ layout, facts }: CellAnalysis, shuffles: boolean) {
  const remarks = [shuffles && exchangedText(facts), !facts.complete && "evidence incomplete"];
  return { layout, steps: stepsOf(facts.operators), caption: remarks.filter(Boolean).join("; ") };
}

/** One query's plans: the baseline's, then by rank. Layouts with the same plan and figures share a drawing. */
export function planFigures(analysis: TargetAnalysis, query: string): Figures {
  const { shuffles } = analysis.target;
  const plans = inRankOrder(analysis)
    .sort((a, b) => Number(b.isBaseline) - Number(a.isBaseline))
    .flatMap(({ cells }) => cells.filter((cell) => cell.query === query))
    .map((cell) => planOf(cell, shuffles))
    .filter(({ steps }) => steps.length > 0);
  const distinct = [...groupBy(plans, ({ steps, caption }) => JSON.stringify([steps, caption])).values()];
  const shown = distinct.slice(0, MOST_PLANS).flatMap((alike): Figure[] => {
    if (!alike[0]) return [];
    const { steps, caption } = alike[0];
    const title = alike.map(({ layout }) => layout).join(", ");
    if (steps.length <= MOST_STEPS) return [{ title, caption, chart: { type: "graph", graph: planGraph(steps) } }];
    return [
      { title, caption: `With ${steps.length} steps it is too large to draw. The run's evidence folder holds it.` },
    ];
  });
  const legend = [
    "Rows flow upwards.",
    shuffles && "A thick frame is a shuffle, and a dashed one is another exchange.",
    "Filters, projections, sorts and other operators with one input are left out.",
    distinct.length > MOST_PLANS &&
      `These are ${MOST_PLANS} of ${distinct.length} plans, the baseline's first and then by rank. The run's evidence folder holds them all.`,
  ];
  return figures(shown, legend.filter(Boolean).join(" "));
}
