import { type Comparison, MAX_ROUNDS } from "../analysis/verdict.ts";
import { formatInterval, formatRatio } from "./figures.ts";

/** Plain text, which each format escapes in its own way. */
export interface Table {
  title: string;
  columns: { heading: string; numeric?: boolean }[];
  rows: string[][];
}

export interface TableColumn<Item> {
  heading: string;
  numeric?: boolean;
  text(item: Item): string;
}

/** A column that is empty in every row is left out. */
export function tabulate<Item>(title: string, items: readonly Item[], columns: TableColumn<Item>[]): Table {
  const used = columns.filter(({ text }) => items.some((item) => text(item) !== ""));
  return {
    title,
    columns: used.map(({ heading, numeric }) => ({ heading, numeric })),
    rows: items.map((item) => used.map(({ text }) => text(item))),
  };
}

/** The verdict, with the rounds that would settle an inconclusive one. */
export function comparisonText(comparison: Comparison | undefined): string {
  if (comparison?.verdict !== "inconclusive") return comparison?.verdict ?? "";
  return `inconclusive (${comparison.roundsNeeded ?? `>${MAX_ROUNDS}`})`;
}

export function ratioText(comparison: Pick<Comparison, "ratio" | "interval"> | null | undefined): string {
  if (!comparison) return "";
  return `${formatRatio(comparison.ratio)}${comparison.interval ? ` (${formatInterval(comparison.interval)})` : ""}`;
}
