import { randomUUID } from "node:crypto";
import { julianDay } from "../../datagen/schema.ts";
import { EngineFailure, InputError, messageOf } from "../common/errors.ts";
import { formatList, plural } from "../common/format.ts";
import { findByName, suggest } from "../common/suggest.ts";
import { type Column, isInteger, type Row } from "../common/table.ts";
import type { Dialect } from "../engines/engine.ts";
import { layoutType, type TableDescription, type TableReader } from "../engines/table-reader.ts";
import { isCalendarDate } from "../sql/calendar-date.ts";
import { whyRefused } from "../sql/read-only.ts";
import { type DatasetTable, PLACEHOLDER_RANGE, type ServerDataset } from "./dataset.ts";
import { distinctSql } from "./distinct-values.ts";
import { checkSampleKey, describeSamples, SAMPLE_KEY_FIX } from "./sample.ts";
import { type OnServer, originSql, parseTableName } from "./server-rows.ts";

/** The user's cluster, for reading. */
export interface Server {
  reader: TableReader;
  dialect: Dialect;
  signal: AbortSignal;
}

/** A statement that the engine refuses is the user's to fix. */
export function refusal({ signal }: Server, message: (cause: string) => string) {
  return (error: unknown): never => {
    signal.throwIfAborted();
    if (error instanceof EngineFailure) throw error;
    throw new InputError(message(messageOf(error).split("\n")[0]?.replace(/\.$/, "") ?? ""));
  };
}

export function describeTable(server: Server, from: string[]): Promise<TableDescription> {
  const fix = "Check its name, and that the user in --url may read it.";
  return server.reader
    .describe(from, server.signal)
    .catch(refusal(server, (cause) => `Cannot read ${from.join(".")} (${cause}). ${fix}`));
}

type Described = TableDescription["columns"][number];

/** The columns named, or all of them. */
function chosenColumns({ columns }: TableDescription, names: string[] | undefined): Described[] {
  const known = columns.map(({ name }) => name);
  const chosen = (names ?? known).map((name) => {
    const column = findByName(columns, name);
    if (!column) throw new InputError(`There is no column "${name}". ${suggest(name, known)}`);
    return column;
  });
  return [...new Set(chosen)];
}

/** The columns named, or all of them, in the types that every engine supports. */
export function layoutColumns(table: TableDescription, names: string[] | undefined, fix: string): Column[] {
  const chosen = chosenColumns(table, names);
  const odd = chosen.filter(({ type }) => !layoutType(type)).map(({ name, type }) => `${name} (${type})`);
  if (odd.length > 0) throw new InputError(`Layouts do not support the type of ${formatList(odd)}. ${fix}`);
  return chosen.map(({ name, type }) => ({ name, type: layoutType(type) as Column["type"] }));
}

/** The columns as the copies will have them. Where the engine keeps a column's own type, any type will do. */
function copiedColumns(table: TableDescription, names: string[] | undefined, fix: string): Column[] {
  const chosen = chosenColumns(table, names);
  if (!chosen.every(({ type, declared }) => declared ?? layoutType(type))) return layoutColumns(table, names, fix);
  return chosen.map(({ name, type, ...own }) => {
    const isNumber = /^(numeric|DECIMAL\(.*\))$/.test(type);
    return { name, type: layoutType(type) ?? (isNumber ? "DECIMAL(38,9)" : "VARCHAR"), ...own };
  });
}

export async function openServerTable(
  server: Server,
  name: string,
  given: { from: string; key?: string[]; columns?: string[] },
  share = 1,
): Promise<OnServer<DatasetTable>> {
  const from = parseTableName(given.from);
  const described = await describeTable(server, from);
  const columns = copiedColumns(
    described,
    given.columns,
    "List the columns to keep, as in { from: …, columns: [a, b] }.",
  );
  const key = given.key && copiedColumns(described, given.key, SAMPLE_KEY_FIX);
  for (const { name, type } of chosenColumns(described, given.key ?? []))
    checkSampleKey(name, layoutType(type) ?? type);
  const sample = key && share < 1 ? { key, share } : undefined;
  const scaled = (whole: number | null) => whole && Math.round(whole * (sample?.share ?? 1));
  return {
    name,
    columns,
    rows: scaled(described.rows),
    bytes: scaled(described.bytes),
    sample,
    origin: { from, columns, sample },
  };
}

/** Without `mayScan` it reads only the catalog, and a range is a placeholder that sets `provisional`. */
export function serverDataset(server: Server, tables: OnServer<DatasetTable>[], mayScan: boolean): ServerDataset {
  const { reader, dialect, signal } = server;
  const rowsOf = (name: string) => {
    const { origin } = tables.find((table) => table.name === name) as OnServer<DatasetTable>;
    return `(${originSql(origin, dialect)}) ${dialect.identifier(name)}`;
  };
  const ranges = new Map<string, [number, number] | undefined>();
  const values = new Map<string, Row[]>();

  const description = `${plural(tables.length, "table")} on the cluster${describeSamples(tables)}`;
  const dataset: ServerDataset = {
    // The rows are known only once they are copied.
    identity: { description, fingerprint: randomUUID(), synthetic: false, scale: null },
    tables,
    provisional: false,
    whyRefused: async (sql) => reader.whyRefused?.(sql, signal),
    async typeOf(table, expression) {
      // The WHERE clause refuses aggregates and windows, which are no function of one row.
      const select = `SELECT (${expression}\n) FROM ${rowsOf(table)} WHERE (${expression}\n) IS NULL`;
      const refused = whyRefused(select, dialect) ?? (await dataset.whyRefused(select));
      if (refused) throw new InputError(refused);
      const type = await reader.typeOf(expression, select, signal).catch(refusal(server, (cause) => cause));
      return layoutType(type) ?? type;
    },
    async values(table, columns, limit) {
      dataset.provisional ||= !mayScan;
      const sql = distinctSql(columns, rowsOf(table), limit, dialect.identifier);
      if (mayScan && !values.has(sql)) {
        const failed = (cause: string) => `Cannot list the partitions of ${table} (${cause}). Give bounds.`;
        values.set(sql, await reader.query(sql, signal).catch(refusal(server, failed)));
      }
      return values.get(sql) ?? [];
    },
    async range(table, column, expression = dialect.identifier(column.name)) {
      if (!mayScan) {
        dataset.provisional = true;
        return PLACEHOLDER_RANGE;
      }
      const integer = isInteger(column.type);
      const value = integer ? `(${expression}\n)` : `CAST((${expression}\n) AS DATE)`;
      const only = integer ? "" : ` WHERE ${isCalendarDate(value)}`;
      const sql = `SELECT min(${value}), max(${value}) FROM ${rowsOf(table)}${only}`;
      if (!ranges.has(sql)) {
        const failed = (cause: string) => `Cannot find the range of ${table}.${column.name} (${cause}). Give bounds.`;
        const [[least, greatest] = []] = await reader.query(sql, signal).catch(refusal(server, failed));
        const read = integer ? Number : julianDay;
        ranges.set(sql, least && greatest ? [read(least), read(greatest)] : undefined);
      }
      return ranges.get(sql);
    },
  };
  return dataset;
}
