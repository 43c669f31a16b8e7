import * as Plot from "@observablehq/plot";
import { type Interval, mean } from "../../analysis/statistics.ts";
import { LOG_THRESHOLD, THRESHOLD } from "../../analysis/verdict.ts";
import { formatCount } from "../../common/format.ts";
import {
  type BarRow,
  type BucketChart,
  type Chart,
  type ChartRow,
  type EstimateRow,
  largest,
  type SampleRow,
  type Tone,
} from "../charts.ts";
import { lineChart } from "./line-plot.ts";
import type { Markup } from "./markup.ts";
import { draw, durationTick, FONT_SIZE, ratioTick, WIDTH } from "./svg.ts";
import { linearTicks, ratioTicks, wholeTicks } from "./ticks.ts";

const ROW_HEIGHT = 40;
const AXIS_HEIGHT = 24;
const SIDE = 6;
const MOST_BARS = 200;

const colour = ({ tone }: { tone: Tone }) => `var(--${tone})`;
const numbered = <Row>(rows: readonly Row[]) => rows.map((row, y) => ({ ...row, y }));

function rowChart(rows: readonly ChartRow[], x: Plot.ScaleOptions, marks: Plot.Markish[]): Markup {
  const axis = x.axis === null ? 0 : AXIS_HEIGHT;
  const words = { y: "y", dy: -15, fill: "currentColor" };
  const textEms = 0.55 * Math.max(...rows.map(({ text }) => text.length));
  return draw({
    height: rows.length * ROW_HEIGHT + axis,
    marginTop: 0,
    marginLeft: SIDE,
    marginRight: SIDE,
    marginBottom: axis,
    x: { label: null, tickSize: 3, ...x },
    y: { axis: null, type: "linear", domain: [rows.length - 0.72, -0.6] },
    marks: [
      ...marks,
      Plot.text(numbered(rows), {
        ...words,
        frameAnchor: "left",
        text: ({ label }: ChartRow) => label.replace(/\s+/g, " "),
        lineWidth: 0.9 * (WIDTH / FONT_SIZE - textEms) - 1,
        textOverflow: "ellipsis-middle",
      }),
      Plot.text(numbered(rows), { ...words, frameAnchor: "right", text: "text", fill: "var(--muted)" }),
    ],
  });
}

/** A row whose figure is unknown has no track, which sets it apart from one whose figure is zero. */
const tracks = (rows: { y: number }[], strokeWidth: number) =>
  Plot.ruleY(rows, { y: "y", stroke: "var(--tint)", strokeWidth });

function whiskers(rows: { y: number; interval: Interval | null }[]): Plot.Markish {
  const spans = rows.flatMap(({ y, interval }) => (interval ? { y, ...interval } : []));
  return Plot.ruleY(spans, { y: "y", x1: "low", x2: "high", strokeWidth: 1.5 });
}

function barChart(rows: readonly BarRow[]): Markup {
  const known = numbered(rows).filter(({ parts }) => parts !== null);
  const pieces = known.flatMap(({ y, parts, tone }) => {
    let end = 0;
    return (parts ?? []).map((part) => {
      end += part.value;
      return { y, start: end - part.value, end, tone: part.tone ?? tone };
    });
  });
  const longest = largest(pieces.map(({ end }) => end));
  const joints = pieces.filter(({ start }) => start > 0);
  return rowChart(rows, { axis: null, domain: [0, longest || 1] }, [
    tracks(known, 11),
    Plot.ruleY(pieces, { y: "y", x1: "start", x2: "end", stroke: colour, strokeWidth: 11 }),
    Plot.ruleY(joints, { y: "y", x1: "start", x2: "start", stroke: "var(--paper)", strokeWidth: 11, inset: -0.5 }),
  ]);
}

const estimated = <Row extends EstimateRow>(rows: readonly Row[]) =>
  numbered(rows).filter(({ estimate }) => estimate !== null);

