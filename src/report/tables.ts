import type { Comparison } from "../analysis/verdict.ts";
import { formatInterval, formatRatio } from "./figures.ts";

/** A value for each filter, by the filter's name. */
export type Facets = Record<string, string>;

/** A cell that has more to say where there is room for several lines. */
export interface TallCell {
  text: string;
  lines: string[];
  /** Only repeats what the words say. */
  tone?: Comparison["verdict"] | "failed";
  href?: string;
}

export type Cell = string | TallCell;

/** On one line, all but the first of `given` stand in brackets. */
export function tallCell(given: readonly (string | false | null)[]): TallCell {
  const lines = given.flatMap((line) => line || []);
  const [first = "", ...rest] = lines;
  return { text: rest.length > 0 ? `${first} (${rest.join(", ")})` : first, lines };
}

export const cellText = (cell: Cell): string => (typeof cell === "string" ? cell : cell.text);

export interface Table {
  title: string;
  columns: { heading: string; numeric?: boolean }[];
  rows: Cell[][];
  /** On a phone, a row becomes a grid of labelled figures, so that none is scrolled out of sight. */
  stacks?: boolean;
  /** By row, for the document's filters. */
  rowFacets?: Facets[];
}

export interface TableColumn<Item> {
  heading: string;
  numeric?: boolean;
  text(item: Item): Cell;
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

export function ratioText(comparison: Pick<Comparison, "ratio" | "interval"> | null | undefined): string {
  if (!comparison) return "";
  return `${formatRatio(comparison.ratio)}${comparison.interval ? ` (${formatInterval(comparison.interval)})` : ""}`;
}
