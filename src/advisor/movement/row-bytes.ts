import { sum } from "../../common/lists.ts";
import { type ColumnType, decimalDigits, isDecimal } from "../../common/table.ts";
import type { RowEncoding } from "../../engines/movement-rules.ts";
import type { Field } from "../plan/plan.ts";
import type { Tables } from "../tables/tables.ts";
import { ASSUMED, statisticsOf } from "./statistics.ts";

const NARROW: Record<string, number> = { BOOLEAN: 1, TINYINT: 1, SMALLINT: 2, INTEGER: 4, FLOAT: 4, DATE: 4 };
const COMPUTED_VALUES = 2 ** 16;
/** A partial count is small, and a partial sum is wider and more varied than its column. */
const AGGREGATE_VALUES: Record<string, number> = { count: 16, count_star: 16, sum: 2 ** 32, avg: 2 ** 48 };
/** A text with fewer values repeats within a compressed block. */
const REPEATING_VALUES = 1000;
const TEXT_COMPRESSION = 0.7;

function typeBytes(type: ColumnType | null): number {
  if (type === "VARCHAR") return ASSUMED.textBytes;
  if (type && isDecimal(type) && decimalDigits(type).precision > 18) return 16;
  return NARROW[type ?? ""] ?? 8;
}

/** What a planner without statistics takes a row to be. */
export const plannedRowBytes = (fields: readonly Field[]): number => 8 + sum(fields.map(({ type }) => typeBytes(type)));

/** The stored column that a union's column or an expression most resembles. */
function resembledColumn(field: Field): Field {
  const [first] = field.from;
  return !field.stored && first?.type === field.type ? resembledColumn(first) : field;
}

async function valueBytes(tables: Tables, field: Field, encoding: RowEncoding): Promise<number> {
  const { wordBytes, textBytes, compressedValueBytes } = encoding;
  const isText = field.type === "VARCHAR";
  const padded = (bytes: number) => Math.ceil(bytes / wordBytes) * wordBytes;
  if (!isText && compressedValueBytes === undefined) return padded(typeBytes(field.type));
  const { distinct, meanBytes } = await statisticsOf(tables, resembledColumn(field));
  const length = meanBytes ?? ASSUMED.textBytes;
  if (compressedValueBytes === undefined) return padded(length) + textBytes;
  const aggregate = /^(count|count_star|sum|avg)\(/.exec(field.name)?.[1] ?? "";
  const values = AGGREGATE_VALUES[aggregate] ?? Math.max(1, distinct ?? COMPUTED_VALUES);
  if (isText && values > REPEATING_VALUES) return compressedValueBytes + textBytes + length * TEXT_COMPRESSION;
  return compressedValueBytes + Math.log2(values) / 8;
}

export async function rowBytes(tables: Tables, fields: readonly Field[], encoding: RowEncoding): Promise<number> {
  const values = await Promise.all(fields.map((field) => valueBytes(tables, field, encoding)));
  return Math.max(1, encoding.rowBytes + sum(values));
}
