import { tokenize } from "../sql/tokens.ts";
import type { Layout, Query } from "./scenario.ts";

/** The names of tables and columns that a query or one of its variants has in quotes. */
export function quotedNames(query: Query, layouts: readonly Layout[]): string[] {
  const tables = layouts.flatMap((layout) => layout.tables);
  const stored = new Set(tables.flatMap((table) => [table, ...table.columns]).map(({ name }) => name.toLowerCase()));
  const tokens = [query, ...query.variants].flatMap(({ sql }) => tokenize(sql));
  const names = tokens.filter(({ kind, text }) => kind === "quoted-name" && stored.has(text.toLowerCase()));
  return [...new Set(names.map(({ text }) => text))];
}
