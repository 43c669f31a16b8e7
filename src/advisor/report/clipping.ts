import { type Block, list, table, text } from "../../report/document.ts";
import type { Table } from "../../report/tables.ts";

/** Cuts lists and tables to `most` items, and says how many it left out. */
export function clipping(most: number) {
  const rest = (count: number) =>
    count > most ? [`${count - most} more ${count - most > 1 ? "are" : "is"} in advice.md.`] : [];
  return {
    list: (items: readonly string[], title = ""): Block =>
      list([...items.slice(0, most), ...rest(items.length)], title),
    table: (whole: Table): Block[] => [
      table({ ...whole, rows: whole.rows.slice(0, most) }),
      text(...rest(whole.rows.length)),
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
