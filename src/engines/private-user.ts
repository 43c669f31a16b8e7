import type { TableLayout } from "../common/table.ts";

const NAMES = ["<user>", "<database>"];

/** A user or database called like a table or a column must not blot that name out of the plans. */
export function spareSchemaNames(privateText: Map<string, string>, tables: TableLayout[]): void {
  for (const { name } of tables.flatMap((table) => [table, ...table.columns])) {
    // Some engines store names in lower case.
    for (const spelling of [name, name.toLowerCase()]) {
      if (NAMES.includes(privateText.get(spelling) ?? "")) privateText.delete(spelling);
    }
  }
}
