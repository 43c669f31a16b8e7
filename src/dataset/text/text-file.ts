import { parse } from "csv-parse/sync";
import { briefMessage, escapeGlob, quoteString } from "../../common/duckdb.ts";
import { InputError, messageOf } from "../../common/errors.ts";
import { fileFault } from "../../common/file-fault.ts";
import type { Reading, TableOptions } from "../table-options.ts";

const DELIMITERS = ["\t", ";", ",", "|"];
const HEAD_LINES = 200;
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
  /** The first of the lone cells right above the header: a title, or the name of the only column. */
  loneCell?: string;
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

export class EncodingError extends InputError {
  readonly place: string;

  constructor(place: string, fix = "Save it as UTF-8, or state encoding: latin-1 or utf-16.") {
    super(`${place}: The text is not in the expected encoding. ${fix}`);
    this.place = place;
  }
}

export function notAHeader({ file, skip, delimiter, loneCell }: TextFile, doubt: string): InputError {
  const other = JSON.stringify(delimiter === "|" ? "\t" : "|");
  const oneColumn =
    loneCell === undefined
      ? ""
      : ` If the file is the one column ${JSON.stringify(loneCell)}, state a delimiter that no value holds, such as ${other}.`;
  return new InputError(
    `${file}:${skip}: ${doubt}.${oneColumn} If the file has no header, state the names as columns. Otherwise state skip, the number of lines above the header (${skip - 1} for this line).`,
  );
}

export function explainReadError(file: string, error: unknown): Error {
  const fault = fileFault(error);
  if (fault) return fault;
  const message = messageOf(error);
  const line = message.match(/CSV Error on Line: (\d+)/)?.[1];
  const text = JSON.stringify(message.match(/Original Line: [\r\n]*(.{0,80})/)?.[1] ?? "");
  const place = line ? `${file}:${line}` : file;
  const say = (problem: string) => new InputError(`${place}: ${problem}`);
  const [, expected, found] = message.match(/Expected Number of Columns: (\d+) Found: (\d+)/) ?? [];
  if (expected) {
    return say(
      `${text} has ${Number(found) > Number(expected) ? "more" : "fewer"} fields than the ${expected} columns. Mend or remove the line, and quote values that hold the delimiter. If the header was misjudged, state skip and delimiter.`,
    );
  }
  if (/Invalid unicode|not .* encoded/i.test(message)) {
    return new EncodingError(place);
  }
  if (/unterminated quote/.test(message)) {
    return say(`${text} has a quote that is not closed. Double each quote in a quoted value, or state quote: "".`);
  }
  if (/invalid state/.test(message)) {
    return say("Its line ends are mixed, or a quote is out of place. Save it again as CSV with one kind of line end.");
  }
  return say(`Cannot read it (${briefMessage(error).split(" Possible ")[0]}). Save it again as CSV or Parquet.`);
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

function loneCellAbove(records: string[][], at: number): string | undefined {
  const above = records.slice(0, at);
  const isLone = (record: string[]) => record.length === 1 && filled(record) === 1 && !record[0]?.startsWith("#");
  return above[above.findLastIndex((record) => !isLone(record)) + 1]?.[0];
}

export async function inspectTextFile(file: string, { duck, options, signal }: Reading): Promise<TextFile> {
  const limit = HEAD_LINES + (options.skip ?? 0);
  const lines = await duck.rows(`FROM ${readLines(file, options)} LIMIT ${limit}`, signal).catch((error) => {
    signal?.throwIfAborted();
    throw explainReadError(file, error);
  });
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
  const found = {
    file,
    names,
    delimiter,
    skip: at + 1,
    padded,
    loneCell: stated ? undefined : loneCellAbove(records, at),
  };
  const value = names.find((name) => VALUE_NOT_NAME.test(name));
  if (value !== undefined && options.skip === undefined) {
    throw notAHeader(found, `"${value}" looks like a value, not a column name`);
  }
  return found;
}
