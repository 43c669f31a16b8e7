import type { Table } from "../../report/tables.ts";
import type { ShuffleGraphs } from "./shuffle-graph.ts";

/** Plain text, which each format escapes in its own way. */
export type Block =
  | { kind: "text" | "conclusion" | "warning"; text: string }
  | { kind: "list"; title: string; items: string[] }
  | { kind: "table"; table: Table }
  | { kind: "sql"; text: string }
  | { kind: "graph"; sides: (keyof ShuffleGraphs)[] };

export interface Section {
  title: string;
  blocks: Block[];
}

type Maybe<T> = T | false | null | undefined | "";

function isEmpty(block: Block): boolean {
  if (block.kind === "list") return block.items.length === 0;
  if (block.kind === "table") return block.table.rows.length === 0;
  return "text" in block && block.text === "";
}

/** Nothing, when it would hold nothing. */
export function section(title: string, ...given: Maybe<Block>[]): Section[] {
  const blocks = given.filter((block): block is Block => Boolean(block) && !isEmpty(block as Block));
  return blocks.length > 0 ? [{ title, blocks }] : [];
}

export const text = (...sentences: Maybe<string>[]): Block => ({
  kind: "text",
  text: sentences.filter(Boolean).join(" "),
});

/** Cuts lists and tables to `most` items, and says how many it left out. */
export function clipping(most: number) {
  const rest = (count: number) =>
    count > most ? [`${count - most} more ${count - most > 1 ? "are" : "is"} in advice.md.`] : [];
  return {
    list: (items: readonly string[], title = ""): Block => ({
      kind: "list",
      title,
      items: [...items.slice(0, most), ...rest(items.length)],
    }),
    table: (table: Table): Block[] => [
      { kind: "table", table: { ...table, rows: table.rows.slice(0, most) } },
      text(...rest(table.rows.length)),
    ],
    /** Names within a sentence. */
    names: (names: readonly string[]): string => {
      const shown = Math.ceil(most / 2);
      return names.length > shown + 1
        ? `${names.slice(0, shown).join(", ")} and ${names.length - shown} more`
        : names.join(", ");
    },
  };
}

export type Clipping = ReturnType<typeof clipping>;
