import { EngineFailure, InputError } from "../../common/errors.ts";
import { formatList, plural } from "../../common/format.ts";
import type { Column } from "../../common/table.ts";
import { describeTable, refusal, type Server } from "../../dataset/server-dataset.ts";
import { tableName } from "../../engines/ddl/declared.ts";
import { type DeclaredTable, readDeclarations } from "../../engines/ddl/read-ddl.ts";
import { layoutType, type TableDescription } from "../../engines/table-reader.ts";
import { measureServerSkew } from "../../skew/server-skew.ts";
import { splitColumns, whyInOtherCatalog, withDeclaredLayout } from "./declared-layout.ts";
import { figure, measuredTables } from "./measured-tables.ts";
import { countPartitions } from "./partition-count.ts";
import { SharedScans } from "./shared-scans.ts";
import { partsOf, qualify, withUniqueNames } from "./table-name.ts";
import type { OpenTables, TablesRequest, UserCluster } from "./table-source.ts";
import { type KnownTable, type KnownView, PLAIN_TABLE, type Tables } from "./tables.ts";
import { namesInView } from "./views.ts";

/** For a table whose size the catalog does not tell: about what a compressed value of the retail tables takes. */
const ASSUMED_BYTES_PER_VALUE = 2;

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

const pathOf = ({ from = [] }: KnownTable) => from;

/** Asks for permission to scan, and then sets each table's size. It counts the rows, since the catalog's estimate may be old. */
export async function scanServerTables(
  access: UserCluster,
  found: (KnownTable & { estimates: Pick<TableDescription, "rows" | "bytes"> })[],
  notes: string[],
): Promise<Tables> {
  const server = await access.open();
  const { reader, dialect, signal } = server;
  if (found.length > 0)
    await access.confirmScan(found.map((table) => ({ name: pathOf(table).join("."), ...table.estimates })));

  const from = (table: KnownTable) => pathOf(table).map(dialect.identifier).join(".");
  const list: KnownTable[] = [];
  for (const { estimates, ...table } of found) {
    const name = pathOf(table).join(".");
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
          table: fullName(pathOf(table)),
          key: key.map(({ name }) => name),
        }).then(({ skew }) => skew, orNull(server)),
      ),
    // SQL does not show the stored order, and a size would take a write.
    changeShare: async () => null,
    sizeRatio: async () => null,
  });
}

/** What the server shows of a name. It throws an `InputError` for one that it does not have. */
async function readCatalog(server: Server, from: string[]) {
  const description = await describeTable(server, from);
  const text = (await server.reader.definition(from, server.signal).catch(orNull(server))) ?? "";
  const { tables, views } = readDeclarations([{ text, source: `The definition of ${from.join(".")}` }]);
  return { description, declared: tables[0], view: views[0] };
}

function serverTable(
  from: string[],
  description: TableDescription,
  declared: DeclaredTable | undefined,
  notes: string[],
) {
  const { columns, ...estimates } = description;
  const typed = splitColumns(columns.map(({ name, type }) => ({ name, type: layoutType(type) })));
  const name = tableName(from);
  const table = { ...PLAIN_TABLE, ...name, ...typed, from, rows: 0, storedBytes: 0, fixed: whyInOtherCatalog(name) };
  if (!declared) notes.push(`The server shows no definition of ${from.join(".")}, so it counts as having no hash key.`);
  // A scenario can copy a column of another type only where the engine tells how to declare it.
  const copied = columns.filter(({ type, declared }) => declared ?? layoutType(type)).map((column) => column.name);
  const section = { from: fullName(from), ...(copied.length < columns.length && { columns: copied }) };
  return { ...(declared ? withDeclaredLayout(table, declared, notes) : table), estimates, section };
}

/** The named tables and views that the server has, and the tables in those views, laid out as it says. */
export async function serverTables(
  access: UserCluster,
  database: string | undefined,
  { names, update }: TablesRequest,
): Promise<OpenTables> {
  const server = await access.open();
  const notes: string[] = [];
  const wanted = names.map((parts) => qualify(parts, { database }));
  const bare = new Set(wanted.flatMap((parts) => (tableName(parts).database ? [] : parts.slice(-1))));
  if (bare.size > 0) notes.push(`No database is named for ${formatList([...bare])}. Give one with --database.`);

  const found: ReturnType<typeof serverTable>[] = [];
  const views: KnownView[] = [];
  const seen = new Set<string>();
  // The loop also visits the names that it adds.
  for (const parts of wanted) {
    const name = tableName(parts);
    const from = partsOf(name);
    const id = JSON.stringify(from);
    const isKnown =
      seen.has(id) || found.some((other) => String(other.from).toLowerCase() === String(from).toLowerCase());
    // With a slash, Spark would read files by their path.
    if (isKnown || !name.database || from.some((part) => part.includes("/"))) continue;
    seen.add(id);
    update(from.join("."));
    try {
      const { description, declared, view } = await readCatalog(server, from);
      if (view) {
        views.push({ ...name, sql: view.sql, columns: description.columns.map((column) => column.name) });
        wanted.push(...(await namesInView(views.at(-1) as KnownView, from)));
      } else found.push(serverTable(from, description, declared, notes));
    } catch (error) {
      // A log also names tables that have been dropped since.
      if (!(error instanceof InputError)) throw error;
      notes.push(error.message);
    }
  }
  if (found.length === 0 && notes.length > 0) throw new InputError(notes.slice(0, 5).join("\n"));

  const named = withUniqueNames(found);
  const tables = await scanServerTables(access, named, notes);
  await countPartitions(tables, notes);
  const scenarioData = { dataset: { tables: Object.fromEntries(named.map(({ name, section }) => [name, section])) } };
  return { ...tables, views, scenarioData, notes, [Symbol.asyncDispose]: async () => {} };
}
