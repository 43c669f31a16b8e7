import { z } from "zod";
import type { Duck } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { findByName, suggest } from "../common/suggest.ts";
import { type ColumnType, decimalDigits, isDecimal } from "../common/table.ts";
import { layoutType } from "../engines/table-reader.ts";

const text = z.string().min(1);

/** What a user can state about a table's files. All but `types` concern text files only. */
export const tableOptionsSchema = z.strictObject({
  types: z.record(text, text).optional().describe("Column types, in place of inferred ones"),
  columns: z.array(text).min(1).optional().describe("The names, for text files without a header"),
  delimiter: z.string().min(1).max(4).optional(),
  quote: z.string().max(1).optional().describe("Empty for files that quote nothing"),
  skip: z.int().min(0).max(10_000).optional().describe("Lines above the header"),
  encoding: z.enum(["utf-8", "utf-16", "latin-1"]).optional(),
  dateFormat: text.optional().describe("Such as %d/%m/%Y"),
  decimal: z.enum([".", ","], 'the decimal mark in quotes, "." or ","').optional(),
  nulls: z.array(text).min(1).optional().describe("Text that means NULL, in addition to an empty field"),
  keepEmptyRows: z.boolean().optional().describe("Keep rows of only empty fields, as rows of NULLs"),
});

export interface TableOptions extends z.output<typeof tableOptionsSchema> {
  /** Names that the files must have and no others, in the order wanted. */
  expected?: string[];
}

export type Encoding = NonNullable<TableOptions["encoding"]>;

export const MAX_DIGITS = 38;

export function parseType(given: string): ColumnType {
  const type = layoutType(given);
  const { precision, scale } = decimalDigits(type ?? "");
  if (type && (!isDecimal(type) || precision >= Math.max(1, scale))) return type;
  throw new InputError(
    `"${given}" is not a type that every engine has. Use BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, DECIMAL(18,2) with up to ${MAX_DIGITS} digits, VARCHAR, DATE or TIMESTAMP.`,
  );
}

export function columnNamed<Named extends { name: string }>(columns: readonly Named[], name: string): Named {
  const column = findByName(columns, name);
  if (column) return column;
  const known = columns.map((each) => each.name);
  throw new InputError(`There is no column "${name}". ${suggest(name, known)}`);
}

/** The stated types by column, under the files' own spelling of the names. */
export function statedTypes(names: string[], { types = {} }: TableOptions): Map<string, ColumnType> {
  const columns = names.map((name) => ({ name }));
  return new Map(
    Object.entries(types).map(([name, type]) => {
      const column = findByName(columns, name);
      if (!column) throw new InputError(`A type is given for "${name}", which is no column. ${suggest(name, names)}`);
      return [column.name, parseType(type)];
    }),
  );
}

/** The names that a table goes by: the expected ones, or else its first file's. */
export function leadingNames(first: { file: string; names: string[] }, { expected }: TableOptions): typeof first {
  return expected ? { file: "the expected schema", names: expected } : first;
}

/** Where each column of the table's first file is in another, whatever their order and letter case. */
export function matchColumns(first: { file: string; names: string[] }, other: typeof first): number[] {
  const lowered = other.names.map((name) => name.toLowerCase());
  const twice = other.names.find((name, index) => lowered.indexOf(name.toLowerCase()) !== index);
  if (twice !== undefined) throw new InputError(`${other.file} has two columns named "${twice}". Rename one.`);
  const places = first.names.map((name) => lowered.indexOf(name.toLowerCase()));
  const odd = first.names[places.indexOf(-1)] ?? other.names.find((_, index) => !places.includes(index));
  if (odd !== undefined) {
    throw new InputError(
      `Only one of ${first.file} and ${other.file} has a column "${odd}". Give the files of a table the same columns.`,
    );
  }
  return places;
}

/** What a reader of files works with. */
export interface Reading {
  duck: Duck;
  options: TableOptions;
  /** A column whose type the user would have to state is kept as text, and does not stop the reading. */
  textIfUnsure?: boolean;
  scratchFolder: string;
  signal?: AbortSignal;
}

/** What a reader assumed. It is cached by the files' content, so it names neither the table nor a file. */
export interface Assumptions {
  /** The header, delimiter and types that the user did not state. Empty if there are none. */
  summary: string;
  /** What the user should check. */
  notes: string[];
  /** The columns that only `textIfUnsure` let through. */
  keptAsText: string[];
}

export interface Conversion extends Assumptions {
  /** A query for the rows, in types that every engine has. */
  sql: string;
}
