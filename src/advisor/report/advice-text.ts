import { formatBytes } from "../../common/format.ts";
import { codeBlock, escapeMarkdown, markdownList, markdownTable } from "../../report/markdown-text.ts";
import { bullets, paragraph, printable, terminalTable } from "../../report/terminal.ts";
import type { Advice } from "./advice.ts";
import { adviceSections } from "./advice-sections.ts";
import { GRAPH_LEGEND, GRAPH_TITLES, graphFile, hiddenText } from "./graph-drawing.ts";
import type { Block } from "./outline.ts";

export const ADVICE_TITLE = "Layout advice";

function terminalBlock(block: Block): string {
  switch (block.kind) {
    case "list":
      return bullets(printable(block.title).replaceAll("\n", " "), block.items).join("");
    case "table":
      return terminalTable(block.table);
    case "sql":
      return printable(block.text.trimEnd()).replace(/^/gm, "  ");
    case "graph":
      return "";
    default:
      return paragraph(block.text);
  }
}

export function terminalAdvice(advice: Advice): string {
  const sections = adviceSections(advice, { brief: true }).map(({ title, blocks }) => {
    const body = blocks.map((block) => terminalBlock(block).replace(/^\n/, "")).join("\n\n");
    return title ? `${title}\n${body}` : body;
  });
  return `${sections.join("\n\n")}\n`;
}

function markdownBlock({ graph }: Advice, block: Block): string[] {
  const heading = (title: string) => title && `### ${escapeMarkdown(title)}`;
  switch (block.kind) {
    case "list":
      return [heading(block.title), markdownList(block.items)];
    case "table":
      return [heading(block.table.title), markdownTable(block.table)];
    case "sql":
      return [codeBlock(block.text, "sql")];
    case "graph":
      return [
        GRAPH_LEGEND,
        ...block.sides.flatMap((side) => [
          heading(`${GRAPH_TITLES[side]}: ${formatBytes(graph[side].bytes)}`),
          `![${GRAPH_TITLES[side]}](${graphFile(side)})`,
          hiddenText(graph[side]),
        ]),
      ];
    case "text":
      return [escapeMarkdown(block.text)];
    default:
      return [`**${escapeMarkdown(block.text)}**`];
  }
}

export function markdownAdvice(advice: Advice): string {
  const parts = adviceSections(advice, { brief: false }).flatMap(({ title, blocks }) => [
    title && `## ${escapeMarkdown(title)}`,
    ...blocks.flatMap((block) => markdownBlock(advice, block)),
  ]);
  return `${[`# ${ADVICE_TITLE}`, ...parts].filter(Boolean).join("\n\n")}\n`;
}
