import type { Viz } from "@viz-js/viz";
import { formatBytes } from "../../common/format.ts";
import { code, figure, panels, remark } from "../../report/html/blocks.ts";
import { type Content, html, htmlList, htmlTable, Markup, page } from "../../report/html/markup.ts";
import { inlineDrawing } from "../../report/html/plan-drawing.ts";
import type { Advice } from "./advice.ts";
import { adviceSections } from "./advice-sections.ts";
import { ADVICE_TITLE } from "./advice-text.ts";
import { GRAPH_LEGEND, GRAPH_STYLE, GRAPH_TITLES, graphvizGraph, hiddenText } from "./graph-drawing.ts";
import type { Block } from "./outline.ts";

function htmlBlock(advice: Advice, graphviz: Viz, block: Block): Content {
  switch (block.kind) {
    case "list":
      return [block.title && html`<h4>${block.title}</h4>`, htmlList(block.items)];
    case "table":
      return htmlTable(block.table);
    case "sql":
      return code(block.text);
    case "graph": {
      const figures = block.sides.map((side) => {
        const graph = advice.graph[side];
        return figure(
          `${GRAPH_TITLES[side]}: ${formatBytes(graph.bytes)}`,
          hiddenText(graph),
          () => graph.components.length > 0 && inlineDrawing(graphviz, graphvizGraph(advice, side)),
        );
      });
      return [remark(GRAPH_LEGEND), panels(figures)];
    }
    case "text":
      return html`<p>${block.text}</p>\n`;
    default:
      return html`<p class="${block.kind}">${block.text}</p>\n`;
  }
}

/** One page that needs neither a network nor JavaScript. */
export function htmlAdvice(advice: Advice, graphviz: Viz): string {
  const sections = adviceSections(advice, { brief: false }).map(({ title, blocks }) => {
    const body = blocks.map((block) => htmlBlock(advice, graphviz, block));
    return title
      ? html`<section><h2>${title}</h2>\n${body}</section>\n`
      : html`<header><h1>${ADVICE_TITLE}</h1>\n${body}</header>\n`;
  });
  return page({
    title: `${ADVICE_TITLE} · layoutbench`,
    body: [html`<style>${new Markup(GRAPH_STYLE)}</style>`, sections],
  });
}
