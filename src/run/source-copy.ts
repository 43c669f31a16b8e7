import { digest } from "../common/digest.ts";
import type { TableLayout } from "../common/table.ts";
import { type OnServer, originSql } from "../dataset/server-rows.ts";
import type { Dialect, LayoutRequest } from "../engines/engine.ts";
import type { ScenarioTable } from "../scenario/scenario.ts";

// Tables on the cluster are read once, into a copy from which every layout is filled. So all layouts hold the same
// rows although the source changes, and no load time includes the sampling.

/** What stored statements call the copy's database. */
export const SHOWN_COPY = "layoutbench_copy";

export const fromServer = (tables: readonly ScenarioTable[]): OnServer<ScenarioTable>[] =>
  tables.filter((table): table is OnServer<ScenarioTable> => table.origin !== undefined);

/** The copy has names that every engine stores as they are. */
const plain = (...parts: string[]) =>
  (
    parts
      .join(" ")
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? []
  )
    .join("_")
    .slice(0, 50);
const columnName = (name: string, index: number) => plain(`c${index + 1}`, name);
const tableName = (name: string) => plain(`t${digest(name).slice(0, 8)}`, name);

function copiedTable({ name, origin }: OnServer<ScenarioTable>): TableLayout {
  const columns = origin.columns.map((column, index) => ({ ...column, name: columnName(column.name, index) }));
  return { name: tableName(name), columns, replicas: 1 };
}

/** The copy as a layout of its own, with its tables in the order given. */
export function copyRequest(
  tables: readonly OnServer<ScenarioTable>[],
  dialect: Dialect,
  database = SHOWN_COPY,
): LayoutRequest {
  const fills = tables.map(({ origin }) => originSql(origin, dialect, columnName));
  return { database, tables: tables.map(copiedTable), settings: {}, fills, transient: true };
}

/** The table's rows from the copy, with its derived columns. */
export function fillSql(table: OnServer<ScenarioTable>, { identifier }: Dialect, copy = SHOWN_COPY): string {
  const columns = table.origin.columns.map(
    ({ name }, index) => `${identifier(columnName(name, index))} AS ${identifier(name)}`,
  );
  const stored = `SELECT ${columns.join(", ")}\nFROM ${identifier(copy)}.${identifier(tableName(table.name))}`;
  if (table.derived.length === 0) return stored;
  const derived = new Map(table.derived);
  const values = table.columns.map(({ name }) =>
    derived.has(name) ? `(${derived.get(name)}\n) AS ${identifier(name)}` : identifier(name),
  );
  return `SELECT ${values.join(", ")}\nFROM (${stored}) ${identifier(table.name)}`;
}
