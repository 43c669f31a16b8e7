import { isSymbol, type Token, tokenize } from "../sql/tokens.ts";
import { itemsOf, partsOf, wordOf } from "./ddl/parts.ts";

/** What an engine's own `SHOW CREATE TABLE` says of a table, with names and types spelt as its plans spell them. */
export interface TableDefinition {
  name: string;
  columns: { name: string; type: string }[];
  /** Empty when it is not hashed. */
  hash: string[];
  group: string | null;
}

/** The comma-separated items in the brackets that open at `start`. */
const itemsAt = (tokens: Token[], start: number) => itemsOf(partsOf(tokens.slice(start))[0]);

/** Reads the `CLUSTERED BY (…)` and `DISTRIBUTED BY HASH (…)` forms. Undefined for text that defines no table. */
export function readDefinition(sql: string): TableDefinition | undefined {
  const tokens = tokenize(sql, { backslashEscapes: true });
  const word = (index: number) => wordOf(tokens[index]);
  const opening = tokens.findIndex((token) => isSymbol(token, "("));
  const name = tokens[opening - 1]?.text;
  if (word(0) !== "CREATE" || name === undefined) return undefined;

  const keyAt = tokens.findIndex(
    (token, index) =>
      isSymbol(token, "(") && ["CLUSTERED BY", "BY HASH"].includes(`${word(index - 2)} ${word(index - 1)}`),
  );
  const groupAt = tokens.findIndex(({ text }, index) => text === "colocate_with" && isSymbol(tokens[index + 1], "="));
  return {
    name,
    columns: itemsAt(tokens, opening).flatMap(([column, type]) =>
      column && type ? { name: column.text, type: type.text.toUpperCase() } : [],
    ),
    hash: keyAt < 0 ? [] : itemsAt(tokens, keyAt).flatMap(([column]) => column?.text ?? []),
    group: groupAt < 0 ? null : (tokens[groupAt + 2]?.text ?? null),
  };
}
