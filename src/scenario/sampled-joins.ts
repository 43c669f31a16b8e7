import { quoteString } from "../common/duckdb.ts";
import { findByName } from "../common/suggest.ts";
import type { Column } from "../common/table.ts";
import type { DatasetTable } from "../dataset/dataset.ts";
import { SqlText } from "../sql/sql-text.ts";
import type { Query } from "./scenario.ts";

/** The places of the names on either side of each `=`, both ways round. A name in `USING` is on both sides. */
function equalities(text: SqlText): [number, number][] {
  return text.indexes(text.whole).flatMap((index): [number, number][] => {
    if (text.word(index) === "USING" && text.is(index + 1, "(")) {
      return text.split(text.inside(index + 1)).map(({ from }) => [from, from]);
    }
    if (!text.is(index, "=")) return [];
    const left = index - 1;
    const right = text.is(index + 2, ".") ? index + 3 : index + 1;
    return [
      [left, right],
      [right, left],
    ];
  });
}

/** Finds the table's column that a token names. A qualifier must be the table's name, or an alias of it. */
function columnFinder(text: SqlText, table: DatasetTable): (index: number) => Column | undefined {
  const nameAt = (index: number) => text.columnName({ from: index, to: index + 1 });
  const mentions = text.indexes(text.whole).filter((index) => nameAt(index) === table.name.toLowerCase());
  const aliases = mentions.map((index) => nameAt(text.word(index + 1) === "AS" ? index + 2 : index + 1));
  const qualifiers = new Set([table.name.toLowerCase(), ...aliases]);
  return (index) => {
    if (text.is(index - 1, ".") && !qualifiers.has(nameAt(index - 2))) return undefined;
    return findByName(table.columns, nameAt(index) ?? "");
  };
}

/** Whether the query joins two sampled tables on other columns than the keys by which they are sampled. */
export function joinsOffSampleKeys(query: Query, tables: readonly DatasetTable[]): boolean {
  const sampled = tables.filter(({ name, sample }) => sample && query.tables.includes(name));
  if (sampled.length < 2) return false;
  const text = new SqlText(query.sql, { string: quoteString });
  const places = equalities(text);
  const sides = sampled.map((table) => ({
    key: table.sample?.key.map(({ name }) => name) ?? [],
    columnAt: columnFinder(text, table),
  }));

  for (const [index, first] of sides.entries()) {
    for (const second of sides.slice(index + 1)) {
      const pairs = places.map(([left, right]) => [first.columnAt(left)?.name, second.columnAt(right)?.name]);
      const joined = pairs.filter(([a, b]) => a && b);
      const isMatched = (name: string, place: number) => joined.some(([a, b]) => a === name && b === second.key[place]);
      const isOnKeys = first.key.length === second.key.length && first.key.every(isMatched);
      if (joined.length > 0 && !isOnKeys) return true;
    }
  }
  return false;
}

/** It names no table or column, so that it can be published with the figures alone. */
export const offSampleKeysNote = (query: string): string =>
  `Query "${query}" joins sampled tables on other columns than their sample keys. Unless matching rows always have the same key, the sample loses most of the matches. Give both tables the join columns as key, in the same order, or give one of them no key.`;
