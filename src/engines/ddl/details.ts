import { formatList } from "../../common/format.ts";
import { wordOf } from "../../sql/tokens.ts";
import { readColumn } from "./columns.ts";
import { after, itemsOf, type Part, stringOf } from "./parts.ts";

/** What may follow a column's type, by what a sentence calls it. */
const ATTRIBUTES: [label: string, phrases: string[]][] = [
  ["NOT NULL on", ["NOT NULL"]],
  ["the defaults of", ["DEFAULT"]],
  ["AUTO_INCREMENT on", ["AUTO_INCREMENT"]],
  ["the expressions that generate", ["AS"]],
  ["the aggregate functions of", ["SUM", "MIN", "MAX", "REPLACE", "REPLACE_IF_NOT_NULL"]],
  ["the comments on", ["COMMENT"]],
];
const KEPT_PROPERTIES = ["replication_num", "colocate_with"];

/** The type as written, where a layout's type is not quite the same. Engines differ on a bare `DECIMAL`. */
function looseType([, ...rest]: Part[]): string | undefined {
  const word = wordOf(rest[1]) === "VARYING" ? "VARCHAR" : wordOf(rest[0]);
  if (word === "TIMESTAMP" && after(rest, "WITH TIME ZONE")) return "TIMESTAMPTZ";
  const size = rest.slice(1, 3).find(({ inner }) => inner)?.inner;
  const written = size ? `${word}(${size.map(({ text }) => text).join("")})` : word;
  return /CHAR.*\(|^(DECIMAL(V\d)?|NUMERIC|UUID|TIMESTAMPTZ)$/.test(written) ? written : undefined;
}

/** Phrases for what a statement declares and a layout does not keep. They name no value, as one may be a secret. */
export function detailsOf(items: Part[][], clauses: Part[]): string[] {
  const columns = items.filter((item) => readColumn(item)?.type);
  const listed = (label: string, names: string[]) => (names.length > 0 ? `${label} ${formatList(names)}` : []);
  const types = columns.flatMap((item) => (looseType(item) ? `${item[0]?.text} ${looseType(item)}` : []));
  const having = (phrases: string[]) =>
    columns.flatMap(([name, ...rest]) => (phrases.some((phrase) => after(rest, phrase)) ? (name?.text ?? []) : []));
  const properties = ["PROPERTIES", "TBLPROPERTIES", "OPTIONS"]
    .flatMap((word) => itemsOf(after(clauses, word)?.[0]))
    .flatMap(([key]) => (key ? stringOf(key) : []))
    .filter((name) => !KEPT_PROPERTIES.includes(name));
  return [
    listed("the exact types of", types),
    ...ATTRIBUTES.map(([label, phrases]) => listed(label, having(phrases))),
    items.some((item) => !readColumn(item)) ? "its indexes and constraints" : [],
    after(clauses, "ROLLUP") ? "its rollups" : [],
    after(clauses, "COMMENT") ? "its comment" : [],
    listed("the properties", properties),
  ].flat();
}
