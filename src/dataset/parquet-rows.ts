import { briefMessage, type Duck, quoteIdentifier, quoteString, readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { findByName } from "../common/suggest.ts";
import { asColumnType, type ColumnType, decimalDigits, isDecimal, isInteger } from "../common/table.ts";
import { folderValues } from "./find-files.ts";
import { type Conversion, leadingNames, MAX_DIGITS, matchColumns, type Reading, statedTypes } from "./table-options.ts";
import { unionAll } from "./union-all.ts";

/** Each cast is checked against the values, so one that would change any is refused. */
const COMMON_TYPES: Record<string, ColumnType> = {
  UTINYINT: "SMALLINT",
  USMALLINT: "INTEGER",
  UINTEGER: "BIGINT",
  UBIGINT: "DECIMAL(20,0)",
  HUGEINT: "DECIMAL(38,0)",
  UHUGEINT: "DECIMAL(38,0)",
  UUID: "VARCHAR",
  JSON: "VARCHAR",
  TIME: "VARCHAR",
  TIME_NS: "VARCHAR",
  '"NULL"': "VARCHAR",
  TIMESTAMP_S: "TIMESTAMP",
  TIMESTAMP_MS: "TIMESTAMP",
  TIMESTAMP_NS: "TIMESTAMP",
  TIMESTAMPTZ_NS: "TIMESTAMP",
  "TIMESTAMP WITH TIME ZONE": "TIMESTAMP",
};
const WIDER_LAST = [
  ["TINYINT", "SMALLINT", "INTEGER", "BIGINT"],
  ["FLOAT", "DOUBLE"],
  ["DATE", "TIMESTAMP"],
];

const hasCommonType = (type: string): boolean => Boolean(asColumnType(type) ?? COMMON_TYPES[type]);

interface Source {
  file: string;
  name: string;
  type: string;
  sql: string;
  inFolder?: boolean;
}

export async function describeParquet(duck: Duck, file: string): Promise<{ name: string; type: string }[]> {
  const rows = await duck.rows(`DESCRIBE FROM ${readParquet([file])}`).catch((error) => {
    throw new InputError(`Cannot read ${file} as Parquet (${briefMessage(error)}). Export or copy it again.`);
  });
  return rows.map(([name, type]) => ({ name: String(name), type: String(type) }));
}

function folderType(values: (string | null)[]): ColumnType {
  const all = (pattern: RegExp) => values.every((value) => value === null || pattern.test(value));
  if (all(/^(0|-?[1-9]\d{0,17})$/)) return "BIGINT";
  return all(/^\d{4}-\d\d-\d\d$/) ? "DATE" : "VARCHAR";
}

async function sourcesOf(duck: Duck, file: string, inFolders: [string, string | null][]): Promise<Source[]> {
  const stored = (await describeParquet(duck, file)).map((each) => ({
    ...each,
    file,
    sql: quoteIdentifier(each.name),
  }));
  const added = folderValues(file)
    .filter(([name]) => !findByName(stored, name))
    .map(([name, value]) => {
      const type = folderType(inFolders.filter(([other]) => other === name).map(([, each]) => each));
      return {
        file,
        name,
        type,
        inFolder: true,
        sql: `CAST(${value === null ? "NULL" : quoteString(value)} AS ${type})`,
      };
    });
  return [...stored, ...added];
}

function commonType(sources: Source[]): ColumnType {
  const typed = sources.filter(({ type }) => type !== '"NULL"');
  const types = (typed.length > 0 ? typed : sources).map(({ file, name, type }) => {
    const common = asColumnType(type) ?? COMMON_TYPES[type];
    if (common) return common;
    throw new InputError(
      `${file}: column "${name}" is ${type}, which not every engine has. Give it the type VARCHAR under types, or export the table without it.`,
    );
  });
  const [first = "VARCHAR"] = types;
  const other = types.findIndex((type) => type !== first);
  if (other < 0) return first;
  if (types.every(isDecimal)) {
    const digits = types.map(decimalDigits);
    const scale = Math.max(...digits.map((each) => each.scale));
    const whole = Math.max(...digits.map((each) => each.precision - each.scale));
    return `DECIMAL(${Math.min(MAX_DIGITS, whole + scale)},${scale})`;
  }
  const related = WIDER_LAST.find((members) => types.every((type) => members.includes(type)));
  if (related) return related.findLast((type) => types.includes(type as ColumnType)) as ColumnType;
  throw new InputError(
    `Column "${typed[0]?.name}" is ${first} in ${typed[0]?.file} and ${types[other]} in ${typed[other]?.file}. Give its type under types.`,
  );
}

/** Casts round silently, so each value must come back from its new type as it was. */
async function checkCast({ duck, signal }: Reading, source: Source, type: ColumnType): Promise<void> {
  if (source.type === type || type === "VARCHAR") return;
  const { file, name, sql } = source;
  const cast = `TRY_CAST(${sql} AS ${type})`;
  const changes =
    source.type === "VARCHAR" && (isInteger(type) || isDecimal(type))
      ? `CAST(${cast} AS DOUBLE) IS DISTINCT FROM TRY_CAST(${sql} AS DOUBLE) OR (${cast} IS NULL AND ${sql} IS NOT NULL)`
      : `TRY_CAST(${cast} AS ${source.type}) IS DISTINCT FROM ${sql}`;
  const query = `SELECT CAST(${sql} AS VARCHAR) FROM ${readParquet([file])} WHERE ${changes} LIMIT 1`;
  const [changed] = await duck.rows(query, signal);
  if (changed) {
    throw new InputError(
      `${file}: column "${name}" (${source.type}) holds ${changed[0]}, which ${type} would change. Give it a wider type, or VARCHAR, under types.`,
    );
  }
}

/** The files' rows in common types, or undefined when the files serve as they are. */
export async function parquetRows(files: string[], reading: Reading): Promise<Conversion | undefined> {
  const inFolders = files.flatMap(folderValues);
  const described = [];
  for (const file of files) {
    const sources = await sourcesOf(reading.duck, file, inFolders);
    described.push({ file, sources, names: sources.map(({ name }) => name) });
  }
  if (!described[0]) return undefined;
  const first = leadingNames(described[0], reading.options);
  const aligned = described.map((each) => matchColumns(first, each).map((place) => each.sources[place] as Source));
  const stated = statedTypes(first.names, reading.options);
  const columns = first.names.map((name, index) => {
    const sources = aligned.map((each) => each[index] as Source);
    const unsure = reading.textIfUnsure && !stated.has(name) && sources.some(({ type }) => !hasCommonType(type));
    return { name, sources, unsure, type: unsure ? "VARCHAR" : (stated.get(name) ?? commonType(sources)) };
  });
  const fits = ({ sql, type }: Source, index: number) =>
    sql === quoteIdentifier(columns[index]?.name ?? "") && type === columns[index]?.type;
  if (described.every(({ sources }) => sources.every(fits))) return undefined;

  const selects = [];
  for (const [place, sources] of aligned.entries()) {
    const list = [];
    for (const [index, { name, type }] of columns.entries()) {
      const source = sources[index] as Source;
      await checkCast(reading, source, type);
      list.push(`CAST(${source.sql} AS ${type}) AS ${quoteIdentifier(name)}`);
    }
    selects.push(`SELECT ${list.join(", ")} FROM ${readParquet(files.slice(place, place + 1))}`);
  }
  const changes = columns.flatMap(({ name, sources, type }) => {
    if (stated.has(name)) return [];
    if (sources.some(({ inFolder }) => inFolder)) return `${name} is taken from the folder names, as ${type}.`;
    const other = sources.find((source) => source.type !== type)?.type;
    if (!other) return [];
    return `${name} is converted from ${other} to ${type}${/TZ|TIME ZONE/.test(other) ? ", in UTC" : ""}.`;
  });
  const keptAsText = columns.filter(({ unsure }) => unsure).map(({ name }) => name);
  return { sql: unionAll(selects), summary: changes.join(" "), notes: [], keptAsText };
}
