import { join } from "node:path";
import { quoteIdentifier, quoteString, readParquet } from "../../common/duckdb.ts";
import { InputError } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import { sameName } from "../../common/suggest.ts";
import { folderValues } from "../find-files.ts";
import { type Conversion, leadingNames, matchColumns, type Reading, statedTypes } from "../table-options.ts";
import { inferType, statedType, type TypedColumn } from "./column-type.ts";
import { columnValues, trimmed } from "./column-values.ts";
import { REMARKS } from "./spellings.ts";
import { explainReadError, inspectTextFile, notAHeader, readFields, type TextFile, UNNAMED } from "./text-file.ts";

type TextColumn = TypedColumn & { name: string; field: string };

/** The file's own columns, then those that its folders name. */
function fieldsOf({ file, names, padded }: TextFile): { file: string; names: string[]; fields: string[] } {
  const added = folderValues(file).filter(([name]) => !names.some((stored) => sameName(stored, name)));
  const stored = names.map((_, index) => (padded ? trimmed(`source.c${index}`) : `source.c${index}`));
  return {
    file,
    names: [...names, ...added.map(([name]) => name)],
    fields: [...stored, ...added.map(([, value]) => (value === null ? "NULL::VARCHAR" : quoteString(value)))],
  };
}

/** Makes the view `fields`, with the columns as text in `c0`, `c1`…. Gives their names, and the rows left out. */
async function stage(files: TextFile[], { duck, options, scratchFolder, signal }: Reading) {
  const first = leadingNames(fieldsOf(files[0] as TextFile), options);
  const nulls = options.nulls?.map(quoteString).join(", ");
  const orNull = (field = "") =>
    nulls ? `CASE WHEN ${trimmed(field)} IN (${nulls}) THEN NULL ELSE ${field} END` : field;
  const parquetOf = (part: number) => join(scratchFolder, `text-${part}.parquet`);
  for (const [part, text] of files.entries()) {
    const own = fieldsOf(text);
    const list = matchColumns(first, own).map((place, index) => `${orNull(own.fields[place])} AS c${index}`);
    const isEmpty = `coalesce(${text.names.map((_, index) => trimmed(`source.c${index}`)).join(", ")}) IS NULL`;
    const rows = `SELECT ${list.join(", ")}, ${part} AS part, ${options.keepEmptyRows ? "false" : isEmpty} AS left_out
      FROM ${readFields(text, options)} AS source`;
    await duck
      .run(`COPY (${rows}) TO ${quoteString(parquetOf(part))}`, signal)
      .catch(explainReadError(text.file, signal));
  }
  const staged = readParquet([...files.keys()].map(parquetOf));
  await duck.run(`CREATE VIEW fields AS SELECT *, file_row_number AS position FROM ${staged} WHERE NOT left_out`);
  const [[kept, leftOut] = []] = await duck.rows(
    `SELECT count(*) FILTER (NOT left_out), count(*) FILTER (left_out) FROM ${staged}`,
    signal,
  );
  return { names: first.names, hasRows: Number(kept) > 0, leftOut: Number(leftOut) };
}

/** Refuses a header that the rows speak against. Gives a note on one that they cannot confirm. */
async function checkHeader(text: TextFile, all: TextColumn[], { duck, options, signal }: Reading): Promise<string[]> {
  // Naming a column's type confirms its name.
  if ((options.columns ?? options.skip ?? options.expected ?? options.types) !== undefined) return [];
  const columns = all.slice(0, text.names.length);
  const finds = async (sql: string) => (await duck.rows(`${sql} LIMIT 1`, signal)).length > 0;
  for (const { name, read } of columns) {
    if (read && (await finds(`FROM (SELECT ${quoteString(name)} AS v) WHERE ${read("v")} IS NOT NULL`))) {
      throw notAHeader(text, `"${name}" looks like a value, not a column name`);
    }
  }
  // Text above numbers or dates is no row. Above more text, it may be.
  if (columns.some(({ name, read }) => read && !UNNAMED.test(name))) return [];
  if (text.belowLoneCell) throw notAHeader(text, "This line may be the header or a row");
  for (const { name, field } of columns) {
    if (await finds(`FROM fields WHERE trim(${field}) = ${quoteString(name)}`)) {
      throw notAHeader(text, `"${name}" is also a value in its column, so this line may be a row`);
    }
  }
  return [
    `It holds only text, so its header is a guess: ${JSON.stringify(text.names.join(text.delimiter).slice(0, 80))}. If that is a row, add a line of names above it. In a scenario, columns gives the names and skip confirms the header.`,
  ];
}

/** What was assumed about the files, one sentence each. */
function summarize(files: TextFile[], inferred: TextColumn[], { options }: Reading): string {
  const sentences = files.flatMap(({ skip, delimiter, padded }) => [
    !options.columns &&
      options.skip === undefined &&
      `Line ${skip} is taken as the header${skip > 1 ? ", and what is above it is left out" : ""}.`,
    !options.delimiter && `The delimiter is taken to be ${JSON.stringify(delimiter)}.`,
    padded && "Spaces around fields are taken as padding.",
  ]);
  const types = inferred.map(
    ({ name, type, read }) => `${name} ${type}${REMARKS.has(read) ? ` (${REMARKS.get(read)})` : ""}`,
  );
  if (types.length > 0) sentences.push(`Types inferred from the values: ${types.join(", ")}.`);
  return [...new Set(sentences)].filter(Boolean).join(" ");
}

/** The typed rows of CSV or TSV files. */
export async function textRows(paths: string[], reading: Reading): Promise<Conversion> {
  const files: TextFile[] = [];
  for (const path of paths) files.push(await inspectTextFile(path, reading));
  const { names, hasRows, leftOut } = await stage(files, reading);
  const stated = statedTypes(names, reading.options);

  async function typeColumn(name: string, field: string): Promise<TypedColumn> {
    const type = stated.get(name);
    if (type === "VARCHAR") return { type };
    if (!type && !hasRows) {
      if (reading.textIfUnsure) return { type: "VARCHAR", unsure: true };
      throw new InputError(
        `${paths[0]} has no rows to tell the column types from. Add rows, or give every column under types.`,
      );
    }
    const values = await columnValues(name, field, files, reading);
    return type ? statedType(values, type) : inferType(values);
  }
  const columns: TextColumn[] = [];
  for (const [index, name] of names.entries())
    columns.push({ name, field: `c${index}`, ...(await typeColumn(name, `c${index}`)) });

  const notes = await checkHeader(files[0] as TextFile, columns, reading);
  if (leftOut > 0)
    notes.push(
      `Left out ${plural(leftOut, "row")} of only empty fields. To keep such rows as NULLs, state keepEmptyRows: true.`,
    );
  const fields = columns.map(({ field, read }) => `${read ? trimmed(field) : field} AS ${field}`);
  const list = columns.map(
    ({ name, field, type, read }) =>
      `CAST(${read?.(`t.${field}`) ?? `t.${field}`} AS ${type}) AS ${quoteIdentifier(name)}`,
  );
  return {
    sql: `SELECT ${list.join(", ")} FROM (SELECT ${fields.join(", ")} FROM fields) AS t`,
    summary: summarize(
      files,
      columns.filter(({ name }) => !stated.has(name)),
      reading,
    ),
    notes,
    keptAsText: columns.filter(({ unsure }) => unsure).map(({ name }) => name),
  };
}
