import { z } from "zod";
import { InputError } from "../common/errors.ts";
import { parseBoundedJson } from "../common/json.ts";
import { isSameList } from "../common/lists.ts";
import { readTextFile } from "../common/text-file.ts";
import { type TableName, tableName } from "../engines/ddl/declared.ts";

/** Names are in lower case. */
export interface ChangedTable extends TableName {
  /** With none, every read of the table counts. */
  keys: string[];
}

export const MAX_ADVICE_BYTES = 200_000_000;

const bare = (name: string) =>
  name
    .trim()
    .replace(/^([`"])(.*)\1$/, "$2")
    .toLowerCase();

function changedTable(qualified: string, keys: readonly string[]): ChangedTable {
  return { ...tableName(qualified.split(".").map(bare)), keys: [...new Set(keys.map(bare))] };
}

export const tableLabel = ({ catalog, database, name }: ChangedTable): string =>
  [catalog, database, name].filter(Boolean).join(".");

/** Reads `[[CATALOG.]DB.]NAME[:KEY,…]`. */
export function parseChangedTable(text: string): ChangedTable {
  const [name = "", keys, ...extra] = text.split(":");
  const table = changedTable(name, keys?.split(",") ?? []);
  if (extra.length > 0 || name.includes(",") || [...name.split(".").map(bare), ...table.keys].includes("")) {
    throw new InputError(
      `Cannot read --table ${text}. Write one table for each, as in orders or shop.orders:user_id,day.`,
    );
  }
  return table;
}

const columns = z.array(z.string());
const partition = z.object({ column: z.string(), by: z.string().optional() }).nullish();
const recommendation = z.object({
  table: z.string(),
  key: columns,
  today: z.object({ key: columns, sort: columns, partition }),
  arrangement: z.object({ sort: columns.default([]), partition }),
});
const adviceFile = z.object({ recommendations: z.array(recommendation) });

/** The old columns count with the new, or the reads that lost them would be missing from the total. */
function advisedTable({ table, key, today, arrangement }: z.output<typeof recommendation>): ChangedTable {
  const sorts = isSameList(today.sort, arrangement.sort) ? [] : [...arrangement.sort, ...today.sort];
  // Advice of version 0.1.0 keeps the partitions, and does not list today's.
  const keepsPartitions = today.partition === undefined || today.partition?.by === arrangement.partition?.by;
  const partitions = keepsPartitions || !arrangement.partition ? [] : [arrangement.partition.column];
  // A dot may be in the name itself, or follow a database.
  const { keys } = changedTable(table, [...key, ...today.key, ...sorts, ...partitions]);
  return { name: table.toLowerCase(), database: null, keys };
}

export function advisedTables(path: string): ChangedTable[] {
  const text = readTextFile(path, MAX_ADVICE_BYTES);
  let advice: z.output<typeof adviceFile>;
  try {
    advice = adviceFile.parse(parseBoundedJson(text));
  } catch {
    throw new InputError(`${path} is not advice. Give the advice.json that layoutbench advise wrote.`);
  }
  if (advice.recommendations.length === 0) {
    throw new InputError(`${path} advises no change. Name the tables that you changed with --table.`);
  }
  return advice.recommendations.map(advisedTable);
}
