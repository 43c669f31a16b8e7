import { leadersOf } from "../../analysis/analyse-run.ts";
import {
  type PlanChange,
  type PlanShape,
  planChanges,
  type SweepAnalysis,
  sweepState,
  type TargetPoint,
  winnerChanges,
} from "../../analysis/sweep.ts";
import { formatLinkRate } from "../../cluster/link-rate.ts";
import { formatList, formatShare, plural } from "../../common/format.ts";
import { unique } from "../../common/lists.ts";
import type { Axis, AxisValue } from "../../record/sweep.ts";
import { cannotDecide, headline, leaderSkew, margin, uncheckedAnswers, unranked } from "../conclusion.ts";
import { conditions } from "../notes.ts";
import { countedList } from "../run/query-tables.ts";
import { groupedByCell, sayOnce, stateWarning, targetTitle } from "../run-text.ts";

export const AXIS_NOUNS: Record<Axis, string> = { scale: "scale", sample: "sample", network: "link rate" };

export function valueText(axis: Axis, value: AxisValue): string {
  if (value === null) return "unlimited";
  return { scale: String, sample: formatShare, network: formatLinkRate }[axis](value);
}

/** As in "scale 1, 3 and 10". */
export const pointsText = (axis: Axis, ...values: AxisValue[]): string =>
  `${AXIS_NOUNS[axis]} ${formatList(values.map((value) => valueText(axis, value)))}`;

/** Says each thing once, after the points at which it holds. */
export function atPoints<Point extends { value: AxisValue }>(
  axis: Axis,
  points: readonly Point[],
  say: (point: Point) => string[],
): string[] {
  const at = (text: string, some: readonly Point[]) =>
    `At ${pointsText(axis, ...some.map(({ value }) => value))}: ${text}`;
  // A sweep that has finished only one point must not seem to speak for the others.
  if (points.length === 1) return unique(points.flatMap(say)).map((text) => at(text, points));
  return sayOnce(points, say, at);
}

export function sweepWarning(sweep: SweepAnalysis): string | undefined {
  const { axis, points } = sweep.record;
  const complete = sweep.points.filter(({ analysis }) => analysis.record.state === "complete");
  const missing = points.filter(({ folder }) => !complete.some((point) => point.folder === folder));
  const warning = stateWarning(sweepState(sweep));
  return warning && `${warning} It has not finished ${pointsText(axis, ...missing.map(({ value }) => value))}.`;
}

function howTheWinnerChanges(axis: Axis, points: readonly TargetPoint[]): string[] {
  const { changes, unbeaten } = winnerChanges(points);
  if (changes.length > 0) {
    const places = changes.map(({ between }) => `between ${pointsText(axis, ...between)}`);
    return [`The fastest layout changes ${formatList(places)}.`];
  }
  const someBeaten = points.some((point) => leadersOf(point).length < point.ranking.length);
  if (!someBeaten || points.length < 2) return [];
  return [`No layout beats ${formatList(unbeaten, "disjunction")} at any ${AXIS_NOUNS[axis]} that was measured.`];
}

const engineTitles = (axis: Axis, points: readonly TargetPoint[]): string[] =>
  atPoints(axis, points, ({ target }) => [`${targetTitle(target)}.`]);

/** How one engine's verdict changes over the points that it finished, and what it is at the last. */
export function sweepConclusion(axis: Axis, points: readonly TargetPoint[]): string[] {
  const last = points.at(-1) as TargetPoint;
  const lastText = pointsText(axis, last.value);
  return [
    ...cannotDecide(last, axis === "network" ? "This size" : `Even ${lastText}`),
    ...howTheWinnerChanges(axis, points),
    ...atPoints(axis, points, (point) => [headline(point, "", inScenarioOrder(point))]),
    ...margin(last, ` at ${lastText}`),
    ...atPoints(axis, points, (point) => [...unranked(point), ...uncheckedAnswers(point)]),
    ...leaderSkew(last),
    ...(engineTitles(axis, points).length > 1 ? ["The engine or its nodes changed between the runs."] : []),
  ];
}

/** So that the same leaders give the same sentence at every point. */
const inScenarioOrder = (point: TargetPoint): string[] =>
  point.layouts.map(({ name }) => name).filter((name) => leadersOf(point).includes(name));

function planChangeText(axis: Axis, { between, before, after }: PlanChange): string {
  const joins = (shape: PlanShape) => countedList(shape.joins) || "none";
  const change =
    joins(before) === joins(after)
      ? `the plan goes from ${plural(before.shuffles, "shuffle")} to ${after.shuffles}`
      : `the joins go from (${joins(before)}) to (${joins(after)})`;
  return `between ${pointsText(axis, ...between)}, ${change}.`;
}

export function planChangeTexts(axis: Axis, points: readonly TargetPoint[]): string[] {
  const statements = planChanges(points).map((change) => ({ ...change, text: planChangeText(axis, change) }));
  return groupedByCell(statements, points[0]?.record.tasks.length ?? 0);
}

/** The engine, and the data, rounds and machine of the last point. */
export function sweepConditions(axis: Axis, points: readonly TargetPoint[]): string {
  const last = points.at(-1) as TargetPoint;
  return `${engineTitles(axis, points).join(" ")} At ${pointsText(axis, last.value)}: ${conditions(last.record, last)}`;
}
