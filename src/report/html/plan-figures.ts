import type { CellAnalysis } from "../../analysis/analyse-run.ts";
import type { Ranked } from "../../analysis/ranking.ts";
import { formatBytes, formatCount } from "../../common/format.ts";
import { figure, type Pens, remark } from "./blocks.ts";
import { type Content, html } from "./markup.ts";
import { drawPlan, type Step, stepsOf } from "./plan-drawing.ts";

const MOST_PLANS = 6;
/** Beyond this a drawing is unreadable, and slow to lay out. */
const MOST_STEPS = 120;

/** One query's plans: the baseline's, then by rank. Layouts with the same plan and figures share a drawing. */
export function planFigures(pens: Pens, cells: CellAnalysis[], ranking: Ranked[], shuffles: boolean): Content {
  const place = ({ layout, isBaseline }: CellAnalysis) =>
    isBaseline ? 0 : ranking.findIndex(({ name }) => name === layout) + 1 || ranking.length + 1;
  const plans = new Map<string, { steps: Step[]; legend: string; layouts: string[] }>();
  for (const { layout, facts } of cells.toSorted((a, b) => place(a) - place(b))) {
    const steps = stepsOf(facts.operators);
    if (steps.length === 0) continue;
    const shuffled = facts.shuffleBytes === null ? "shuffle unknown" : `shuffles ${formatBytes(facts.shuffleBytes)}`;
    const pulled =
      typeof facts.coordinatorRows === "number" && `${formatCount(facts.coordinatorRows)} rows to coordinator`;
    const legend = [shuffles && (pulled || shuffled), !facts.complete && "evidence incomplete"]
      .filter(Boolean)
      .join("; ");
    const key = JSON.stringify([steps, legend]);
    plans.set(key, { steps, legend, layouts: [...(plans.get(key)?.layouts ?? []), layout] });
  }
  if (plans.size === 0) return false;

  const figures = [...plans.values()]
    .slice(0, MOST_PLANS)
    .map(({ steps, legend, layouts }) =>
      figure(layouts.join(", "), legend, () =>
        steps.length > MOST_STEPS
          ? remark(`With ${steps.length} steps it is too large to draw. The run's evidence folder holds it.`)
          : drawPlan(pens.graphviz(), steps),
      ),
    );
  // A plan grows in width with the tables that it scans.
  const scans = Math.max(...[...plans.values()].map(({ steps }) => steps.filter(({ role }) => role === "scan").length));
  const leftOut = `These are ${MOST_PLANS} of ${plans.size} plans, the baseline's first and then by rank. The run's evidence folder holds them all.`;
  return html`<div class="plans" style="--plan-width:${6.5 * Math.max(3, scans)}rem">${figures}</div>${plans.size > MOST_PLANS && remark(leftOut)}`;
}
