import { quoteIdentifier, quoteString } from "../../src/common/duckdb.ts";
import { duckdbType } from "./catalog.ts";
import { NAME, refuseIf, unquote } from "./create-table.ts";

const KNOWN_HEADERS =
  /^(authorization|host|connection|content-length|transfer-encoding|expect|label|format|columns|strict_mode|max_filter_ratio|timeout)$/;
const MAPPING = new RegExp(String.raw`^(${NAME})(?:=unhex\((${NAME})\))?$`);

/** The fields of a line, and the text that fills each column. A field that names no column is skipped. */
function readColumns(header, table) {
  const entries = header
    ? Buffer.from(header, "latin1").toString().split(",")
    : table.columns.map(({ name }) => `\`${name}\``);
  const fields = [];
  const texts = new Map();
  for (const entry of entries) {
    const [, name, hex] = MAPPING.exec(entry.trim()) ?? [];
    refuseIf(!name, "parse columns header failed");
    refuseIf(
      hex && !table.columns.some((column) => column.name === unquote(name)),
      `Mapping column is not in table. column: ${name}`,
    );
    refuseIf(!hex && fields.includes(unquote(name)), `Duplicate column: ${name}`);
    if (!hex) fields.push(unquote(name));
    texts.set(unquote(name), hex ? `decode(unhex(${quoteIdentifier(unquote(hex))}))` : quoteIdentifier(unquote(name)));
  }
  return { fields, texts };
}

/** NULL sorts lowest. The hash is DuckDB's, not the engines' CRC-32. */
function tabletOf(table, engine) {
  const column = table.partitionColumn && quoteIdentifier(table.partitionColumn);
  const ranges = table.bounds.map(
    (bound, index) =>
      `WHEN ${bound === null ? "true" : `${column} IS NULL OR ${column} < ${quoteString(bound)}`} THEN ${index}`,
  );
  const bucket = table.hash
    ? `hash(${table.hash.map(quoteIdentifier)})`
    : `((row_number() OVER () - 1) // ${engine.randomRun})`;
  return `(CASE ${ranges.join(" ")} END) * ${table.buckets} + (${bucket} % ${table.buckets})::INTEGER`;
}

/** `select` gives the table's columns. */
export async function insertRows(catalog, table, select) {
  await catalog.duck(
    `INSERT INTO ${table.rows} SELECT *, ${tabletOf(table, catalog.engine)} FROM (${select}) t(${table.columns.map(({ name }) => quoteIdentifier(name))})`,
  );
  if (table.kind === catalog.engine.uniqueKind) {
    await catalog.duck(
      `DELETE FROM ${table.rows} WHERE rowid NOT IN (SELECT max(rowid) FROM ${table.rows} GROUP BY ${table.key.map(quoteIdentifier)})`,
    );
  }
  for (const [tablet, rows] of await catalog.duck(`SELECT "$tablet", count(*) FROM ${table.rows} GROUP BY 1`)) {
    table.tablets[tablet].rows = Number(rows);
  }
  table.versions++;
  table.loadedAt = Date.now();
}

/** Loads tab-separated lines, in which quotes and backslashes are data and only `\N` is special. All or nothing. */
export async function ingest(catalog, table, headers, file) {
  const { engine } = catalog;
  const unknown = Object.keys(headers).find((name) => !KNOWN_HEADERS.test(name));
  refuseIf(unknown, `The stand-in does not know the header ${unknown}`);
  refuseIf((headers.format ?? "csv") !== "csv", "unknown data format");
  const { fields, texts } = readColumns(headers.columns, table);
  const lines = `read_csv(${quoteString(file)}, auto_detect = false, header = false, delim = '\t', quote = '', escape = '',
    nullstr = '\\N', max_line_size = 8000000, columns = {${fields.map((name) => `${quoteString(name)}: 'VARCHAR'`)}})`;

  const checks = [];
  const values = table.columns.map(({ name, type, nullable }) => {
    const text = texts.get(name) ?? "NULL";
    const value = `TRY_CAST(${text} AS ${duckdbType(type, engine)})`;
    const maxBytes = type === "STRING" ? engine.stringBytes : /^VARCHAR\((\d+)/.exec(type)?.[1];
    const reject = (condition, why) =>
      checks.push(`WHEN ${condition} THEN ${quoteString(`Error: ${why} in column '${name}'.`)}`);
    // Without strict mode a value that cannot be read silently becomes NULL.
    if (headers.strict_mode === "true") reject(`${text} IS NOT NULL AND ${value} IS NULL`, "Value cannot be parsed");
    if (!nullable) reject(`${value} IS NULL`, "NULL value");
    if (maxBytes) reject(`strlen(${text}) > ${maxBytes}`, "String is too long");
    return value;
  });
  const [[total, filtered, reason]] = await catalog.duck(
    `SELECT count(*), count(why), min(why) FROM (SELECT CASE WHEN false THEN '' ${checks.join(" ")} END AS why FROM ${lines})`,
  );
  if (filtered === 0n) await insertRows(catalog, table, `SELECT ${values} FROM ${lines}`);
  return { total: Number(total), filtered: Number(filtered), reason };
}
