import {
  type Block,
  blocks,
  CODE_SPAN,
  type Content,
  type Document,
  type Figures,
  type Link,
  links,
  section,
  type Text,
} from "./document.ts";
import { cellText, type Table } from "./tables.ts";

const MARKUP = /[\\`*[\]<>|~&$#@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\./gu;

const oneLine = (text: string): string => text.replace(/\s+/g, " ");
const escapeListMarker = (line: string): string => line.replace(/^(\d*)([-+.)=])(?= |-|=|$)/, "$1\\$2");

/** Text that stays text on one line of Markdown: no markup, HTML, link or table break. */
export const escapeMarkdown = (text: string): string => escapeListMarker(oneLine(text).replace(MARKUP, "\\$&"));

/** The same, but a code span stays one. Markdown interprets nothing inside it. */
function prose(text: string): string {
  const parts = oneLine(text).split(CODE_SPAN);
  const escaped = parts.map((part, index) => {
    if (index % 2 === 0) return part.replace(MARKUP, "\\$&");
    const span = `\`${part}\``;
    // A comment could be taken for a marker of `publish --readme`.
    return part.includes("<!--") ? span.replace(MARKUP, "\\$&") : span;
  });
  return escapeListMarker(escaped.join(""));
}

export function codeBlock(text: string, language: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

const bold = (text = ""): string => text && `**${escapeMarkdown(text.trim())}**`;
const link = ({ text, href }: Link): string => `[${escapeMarkdown(text)}](${href})`;
const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");

function tableText({ columns, rows }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  return [
    line(columns.map(({ heading }) => escapeMarkdown(heading))),
    line(columns.map(({ numeric }) => (numeric ? "--:" : "---"))),
    ...rows.map((row) => line(row.map(cellText).map(escapeMarkdown))),
  ].join("\n");
}

function paragraph(block: Text): string {
  const body = block.style === "warning" ? bold(block.text) : prose(block.text);
  return [bold(block.lead), body, block.link && `${link(block.link)}.`].filter(Boolean).join(" ");
}

/** Only figures that have an image file can be shown. */
function images({ figures, legend = "" }: Figures): string {
  const shown = figures.flatMap(({ title, caption, file }) =>
    file ? [bold(title), `!${link({ text: title, href: file })}`, prose(caption)] : [],
  );
  return shown.length > 0 ? paragraphs(prose(legend), ...shown) : "";
}

function render(block: Block, level: number): string {
  switch (block.kind) {
    case "section": {
      if (!block.title) return markdownText(block.blocks, level);
      const body = markdownText(block.blocks, level + 1);
      return body && paragraphs(`${"#".repeat(level)} ${escapeMarkdown(block.title)}`, body);
    }
    case "text":
      return paragraph(block);
    case "list":
      return paragraphs(bold(block.title), block.items.map((item) => `- ${prose(item)}`).join("\n"));
    case "table":
      return paragraphs(bold(block.table.title), tableText(block.table));
    case "code":
      return block.file ? link({ text: block.file, href: block.file }) : codeBlock(block.text, block.language);
    case "diff":
      // Markdown's escapes do not hold inside <summary>, so no name goes there.
      return paragraphs(
        bold(block.title),
        "<details><summary>Diff</summary>",
        codeBlock(block.text, "diff"),
        "</details>",
      );
    case "figures":
      return images(block);
    case "links":
      return block.links.map(link).join(" · ");
  }
}

/** Part of a page, whose first headings have the given level. */
export function markdownText(content: Content, level = 2): string {
  return paragraphs(...blocks(content).map((block) => render(block, level)));
}

export function renderMarkdown(document: Document): string {
  return `${markdownText(section(document.title, links(...(document.links ?? [])), document.blocks), 1)}\n`;
}