/** On a log scale, where half the time lies as far from the baseline as double. */
function ratioChart(rows: readonly EstimateRow[]): Markup {
  // Plot hides labels on its own logarithmic scale, so the logarithms are drawn on a linear one.
  const known = estimated(rows).map(({ y, tone, estimate, interval }) => ({
    y,
    tone,
    estimate: Math.log(estimate ?? 1),
    interval: interval && { low: Math.log(interval.low), high: Math.log(interval.high) },
  }));
  const ends = known.flatMap(({ estimate, interval }) => [estimate, interval?.low ?? 0, interval?.high ?? 0]);
  const low = Math.min(Math.log(1 - THRESHOLD), ...ends);
  const high = Math.max(LOG_THRESHOLD, ...ends);
  // Leaves room for half a label at each end.
  const margin = 0.07 * (high - low);
  const axis = {
    domain: [low - margin, high + margin],
    ticks: ratioTicks(Math.exp(low - 1e-9), Math.exp(high + 1e-9)).map(Math.log),
    tickFormat: ratioTick,
  };
  return rowChart(rows, axis, [
    tracks(known, 11),
    Plot.ruleY(known, { y: "y", x1: -LOG_THRESHOLD, x2: LOG_THRESHOLD, stroke: "var(--rule)", strokeWidth: 11 }),
    Plot.ruleY(known, { y: "y", x1: 0, x2: "estimate", stroke: colour, strokeWidth: 5, strokeOpacity: 0.45 }),
    Plot.ruleY(known, { y: "y", x1: 0, x2: 0, stroke: "var(--muted)", strokeWidth: 13, inset: -0.5 }),
    whiskers(known),
    Plot.dot(known, { y: "y", x: "estimate", r: 4, fill: colour, stroke: "currentColor", strokeWidth: 1 }),
  ]);
}

function sampleChart(rows: readonly SampleRow[]): Markup {
  const known = estimated(rows);
  // Rounds run from the top of a row to its foot, which keeps equal times apart.
  const dots = known.flatMap(({ y, samples, tone }) =>
    samples.map((ms, round) => ({ ms, tone, y: y + 0.22 * ((round + 0.5) / samples.length - 0.5) })),
  );
  const slowest = largest(dots.map(({ ms }) => ms));
  return rowChart(rows, { domain: [0, slowest * 1.07], ticks: linearTicks(slowest), tickFormat: durationTick }, [
    tracks(known, 14),
    Plot.dot(dots, { y: "y", x: "ms", r: 2.2, fill: colour, fillOpacity: 0.7, className: "samples" }),
    whiskers(known),
    Plot.ruleY(known, { y: "y", x1: "estimate", x2: "estimate", strokeWidth: 14, inset: -0.75 }),
  ]);
}

function bucketChart({ rows, mostRows }: BucketChart): Markup {
  const buckets = rows.map((count, index) => ({ count, start: index - 0.4, end: index + 0.4, index }));
  return draw({
    height: 130,
    marginTop: 10,
    marginLeft: 60,
    marginRight: 18,
    marginBottom: AXIS_HEIGHT,
    x: { label: null, tickSize: 3, ticks: wholeTicks(rows.length - 1), tickFormat: String },
    y: { label: null, tickSize: 3, domain: [0, mostRows], ticks: wholeTicks(mostRows), tickFormat: formatCount },
    marks: [
      rows.length > MOST_BARS
        ? Plot.areaY(buckets, { x: "index", y: "count", curve: "step", fill: "var(--accent)", stroke: "var(--accent)" })
        : Plot.rect(buckets, { x1: "start", x2: "end", y1: 0, y2: "count", fill: "var(--accent)" }),
      Plot.ruleY([mean(rows)], { strokeDasharray: "4 3" }),
    ],
  });
}

export function drawChart(chart: Exclude<Chart, { type: "graph" }>): Markup {
  switch (chart.type) {
    case "bars":
      return barChart(chart.rows);
    case "ratios":
      return ratioChart(chart.rows);
    case "samples":
      return sampleChart(chart.rows);
    case "buckets":
      return bucketChart(chart);
    case "lines":
      return lineChart(chart);
  }
}
