import { findByName } from "../../common/suggest.ts";
import type { TableDefinition } from "../../engines/definition.ts";
import { tokenize } from "../../sql/tokens.ts";

export type Column = TableDefinition["columns"][number];

/** A key of a join or aggregate, traced to a stored column. */
export interface Key {
  text: string;
  column: Column | undefined;
  /** `cast` and `function` wrap the column, and so hide its buckets. */
  form: "plain" | "cast" | "function";
}

/** `text` is an expression as a plan prints it; `columns` are those it may refer to. */
export function traceKey(text: string, columns: readonly Column[]): Key {
  const bare = text.replaceAll("`", "");
  const plain = findByName(columns, bare) ?? findByName(columns, bare.replace(/^(\w+\.)+/, ""));
  if (plain) return { text, column: plain, form: "plain" };
  const cast = bare.match(/^(?:\w+_)?cast\((.*) as .*\)$/i)?.[1];
  if (cast !== undefined) return { text, column: traceKey(cast, columns).column, form: "cast" };
  const [column] = tokenize(text).flatMap((token) => findByName(columns, token.text) ?? []);
  return { text, column, form: "function" };
}

/** Where `column` stands among the keys as itself, or -1. */
export const placeOf = (column: string, keys: readonly Key[]): number =>
  keys.findIndex((key) => key.form === "plain" && key.column?.name.toLowerCase() === column.toLowerCase());
