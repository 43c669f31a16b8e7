import { rowStoreOf } from "../row-servers/row-store-of.ts";
import { dialect, MARIADB_SCHEMES } from "./dialect.ts";

const loadProduct = async () => (await import("./product.ts")).product;

export const mariadb = rowStoreOf(
  {
    name: "mariadb",
    summary: "MariaDB in a container or as installed; MariaDB or MySQL on your server",
    schemes: MARIADB_SCHEMES,
    dialect,
  },
  loadProduct,
);

/** The same adapter, but a run that asks for MySQL must not get MariaDB started in its place. */
export const mysql = rowStoreOf(
  {
    name: "mysql",
    summary: "MySQL on your server",
    schemes: MARIADB_SCHEMES,
    dialect,
    withoutUrl: {
      reason: "layoutbench does not start MySQL",
      fix: "Add --url mysql://user@host:3306, or use --engine mariadb.",
    },
  },
  loadProduct,
);
