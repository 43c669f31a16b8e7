import { CALENDAR_DAYS, type RetailTable } from "./schema.ts";
import { type FileFormat, MAX_SCALE, validateScale } from "./spec.ts";

export const MEAN_LINES_PER_TICKET = 12;
export const RETURNED_PERCENT = 10;
/** Items and stores come in groups of six keys: three things, with one, two and three revisions. */
export const KEYS_PER_GROUP = 6;

/** TPC-DS's counts hold at the scales from 1 to 1000. The values at both ends are our own. */
const ANCHOR_SCALES = [0, 1, 10, 100, 1000, MAX_SCALE];

/** Straight lines between anchors never dip, and need no `log` or `pow`, whose last bit can vary by machine. */
function interpolate(scale: number, counts: number[], step = 1): number {
  const upper = ANCHOR_SCALES.findIndex((anchor) => anchor >= scale);
  const [fromScale = 0, toScale = 0] = ANCHOR_SCALES.slice(upper - 1);
  const [from = 0, to = 0] = counts.slice(upper - 1);
  return step * Math.round((from + ((to - from) * (scale - fromScale)) / (toScale - fromScale)) / step);
}

export type KeyCounts = ReturnType<typeof keyCounts>;

/** How many keys of each kind there are. Every key runs from 1 to its count. */
export function keyCounts(scale: number) {
  return {
    tickets: Math.max(1, Math.round(scale * 240_000)),
    // 36 keys are 18 products: enough for the longest ticket beside the hot item.
    items: Math.max(36, interpolate(scale, [0, 18_000, 102_000, 204_000, 300_000, 504_000], KEYS_PER_GROUP)),
    customers: Math.max(20, interpolate(scale, [0, 100_000, 500_000, 2e6, 12e6, 100e6])),
    addresses: Math.max(10, interpolate(scale, [0, 50_000, 250_000, 1e6, 6e6, 50e6])),
    stores: interpolate(scale, [12, 12, 102, 402, 1002, 1902], KEYS_PER_GROUP),
    reasons: interpolate(scale, [35, 35, 45, 55, 65, 75]),
    promotions: interpolate(scale, [300, 300, 500, 1000, 1500, 2500]),
    customerDemographics: 1_920_800,
    householdDemographics: 7200,
  };
}

/** What a table is generated from: tickets for the fact tables, rows for the rest. */
export function unitCount(table: RetailTable, scale: number): number {
  const keys = keyCounts(scale);
  return {
    store_sales: keys.tickets,
    store_returns: keys.tickets,
    item: keys.items,
    customer: keys.customers,
    store: keys.stores,
    date_dim: CALENDAR_DAYS[1] - CALENDAR_DAYS[0] + 1,
    reason: keys.reasons,
  }[table];
}

const ROWS_PER_UNIT: Partial<Record<RetailTable, number>> = {
  store_sales: MEAN_LINES_PER_TICKET,
  store_returns: (MEAN_LINES_PER_TICKET * RETURNED_PERCENT) / 100,
};

/** A little above what scale 1 takes, as keys get longer with scale. */
const BYTES_PER_ROW: Record<RetailTable, Record<FileFormat, number>> = {
  store_sales: { parquet: 52, csv: 145 },
  store_returns: { parquet: 66, csv: 125 },
  item: { parquet: 110, csv: 290 },
  customer: { parquet: 70, csv: 140 },
  store: { parquet: 200, csv: 280 },
  date_dim: { parquet: 28, csv: 145 },
  reason: { parquet: 30, csv: 45 },
};
const BYTES_OF_METADATA = 4000;

/** Rows are exact for dimensions and expected values for the fact tables. */
export function estimateSize(
  table: RetailTable,
  scale: number,
  format: FileFormat = "parquet",
): { rows: number; bytes: number } {
  validateScale(scale);
  const rows = Math.round(unitCount(table, scale) * (ROWS_PER_UNIT[table] ?? 1));
  return { rows, bytes: rows * BYTES_PER_ROW[table][format] + BYTES_OF_METADATA };
}
