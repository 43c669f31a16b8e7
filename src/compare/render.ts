import { codeBlock, escapeMarkdown, markdownList, markdownTable } from "../report/markdown-text.ts";
import type { Table } from "../report/tables.ts";
import { bullets, paragraph, printable, terminalTable } from "../report/terminal.ts";
import type { EngineComparison, RunComparison } from "./compare-runs.ts";
import { cellChanges, cellName, cellTables, engineTitle, headline, method, setUpChanges, unknowns } from "./wording.ts";

interface Format {
  heading(text: string, level: number): string;
  paragraph(text: string): string;
  list(title: string, items: string[]): string[];
  table(table: Table): string;
  diff(title: string, text: string): string;
}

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

/** Layouts that are physically the same change alike, so each diff is shown once. */
function planDiffs({ cells }: EngineComparison, format: Format): string[] {
  const namesByDiff = new Map<string, string[]>();
  for (const cell of cells) {
    const diff = cell.plan?.lines.join("\n");
    if (diff) namesByDiff.set(diff, [...(namesByDiff.get(diff) ?? []), cellName(cell)]);
  }
  return [...namesByDiff].map(([diff, names]) => format.diff(`Plan of ${names.join("; ")}`, diff));
}

/** The conclusion first, then the figures and plans behind it. */
export function renderComparison(comparison: RunComparison, format: Format): string {
  return [
    format.heading(`${comparison.old} → ${comparison.new}`, 2),
    format.paragraph(headline(comparison)),
    ...format.list("Failures", comparison.failures),
    ...format.list("Read with care", comparison.flags),
    ...comparison.engines.flatMap((engine) => [
      format.heading(engineTitle(engine), 3),
      ...cellTables(engine).map(format.table),
      ...format.list("Changes in the set-up", setUpChanges(engine)),
      ...format.list("Changes in the queries", cellChanges(engine)),
      ...format.list("Unknown", unknowns(engine)),
      ...planDiffs(engine, format),
    ]),
    ...format.list("Method", method(comparison)),
  ].join("\n\n");
}
