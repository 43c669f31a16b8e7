import { join } from "node:path";
import { quoteIdentifier, quoteString, readParquet } from "../../common/duckdb.ts";
import { InputError } from "../../common/errors.ts";
import { folderValues } from "../find-files.ts";
import { leadingNames, matchColumns, type Reading, statedTypes } from "../table-options.ts";
import { ColumnTyper, type TypedColumn } from "./column-type.ts";
import { checkHeader } from "./header-doubt.ts";
import { NUMBERS } from "./spellings.ts";
import { explainReadError, inspectTextFile, readFields, readLines, type TextFile } from "./text-file.ts";

/** A file's rows as Parquet, still text, with the table's columns in `c0`, `c1`…. */
interface Staged extends TextFile {
  parquet: string;
}

const trimmed = (field: string) => `nullif(trim(${field}, ' \t\u00a0'), '')`;

function withFolderColumns(text: TextFile): { file: string; names: string[]; fields: string[] } {
  const added = folderValues(text.file).filter(
    ([name]) => !text.names.some((stored) => stored.toLowerCase() === name.toLowerCase()),
  );
  return {
    file: text.file,
    names: [...text.names, ...added.map(([name]) => name)],
    fields: [
      ...text.names.map((_, index) => (text.padded ? trimmed(`c${index}`) : `c${index}`)),
      ...added.map(([, value]) => (value === null ? "NULL::VARCHAR" : quoteString(value))),
    ],
  };
}

async function stage(text: TextFile, fields: string[], parquet: string, reading: Reading): Promise<void> {
  const { duck, options, signal } = reading;
  const nulls = options.nulls?.map(quoteString).join(", ");
  const list = fields.map((field, index) => {
    const value = nulls ? `CASE WHEN ${trimmed(field)} IN (${nulls}) THEN NULL ELSE ${field} END` : field;
    return `${value} AS c${index}`;
  });
  const notEmpty = `coalesce(${text.names.map((_, index) => trimmed(`source.c${index}`)).join(", ")}) IS NOT NULL`;
  const rows = `SELECT ${list.join(", ")} FROM ${readFields(text, options)} AS source WHERE ${notEmpty}`;
  await duck.run(`COPY (${rows}) TO ${quoteString(parquet)} (FORMAT parquet)`, signal).catch((error) => {
    signal?.throwIfAborted();
    throw explainReadError(text.file, error);
  });
}

/** The file, line and value of the first field for which `condition` on `v` holds. */
async function locate(staged: Staged[], field: string, condition: string, reading: Reading) {
  const { duck, options, signal } = reading;
  for (const { file, parquet, skip } of staged) {
    const values = `SELECT ${trimmed(field)} AS v, file_row_number AS position FROM ${readParquet([parquet])}`;
    const [found] = await duck.rows(
      `FROM (${values}) WHERE v IS NOT NULL AND (${condition}) ORDER BY position LIMIT 1`,
      signal,
    );
    if (!found) continue;
    // Empty lines and quoted line breaks put a row below the line that its number suggests.
    const value = String(found[0]);
    const earliest = skip + Number(found[1]) + 1;
    const [[line] = []] = await duck.rows(
      `SELECT min(number) FROM (SELECT line, row_number() OVER () AS number FROM ${readLines(file, options)})
        WHERE number >= ${earliest} AND contains(line, ${quoteString(value.split(/["\r\n]/)[0] ?? "")})`,
      signal,
    );
    return { place: `${file}:${line ?? earliest}`, value };
  }
  throw new Error(`No value of ${field} meets ${condition}`);
}

export class NoRowsError extends InputError {
  readonly columns: string[];

  constructor(file: string, columns: string[]) {
    super(`${file} has no rows to tell the column types from. Add rows, or give every column under types.`);
    this.columns = columns;
  }
}

/** A query for the typed rows of CSV or TSV files. Every value has a say in its column's type. */
export async function textRows(files: string[], reading: Reading): Promise<string> {
  const { duck, options, scratchFolder, signal } = reading;
  const staged: Staged[] = [];
  let first: ReturnType<typeof leadingNames> | undefined;
  for (const file of files) {
    const text = await inspectTextFile(file, reading);
    const own = withFolderColumns(text);
    first ??= leadingNames(own, options);
    const parquet = join(scratchFolder, `text-${staged.length}.parquet`);
    const fields = matchColumns(first, own).map((place) => own.fields[place] as string);
    await stage(text, fields, parquet, reading);
    staged.push({ ...text, parquet });
  }
  const names = first?.names ?? [];
  const source = readParquet(staged.map(({ parquet }) => parquet));
  const stated = statedTypes(names, options);
  if (stated.size < names.length && (await duck.rows(`FROM ${source} LIMIT 1`)).length === 0) {
    throw new NoRowsError(files[0] ?? "", names);
  }

  async function typeColumn(name: string, field: string, pointIsUsual: boolean): Promise<TypedColumn> {
    const type = stated.get(name);
    if (type === "VARCHAR") return { type };
    await duck.run(
      `CREATE OR REPLACE TABLE spelt AS SELECT ${trimmed(field)} AS v, n
        FROM (SELECT ${field}, count(*) AS n FROM ${source} GROUP BY ${field}) WHERE v IS NOT NULL`,
      signal,
    );
    const typer = new ColumnTyper({
      ...reading,
      pointIsUsual,
      async refuse(condition, problem) {
        const { place, value } = await locate(staged, field, condition, reading);
        throw new InputError(`${place}: ${JSON.stringify(value.slice(0, 80))} in column "${name}" ${problem}`);
      },
    });
    return type ? typer.stated(type) : typer.inferred();
  }

  async function typeColumns(pointIsUsual: boolean): Promise<(TypedColumn & { name: string; field: string })[]> {
    const columns = [];
    for (const [index, name] of names.entries()) {
      const field = `c${index}`;
      columns.push({ name, field, ...(await typeColumn(name, field, pointIsUsual)) });
    }
    // A decimal comma in one column puts `1.234` in doubt in the others.
    return pointIsUsual && columns.some(({ read }) => read === NUMBERS[","]) ? typeColumns(false) : columns;
  }

  const columns = await typeColumns(staged.every(({ delimiter }) => delimiter === ","));
  await checkHeader(staged[0] as Staged, columns, source, reading);
  const fields = columns.map(({ field, read }) => `${read ? trimmed(field) : field} AS ${field}`);
  const list = columns.map(
    ({ name, field, type, read }) =>
      `CAST(${read?.(`fields.${field}`) ?? `fields.${field}`} AS ${type}) AS ${quoteIdentifier(name)}`,
  );
  return `SELECT ${list.join(", ")} FROM (SELECT ${fields.join(", ")} FROM ${source}) AS fields`;
}
