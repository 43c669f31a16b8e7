import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import type { RunAnalysis } from "../analysis/analyse-run.ts";
import { conclusion } from "./conclusion.ts";
import { bucketTable, concurrencyTable } from "./layout-tables.ts";
import { matrixConclusion, matrixNotes, matrixTables } from "./matrix.ts";
import { conditions, problems, runNotes, stateWarning, targetNotes, targetTitle, whyNot } from "./notes.ts";
import { layoutTable, queryTable, type Table } from "./tables.ts";

const WIDTH = 110;

/** A name or an engine's message must not move the cursor or recolour the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, " ");

export const paragraph = (text: string): string => wrapAnsi(printable(text), WIDTH);

export function bullets(title: string, items: readonly string[]): string[] {
  const bullet = (item: string) => `  - ${wrapAnsi(printable(item), WIDTH - 4).replaceAll("\n", "\n    ")}`;
  return items.length > 0 ? [[title, ...items.map(bullet)].join("\n")] : [];
}

export function terminalTable({ title, columns, rows }: Table): string {
  const lines = [columns.map(({ heading }) => heading), ...rows].map((row) =>
    row.map((text) => printable(text).replaceAll("\n", " ")),
  );
  const widths = columns.map((_, column) => Math.max(...lines.map((line) => stringWidth(line[column] ?? ""))));
  const pad = (text: string, column: number) => {
    const space = " ".repeat((widths[column] ?? 0) - stringWidth(text));
    return columns[column]?.numeric ? space + text : text + space;
  };
  return [printable(title), ...lines.map((line) => `  ${line.map(pad).join("  ")}`.trimEnd())].join("\n");
}

/** The conclusion first, then the figures behind it. */
export function terminalReport(analysis: RunAnalysis): string {
  const { record } = analysis;
  const warning = stateWarning(record);
  const sections = analysis.targets.flatMap((target) => [
    paragraph(`${record.scenario.name} on ${targetTitle(target.target)}\n${conclusion(target).join(" ")}`),
    ...bullets("Problems", problems(target)),
    ...[layoutTable(target), ...record.tasks.map(({ name }) => queryTable(target, name))].map(terminalTable),
    ...[concurrencyTable(target, record), bucketTable(target, record)]
      .filter(({ rows }) => rows.length > 0)
      .map(terminalTable),
    ...bullets("Why buckets went unused", whyNot(target)),
    ...bullets("Notes", [conditions(record, target), ...targetNotes(target, record), ...runNotes(analysis)]),
  ]);
  const across = matrixConclusion(analysis).join(" ");
  const matrix = across
    ? [paragraph(across), ...matrixTables(analysis).map(terminalTable), ...bullets("Notes", matrixNotes(analysis))]
    : [];
  return `${[...(warning ? [paragraph(warning)] : []), ...matrix, ...sections].join("\n\n")}\n`;
}
