import type { Graph, Viz } from "@viz-js/viz";
import { html, Markup } from "./markup.ts";

/** A wide graph shrinks to fit until its text is this small, and then scrolls. */
const LEAST_SCALE = 0.7;

/** A graph as part of a page, in the page's colours. */
export function drawGraph(graphviz: Viz, graph: Graph): Markup {
  const svg = graphviz.renderString(graph, { format: "svg_inline" });
  const width = Number(/<svg width="(\d+)pt"/.exec(svg)?.[1]);
  const opening = `<svg class="plan" width="${width}" style="min-width:${Math.round(width * LEAST_SCALE)}px"`;
  // Every drawing numbers its parts from 1, so the ids would repeat within the page.
  const drawing = svg
    .replace(/<!--.*?-->\n|<title>.*?<\/title>\n|(?<=<g) id="\w+"/gs, "")
    .replace(/<svg width="\d+pt" height="\d+pt"/, opening);
  return html`<div class="scroll" tabindex="0">${new Markup(drawing)}</div>`;
}
