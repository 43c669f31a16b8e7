import { Document, isMap, isScalar, isSeq, visit } from "yaml";
import { quoteIdentifier } from "../common/duckdb.ts";
import type { Guess, Key } from "./starter-guess.ts";

const BUCKETS = 8;
const YEAR = 366;

const COMMENTS: [path: string[], comment: string][] = [
  [
    ["dataset"],
    "Paths are relative to this file. To state types: orders: { path: orders.csv, types: { id: VARCHAR } }",
  ],
  [["queries"], "Guessed from the files. Put the queries that matter to you here, as sql or as file."],
  [["layouts"], "The first layout is the baseline. A table that a layout does not name keeps its source order."],
  [["layouts", "hashed"], "Rows with equal keys share a bucket. A list such as buckets: [4, 8, 16] tries each count."],
  [["layouts", "colocated"], "Equal keys of both tables share a node, so the join needs no shuffle."],
  [["layouts", "partitioned"], "A filter on this column reads only the partitions that it needs."],
];

function queries({ main, keys: [own, other], date }: Guess): Record<string, { sql: string }> {
  const table = quoteIdentifier(main.name);
  const lines: Record<string, string[]> = {};
  if (own) {
    const key = `a.${quoteIdentifier(own.column.name)}`;
    lines[other ? "join" : "per-key"] = [
      `SELECT ${key}, count(*) AS row_count`,
      `FROM ${table} a`,
      ...(other
        ? [`JOIN ${quoteIdentifier(other.table.name)} b ON ${key} = b.${quoteIdentifier(other.column.name)}`]
        : []),
      `GROUP BY ${key}`,
      "ORDER BY 2 DESC, 1",
      "LIMIT 10",
    ];
  }
  const count = ["SELECT count(*) AS row_count", `FROM ${table}`];
  if (date) lines.recent = [...count, `WHERE ${quoteIdentifier(date.column)} >= DATE '${date.recent}'`];
  if (!own && !date) lines.count = count;
  return Object.fromEntries(Object.entries(lines).map(([name, sql]) => [name, { sql: `${sql.join("\n")}\n` }]));
}

function hashed(keys: Key[]): object {
  const typesDiffer = keys.some(({ column }) => column.type !== keys[0]?.column.type);
  const layout = ({ column: { name, type } }: Key) => ({
    hash: [name],
    buckets: BUCKETS,
    ...(keys.length > 1 && { colocate: "joined" }),
    // Integers of different widths hash differently.
    ...(typesDiffer && type !== "BIGINT" && { columns: { [name]: `CAST(${quoteIdentifier(name)} AS BIGINT)` } }),
  });
  return { tables: Object.fromEntries(keys.map((key) => [key.table.name, layout(key)])) };
}

function layouts({ main, keys, date }: Guess): Record<string, object> {
  const all: Record<string, object> = { plain: {} };
  if (keys.length > 0) all[keys.length > 1 ? "colocated" : "hashed"] = hashed(keys);
  if (date) {
    // A stand-in such as 9999-12-31 would make thousands of years.
    const rule = date.days > 40 * YEAR ? { bounds: [date.middle] } : { by: date.days > 3 * YEAR ? "year" : "month" };
    all.partitioned = { tables: { [main.name]: { partition: { column: date.column, ...rule } } } };
  }
  return all;
}

/** The YAML library quotes the user's names, and none of them goes into a comment. */
export function starterText(files: Record<string, unknown>, guess: Guess): string {
  const description = `Layouts of ${guess.main.name}`;
  const scenario = { description, dataset: { files }, queries: queries(guess), layouts: layouts(guess) };
  const document = new Document(scenario, { aliasDuplicateObjects: false });
  document.commentBefore = " A starter scenario for layoutbench. The keys and queries are guesses: check them.";
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = true;
  });
  for (const [path, comment] of COMMENTS) {
    const parent = document.getIn(path.slice(0, -1));
    const key = isMap(parent) && parent.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key;
    if (isScalar(key)) Object.assign(key, { commentBefore: ` ${comment}`, spaceBefore: path.length === 1 });
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
