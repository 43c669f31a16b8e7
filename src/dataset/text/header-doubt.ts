import { quoteString } from "../../common/duckdb.ts";
import { formatList } from "../../common/format.ts";
import type { Column } from "../../common/table.ts";
import { folderValues } from "../find-files.ts";
import type { Reading, TableOptions } from "../table-options.ts";
import type { TypedColumn } from "./column-type.ts";
import { notAHeader, type TextFile, UNNAMED } from "./text-file.ts";

const NAMES_SHOWN = 5;
const SCENARIO_FIX =
  "If that is a row, state columns under dataset.files, and delimiter if it is split wrongly. Stating skip confirms it.";

/** Naming a column's type confirms its name. */
const isConfirmed = ({ columns, skip, expected, types }: TableOptions) =>
  [columns, skip, expected, types].some((option) => option !== undefined);

const storedIn = <Named extends Column>(file: string, columns: Named[]) =>
  columns.filter(({ name }) => !folderValues(file).some(([added]) => added === name));

/** Text above numbers or dates is no row. Above more text, it may be. */
const showHeader = (columns: Column[]) => columns.some(({ name, type }) => type !== "VARCHAR" && !UNNAMED.test(name));

/** Refuses a header that the rows speak against. `source` holds them as text, each column in its `field`. */
export async function checkHeader(
  text: TextFile,
  all: (Column & TypedColumn & { field: string })[],
  source: string,
  { duck, options, signal }: Reading,
): Promise<void> {
  if (isConfirmed(options)) return;
  const columns = storedIn(text.file, all);
  const finds = async (sql: string) => (await duck.rows(`${sql} LIMIT 1`, signal)).length > 0;
  for (const { name, read } of columns) {
    if (read && (await finds(`FROM (SELECT ${quoteString(name)} AS v) WHERE ${read("v")} IS NOT NULL`))) {
      throw notAHeader(text, `"${name}" looks like a value, not a column name`);
    }
  }
  if (showHeader(columns)) return;
  if (text.loneCell !== undefined) throw notAHeader(text, "This line may be the header or a row");
  for (const { name, field } of columns) {
    if (await finds(`FROM ${source} WHERE trim(${field}) = ${quoteString(name)}`)) {
      throw notAHeader(text, `"${name}" is also a value in its column, so this line may be a row`);
    }
  }
}

/** For a text file whose content cannot tell whether its first line is a row. */
export function headerNote(
  table: string,
  file: string,
  all: Column[],
  options: TableOptions,
  fix = SCENARIO_FIX,
): string | undefined {
  const columns = storedIn(file, all);
  if (isConfirmed(options) || showHeader(columns)) return undefined;
  const names = columns.slice(0, NAMES_SHOWN).map(({ name }) => JSON.stringify(name));
  const more = columns.length > NAMES_SHOWN ? [`${columns.length - NAMES_SHOWN} more`] : [];
  return `${table} holds only text, so its header is a guess: ${formatList([...names, ...more])}. ${fix}`;
}
