import { z } from "zod";
import { InputError } from "../../common/errors.ts";
import { readTextFile } from "../../common/text-file.ts";

/** Names are in lower case. */
export interface ChangedTable {
  name: string;
  database: string | null;
  /** With none, every read of the table counts. */
  keys: string[];
}

const MAX_ADVICE_BYTES = 200_000_000;

const bare = (name: string) =>
  name
    .trim()
    .replace(/^([`"])(.*)\1$/, "$2")
    .toLowerCase();

function changedTable(qualified: string, keys: readonly string[]): ChangedTable {
  const parts = qualified.split(".").map(bare);
  return { name: parts.at(-1) ?? "", database: parts.at(-2) ?? null, keys: [...new Set(keys.map(bare))] };
}

export const tableLabel = ({ database, name }: ChangedTable): string => (database ? `${database}.${name}` : name);

/** Reads `[DB.]NAME[:KEY,…]`. */
export function parseChangedTable(text: string): ChangedTable {
  const [name = "", keys, ...extra] = text.split(":");
  const table = changedTable(name, keys?.split(",") ?? []);
  if (extra.length > 0 || name.includes(",") || [table.name, table.database, ...table.keys].includes("")) {
    throw new InputError(
      `Cannot read --table ${text}. Write one table for each, as in orders or shop.orders:user_id,day.`,
    );
  }
  return table;
}

const adviceFile = z.object({ recommendations: z.array(z.object({ table: z.string(), key: z.array(z.string()) })) });

export function advisedTables(path: string): ChangedTable[] {
  const text = readTextFile(path, MAX_ADVICE_BYTES);
  let advice: z.output<typeof adviceFile>;
  try {
    advice = adviceFile.parse(JSON.parse(text));
  } catch {
    throw new InputError(`${path} is not advice. Give the advice.json that layoutbench advise wrote.`);
  }
  if (advice.recommendations.length === 0) {
    throw new InputError(`${path} advises no change. Name the tables that you changed with --table.`);
  }
  return advice.recommendations.map(({ table, key }) => changedTable(table, key));
}
