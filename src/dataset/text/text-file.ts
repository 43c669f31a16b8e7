import { parse } from "csv-parse/sync";
import { briefMessage, escapeGlob, quoteString } from "../../common/duckdb.ts";
import { InputError, messageOf } from "../../common/errors.ts";
import { rethrowFileFault } from "../../common/file-fault.ts";
import type { Reading, TableOptions } from "../table-options.ts";

const DELIMITERS = ["\t", ";", ",", "|"];
const HEAD_LINES = 200;
const ENCODING_FIX = "Save it as UTF-8, or state encoding: latin-1 or utf-16.";
const VALUE_NOT_NAME = /^[+-]?\d[\d.,:/ T-]*$/;
/** The name that a column gets for an empty cell of the header. */
export const UNNAMED = /^column\d+$/;

/** Where a text file's table begins and how it is split. DuckDB's sniffer is not asked: it skips rows silently. */
export interface TextFile {
  file: string;
  names: string[];
  delimiter: string;
  /** Records before the first row, the header included. */
  skip: number;
  /** Whether the header shows that spaces around fields are only for the eye. */
  padded: boolean;
  /** Whether the line above the header has one field, and so may be the header of a one-column file. */
  belowLoneCell?: boolean;
}

function readCsv(file: string, { encoding = "utf-8" }: TableOptions, settings: string): string {
  const compression = /\.gz$/i.test(file) ? "gzip" : "auto";
  return `read_csv(${quoteString(escapeGlob(file))}, auto_detect = false, header = false, hive_partitioning = false,
    compression = '${compression}', encoding = '${encoding}', ${settings})`;
}

/** A table expression with each line of the file in `line`. */
export function readLines(file: string, options: TableOptions): string {
  // Without an empty escape too, DuckDB takes a quote at the start of a line for one.
  return readCsv(
    file,
    options,
    "columns = {line: 'VARCHAR'}, delim = '\x1f', quote = '', escape = '', strict_mode = false",
  );
}

/** A table expression with the fields as text in `c0`, `c1`…. A row with too few or too many is an error. */
export function readFields({ file, names, delimiter, skip }: TextFile, options: TableOptions): string {
  const columns = names.map((_, index) => `c${index}: 'VARCHAR'`);
  const quote = quoteString(options.quote ?? '"');
  const split = `delim = ${quoteString(delimiter)}, quote = ${quote}, escape = ${quote}`;
  return readCsv(file, options, `columns = {${columns.join(", ")}}, ${split}, skip = ${skip}, strict_mode = true`);
}

export function notAHeader({ file, skip, belowLoneCell }: TextFile, reason: string): InputError {
  const oneColumn = belowLoneCell ? " If the file has one column, state a delimiter that no value holds." : "";
  return new InputError(
    `${file}:${skip}: ${reason}.${oneColumn} If the file has no header, state the names as columns. Otherwise state skip, the number of lines above the header (${skip - 1} for this line).`,
  );
}

function problemIn(message: string, encodingFix: string): string | undefined {
  const text = JSON.stringify(message.match(/Original Line: [\r\n]*(.{0,80})/)?.[1] ?? "");
  const [, expected, found] = message.match(/Expected Number of Columns: (\d+) Found: (\d+)/) ?? [];
  if (expected) {
    return `${text} has ${Number(found) > Number(expected) ? "more" : "fewer"} fields than the ${expected} columns. Correct or remove the line, and quote values that hold the delimiter. If the header was misjudged, state skip and delimiter.`;
  }
  if (/Invalid unicode|not .* encoded/i.test(message))
    return `The text is not in the expected encoding. ${encodingFix}`;
  if (/unterminated quote/.test(message)) {
    return `${text} has a quote that is not closed. Double each quote in a quoted value, or state quote: "".`;
  }
  if (!/invalid state/.test(message)) return undefined;
  return "Its line ends are mixed, or a quote is out of place. Save it again as CSV with one kind of line end.";
}

/** For the `catch` of a statement that reads the file. */
export function explainReadError(file: string, signal?: AbortSignal, encodingFix = ENCODING_FIX) {
  return (error: unknown): never => {
    signal?.throwIfAborted();
    rethrowFileFault(error);
    const line = messageOf(error).match(/CSV Error on Line: (\d+)/)?.[1];
    const otherwise = `Cannot read it (${briefMessage(error).split(" Possible ")[0]}). Save it again as CSV or Parquet.`;
    throw new InputError(
      `${line ? `${file}:${line}` : file}: ${problemIn(messageOf(error), encodingFix) ?? otherwise}`,
    );
  };
}

const filled = (record: string[]) => record.filter((field) => field.trim() !== "").length;

/** The records under one delimiter, their commonest width, and how many have it. */
function split(text: string, delimiter: string, quote: string) {
  const records: string[][] = parse(text, {
    delimiter,
    quote: quote || false,
    escape: quote || null,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    // The head may end inside a quoted value.
    skip_records_with_error: true,
  });
  const widths = records.filter(filled).map(({ length }) => length);
  const count = (width: number) => widths.filter((each) => each === width).length;
  const [width = 1] = [...new Set(widths)].sort((a, b) => count(b) - count(a) || b - a);
  return { delimiter, records, width, votes: width > 1 ? count(width) : 0 };
}

/** A lone cell, a comment, or a short line that an empty one sets apart. */
function isTitle(records: string[][], index: number, width: number): boolean {
  const record = records[index] ?? [];
  const [first = ""] = record;
  if (filled(record) === 0) return true;
  if (width === 1) return false;
  if (filled(record) === 1 && first.trim() !== "") return true;
  const next = records[index + 1];
  return record.length < width && (first.startsWith("#") || (next !== undefined && filled(next) === 0));
}

export async function inspectTextFile(file: string, { duck, options, signal }: Reading): Promise<TextFile> {
  const limit = HEAD_LINES + (options.skip ?? 0);
  const lines = await duck
    .rows(`FROM ${readLines(file, options)} LIMIT ${limit}`, signal)
    .catch(explainReadError(file, signal));
  const text = lines.map(([line]) => `${line ?? ""}\n`).join("");
  const stated = options.delimiter ?? text.match(/^"?sep=(.)"?\n/i)?.[1];
  const splits = (stated ? [stated] : DELIMITERS).map((each) => split(text, each, options.quote ?? '"'));
  const best = splits.reduce((a, b) => (b.votes > a.votes ? b : a));
  const { records, width } = best;
  const delimiter = stated ?? (best.votes > 0 ? best.delimiter : ",");
  if (options.columns) return { file, names: options.columns, delimiter, skip: options.skip ?? 0, padded: false };

  const at = options.skip ?? records.findIndex((_, index) => !isTitle(records, index, width));
  const header = records[at];
  if (!header || filled(header) === 0) {
    throw new InputError(`${file} has no header. Put the column names on its first line, or state them as columns.`);
  }
  const cells = header.slice(0, header.findLastIndex((cell) => cell.trim() !== "") + 1);
  const names = cells.map((cell, index) => cell.trim().replace(/^"(.*)"$/s, "$1") || `column${index + 1}`);
  const padded = cells.length > 1 && cells.slice(1).every((cell) => cell !== cell.trim());
  const above = records[at - 1] ?? [];
  const belowLoneCell = !stated && above.length === 1 && filled(above) === 1 && !above[0]?.startsWith("#");
  const found = { file, names, delimiter, skip: at + 1, padded, belowLoneCell };
  const value = names.find((name) => VALUE_NOT_NAME.test(name));
  if (value !== undefined && options.skip === undefined) {
    throw notAHeader(found, `"${value}" looks like a value, not a column name`);
  }
  return found;
}
