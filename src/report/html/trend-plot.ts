import * as Plot from "@observablehq/plot";
import type { TrendChart } from "../charts.ts";
import type { Markup } from "./markup.ts";
import { draw, durationTick } from "./svg.ts";
import { linearTicks } from "./ticks.ts";

const LABEL_HEIGHT = 16;
const MARGINS = { marginTop: 12, marginBottom: 26, marginLeft: 58, marginRight: 165 };

/** Each line is named at its end, so that nothing rests on colour. A version without a time leaves a gap. */
export function trendChart({ versions, lines }: TrendChart): Markup {
  const points = lines.flatMap(({ label, times }) =>
    times.map((time, x) => ({ layout: label, x, ms: time?.ms ?? Number.NaN, ...time?.interval })),
  );
  const timed = points.filter(({ ms }) => ms > 0);
  const top = 1.05 * Math.max(...timed.map(({ ms, high }) => high ?? ms));
  const height = Math.max(220, 2 * LABEL_HEIGHT * lines.length);
  const edge = versions.length - 1;

  // Layouts that tie end at one height, so their names are moved apart.
  let floor = 0;
  const labels = lines
    .flatMap(({ label }) => timed.findLast((point) => point.layout === label) ?? [])
    .sort((a, b) => a.ms - b.ms)
    .map((point) => {
      const at = Math.max(point.ms, floor);
      floor = at + (top * LABEL_HEIGHT * 1.15) / height;
      return { ...point, at };
    });
  const labelX = edge * 1.1;

  const options: Plot.PlotOptions = {
    ariaLabel: "Median time by version",
    height: height + MARGINS.marginTop + MARGINS.marginBottom,
    ...MARGINS,
    x: {
      domain: [-0.08 * edge, labelX],
      // About three versions fit side by side; the table has them all.
      ticks: [...versions.keys()].filter((x) => (edge - x) % Math.ceil(versions.length / 3) === 0),
      tickFormat: (x: number) => versions[x],
      label: null,
    },
    y: {
      domain: [0, Math.max(top, floor)],
      ticks: linearTicks(top),
      grid: true,
      tickSize: 0,
      tickFormat: durationTick,
      label: null,
    },
    color: { domain: lines.map(({ label }) => label), scheme: "tableau10" },
    marks: [
      Plot.line(points, { x: "x", y: "ms", stroke: "layout", strokeWidth: 2 }),
      Plot.ruleX(timed, { x: "x", y1: "low", y2: "high", stroke: "layout", strokeWidth: 1.5 }),
      Plot.dot(timed, { x: "x", y: "ms", fill: "layout", r: 3.5 }),
      Plot.link(
        labels.filter(({ x }) => x === edge),
        { x1: "x", y1: "ms", x2: labelX, y2: "at", stroke: "layout", strokeDasharray: "1 2" },
      ),
      Plot.dot(labels, { x: labelX, y: "at", fill: "layout", symbol: "square", r: 3 }),
      Plot.text(labels, {
        x: labelX,
        y: "at",
        text: ({ layout }: { layout: string }) => layout.replace(/\s+/g, " "),
        textAnchor: "start",
        dx: 7,
        lineWidth: 11.5,
        textOverflow: "ellipsis-middle",
      }),
    ],
  };
  return draw(options);
}
