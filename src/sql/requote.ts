import { tokenize } from "./tokens.ts";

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
  let written = "";
  let position = 0;
  for (const { kind, text, start, end } of tokenize(sql)) {
    const source = sql.slice(start, end);
    // What is never closed stays as it is, for the engine to refuse.
    const closed = source.split(source.charAt(0)).length % 2 === 1;
    if (!closed || (kind !== "quoted-name" && kind !== "string")) continue;
    written += sql.slice(position, start);
    written += kind === "string" ? dialect.string(text.slice(1, -1).replaceAll("''", "'")) : dialect.identifier(text);
    position = end;
  }
  written += sql.slice(position);
  return dialect.translate?.(written, keysAsWritten) ?? written;
}
