import { extend, sequence } from "../../../datagen/sql/query.ts";
import { elementAt, Random } from "../../../datagen/sql/random.ts";
import { type Copy, TABLE_COUNT } from "./schema.ts";
import type { DataSpec } from "./spec.ts";

/** The promotion that runs in each twentieth of the year. Its rows get neighbouring ids: it is dense. */
const CALENDAR = [1, 1, 2, 2, 2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 5, 6, 7, 7];
/** Runs all year and gets one row in a thousand: it is sparse. */
export const STANDING_PROMOTION = 8;
/** Each edge case has a promotion and sellers of its own, so that no other group spans its ids. */
export const EDGE_PROMOTIONS = { sparseExample: 9, singleRow: 10, hugeIds: 11, empty: 12 };
const PROMOTIONS = 12;
const ACTIVITIES_PER_PROMOTION = 20;

/** A promotion's first activity, which gets half of its rows. */
export const mainActivity = (promotion: number): number => (promotion - 1) * ACTIVITIES_PER_PROMOTION + 1;

export const SPARSE_EXAMPLE = { seller: 1, rows: 200, firstId: 1_000, lastId: 10_000_000 };
const SINGLE_ROW_SELLER = 2;
const HUGE_IDS = { firstSeller: 3, sellers: 3, rows: 240, after: 2n ** 53n };
const FIRST_ORDINARY_SELLER = HUGE_IDS.firstSeller + HUGE_IDS.sellers;
/** Other rows skip the multiples of this, which leaves the sparse example its ids at any size. */
const RESERVED_IDS = 1_000;

const ITEM_IDS_PER_SELLER = 2 ** 24;
const SECONDS_A_DAY = 86_400;

const ordinarySellers = (rows: number) => Math.max(100, Math.round(rows / 2_000));

/** `n` is a row's place in time. `item` counts within the seller. */
const placed = (query: string, columns: Record<"activity" | "seller" | "item", string | number>, id = "NULL, 0") =>
  `SELECT n, ${columns.activity}, ${columns.seller}, ${columns.item}, ${id} FROM (${query})`;

function ordinaryRows(count: number, { rows, seed }: DataSpec): string {
  const random = new Random("place", seed);
  const sellers = ordinarySellers(rows);
  const drawn = extend(sequence("n", { first: 0, count }), ...random.seedSteps("n"), {
    promotion: `CASE WHEN ${random.chance("standing", 0.001)} THEN ${STANDING_PROMOTION}
      ELSE ${elementAt(CALENDAR, `n * ${CALENDAR.length} // ${count}`)} END`,
    giant: random.chance("giant", rows / 3 / count),
  });
  const lesserOfTwo = `least(${random.below("seller", sellers - 1)}, ${random.below("other seller", sellers - 1)})`;
  return placed(drawn, {
    activity: `(promotion - 1) * ${ACTIVITIES_PER_PROMOTION}
      + CASE WHEN ${random.chance("main", 0.5)} THEN 1 ELSE ${random.between("activity", 2, ACTIVITIES_PER_PROMOTION)} END`,
    seller: `${FIRST_ORDINARY_SELLER} + CASE WHEN giant THEN 0 ELSE 1 + ${lesserOfTwo} END`,
    item: random.below("item", "CASE WHEN giant THEN 500000 ELSE 5000 END"),
  });
}

/** As in the published example, the rows are in one table: they have one seller, and items a table count apart. */
function sparseExampleRows(first: number): string {
  const { seller, rows, firstId, lastId } = SPARSE_EXAMPLE;
  const id = `${firstId} + (n - ${first}) * ${(lastId - firstId) / RESERVED_IDS} // ${rows - 1} * ${RESERVED_IDS}`;
  const columns = {
    activity: mainActivity(EDGE_PROMOTIONS.sparseExample),
    seller,
    item: `(n - ${first}) * ${TABLE_COUNT}`,
  };
  return placed(sequence("n", { first, count: rows }), columns, `${id}, NULL`);
}

function hugeIdRows(first: number): string {
  const columns = {
    activity: `${mainActivity(EDGE_PROMOTIONS.hugeIds)} + n // ${TABLE_COUNT} % 2`,
    seller: `${HUGE_IDS.firstSeller} + n % ${HUGE_IDS.sellers}`,
    item: `n - ${first}`,
  };
  return placed(sequence("n", { first, count: HUGE_IDS.rows }), columns, `NULL, ${HUGE_IDS.after}`);
}

function enrolments(spec: DataSpec): string {
  const ordinary = spec.rows - SPARSE_EXAMPLE.rows - HUGE_IDS.rows - 1;
  const parts = [
    ordinaryRows(ordinary, spec),
    sparseExampleRows(ordinary),
    hugeIdRows(ordinary + SPARSE_EXAMPLE.rows),
    placed(sequence("n", { first: spec.rows - 1, count: 1 }), {
      activity: mainActivity(EDGE_PROMOTIONS.singleRow),
      seller: SINGLE_ROW_SELLER,
      item: 0,
    }),
  ];
  const all = `FROM (${parts.join(" UNION ALL ")}) AS parts (n, activity_id, seller_id, item, fixed_id, ids_after)`;
  const random = new Random("offer", spec.seed);
  const created = `TIMESTAMP '2025-01-01' + to_seconds(n * ${365 * SECONDS_A_DAY} // ${spec.rows})`;
  return `SELECT n, fixed_id, ids_after, activity_id, seller_id, seller_id * ${ITEM_IDS_PER_SELLER} + item AS item_id,
      (${random.between("price", 100, 99_999)}::DECIMAL(9,0) * 0.01)::DECIMAL(9,2) AS price,
      ${random.between("quantity", 1, 5_000)} AS quantity, ${random.between("limit", 1, 10)} AS buyer_limit,
      ${created} AS created_at, created_at + to_seconds(${random.below("updated", 7 * SECONDS_A_DAY)}) AS updated_at
    FROM (${extend(all, ...random.seedSteps("n"))})`;
}

/** DuckDB statements that make the source tables. The enrolments have no ids until they are sharded. */
export function sourceStatements(spec: DataSpec): string[] {
  const named = (noun: string, count: number) =>
    extend(sequence("id", { first: 1, count }), { name: `'${noun} ' || id` });
  const activities = extend(named("Activity", PROMOTIONS * ACTIVITIES_PER_PROMOTION), {
    promotion_id: `1 + (id - 1) // ${ACTIVITIES_PER_PROMOTION}`,
  });
  return [
    `CREATE TABLE promotions AS ${named("Promotion", PROMOTIONS)}`,
    `CREATE TABLE activities AS ${activities}`,
    `CREATE TABLE sellers AS ${named("Seller", FIRST_ORDINARY_SELLER - 1 + ordinarySellers(spec.rows))}`,
    `CREATE TABLE enrolments AS ${enrolments(spec)}`,
  ];
}

/** Gives each row its table and an id, counted up within that table as an auto-increment column does. */
export function copyStatement(copy: Copy, tableNumber: string, shardKey: string): string {
  const rows = extend(
    "FROM enrolments",
    { table_number: tableNumber, shard_key: shardKey },
    { place: "row_number() OVER (PARTITION BY table_number, ids_after ORDER BY n)" },
    { id: `coalesce(fixed_id, ids_after + place + (place - 1) // ${RESERVED_IDS - 1})` },
  );
  return `CREATE TABLE ${copy}_copy AS SELECT * EXCLUDE (n, fixed_id, ids_after, place) FROM (${rows})
    ORDER BY table_number, id`;
}
