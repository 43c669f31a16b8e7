import { asColumnType, type Column, type ColumnType, type Row } from "../common/table.ts";

/** A table as the server's catalog has it. */
export interface TableDescription {
  /** Types are in the engine's spelling. The rest is as in `Column`, from an engine whose copies can keep a type. */
  columns: ({ name: string; type: string } & Pick<Column, "declared" | "opaque">)[];
  /** Estimates that took no scan. */
  rows: number | null;
  bytes: number | null;
}

/** A session on the user's cluster that only reads. */
export interface TableReader {
  query(sql: string, signal: AbortSignal): Promise<Row[]>;
  /** For an engine whose catalog tells which functions have side effects: why `sql` must not be sent. */
  whyRefused?(sql: string, signal: AbortSignal): Promise<string | undefined>;
  /** `name` holds the unquoted parts of `[catalog.]database.table`. It scans nothing. */
  describe(name: readonly string[], signal: AbortSignal): Promise<TableDescription>;
  /** The engine's `SHOW CREATE TABLE`. It throws the engine's refusal. */
  definition(name: readonly string[], signal: AbortSignal): Promise<string | null>;
  /** The type of `expression`, which is all that `select` selects. It scans nothing, and throws the engine's refusal. */
  typeOf(expression: string, select: string, signal: AbortSignal): Promise<string>;
  /** As a `CAST` spells it. */
  typeName(type: ColumnType): string;
  /** SQL for a row's bucket, from columns with plain names. Undefined where the engine's functions cannot give it. */
  bucketSql(key: readonly Column[], buckets: number): string | undefined;
  /** The cores of each live data node, null where it does not tell. Empty where the cluster does not list its nodes to this user. */
  nodeCores?(signal: AbortSignal): Promise<(number | null)[]>;
  close(): void;
}

const MAX_DECIMAL_DIGITS = 38;

const SPELLINGS: [RegExp, ColumnType][] = [
  // MySQL's name for it.
  [/^TINYINT\(1\)$/, "BOOLEAN"],
  [/^INT(EGER)?(\(\d+\))?$/, "INTEGER"],
  [/^(STRING|TEXT|(VAR)?CHAR(\((\d+|\*)\))?)$/, "VARCHAR"],
  [/^DATEV[12]$/, "DATE"],
  [/^(DATETIME(V[12])?(\(\d\))?|TIMESTAMP_[NL]TZ)$/, "TIMESTAMP"],
];

/** What a layout stores for a type in any engine's spelling. Undefined for a type that layouts do not support. */
export function layoutType(spelling: string): ColumnType | undefined {
  const type = spelling.toUpperCase().replace(/\s+/g, "");
  const [, precision, scale = 0] = type.match(/^DECIMAL(?:V[23]|32|64|128)?\((\d+)(?:,(\d+))?\)$/) ?? [];
  if (precision) return Number(precision) <= MAX_DECIMAL_DIGITS ? `DECIMAL(${+precision},${+scale})` : undefined;
  return SPELLINGS.find(([pattern]) => pattern.test(type))?.[1] ?? asColumnType(type.replace(/INT\(\d+\)$/, "INT"));
}
