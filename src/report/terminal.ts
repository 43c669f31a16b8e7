import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import type { Table } from "./tables.ts";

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
