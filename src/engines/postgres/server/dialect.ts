import { quoteIdentifier, quoteString } from "../../../common/duckdb.ts";
import type { RowDialect } from "../../row-store.ts";

export const POSTGRES_SCHEMES = ["postgres", "postgresql"];

const TYPES: Record<string, string> = {
  TINYINT: "SMALLINT",
  FLOAT: "REAL",
  DOUBLE: "DOUBLE PRECISION",
  VARCHAR: 'VARCHAR(255) COLLATE "C"',
};

/** Every connection sets `standard_conforming_strings`, so a backslash is only itself. */
export const dialect: RowDialect = {
  identifier: quoteIdentifier,
  string: quoteString,
  type: (type) => TYPES[type] ?? type,
  parameter: (position) => `$${position}`,
  tableOptions: "",
};
