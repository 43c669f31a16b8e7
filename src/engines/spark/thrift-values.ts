import type { Row, Value } from "../../common/table.ts";

/** Thrift's 64-bit integer: eight big-endian bytes. */
interface Int64 {
  buffer: Buffer;
  offset: number;
}

type Cell = string | number | boolean | Buffer | Int64;

/** A union: one of `boolVal`, `i64Val`, `stringVal` and so on is set. `nulls` is a bit set. */
export type ThriftColumn = Record<string, { values: Cell[]; nulls: Buffer } | null>;

/** Spark sends decimals, dates and timestamps as text already. */
function toText(cell: Cell): string {
  if (typeof cell !== "object") return String(cell);
  return Buffer.isBuffer(cell) ? cell.toString() : cell.buffer.readBigInt64BE(cell.offset).toString();
}

function decodeColumn(column: ThriftColumn): Value[] {
  const { values, nulls } = Object.values(column).find(Boolean) ?? { values: [], nulls: [] };
  return values.map((cell, row) => ((nulls[row >> 3] ?? 0) & (1 << (row & 7)) ? null : toText(cell)));
}

/** The driver's own decoder loses digits of BIGINT and DECIMAL values. */
export function decodeRows(columns: ThriftColumn[]): Row[] {
  const decoded = columns.map(decodeColumn);
  return (decoded[0] ?? []).map((_, row) => decoded.map((values) => values[row] ?? null));
}
