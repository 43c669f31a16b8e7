import type { Graph } from "@viz-js/viz";
import { formatBytes, plural } from "../../common/format.ts";
import { isSameSet } from "../../common/lists.ts";
import { html } from "../../report/html/markup.ts";
import { labelText } from "../../report/run/plan-drawing.ts";
import { bytesOf, type TableKey } from "../movement/movement.ts";
import type { Advice } from "./advice.ts";
import type { Component, ShuffleGraph, ShuffleGraphs } from "./shuffle-graph.ts";

const MOST_COLUMNS = 4;
const WIDEST_LINE = 6;
const FONT = { fontname: "Helvetica", fontsize: 12 };

/** The colours are for the file on its own. A page gives its own. */
const LOOKS = {
  join: { style: "solid", color: "#b84f06", arrowhead: "normal" },
  broadcast: { style: "dashed", color: "#1767b3", arrowhead: "normal" },
  other: { style: "solid", color: "#59636f", arrowhead: "empty" },
};

export const GRAPH_TITLES = { before: "Today", after: "As advised" };
export const graphFile = (side: keyof ShuffleGraphs): string => `graph-${side}.svg`;

export const GRAPH_LEGEND =
  "A box is a table and a key, and an arrow is an exchange, drawn wider the more bytes it carries. A solid line between boxes is a shuffle for a join, and a dashed one a broadcast; other shuffles name their operator. A heavy border marks an advised key.";

export function hiddenText({ hidden, minEdgeBytes }: ShuffleGraph): string {
  if (hidden.length === 0) return "";
  return `Not drawn: ${plural(hidden.length, "edge")} under ${formatBytes(minEdgeBytes)}, with ${formatBytes(bytesOf(hidden))} in all.`;
}

const label = (text: string) => ({ html: html`${labelText(text)}`.toString() });

function keyLabel({ table, columns }: TableKey) {
  const fit = columns.length <= MOST_COLUMNS;
  const lines = fit
    ? columns
    : [...columns.slice(0, MOST_COLUMNS - 1), `and ${columns.length - MOST_COLUMNS + 1} more`];
  return { html: html`<b>${labelText(table)}</b>${lines.map((line) => html`<br/>${labelText(line)}`)}`.toString() };
}

interface Drawing {
  /** The bytes that get the widest line. */
  fullBytes: number;
  advised: readonly TableKey[];
}

function subgraphOf({ edges, bytes }: Component, index: number, { fullBytes, advised }: Drawing) {
  const nodes = new Map<string, NonNullable<Graph["nodes"]>[number]>();
  // Users' names go into labels alone.
  const node = (identity: unknown, attributes: Graph["nodeAttributes"]) => {
    const found = nodes.get(JSON.stringify(identity)) ?? { name: `c${index}n${nodes.size}`, attributes };
    nodes.set(JSON.stringify(identity), found);
    return found.name;
  };
  const keyNode = (key: TableKey | null, otherEnd: unknown) => {
    if (!key) return node(["computed", otherEnd], { label: "computed key", style: "rounded,dashed" });
    const isAdvised = advised.some(({ table, columns }) => table === key.table && isSameSet(columns, key.columns));
    return node(key, { label: keyLabel(key), ...(isAdvised && { class: "advised", penwidth: 3 }) });
  };
  // Graphviz stacks edges and components from the bottom, and the heaviest belong on top.
  const drawn = edges.toReversed().map(({ from, to, operator, kind, bytes }) => {
    const shuffleLook = operator === "join" ? "join" : "other";
    const look = kind === "broadcast" ? "broadcast" : shuffleLook;
    return {
      tail: keyNode(from, to),
      head: to ? keyNode(to, from) : node([operator, from], { label: operator, shape: "plain" }),
      attributes: {
        ...LOOKS[look],
        class: look,
        label: ` ${to && operator === "write" ? "write " : ""}${formatBytes(bytes)} `,
        penwidth: 1 + (WIDEST_LINE - 1) * Math.min(1, bytes / fullBytes),
      },
    };
  });
  const graphAttributes = { label: label(`Component ${index + 1}: ${formatBytes(bytes)}`), labeljust: "l" };
  return {
    name: `cluster${index}`,
    graphAttributes: { ...graphAttributes, style: "rounded", color: "#939eaa" },
    nodes: [...nodes.values()],
    edges: drawn,
  };
}

/** One side of the advice, for Graphviz. A drawing that stands alone gets a caption and a background. */
export function graphvizGraph(
  { graph, recommendations }: Pick<Advice, "graph" | "recommendations">,
  side: keyof ShuffleGraphs,
  { alone = false } = {},
): Graph {
  const { components, bytes } = graph[side];
  const drawing = {
    // One scale for both sides, so that the eye can compare them.
    fullBytes: Math.max(1, ...graph.before.components.flatMap(({ edges }) => edges.map((edge) => edge.bytes))),
    advised: recommendations.map(({ table, key }) => ({ table, columns: key })),
  };
  const caption = `${GRAPH_TITLES[side]}: ${formatBytes(bytes)}. ${hiddenText(graph[side])}`;
  return {
    graphAttributes: {
      ...FONT,
      rankdir: "LR",
      nodesep: 0.2,
      ranksep: 0.3,
      ...(alone ? { label: caption, labelloc: "t", pad: 0.15 } : { bgcolor: "transparent" }),
    },
    nodeAttributes: { ...FONT, shape: "box", height: 0.3, margin: "0.1,0.07" },
    // With less weight, Graphviz bends the edges into a bundle to keep a component's box small.
    edgeAttributes: { ...FONT, fontsize: 11, arrowsize: 0.6, weight: 200 },
    subgraphs: components.map((component, index) => subgraphOf(component, index, drawing)).reverse(),
  };
}
