import { rowStoreOf } from "../row-servers/row-store-of.ts";
import { dialect, MARIADB_SCHEMES } from "./dialect.ts";

export const mariadb = rowStoreOf(
  {
    name: "mariadb",
    summary: "MariaDB in a container or as installed; MariaDB or MySQL on your server",
    schemes: MARIADB_SCHEMES,
    dialect,
  },
  async () => (await import("./product.ts")).product,
);
