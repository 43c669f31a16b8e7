import type { TableLayout } from "../common/table.ts";
import type { Login } from "./connecting/sign-in.ts";

/** As a host, a user or a password these give nothing away, and plans, settings and messages use them as words. */
const ORDINARY_WORD =
  /^(root|admin|default|user|password|test|system|internal|normal|public|localhost|starrocks|doris|fe|be|cn|spark|postgres|postgresql|mysql|mariadb)$/i;

const PASSWORD = "<password>";

/** `Cluster.privateText` for the user's server: its user and password, beside hosts and whatever else is given. */
export function privateTextOf({ user, password }: Login, others: [string, string][]): Map<string, string> {
  const entries: [string, string][] = [...others, [user, "<user>"], [password, PASSWORD]];
  return new Map(entries.filter(([text]) => text && !ORDINARY_WORD.test(text)));
}

/** A user, database or host called like a table or a column must not remove that name from the plans. */
export function spareSchemaNames(privateText: Map<string, string>, tables: TableLayout[]): void {
  for (const { name } of tables.flatMap((table) => [table, ...table.columns])) {
    // Some engines store names in lower case.
    for (const spelling of [name, name.toLowerCase()]) {
      if (privateText.get(spelling) !== PASSWORD) privateText.delete(spelling);
    }
  }
}
