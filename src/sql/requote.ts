import { quoteString } from "../common/duckdb.ts";
import { SqlText } from "./sql-text.ts";
import { withPlainSpaces } from "./tokens.ts";

/** The sort keys that need no `NULLS FIRST` or `NULLS LAST`, in lower case and without quotes: `id`, `o.id` or `1`. */
export type KeysAsWritten = readonly string[] | "all";

interface Quoting {
  identifier(name: string): string;
  string(text: string): string;
  translate?(sql: string, keysAsWritten?: KeysAsWritten): string;
}

/**
 * Standard SQL with its quoted names and strings as an engine spells them. Unchanged, `"Order Date"` would be a string
 * to most engines, and the backslash in `'a\b'` an escape.
 */
export function requote(sql: string, dialect: Quoting, keysAsWritten?: KeysAsWritten): string {
  const statement = new SqlText(withPlainSpaces(sql), { string: quoteString });
  const edits = statement.tokens.flatMap(({ kind, text, start, end }, index) => {
    if (kind !== "quoted-name" && kind !== "string") return [];
    // What is never closed stays as it is, for the engine to refuse.
    const quotes = sql.slice(start, end).split(sql.charAt(start)).length - 1;
    if (quotes % 2 === 1) return [];
    const quoted =
      kind === "string" ? dialect.string(text.slice(1, -1).replaceAll("''", "'")) : dialect.identifier(text);
    return { from: index, to: index + 1, text: quoted };
  });
  const written = statement.edited(edits);
  return dialect.translate?.(written, keysAsWritten) ?? written;
}
