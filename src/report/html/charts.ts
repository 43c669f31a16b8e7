import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom/worker";
import type { Interval } from "../../analysis/statistics.ts";
import { THRESHOLD } from "../../analysis/verdict.ts";
import { formatCount, formatDuration } from "../../common/format.ts";
import { Markup } from "./markup.ts";

/** Narrow enough to be read on a phone; a wide screen shows two abreast. */
const WIDTH = 430;
const FONT_SIZE = 13;
const ROW_HEIGHT = 40;
const AXIS_HEIGHT = 22;
const SIDE = 4;
const MOST_BARS = 200;

const { document } = parseHTML("<!doctype html><html></html>");

export type Tone = "accent" | "warn" | "plain";

/** Its name and its figure stand in words above its marks, so that nothing rests on colour or on an axis. */
export interface ChartRow {
  label: string;
  text: string;
  tone: Tone;
}

const colour = ({ tone }: { tone: Tone }) => `var(--${tone})`;
const numbered = <Row>(rows: readonly Row[]) => rows.map((row, y) => ({ ...row, y }));

export function draw(options: Plot.PlotOptions, fontSize = FONT_SIZE): Markup {
  const svg = Plot.plot({ document, className: "chart", width: WIDTH, color: { type: "identity" }, ...options });
  // The page's style sheet does what Plot's would do once for every chart.
  svg.querySelector("style")?.remove();
  svg.setAttribute("font-size", String(fontSize));
  return new Markup(svg.outerHTML);
}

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

export interface BarRow extends ChartRow {
  /** Laid end to end. Null is unknown. */
  parts: { value: number; tone?: Tone }[] | null;
}

export function barChart(rows: readonly BarRow[]): Markup {
  const known = numbered(rows).filter(({ parts }) => parts !== null);
  const pieces = known.flatMap(({ y, parts, tone }) => {
    let end = 0;
    return (parts ?? []).map((part) => {
      end += part.value;
      return { y, start: end - part.value, end, tone: part.tone ?? tone };
    });
  });
  const longest = pieces.reduce((most, { end }) => Math.max(most, end), 0);
  const joints = pieces.filter(({ start }) => start > 0);
  return rowChart(rows, { axis: null, domain: [0, longest || 1] }, [
    tracks(known, 11),
    Plot.ruleY(pieces, { y: "y", x1: "start", x2: "end", stroke: colour, strokeWidth: 11 }),
    Plot.ruleY(joints, { y: "y", x1: "start", x2: "start", stroke: "var(--paper)", strokeWidth: 11, inset: -0.5 }),
  ]);
}

export interface EstimateRow extends ChartRow {
  estimate: number | null;
  interval: Interval | null;
}

const estimated = <Row extends EstimateRow>(rows: readonly Row[]) =>
  numbered(rows).filter(({ estimate }) => estimate !== null);

/** On a log scale, where half the time lies as far from the baseline as double. */
export function ratioChart(rows: readonly EstimateRow[]): Markup {
  const known = estimated(rows);
  const band = { x1: 1 / (1 + THRESHOLD), x2: 1 + THRESHOLD };
  const ends = known.flatMap(({ estimate, interval }) => [estimate ?? 1, interval?.low ?? 1, interval?.high ?? 1]);
  const [low, high] = [Math.min(band.x1, ...ends), Math.max(band.x2, ...ends)];
  const room = (high / low) ** 0.06;
  // A label at the very edge would be cut in half.
  const tickFormat = (ratio: number) =>
    ratio < low / room ** 0.4 || ratio > high * room ** 0.4 ? "" : `${Number(ratio.toPrecision(3))}×`;
  return rowChart(rows, { type: "log", domain: [low / room, high * room], ticks: 6, tickFormat }, [
    tracks(known, 11),
    Plot.ruleY(known, { y: "y", x1: band.x1, x2: band.x2, stroke: "var(--rule)", strokeWidth: 11 }),
    Plot.ruleY(known, { y: "y", x1: 1, x2: "estimate", stroke: colour, strokeWidth: 5, strokeOpacity: 0.45 }),
    Plot.ruleY(known, { y: "y", x1: 1, x2: 1, stroke: "var(--muted)", strokeWidth: 13, inset: -0.5 }),
    whiskers(known),
    Plot.dot(known, { y: "y", x: "estimate", r: 4, fill: colour, stroke: "currentColor", strokeWidth: 1 }),
  ]);
}

export function sampleChart(rows: readonly (EstimateRow & { samples: number[] })[]): Markup {
  const known = estimated(rows);
  // Rounds run from the top of a row to its foot, which keeps equal times apart.
  const dots = known.flatMap(({ y, samples, tone }) =>
    samples.map((ms, round) => ({ ms, tone, y: y + 0.22 * ((round + 0.5) / samples.length - 0.5) })),
  );
  const slowest = dots.reduce((most, { ms }) => Math.max(most, ms), 0);
  const tickFormat = (ms: number) =>
    ms === 0 ? "0" : ms > slowest ? "" : formatDuration(ms).replace(/\.0+ |(?<=\.\d)0 /, " ");
  return rowChart(rows, { domain: [0, slowest * 1.06], ticks: 4, tickFormat }, [
    tracks(known, 14),
    Plot.dot(dots, { y: "y", x: "ms", r: 2.2, fill: colour, fillOpacity: 0.7, className: "samples" }),
    whiskers(known),
    Plot.ruleY(known, { y: "y", x1: "estimate", x2: "estimate", strokeWidth: 14, inset: -0.75 }),
  ]);
}

export function bucketChart(rows: readonly number[]): Markup {
  const mean = rows.reduce((sum, count) => sum + count, 0) / rows.length;
  const buckets = rows.map((count, index) => ({ count, start: index - 0.4, end: index + 0.4, index }));
  return draw({
    height: 120,
    marginTop: 10,
    marginLeft: 54,
    marginRight: 12,
    marginBottom: AXIS_HEIGHT,
    x: { label: null, tickSize: 3, ticks: Math.min(5, rows.length), tickFormat: (at) => (at % 1 ? "" : String(at)) },
    y: { label: null, tickSize: 3, ticks: 3, zero: true, tickFormat: (at) => (at % 1 ? "" : formatCount(at)) },
    marks: [
      rows.length > MOST_BARS
        ? Plot.areaY(buckets, { x: "index", y: "count", curve: "step", fill: "var(--accent)", stroke: "var(--accent)" })
        : Plot.rect(buckets, { x1: "start", x2: "end", y1: 0, y2: "count", fill: "var(--accent)" }),
      Plot.ruleY([mean], { strokeDasharray: "4 3" }),
    ],
  });
}
