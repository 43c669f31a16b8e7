import { dialect as quoting } from "../mysql-protocol/quoting.ts";
import type { RowDialect } from "../row-store.ts";

export const MARIADB_SCHEMES = ["mariadb", "mysql"];

/** Its own `TIMESTAMP` has a time zone and ends in 2038. */
const TYPES: Record<string, string> = { VARCHAR: "VARCHAR(255)", TIMESTAMP: "DATETIME" };

/** Every connection sets `sql_mode`, so a backslash escapes. */
export const dialect: RowDialect = {
  ...quoting,
  type: (type) => TYPES[type] ?? type,
  parameter: () => "?",
  tableOptions: " ENGINE=InnoDB",
};
