import { JULIAN_DAY_OF_1970 } from "../../datagen/schema.ts";
import { Duck, quoteIdentifier, readParquet } from "../common/duckdb.ts";
import { type Column, isInteger } from "../common/table.ts";
import { isCalendarDate } from "../sql/calendar-date.ts";

/** `Dataset.range`, measured on files. */
export async function measureRange(
  files: string[],
  column: Column,
  expression = quoteIdentifier(column.name),
): Promise<[number, number] | undefined> {
  const value = isInteger(column.type)
    ? `(${expression}\n)`
    : `CAST((${expression}\n) AS DATE) - DATE '1970-01-01' + ${JULIAN_DAY_OF_1970}`;
  const only = isInteger(column.type) ? "" : ` WHERE ${isCalendarDate(`(${expression}\n)`)}`;
  using duck = await Duck.open();
  await duck.confineTo(files);
  const [[least, greatest] = []] = await duck.rows(
    `SELECT min(${value}), max(${value}) FROM ${readParquet(files)}${only}`,
  );
  return least && greatest ? [Number(least), Number(greatest)] : undefined;
}
