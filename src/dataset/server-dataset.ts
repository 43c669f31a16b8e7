import { randomUUID } from "node:crypto";
import { EngineFailure, InputError, messageOf } from "../common/errors.ts";
import { formatList, plural } from "../common/format.ts";
import { unique } from "../common/lists.ts";
import type { Column, Row } from "../common/table.ts";
import type { Dialect } from "../engines/engine.ts";
import { layoutType, type TableDescription, type TableReader } from "../engines/table-reader.ts";
import { whyRefused } from "../sql/read-only.ts";
import { columnScans, type Scan } from "./column-scans.ts";
import type { DatasetTable, ServerDataset } from "./dataset.ts";
import { checkSampleKey, describeSamples, SAMPLE_KEY_FIX } from "./sample.ts";
import { type OnServer, originSql, parseTableName } from "./server-rows.ts";
import { columnNamed } from "./table-options.ts";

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
  return names ? unique(names.map((name) => columnNamed(columns, name))) : columns;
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

/** Without `mayScan` it reads only the catalog, and a scan gives a placeholder and sets `provisional`. */
export function serverDataset(server: Server, tables: OnServer<DatasetTable>[], mayScan: boolean): ServerDataset {
  const { reader, dialect, signal } = server;
  const rowsOf = (name: string) => {
    const { origin } = tables.find((table) => table.name === name) as OnServer<DatasetTable>;
    return `(${originSql(origin, dialect)}) ${dialect.identifier(name)}`;
  };
  const scanned = new Map<string, Row[]>();
  const scan: Scan = async (table, select) => {
    dataset.provisional ||= !mayScan;
    const sql = select(rowsOf(table));
    if (mayScan && !scanned.has(sql)) {
      const failed = (cause: string) => `Cannot scan ${table} for its partitions (${cause}). Give bounds.`;
      scanned.set(sql, await reader.query(sql, signal).catch(refusal(server, failed)));
    }
    return scanned.get(sql);
  };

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
    ...columnScans(scan, dialect.identifier),
  };
  return dataset;
}
