/** In order, and as a balanced tree: DuckDB refuses a chain of a thousand. */
export function unionAll(selects: readonly string[]): string {
  if (selects.length <= 1) return selects.join("");
  const half = selects.length >> 1;
  return `(${unionAll(selects.slice(0, half))}) UNION ALL (${unionAll(selects.slice(half))})`;
}
