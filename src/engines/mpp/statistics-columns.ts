import type { TableLayout } from "../../common/table.ts";
import { isSymbol, type Token, tokenize } from "../../sql/tokens.ts";

/** `SELECT *`, `t.*` and a natural join use columns without naming them. */
function usesUnnamedColumns(tokens: Token[]): boolean {
  return tokens.some((token, index) => {
    const before = tokens[index - 1]?.text ?? "";
    if (isSymbol(token, "*")) return /^(select|distinct|all|,|\.)$/i.test(before);
    return token.kind === "word" && /^natural$/i.test(token.text);
  });
}

/**
 * The columns whose statistics can bear on the queries' plans, or undefined for all of them. Statistics take
 * one query for each column, and on StarRocks for each partition too, which comes to minutes on a wide table.
 */
export function statisticsColumns(table: TableLayout, queries: readonly string[] | undefined): string[] | undefined {
  const tokens = queries?.flatMap((sql) => tokenize(sql, { backslashEscapes: true }));
  if (!tokens || usesUnnamedColumns(tokens)) return undefined;
  const words = new Set(tokens.map(({ text }) => text.toLowerCase()));
  const names = table.columns.flatMap(({ name, opaque }) => (opaque ? [] : name));
  const named = names.filter((name) => words.has(name.toLowerCase()));
  // The row count comes with any column's statistics.
  return named.length > 0 ? named : names.slice(0, 1);
}
