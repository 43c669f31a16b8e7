import type { Chunk } from "../chunks.ts";
import { julianDay } from "../schema.ts";
import { KEYS_PER_GROUP, type KeyCounts, keyCounts, MEAN_LINES_PER_TICKET } from "../sizes.ts";
import { HOT_CUSTOMER_KEY, HOT_ITEM_KEY, type RetailSpec } from "../spec.ts";
import { type Columns, extend, sequence } from "./query.ts";
import { constantFor, elementAt, Random } from "./random.ts";

const FEWEST_LINES = 8;
const MOST_LINES = 16;
const SALES_YEARS = [1998, 1999, 2000, 2001, 2002];
/** The relative number of tickets on a day of each season. */
const DAILY = { quiet: 87, autumn: 200, holiday: 302 };
/** The percentage of tickets in each hour from 08:00. */
const HOURLY_PERCENT = [4, 8, 12, 7, 8, 9, 12, 4, 4, 12, 8, 8, 4];

/** A year's sales fall 1 to 366 days after its 1 January. Outside leap years, day 60 has none. */
function soldDateSteps(random: Random): Columns[] {
  const [autumnDays, holidayDays] = [92, 61];
  const autumnEnd = autumnDays * DAILY.autumn;
  const holidayEnd = autumnEnd + holidayDays * DAILY.holiday;
  const newYears = SALES_YEARS.map((year) => julianDay(`${year}-01-01`));
  return [
    { year_index: random.below("year", SALES_YEARS.length) },
    { leap_days: `(year_index = ${SALES_YEARS.indexOf(2000)})::INTEGER` },
    { season_draw: random.below("day", `${holidayEnd} + (212 + leap_days) * ${DAILY.quiet}`) },
    { quiet_day: `1 + (season_draw - ${holidayEnd}) // ${DAILY.quiet}` },
    {
      sold_date_sk: `${elementAt(newYears, "year_index")} + CASE
        WHEN season_draw < ${autumnEnd} THEN 214 + season_draw // ${DAILY.autumn}
        WHEN season_draw < ${holidayEnd} THEN ${214 + autumnDays} + (season_draw - ${autumnEnd}) // ${DAILY.holiday}
        WHEN quiet_day < 60 THEN quiet_day
        ELSE quiet_day + 1 - leap_days END`,
    },
  ];
}

/** Keys that a sale draws once per ticket, and a return draws afresh. */
export function visitKeys(random: Random, keys: KeyCounts): Columns {
  // Only the first revision of each store sells.
  const storeGroup = random.below("store group", keys.stores / KEYS_PER_GROUP);
  return {
    cdemo_sk: random.between("cdemo", 1, keys.customerDemographics),
    hdemo_sk: random.between("hdemo", 1, keys.householdDemographics),
    addr_sk: random.between("address", 1, keys.addresses),
    store_sk: `${KEYS_PER_GROUP} * ${storeGroup} + ${random.pick("store", [1, 2, 4])}`,
  };
}

function customerKey(random: Random, customers: number, hotShare = 0): string {
  if (!hotShare) return random.between("customer", 1, customers);
  const other = random.between("customer", HOT_CUSTOMER_KEY + 1, customers);
  return `CASE WHEN ${random.chance("hot customer", hotShare)} THEN ${HOT_CUSTOMER_KEY} ELSE ${other} END`;
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/** Products are numbered from 0. The hot item's product is left out of the cycle, so no ticket gets it twice. */
function productCycle({ scale, skew }: RetailSpec) {
  const first = skew?.item ? 1 : 0;
  return { first, length: keyCounts(scale).items / 2 - first };
}

/** A row for each sales line of a chunk, in order, with its ticket's columns and its own `line` generator. */
export function ticketLines(spec: RetailSpec, chunk: Chunk): { query: string; line: Random } {
  const keys = keyCounts(spec.scale);
  // Each chunk has random generators of its own, which keeps counters within 32 bits at any scale.
  const ticket = new Random("ticket", spec.seed, chunk.first);
  const line = new Random("line", spec.seed, chunk.first);
  const hours = HOURLY_PERCENT.flatMap((percent, index) => Array<number>(percent).fill(8 + index));
  const hasHotItem = ticket.chance("hot item", (spec.skew?.item ?? 0) * MEAN_LINES_PER_TICKET);
  const query = extend(
    sequence("ticket_number", chunk),
    ...ticket.seedSteps(`ticket_number - ${chunk.first}`),
    ...soldDateSteps(ticket),
    {
      line_count: ticket.between("lines", FEWEST_LINES, MOST_LINES),
      sold_time_sk: `${ticket.pick("hour", hours)} * 3600 + ${ticket.below("second", 3600)}`,
      customer_sk: customerKey(ticket, keys.customers, spec.skew?.customer),
      ...visitKeys(ticket, keys),
      cycle_start: ticket.below("first product", productCycle(spec).length),
      // The sold date selects the revision of a product that has two, or three.
      key_of_two: `2 + (sold_date_sk >= ${julianDay("2001-01-01")})::BIGINT`,
      key_of_three: `4 + (sold_date_sk >= ${julianDay("2000-01-02")})::BIGINT
        + (sold_date_sk >= ${julianDay("2002-01-01")})::BIGINT`,
    },
    { hot_line: `CASE WHEN ${hasHotItem} THEN ${ticket.below("hot line", "line_count")} END` },
    { line_index: "unnest(range(line_count))" },
    ...line.seedSteps(`(ticket_number - ${chunk.first}) * ${MOST_LINES} + line_index`),
  );
  return { query, line };
}

/**
 * Adds `item_sk`. A ticket takes a run of one fixed, shuffled cycle of all products, so its items are distinct.
 * The shuffle is three one-to-one maps in a row, and needs no table: a stride, a scramble within blocks, a stride.
 */
export function itemSteps(spec: RetailSpec): Columns[] {
  const { first, length } = productCycle(spec);
  const stride = (position: string, name: string) => {
    let step = constantFor(spec.seed, name) % length;
    while (greatestCommonDivisor(step, length) !== 1) step++;
    return `((${position}) * ${step} + ${constantFor(spec.seed, name, "offset") % length}) % ${length}`;
  };
  const blockBits = length.toString(2).length >> 1;
  const wholeBlocks = (length >> blockBits) << blockBits;
  const scramble = `(((strided >> ${blockBits}) * ${0x2545_f491}) >> 13) & ${2 ** blockBits - 1}`;
  const key = `${KEYS_PER_GROUP} * product_group
    + CASE product - 3 * product_group WHEN 0 THEN 1 WHEN 1 THEN key_of_two ELSE key_of_three END`;
  return [
    { strided: stride("cycle_start + line_index", "first stride") },
    { scrambled: `xor(strided, (${scramble}) * (strided < ${wholeBlocks})::BIGINT)` },
    { product: `${first} + ${stride("scrambled", "second stride")}` },
    { product_group: "product // 3" },
    { item_sk: spec.skew?.item ? `CASE WHEN line_index = hot_line THEN ${HOT_ITEM_KEY} ELSE ${key} END` : key },
  ];
}
