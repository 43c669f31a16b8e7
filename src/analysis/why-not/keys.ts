import { findByName } from "../../common/suggest.ts";
import { tokenize } from "../../sql/tokens.ts";

/** With its type as the engine's plans spell it. */
export interface Column {
  name: string;
  type: string;
}

/** A key of a join or aggregate, traced to a stored column. */
export interface Key {
  text: string;
  column: Column | undefined;
  /** `cast` and `function` wrap the column, and so hide its buckets. */
  form: "plain" | "cast" | "function";
  /** Other columns that an earlier inner join has made equal to it. */
  equalTo?: string[];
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

const plainName = ({ form, column }: Key) => (form === "plain" ? column?.name.toLowerCase() : undefined);

/** After `a JOIN b ON a.x = b.y`, a plan may name either column, and buckets on the other serve just as well. */
export function withEqualColumns(key: Key, equalities: readonly Key[][]): Key {
  const names = new Set([plainName(key)].filter((name) => name !== undefined));
  const pairs = equalities.map((pair) => pair.flatMap((side) => plainName(side) ?? []));
  for (const name of names) {
    for (const other of pairs.filter((pair) => pair.includes(name)).flat()) names.add(other);
  }
  return { ...key, equalTo: [...names].slice(1) };
}

/** Where `column` stands among the keys, as itself or as a column equal to it, or -1. */
export function placeOf(column: string, keys: readonly Key[]): number {
  const name = column.toLowerCase();
  return keys.findIndex((key) => plainName(key) === name || key.equalTo?.includes(name));
}
