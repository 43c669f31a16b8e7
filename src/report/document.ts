import type { Figure } from "./charts.ts";
import type { Facets, Table } from "./tables.ts";

// Every result is one tree of blocks. All of its strings are plain text, which each renderer escapes in its own way.

export interface Document {
  /** May be empty on a terminal. */
  title: string;
  blocks: Block[];
  /** Related pages and files. */
  links?: Link[];
  /** Lets the reader of a page hide the sections and rows that have other facets. */
  filters?: Filter[];
}

export interface Link {
  text: string;
  href: string;
}

export interface Filter {
  name: string;
  label: string;
  values: string[];
}

export type TextStyle = "conclusion" | "warning" | "remark";

export interface Section {
  kind: "section";
  /** Without a title, a section only groups its blocks. */
  title: string;
  blocks: Block[];
  /** For links to it. */
  id?: string;
  /** Left out on a terminal. */
  detail?: boolean;
  /** Closed until the reader opens it. */
  folded?: boolean;
  /** Begins with links to its own sections. */
  contents?: boolean;
  /** It is shown while any one of these passes every filter. */
  facets?: Facets[];
}

export interface Text {
  kind: "text";
  text: string;
  style?: TextStyle;
  /** Emphasised, before the text. */
  lead?: string;
  /** After the text. */
  link?: Link;
}

export interface Figures {
  kind: "figures";
  figures: Figure[];
  /** How to read them. It is shown only where they are. */
  legend?: string;
}

export type Block =
  | Section
  | Text
  | Figures
  | { kind: "list"; title: string; items: readonly string[]; style?: "warning" }
  | { kind: "table"; table: Table }
  | { kind: "code"; text: string; language: string; file?: string }
  | { kind: "diff"; title: string; text: string }
  | { kind: "links"; links: Link[] };

type Absent = false | null | undefined | "";

/** What an outline is written in: lists are flattened, and whatever is absent or empty is dropped. */
export type Content = Block | Absent | readonly Content[];

function isEmpty(block: Block): boolean {
  switch (block.kind) {
    case "section":
      return block.blocks.length === 0;
    case "text":
      return !block.text && !block.lead;
    case "figures":
      return block.figures.length === 0;
    case "list":
      return block.items.length === 0;
    case "table":
      return block.table.rows.length === 0;
    case "links":
      return block.links.length === 0;
    case "code":
    case "diff":
      return block.text === "";
  }
}

export function blocks(...content: Content[]): Block[] {
  return content.flatMap((each) => {
    if (!each) return [];
    if ("kind" in each) return isEmpty(each) ? [] : [each];
    return blocks(...each);
  });
}

export function section(heading: string | Omit<Section, "kind" | "blocks">, ...content: Content[]): Section {
  const options = typeof heading === "string" ? { title: heading } : heading;
  return { kind: "section", ...options, blocks: blocks(...content) };
}

export const detail = (...content: Content[]): Section => section({ title: "", detail: true }, content);

export const folded = (title: string, ...content: Content[]): Section =>
  section({ title, folded: true, detail: true }, content);

export const text = (...sentences: (string | Absent)[]): Text => ({
  kind: "text",
  text: sentences.filter(Boolean).join(" "),
});

export const remark = (...sentences: (string | Absent)[]): Text => ({ ...text(...sentences), style: "remark" });

export const warning = (sentence: string | Absent): Text => ({ ...text(sentence), style: "warning" });

/** The first sentence is the finding, and the others qualify it. */
export const finding = ([lead, ...rest]: readonly string[]): Text => ({ ...text(...rest), lead, style: "conclusion" });

export const list = (items: readonly string[], title = ""): Block => ({ kind: "list", title, items });

export const problemList = (items: readonly string[]): Block => ({
  kind: "list",
  title: "Problems",
  items,
  style: "warning",
});

export const table = (content: Table): Block => ({ kind: "table", table: content });

/** `file` is where the text is stored beside the report. Markdown links to it instead of quoting it. */
export const code = (source: string, language: string, file?: string): Block => ({
  kind: "code",
  text: source,
  language,
  file,
});

export const links = (...all: Link[]): Block => ({ kind: "links", links: all });

export function figures(all: readonly (Figure | Absent)[], legend?: string): Figures {
  return { kind: "figures", figures: all.flatMap((figure) => figure || []), legend };
}

/** Text between single backticks, as scenarios and messages write names and commands. */
export const CODE_SPAN = /(?<!`)`([^`]+)`(?!`)/;
