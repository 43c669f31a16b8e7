/** The symbol that an item is, such as `(`. Any other text means that it is no bracket. */
export type SymbolOf<Item> = (item: Item) => string;

const OPENING = new Set(["(", "[", "{"]);
const CLOSING = new Set([")", "]", "}"]);

/** As a `SymbolOf`, for text in which other brackets may stand unpaired. */
export const onlyParentheses = (symbol: string): string => (symbol === "(" || symbol === ")" ? symbol : "");

/**
 * Where the item at `index` ends: at the bracket that closes it, or at `index` itself if it opens none. For a bracket
 * that is never closed, that is `items.length`. Any bracket closes any other, as a range is written `[(1), (2))`.
 */
export function closingIndex<Item>(items: readonly Item[], index: number, symbolOf: SymbolOf<Item>): number {
  let depth = 0;
  for (let at = index; at < items.length; at++) {
    const symbol = symbolOf(items[at] as Item);
    if (OPENING.has(symbol)) depth++;
    else if (CLOSING.has(symbol)) depth--;
    if (depth <= 0) return at;
  }
  return Math.max(index, items.length);
}

/** The indexes of the items outside brackets. A bracket with all that it holds is given as its opening. */
export function outermost<Item>(
  items: readonly Item[],
  symbolOf: SymbolOf<Item>,
  { from, to } = { from: 0, to: items.length },
): number[] {
  const indexes: number[] = [];
  for (let index = from; index < to; index = closingIndex(items, index, symbolOf) + 1) indexes.push(index);
  return indexes;
}

/** Splits at the separators outside brackets, and leaves those out. */
export function splitOutermost<Item>(
  items: readonly Item[],
  symbolOf: SymbolOf<Item>,
  isSeparator: (item: Item) => boolean,
): Item[][] {
  const parts: Item[][] = [];
  let start = 0;
  for (const index of outermost(items, symbolOf)) {
    if (!isSeparator(items[index] as Item)) continue;
    parts.push(items.slice(start, index));
    start = index + 1;
  }
  return [...parts, items.slice(start)];
}
