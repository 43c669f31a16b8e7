import { EngineFailure, InputError } from "../../common/errors.ts";
import { formatList, plural } from "../../common/format.ts";
import { sameName } from "../../common/suggest.ts";
import type { Column } from "../../common/table.ts";
import { describeTable, refusal, type Server } from "../../dataset/server-dataset.ts";
import { type DeclaredTable, readDdl } from "../../engines/ddl/read-ddl.ts";
import { layoutType, type TableDescription } from "../../engines/table-reader.ts";
import { measureServerSkew } from "../../skew/server-skew.ts";
import { countUnlistedPartitions, splitColumns, twoDatabasesNote, withDeclaredLayout } from "./declared-layout.ts";
import { figure, measuredTables } from "./measured-tables.ts";
import { SharedScans } from "./shared-scans.ts";
import type { OpenTables, TablesRequest, UserCluster } from "./table-source.ts";
import { type KnownTable, NO_LAYOUT, type Tables } from "./tables.ts";

/** For a table whose size the catalog does not tell: about what a compressed value of the retail tables takes. */
const ASSUMED_BYTES_PER_VALUE = 2;

export interface ServerTable {
  /** Its `rows` and `storedBytes` are not set yet. */
  table: KnownTable;
  from: string[];
  estimates: Pick<TableDescription, "rows" | "bytes">;
}

/** As `parseTableName` reads it. */
const fullName = (from: readonly string[]) =>
  from.map((part) => (/^\w+$/.test(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".");

function orNull({ signal }: Server) {
  return (error: unknown): null => {
    signal.throwIfAborted();
    if (error instanceof EngineFailure) throw error;
    return null;
  };
}

/** Asks for permission to scan, and then counts the rows, since the catalog's count may be old. */
export async function scanServerTables(access: UserCluster, found: ServerTable[], notes: string[]): Promise<Tables> {
  const server = await access.open();
  const { reader, dialect, signal } = server;
  if (found.length > 0)
    await access.confirmScan(found.map(({ from, estimates }) => ({ name: from.join("."), ...estimates })));

  const partsOf = ({ name }: KnownTable) => found.find(({ table }) => table.name === name)?.from ?? [];
  const from = (table: KnownTable) => partsOf(table).map(dialect.identifier).join(".");
  const list: KnownTable[] = [];
  for (const { table, estimates } of found) {
    const name = partsOf(table).join(".");
    const failed = (cause: string) => `Cannot count ${name} (${cause}). Check that the user in --url may read it.`;
    const counted = await reader.query(`SELECT count(*) FROM ${from(table)}`, signal).catch(refusal(server, failed));
    const rows = Number(counted[0]?.[0]);
    const assumed = rows * (table.columns.length + table.otherColumns.length) * ASSUMED_BYTES_PER_VALUE;
    if (estimates.bytes === null && rows > 0) {
      notes.push(
        `The server does not report the size of ${name}, so ${ASSUMED_BYTES_PER_VALUE} bytes per value are assumed.`,
      );
    }
    list.push({ ...table, rows, storedBytes: estimates.bytes ?? assumed });
  }

  const scans = new SharedScans((sql) => reader.query(sql, signal).catch(orNull(server)));
  const asText = ({ name }: Column) => `coalesce(CAST(${dialect.identifier(name)} AS STRING), '(null)')`;
  return measuredTables(`${plural(list.length, "table")} on the cluster`, list, {
    scans,
    dialect,
    from,
    length: "length",
    wholeTables: true,
    async combinations(table, columns) {
      const only = columns.length === 1 && dialect.identifier(columns[0]?.name ?? "");
      const sql = only
        ? `approx_count_distinct(${only}) + max(CASE WHEN ${only} IS NULL THEN 1 ELSE 0 END)`
        : `approx_count_distinct(concat_ws('|', ${columns.map(asText).join(", ")}))`;
      return figure((await scans.measure(from(table), [sql]))?.[0]);
    },
    skew: (table, { key, ...bucketing }) =>
      scans.inTurn(() =>
        measureServerSkew(server, {
          ...bucketing,
          table: fullName(partsOf(table)),
          key: key.map(({ name }) => name),
        }).then(({ skew }) => skew, orNull(server)),
      ),
    // SQL does not show the stored order, and a size would take a write.
    changeShare: async () => null,
    sizeRatio: async () => null,
  });
}

async function declarationOf(server: Server, from: string[]): Promise<DeclaredTable | undefined> {
  const text = await server.reader.definition(from, server.signal).catch(orNull(server));
  return readDdl(text ?? "", `The definition of ${from.join(".")}`)[0];
}

/** The named tables that the server has, laid out as it says. */
export async function serverTables(
  access: UserCluster,
  defaultDatabase: string | undefined,
  { names, update }: TablesRequest,
): Promise<OpenTables> {
  const server = await access.open();
  const notes: string[] = [];
  const found: ServerTable[] = [];
  const declared: DeclaredTable[] = [];
  const full = names.map((parts) => (parts.length === 1 && defaultDatabase ? [defaultDatabase, ...parts] : [...parts]));
  const bare = new Set(full.flatMap((parts) => (parts.length === 1 ? parts : [])));
  if (bare.size > 0) {
    notes.push(`No database is named for ${formatList([...bare])}. Give one with --database.`);
  }
  // With a slash, Spark would read files by their path.
  const tableNames = full.filter((parts) => parts.length > 1 && !parts.some((part) => part.includes("/")));
  for (const from of new Map(tableNames.map((parts) => [JSON.stringify(parts), parts])).values()) {
    const [database = "", name = ""] = from.slice(-2);
    const earlier = found.find(({ table }) => sameName(table.name, name));
    if (earlier) {
      const isOther = !sameName(earlier.table.database ?? undefined, database);
      if (isOther) notes.push(twoDatabasesNote(earlier.from.join("."), from.join(".")));
      continue;
    }
    update(from.join("."));
    try {
      const { columns, ...estimates } = await describeTable(server, from);
      const typed = splitColumns(columns.map((column) => ({ name: column.name, type: layoutType(column.type) })));
      const table = { ...NO_LAYOUT, name, database, ...typed, rows: 0, storedBytes: 0 };
      const declaration = await declarationOf(server, from);
      found.push({ from, estimates, table: declaration ? withDeclaredLayout(table, declaration, notes) : table });
      if (declaration) declared.push(declaration);
      else
        notes.push(
          `The server shows no table definition for ${from.join(".")}, so it counts as having no hash key. It may be a view.`,
        );
    } catch (error) {
      // A log also names tables that have been dropped since.
      if (!(error instanceof InputError)) throw error;
      notes.push(error.message);
    }
  }
  if (found.length === 0 && notes.length > 0) throw new InputError(notes.slice(0, 5).join("\n"));

  const tables = await scanServerTables(access, found, notes);
  await countUnlistedPartitions(tables, declared, notes);
  const section = found.map(({ from, table: { name, columns, otherColumns } }) => {
    const kept = otherColumns.length > 0 && { columns: columns.map((column) => column.name) };
    return [name, { from: fullName(from), ...kept }] as const;
  });
  const scenarioData = { dataset: { tables: Object.fromEntries(section) } };
  return { ...tables, scenarioData, notes, [Symbol.asyncDispose]: async () => {} };
}
