import type { Duck } from "../../common/duckdb.ts";
import type { ShardKeyFigures } from "../../record/extraction.ts";
import { GROUP_KINDS, type Group, sourceFilter } from "./groups.ts";
import { TABLE_COUNT, TABLE_NUMBERS } from "./schema.ts";

const SHARD_KEYS = ["item", "seller", "activity", "custom"] as const;
export type ShardKeyName = (typeof SHARD_KEYS)[number];

/** A super seller's rows are spread over this many keys. */
const SUFFIXES = 16;

export const SUPER_SELLER_RULE = `a seller with more than 1/${2 * TABLE_COUNT} of all rows, which is half of what one table holds when rows are distributed evenly`;

export interface SuperSeller {
  id: string;
  rows: number;
}

/** Largest first. */
export async function findSuperSellers(duck: Duck, signal: AbortSignal): Promise<SuperSeller[]> {
  const found = await duck.rows(
    `SELECT seller_id, count(*) AS row_count FROM enrolments GROUP BY seller_id
      HAVING row_count * ${2 * TABLE_COUNT} > (SELECT count(*) FROM enrolments) ORDER BY row_count DESC, seller_id`,
    signal,
  );
  return found.map(([id, rows]) => ({ id: String(id), rows: Number(rows) }));
}

/** A seller's custom keys, each with the table that holds all its rows. `shardingSql` is the same rule for a row. */
export function customKeys(seller: bigint, superSellers: readonly SuperSeller[]): { key: string; table: number }[] {
  const table = (suffix: number) => Number((seller + BigInt(suffix)) % BigInt(TABLE_COUNT));
  if (!superSellers.some(({ id }) => id === String(seller))) return [{ key: String(seller), table: table(0) }];
  return Array.from({ length: SUFFIXES }, (_, suffix) => ({ key: `${seller}_${suffix}`, table: table(suffix) }));
}

export interface ShardingSql {
  tableNumber: Record<ShardKeyName, string>;
  customKey: string;
}

/** DuckDB expressions over an enrolment. */
export function shardingSql(superSellers: readonly SuperSeller[]): ShardingSql {
  const listed = superSellers.length > 0 ? `seller_id IN (${superSellers.map(({ id }) => id).join(", ")})` : "false";
  const suffix = `CASE WHEN ${listed} THEN item_id % ${SUFFIXES} END`;
  return {
    tableNumber: {
      item: `item_id % ${TABLE_COUNT}`,
      seller: `seller_id % ${TABLE_COUNT}`,
      activity: `activity_id % ${TABLE_COUNT}`,
      custom: `(seller_id + coalesce(${suffix}, 0)) % ${TABLE_COUNT}`,
    },
    customKey: `concat_ws('_', seller_id, ${suffix})`,
  };
}

export async function compareShardKeys(
  duck: Duck,
  { tableNumber }: ShardingSql,
  groups: readonly Group[],
  signal: AbortSignal,
): Promise<ShardKeyFigures[]> {
  const compared: ShardKeyFigures[] = [];
  for (const key of SHARD_KEYS) {
    await duck.run(
      `CREATE OR REPLACE TABLE placement AS
        SELECT promotion_id, activity_id, seller_id, ${tableNumber[key]} AS table_number, count(*) AS row_count
        FROM enrolments JOIN activities ON activities.id = activity_id GROUP BY ALL`,
      signal,
    );
    const figure = async (sql: string) => Number((await duck.rows(sql, signal))[0]?.[0]);
    const touched = "SELECT count(DISTINCT table_number) AS touched FROM placement";
    const counts = await duck.rows("SELECT table_number, sum(row_count) FROM placement GROUP BY ALL", signal);
    const figures: ShardKeyFigures = {
      key,
      rowsPerTable: TABLE_NUMBERS.map((table) => Number(counts.find(([number]) => number === String(table))?.[1] ?? 0)),
      tablesTouched: {},
      meanTablesTouched: {},
    };
    for (const group of groups) {
      figures.tablesTouched[group.name] = await figure(`${touched} WHERE ${sourceFilter(group)}`);
    }
    for (const kind of GROUP_KINDS) {
      figures.meanTablesTouched[kind] = await figure(`SELECT avg(touched) FROM (${touched} GROUP BY ${kind}_id)`);
    }
    compared.push(figures);
  }
  return compared;
}
