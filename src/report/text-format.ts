import { codeBlock, escapeMarkdown, markdownList, markdownTable } from "./markdown-text.ts";
import type { Table } from "./tables.ts";
import { bullets, paragraph, printable, terminalTable } from "./terminal.ts";

/** Writes plain text for a terminal or as Markdown, so that one outline serves both. */
export interface Format {
  heading(text: string, level: number): string;
  paragraph(text: string): string;
  list(title: string, items: string[]): string[];
  table(table: Table): string;
  diff(title: string, text: string): string;
}

/** A whole text. Empty blocks are left out. */
export const joinBlocks = (blocks: readonly (string | false)[]): string => `${blocks.filter(Boolean).join("\n\n")}\n`;

export const TERMINAL: Format = {
  heading: paragraph,
  paragraph,
  list: bullets,
  table: terminalTable,
  diff: (title, text) => printable(`${title}\n${text.replace(/^/gm, "  ")}`),
};

const bold = (text: string) => `**${escapeMarkdown(text)}**`;

export const MARKDOWN: Format = {
  heading: (text, level) => `${"#".repeat(level)} ${escapeMarkdown(text)}`,
  paragraph: escapeMarkdown,
  list: (title, items) => (items.length > 0 ? [bold(title), markdownList(items)] : []),
  table: (table) => `${bold(table.title)}\n\n${markdownTable(table)}`,
  // Markdown's escapes do not hold inside <summary>, so no name goes there.
  diff: (title, text) =>
    `${bold(title)}\n\n<details><summary>Diff</summary>\n\n${codeBlock(text, "diff")}\n\n</details>`,
};
