import { statedTables as fromWholeTables } from "../../src/advisor/tables/stated-tables.ts";
import { PLAIN_TABLE } from "../../src/advisor/tables/tables.ts";

export const statedTables = (tables) =>
  fromWholeTables(
    "stated statistics",
    tables.map((table) => ({ ...PLAIN_TABLE, ...table })),
  );
