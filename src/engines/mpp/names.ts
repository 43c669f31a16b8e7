import { digest } from "../../common/digest.ts";
import type { TableLayout } from "../../common/table.ts";
import { SqlText } from "../../sql/sql-text.ts";
import type { QueryFacts } from "../facts.ts";
import { dialect, identifier } from "./dialect.ts";

/** A row's place in the source, from 0. */
export const ROW_COLUMN = "layoutbench_row";
/** Holds the text of a table's files until an INSERT has converted it. */
export const STAGING_TABLE = "layoutbench_staging";
/** Queries read a view with the table's name. The rows are in a table with this after it. */
const STORED = "__stored";

/** It goes into the Stream Load path, which BEs do not decode. Doris allows 64 characters. */
const PLAIN_TABLE = /^[A-Za-z]\w{0,55}$/;
/** What every supported version takes, in DDL and in the SQL that it writes itself to collect statistics. */
const PLAIN_COLUMN = /^(?!__|mva?_|layoutbench_)[\p{L}_][\p{L}\w]{0,63}$/iu;

/** Keeps what it can of the name, and is the same in any letter case, as column names are. */
function substitute(name: string): string {
  const lower = name.toLowerCase();
  return ["x", ...(lower.match(/[a-z0-9]+/g) ?? [])].join("_").slice(0, 40).concat("_", digest(lower).slice(0, 8));
}

/** The names that these engines cannot hold, in lower case, each with the one that stands for it. */
export type Renames = ReadonlyMap<string, string>;

export function renamesFor(tables: readonly TableLayout[]): Renames {
  const awkward = tables.flatMap(({ name, columns, definition }) => [
    ...(PLAIN_TABLE.test(name) && !name.endsWith(STORED) ? [] : [name]),
    // A definition comes from such an engine, and has its columns' names in it.
    ...columns.map((column) => column.name).filter((column) => !definition && !PLAIN_COLUMN.test(column)),
  ]);
  return new Map(awkward.map((name) => [name.toLowerCase(), substitute(name)]));
}

export function renameTable(table: TableLayout, renames: Renames): TableLayout {
  const rename = (name: string) => renames.get(name.toLowerCase()) ?? name;
  const { partition } = table;
  return {
    ...table,
    name: rename(table.name),
    columns: table.columns.map((column) => ({ ...column, name: rename(column.name) })),
    hash: table.hash?.map(rename),
    sort: table.sort?.map(rename),
    primaryKey: table.primaryKey?.map(rename),
    partition:
      partition &&
      ("bounds" in partition
        ? { ...partition, column: rename(partition.column) }
        : { ...partition, columns: partition.columns.map(rename) }),
  };
}

export function renameInQuery(sql: string, renames: Renames): string {
  if (renames.size === 0) return sql;
  const query = new SqlText(sql, dialect);
  const edits = query.tokens.flatMap(({ kind, text, start }, index) => {
    // Double quotes make a string here, and bare digits a number.
    const isName = kind === "word" ? !/^\d+(e\d*)?$/i.test(text) : kind === "quoted-name" && sql[start] === "`";
    const name = isName && renames.get(text.toLowerCase());
    return name ? { from: index, to: index + 1, text: identifier(name) } : [];
  });
  return query.edited(edits);
}

export const storedName = (table: Pick<TableLayout, "name">): string => table.name + STORED;

/** Plans name the stored tables. Reports know only the scenario's. */
export function withViewNames(facts: QueryFacts): QueryFacts {
  const operators = facts.operators.map((operator) =>
    operator.kind === "scan" && operator.table?.endsWith(STORED)
      ? { ...operator, table: operator.table.slice(0, -STORED.length) }
      : operator,
  );
  return { ...facts, operators };
}
