import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { type Block, blocks, type Content, type Document, section } from "./document.ts";
import { cellText, type Table } from "./tables.ts";

const WIDTH = 110;

/** A name or an engine's message must not move the cursor or recolour the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, " ");

const oneLine = (text: string): string => printable(text).replaceAll("\n", " ");
const indented = (text: string): string => printable(text.trimEnd()).replace(/^/gm, "  ");
const bullet = (item: string): string => `  - ${wrapAnsi(printable(item), WIDTH - 4).replaceAll("\n", "\n    ")}`;
const under = (title: string, body: string): string => (title && body ? `${oneLine(title)}\n${body}` : body);

function tableText({ columns, rows }: Table): string {
  const lines = [columns.map(({ heading }) => heading), ...rows].map((row) => row.map(cellText).map(oneLine));
  const widths = columns.map((_, column) => Math.max(...lines.map((line) => stringWidth(line[column] ?? ""))));
  const pad = (text: string, column: number) => {
    const space = " ".repeat((widths[column] ?? 0) - stringWidth(text));
    return columns[column]?.numeric ? space + text : text + space;
  };
  return lines.map((line) => `  ${line.map(pad).join("  ")}`.trimEnd()).join("\n");
}

function render(block: Block): string {
  switch (block.kind) {
    case "section":
      return block.detail ? "" : under(block.title, terminalText(block.blocks));
    case "text":
      return wrapAnsi(printable([block.lead, block.text].filter(Boolean).join(" ")), WIDTH);
    case "list":
      return under(block.title, block.items.map(bullet).join("\n"));
    case "table":
      return under(block.table.title, tableText(block.table));
    case "code":
      return indented(block.text);
    case "diff":
      return under(block.title, indented(block.text));
    case "figures":
    case "links":
      return "";
  }
}

/** Without a final line end. */
export function terminalText(...content: Content[]): string {
  return blocks(content).map(render).filter(Boolean).join("\n\n");
}

export const renderTerminal = (document: Document): string =>
  `${terminalText(section(document.title, document.blocks))}\n`;
