export type RetailTable = "store_sales" | "store_returns" | "item" | "customer" | "store" | "date_dim" | "reason";

export interface RetailColumn {
  name: string;
  type: "INTEGER" | "BIGINT" | "VARCHAR" | "DATE" | `DECIMAL(${number},${number})`;
  /** For Julian day keys (…_date_sk) and DATE columns: the first and last day possible, as Julian day numbers */
  dayRange?: [number, number];
}

export const JULIAN_DAY_OF_1970 = 2_440_588;

export const julianDay = (isoDate: string): number => Date.parse(isoDate) / 86_400_000 + JULIAN_DAY_OF_1970;

const days = (first: string, last: string): [number, number] => [julianDay(first), julianDay(last)];

export const CALENDAR_DAYS = days("1900-01-02", "2100-01-01");
export const FIRST_SALE_DAYS = days("1993-01-10", "2003-01-08");
export const REVIEW_DAYS = days("2002-01-08", "2003-01-08");
export const CLOSING_DAYS = days("1998-01-01", "1999-05-15");
export const SHIPPING_LAG = 30;

export const columnsOf = (type: RetailColumn["type"]) => (names: string) =>
  names.split(/\s+/).map((name): RetailColumn => ({ name, type }));
export const integer = columnsOf("INTEGER");
export const text = columnsOf("VARCHAR");
export const money = columnsOf("DECIMAL(7,2)");
const dayKey = (name: string, dayRange: [number, number]): RetailColumn => ({ name, type: "INTEGER", dayRange });

// INTEGER would overflow from scale 8,948 on.
const ticketNumber = columnsOf("BIGINT")("ticket_number");

const revisionDates: RetailColumn[] = [
  { name: "rec_start_date", type: "DATE", dayRange: days("1997-10-27", "2001-10-27") },
  { name: "rec_end_date", type: "DATE", dayRange: days("1999-10-27", "2001-10-26") },
];

export const table = (prefix: string, ...columns: (RetailColumn | RetailColumn[])[]) =>
  columns.flat().map((column) => ({ ...column, name: `${prefix}_${column.name}` }));

/** Columns in file order, under their TPC-DS names. */
export const RETAIL_TABLES: Record<RetailTable, RetailColumn[]> = {
  store_sales: table(
    "ss",
    dayKey("sold_date_sk", days("1998-01-02", "2003-01-02")),
    integer("sold_time_sk item_sk customer_sk cdemo_sk hdemo_sk addr_sk store_sk promo_sk"),
    ticketNumber,
    integer("quantity"),
    money(`wholesale_cost list_price sales_price ext_discount_amt ext_sales_price ext_wholesale_cost ext_list_price
      ext_tax coupon_amt net_paid net_paid_inc_tax net_profit`),
  ),
  store_returns: table(
    "sr",
    dayKey("returned_date_sk", days("1998-01-06", "2003-07-01")),
    integer("return_time_sk item_sk customer_sk cdemo_sk hdemo_sk addr_sk store_sk reason_sk"),
    ticketNumber,
    integer("return_quantity"),
    money(`return_amt return_tax return_amt_inc_tax fee return_ship_cost refunded_cash reversed_charge store_credit
      net_loss`),
  ),
  item: table(
    "i",
    integer("item_sk"),
    text("item_id"),
    revisionDates,
    text("item_desc"),
    money("current_price wholesale_cost"),
    ["brand", "class", "category", "manufact"].flatMap((name) => [...integer(`${name}_id`), ...text(name)]),
    text("size formulation color units container"),
    integer("manager_id"),
    text("product_name"),
  ),
  customer: table(
    "c",
    integer("customer_sk"),
    text("customer_id"),
    integer("current_cdemo_sk current_hdemo_sk current_addr_sk"),
    dayKey("first_shipto_date_sk", [FIRST_SALE_DAYS[0] + SHIPPING_LAG, FIRST_SALE_DAYS[1] + SHIPPING_LAG]),
    dayKey("first_sales_date_sk", FIRST_SALE_DAYS),
    text("salutation first_name last_name preferred_cust_flag"),
    integer("birth_day birth_month birth_year"),
    text("birth_country login email_address"),
    dayKey("last_review_date_sk", REVIEW_DAYS),
  ),
  store: table(
    "s",
    integer("store_sk"),
    text("store_id"),
    revisionDates,
    dayKey("closed_date_sk", CLOSING_DAYS),
    text("store_name"),
    integer("number_employees floor_space"),
    text("hours manager"),
    integer("market_id"),
    text("geography_class market_desc market_manager"),
    integer("division_id"),
    text("division_name"),
    integer("company_id"),
    text("company_name street_number street_name street_type suite_number city county state zip country"),
    // The misspelling is TPC-DS's own, and queries depend on it.
    columnsOf("DECIMAL(5,2)")("gmt_offset tax_precentage"),
  ),
  date_dim: table(
    "d",
    dayKey("date_sk", CALENDAR_DAYS),
    text("date_id"),
    { name: "date", type: "DATE", dayRange: CALENDAR_DAYS },
    integer("month_seq week_seq quarter_seq year dow moy dom qoy fy_year fy_quarter_seq fy_week_seq"),
    text("day_name quarter_name holiday weekend following_holiday"),
    integer("first_dom last_dom same_day_ly same_day_lq"),
    text("current_day current_week current_month current_quarter current_year"),
  ),
  reason: table("r", integer("reason_sk"), text("reason_id reason_desc")),
};

export const TABLE_NAMES = Object.keys(RETAIL_TABLES) as RetailTable[];
