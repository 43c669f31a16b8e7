import type { AnyDataset } from "../dataset/dataset.ts";
import { isSymbol, tokenize } from "../sql/tokens.ts";

/** A query that names a source table would time that table under every layout. */
export function readsSource(sql: string, { tables }: AnyDataset): string | undefined {
  const tokens = tokenize(sql);
  const isName = (index: number, name = "") => tokens[index]?.text.toLowerCase() === name.toLowerCase();
  for (const { name, origin } of tables) {
    if (!origin) continue;
    const [database, table] = origin.from.slice(-2);
    if (tokens.some((token, at) => isSymbol(token, ".") && isName(at - 1, database) && isName(at + 1, table))) {
      return `The query reads ${database}.${table} itself, which no layout changes. Write ${name} in its place.`;
    }
  }
  return undefined;
}
