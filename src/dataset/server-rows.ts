import { InputError } from "../common/errors.ts";
import type { Column } from "../common/table.ts";
import type { Dialect } from "../engines/engine.ts";
import { isSymbol, tokenize } from "../sql/tokens.ts";
import { type Sample, sampleFilter } from "./sample.ts";

/** Which rows of a table on the user's cluster are laid out. */
export interface Origin {
  /** The parts of `[catalog.]database.table`. */
  from: string[];
  columns: Column[];
  /** Absent for a table that is taken whole. */
  sample?: Sample;
}

/** A table that is known to come from the cluster. */
export type OnServer<Table> = Table & { origin: Origin };

/** Reads `[catalog.]database.table`, where a part may stand in backquotes or double quotes. */
export function parseTableName(text: string): string[] {
  const tokens = tokenize(text);
  const parts = tokens.filter((_, index) => index % 2 === 0);
  const wellFormed =
    tokens.length % 2 === 1 &&
    tokens.map(({ start, end }) => text.slice(start, end)).join("") === text.trim() &&
    tokens.every((token, index) => (index % 2 ? isSymbol(token, ".") : ["word", "quoted-name"].includes(token.kind)));
  // With a slash, Spark would read files by their path, and the run would store it.
  if (wellFormed && parts.length >= 2 && parts.every((part) => /^[^/]+$/.test(part.text))) {
    return parts.map((part) => part.text);
  }
  throw new InputError(
    `"${text}" is not a table's full name. Write database.table or catalog.database.table, with backquotes around a part that holds more than letters, digits and _.`,
  );
}

/** The only SQL that reads the source's rows. `rename` gives a column another name. */
export function originSql(origin: Origin, dialect: Dialect, rename?: (name: string, index: number) => string): string {
  const { identifier, textType = "STRING" } = dialect.catalog ?? dialect;
  const textOf = (column: string) => `rtrim(CAST(${column} AS ${textType}))`;
  const columns = origin.columns.map(({ name }, index) =>
    rename ? `${identifier(name)} AS ${identifier(rename(name, index))}` : identifier(name),
  );
  const filter = origin.sample ? sampleFilter(origin.columns, origin.sample, identifier, textOf) : "";
  return `SELECT ${columns.join(", ")}\nFROM ${origin.from.map(identifier).join(".")}${filter}`;
}
