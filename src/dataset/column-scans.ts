import { JULIAN_DAY_OF_1970, julianDay } from "../../datagen/schema.ts";
import { Duck, quoteIdentifier, readParquet } from "../common/duckdb.ts";
import { type Column, isInteger, type Row } from "../common/table.ts";
import { isCalendarDate } from "../sql/calendar-date.ts";

/** A column of a table, which a layout may compute. */
export interface ScannedColumn extends Column {
  expression?: string;
}

/** What partitions are cut from. */
export interface ColumnScans {
  /** The least and greatest value, with a date as its Julian day number. */
  range(table: string, column: ScannedColumn, signal?: AbortSignal): Promise<[number, number] | undefined>;
  /** The first combinations of values in these columns, in ascending order. */
  values(table: string, columns: ScannedColumn[], limit: number, signal?: AbortSignal): Promise<Row[]>;
}

/** Runs the statement that `select` makes of the table's rows. Undefined where the table may not be scanned yet. */
export type Scan = (
  table: string,
  select: (from: string) => string,
  signal?: AbortSignal,
) => Promise<Row[] | undefined>;

const PLACEHOLDER_RANGE: [number, number] = [JULIAN_DAY_OF_1970, JULIAN_DAY_OF_1970];

export function columnScans(scan: Scan, identifier = quoteIdentifier): ColumnScans {
  const sqlOf = ({ name, expression }: ScannedColumn) => (expression ? `(${expression}\n)` : identifier(name));
  return {
    async range(table, column, signal) {
      const integer = isInteger(column.type);
      const value = integer ? sqlOf(column) : `CAST(${sqlOf(column)} AS DATE)`;
      const only = integer ? "" : ` WHERE ${isCalendarDate(value)}`;
      const rows = await scan(table, (from) => `SELECT min(${value}), max(${value}) FROM ${from}${only}`, signal);
      if (!rows) return PLACEHOLDER_RANGE;
      const [least, greatest] = rows[0] ?? [];
      const read = integer ? Number : julianDay;
      return least && greatest ? [read(least), read(greatest)] : undefined;
    },
    async values(table, columns, limit, signal) {
      const list = columns.map(sqlOf).join(", ");
      const places = columns.map((_, index) => index + 1).join(", ");
      const select = (from: string) => `SELECT DISTINCT ${list} FROM ${from} ORDER BY ${places} LIMIT ${limit}`;
      return (await scan(table, select, signal)) ?? [];
    },
  };
}

export async function scanFiles(
  files: string[],
  select: (from: string) => string,
  signal?: AbortSignal,
): Promise<Row[]> {
  using duck = await Duck.open();
  await duck.confineTo(files);
  return await duck.rows(select(readParquet(files)), signal);
}
