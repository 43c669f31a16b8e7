import * as Plot from "@observablehq/plot";
import { LOG_THRESHOLD } from "../../analysis/verdict.ts";
import type { LineChart } from "../charts.ts";
import type { Markup } from "./markup.ts";
import { draw, durationTick, FONT_SIZE, ratioTick, WIDTH } from "./svg.ts";
import { linearTicks, ratioTicks } from "./ticks.ts";

const LABEL_HEIGHT = 16;
const MARGINS = { marginTop: 12, marginBottom: 40, marginLeft: 54 };
/** In pixels. A longer name is cut short. */
const WIDEST_NAME = 150;
/** In pixels: how far the lines are moved apart sideways, so that their intervals do not cover one another. */
const DODGE = 12;

/** Times start at zero. Ratios are drawn as logarithms, where half the time lies as far from 1 as double. */
function yScale(measure: LineChart["measure"], values: number[]) {
  if (measure === "time") {
    const top = 1.05 * Math.max(...values);
    return { position: Number, bottom: 0, top, ticks: linearTicks(top), tickFormat: durationTick };
  }
  const [low, high] = [Math.min(0.8, ...values) / 1.05, Math.max(1.25, ...values) * 1.05];
  const ticks = ratioTicks(low, high).map(Math.log);
  return { position: Math.log, bottom: Math.log(low), top: Math.log(high), ticks, tickFormat: ratioTick };
}

/** From the last step backwards, those whose labels have room. The table beside the chart has them all. */
function labelledSteps(steps: LineChart["steps"], pixelsPerUnit: number): LineChart["steps"] {
  const kept: LineChart["steps"] = [];
  for (const step of steps.toReversed()) {
    const next = kept.at(-1);
    const needed = 0.3 * FONT_SIZE * (step.label.length + (next?.label.length ?? 0)) + 6;
    if (!next || (next.at - step.at) * pixelsPerUnit >= needed) kept.push(step);
  }
  return kept;
}

/** Each line is named at its end, so that nothing rests on colour. A step without a figure leaves a gap. */
export function lineChart({ measure, axis, steps, lines }: LineChart, width = WIDTH): Markup {
  const values = lines
    .flatMap(({ points }) => points)
    .flatMap((point) => (point ? [point.value, ...Object.values(point.interval ?? {})] : []));
  const { position, bottom, top, ticks, tickFormat } = yScale(measure, values);
  const [first, last] = [steps[0]?.at ?? 0, steps.at(-1)?.at ?? 1];
  const [left, right] = [first - 0.08 * (last - first), last + 0.12 * (last - first)];
  const marginRight = 15 + Math.min(WIDEST_NAME, FONT_SIZE * Math.max(...lines.map(({ label }) => label.length)));
  const pixelsPerUnit = (width - MARGINS.marginLeft - marginRight) / (right - left);
  const height = Math.max(220, 2 * LABEL_HEIGHT * lines.length);

  const points = lines.flatMap(({ label, points }, line) =>
    steps.map(({ at }, step) => ({
      label,
      isLast: step === steps.length - 1,
      x: at + (((line + 0.5) / lines.length - 0.5) * DODGE) / pixelsPerUnit,
      y: position(points[step]?.value ?? Number.NaN),
      low: position(points[step]?.interval?.low ?? Number.NaN),
      high: position(points[step]?.interval?.high ?? Number.NaN),
    })),
  );
  const known = points.filter(({ y }) => Number.isFinite(y));

  // Lines that tie end at one height, so their names are moved apart.
  let floor = bottom;
  const names = lines
    .flatMap(({ label }) => known.findLast((point) => point.label === label) ?? [])
    .sort((a, b) => a.y - b.y)
    .map((point) => {
      const at = Math.max(point.y, floor);
      floor = at + ((top - bottom) * LABEL_HEIGHT * 1.15) / height;
      return { ...point, at };
    });
  const labelled = labelledSteps(steps, pixelsPerUnit);
  const noDifference = { x1: left, x2: right, y1: -LOG_THRESHOLD, y2: LOG_THRESHOLD, fill: "gray", fillOpacity: 0.15 };

  return draw({
    ariaLabel: `${measure === "time" ? "Median time" : "Time divided by the baseline's"} by ${axis}`,
    width,
    height: height + MARGINS.marginTop + MARGINS.marginBottom,
    ...MARGINS,
    marginRight,
    x: {
      domain: [left, right],
      ticks: labelled.map(({ at }) => at),
      tickFormat: (x: number) => labelled.find(({ at }) => at === x)?.label,
      label: axis,
      labelAnchor: "center",
      labelArrow: "none",
      labelOffset: 36,
    },
    y: { domain: [bottom, Math.max(top, floor)], ticks, tickFormat, grid: true, tickSize: 0, label: null },
    color: { domain: lines.map(({ label }) => label), scheme: "tableau10" },
    marks: [
      measure === "ratio" ? Plot.rect([noDifference], noDifference) : null,
      Plot.line(points, { x: "x", y: "y", stroke: "label", strokeWidth: 2 }),
      Plot.ruleX(known, { x: "x", y1: "low", y2: "high", stroke: "label", strokeWidth: 1.5 }),
      Plot.dot(known, { x: "x", y: "y", fill: "label", r: 3.5 }),
      Plot.link(
        names.filter(({ isLast }) => isLast),
        { x1: "x", y1: "y", x2: right, y2: "at", stroke: "label", strokeDasharray: "1 2" },
      ),
      Plot.dot(names, { x: right, y: "at", fill: "label", symbol: "square", r: 3 }),
      Plot.text(names, {
        x: right,
        y: "at",
        text: ({ label }: { label: string }) => label.replace(/[\s\p{Cc}]+/gu, " "),
        textAnchor: "start",
        dx: 7,
        lineWidth: 11.5,
        textOverflow: "ellipsis-middle",
      }),
    ],
  });
}
