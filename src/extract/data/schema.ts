import type { Column } from "../../common/table.ts";

export const TABLE_COUNT = 16;
export const TABLE_NUMBERS = Array.from({ length: TABLE_COUNT }, (_, table) => table);

/** The enrolments are loaded twice. Each table numbers its own rows, so a row's id differs between the copies. */
export const COPIES = ["item", "custom"] as const;
export type Copy = (typeof COPIES)[number];

export const enrolmentTable = (copy: Copy, table: number): string =>
  `enrolments_${copy}_${String(table).padStart(2, "0")}`;

/** No two indexes of a table begin with the same column. */
export const indexName = (table: string, firstColumn: string): string => `${table}_by_${firstColumn}`;

const ID: Column = { name: "id", type: "BIGINT" };
const NAME: Column = { name: "name", type: "VARCHAR" };

/** What every strategy fetches. The id comes first. */
export const ENROLMENT_COLUMNS: Column[] = [
  ID,
  { name: "activity_id", type: "BIGINT" },
  { name: "seller_id", type: "BIGINT" },
  { name: "item_id", type: "BIGINT" },
  { name: "price", type: "DECIMAL(9,2)" },
  { name: "quantity", type: "INTEGER" },
  { name: "buyer_limit", type: "INTEGER" },
  { name: "created_at", type: "TIMESTAMP" },
  { name: "updated_at", type: "TIMESTAMP" },
];

/** Its primary key is `id`. */
export interface IndexedTable {
  name: string;
  columns: Column[];
  indexes: [string, ...string[]][];
  /** Where its rows are in the source: what follows `FROM`. */
  source: string;
}

const SHARDED: Record<Copy, Pick<IndexedTable, "columns" | "indexes">> = {
  item: {
    columns: ENROLMENT_COLUMNS,
    indexes: [
      ["activity_id", "id"],
      ["seller_id", "id"],
    ],
  },
  custom: {
    columns: [...ENROLMENT_COLUMNS, { name: "shard_key", type: "VARCHAR" }],
    indexes: [
      ["activity_id", "seller_id", "shard_key", "id"],
      ["seller_id", "shard_key", "id"],
    ],
  },
};

export const STORED_TABLES: IndexedTable[] = [
  { name: "promotions", columns: [ID, NAME], indexes: [], source: "promotions" },
  {
    name: "activities",
    columns: [ID, { name: "promotion_id", type: "BIGINT" }, NAME],
    indexes: [["promotion_id", "id"]],
    source: "activities",
  },
  { name: "sellers", columns: [ID, NAME], indexes: [], source: "sellers" },
  ...COPIES.flatMap((copy) =>
    TABLE_NUMBERS.map((table) => ({
      name: enrolmentTable(copy, table),
      ...SHARDED[copy],
      source: `${copy}_copy WHERE table_number = ${table}`,
    })),
  ),
];
