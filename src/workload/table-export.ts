import { pipeline } from "node:stream/promises";
import { CsvError, parse } from "csv-parse";
import { InputError } from "../common/errors.ts";
import { formatBytes } from "../common/format.ts";
import type { AuditCounter } from "./audit-counter.ts";
import { auditFormats, columnKey, type Format } from "./audit-record.ts";
import { unread } from "./classify.ts";

export const MAX_ROW_BYTES = 16 * 2 ** 20;
const SPARE_FIELDS = 1000;
const BATCH_ESCAPES: Record<string, string> = { n: "\n", t: "\t", 0: "\0", "\\": "\\" };
const RAGGED = unread("The row has more or fewer fields than the header. Export with quotes around text");

export interface Header {
  format: Format;
  delimiter: string;
  columns: string[];
  line: number;
}

/** The line that names an audit table's columns, among the first few. */
export function findHeader(lines: string[]): Header | undefined {
  for (const [index, text] of lines.slice(0, 10).entries()) {
    const delimiter = /[,;\t|]/.exec(text)?.[0];
    if (!delimiter) continue;
    const columns = text.split(delimiter).map(columnKey);
    const found = (names: string[]) => names.filter((name) => columns.includes(name)).length;
    const score = ({ table }: Format) => found(Object.values(table).flat());
    const [format] = auditFormats()
      .filter(({ table }) => found(table.statement) && found(table.time))
      .sort((a, b) => score(b) - score(a));
    if (format) return { format, delimiter, columns, line: index + 1 };
  }
  return undefined;
}

export async function readTableExport(
  path: string,
  chunks: AsyncIterable<string>,
  { format, delimiter, columns, line: headerLine }: Header,
  counter: AuditCounter,
): Promise<void> {
  const positions = new Map(columns.map((name, index) => [name, index]));
  const position = (names: string[]) => columns.findIndex((name) => names.includes(name));
  const [statement, time] = [position(format.table.statement), position(format.table.time)];
  let nextLine = 1;

  function take(cells: string[]): void {
    const line = nextLine++;
    for (const cell of cells) {
      for (let at = cell.indexOf("\n"); at >= 0; at = cell.indexOf("\n", at + 1)) nextLine++;
    }
    const repeatsHeader = cells[time]?.trim().toLowerCase() === columns[time];
    if (line <= headerLine || repeatsHeader || cells.every((cell) => cell.trim() === "")) return;
    const sql = cells[statement];
    if (
      sql === undefined ||
      cells.length < columns.findLastIndex(Boolean) + 1 ||
      cells.slice(columns.length).some(Boolean)
    ) {
      counter.reject(RAGGED, `${path}:${line}`);
      return;
    }
    // Tabs are what `mysql -B` writes, with these escapes.
    if (delimiter === "\t") cells[statement] = sql.replace(/\\([nt0\\])/g, (_, code) => BATCH_ESCAPES[code] ?? code);
    const fields = { get: (name: string) => (positions.has(name) ? cells[positions.get(name) ?? 0] : undefined) };
    counter.add(path, { format, names: format.table, fields, time: undefined, line });
  }

  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n"],
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_BYTES,
    // Empty fields add nothing to a record's size, so past the header's width the delimiters count as text.
    ignore_last_delimiters: columns.length + SPARE_FIELDS,
  });
  try {
    await pipeline(chunks, parser.on("data", take));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const cause =
      error.code === "CSV_MAX_RECORD_SIZE" ? `is over ${formatBytes(MAX_ROW_BYTES)}` : "has an unclosed quote";
    throw new InputError(`${path}:${nextLine}: the row ${cause}. Remove the row, or export the table again.`);
  }
}
