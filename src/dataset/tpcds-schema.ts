import { columnsOf, integer, money, RETAIL_TABLES, table, text } from "../../datagen/schema.ts";
import type { Column } from "../common/table.ts";

const rate = columnsOf("DECIMAL(5,2)");
const keys = (name: string) => [...integer(`${name}_sk`), ...text(`${name}_id`)];
const buyer = (role: string) => integer(`${role}_customer_sk ${role}_cdemo_sk ${role}_hdemo_sk ${role}_addr_sk`);
const revisionDates = columnsOf("DATE")("rec_start_date rec_end_date");
// INTEGER would overflow at the largest scales.
const orderNumber = columnsOf("BIGINT")("order_number");
const address = [
  ...text("street_number street_name street_type suite_number city county state zip country"),
  ...rate("gmt_offset"),
];
const market = [...integer("mkt_id"), ...text("mkt_class mkt_desc market_manager")];
const saleAmounts = money(`wholesale_cost list_price sales_price ext_discount_amt ext_sales_price ext_wholesale_cost
  ext_list_price ext_tax coupon_amt ext_ship_cost net_paid net_paid_inc_tax net_paid_inc_ship net_paid_inc_ship_tax
  net_profit`);

/** The 24 tables of the TPC-DS specification, with their columns in file order. */
export const TPCDS_TABLES: Record<string, Column[]> = {
  ...Object.fromEntries(
    Object.entries(RETAIL_TABLES).map(([name, columns]) => [name, columns.map(({ name, type }) => ({ name, type }))]),
  ),
  catalog_sales: table(
    "cs",
    integer("sold_date_sk sold_time_sk ship_date_sk"),
    buyer("bill"),
    buyer("ship"),
    integer("call_center_sk catalog_page_sk ship_mode_sk warehouse_sk item_sk promo_sk"),
    orderNumber,
    integer("quantity"),
    saleAmounts,
  ),
  catalog_returns: table(
    "cr",
    integer("returned_date_sk returned_time_sk item_sk"),
    buyer("refunded"),
    buyer("returning"),
    integer("call_center_sk catalog_page_sk ship_mode_sk warehouse_sk reason_sk"),
    orderNumber,
    integer("return_quantity"),
    money("return_amount return_tax return_amt_inc_tax fee return_ship_cost"),
    money("refunded_cash reversed_charge store_credit net_loss"),
  ),
  web_sales: table(
    "ws",
    integer("sold_date_sk sold_time_sk ship_date_sk item_sk"),
    buyer("bill"),
    buyer("ship"),
    integer("web_page_sk web_site_sk ship_mode_sk warehouse_sk promo_sk"),
    orderNumber,
    integer("quantity"),
    saleAmounts,
  ),
  web_returns: table(
    "wr",
    integer("returned_date_sk returned_time_sk item_sk"),
    buyer("refunded"),
    buyer("returning"),
    integer("web_page_sk reason_sk"),
    orderNumber,
    integer("return_quantity"),
    money("return_amt return_tax return_amt_inc_tax fee return_ship_cost"),
    money("refunded_cash reversed_charge account_credit net_loss"),
  ),
  inventory: table("inv", integer("date_sk item_sk warehouse_sk quantity_on_hand")),
  call_center: table(
    "cc",
    keys("call_center"),
    revisionDates,
    integer("closed_date_sk open_date_sk"),
    text("name class"),
    integer("employees sq_ft"),
    text("hours manager"),
    market,
    integer("division"),
    text("division_name"),
    integer("company"),
    text("company_name"),
    address,
    rate("tax_percentage"),
  ),
  catalog_page: table(
    "cp",
    keys("catalog_page"),
    integer("start_date_sk end_date_sk"),
    text("department"),
    integer("catalog_number catalog_page_number"),
    text("description type"),
  ),
  customer_address: table("ca", keys("address"), address, text("location_type")),
  customer_demographics: table(
    "cd",
    integer("demo_sk"),
    text("gender marital_status education_status"),
    integer("purchase_estimate"),
    text("credit_rating"),
    integer("dep_count dep_employed_count dep_college_count"),
  ),
  household_demographics: table(
    "hd",
    integer("demo_sk income_band_sk"),
    text("buy_potential"),
    integer("dep_count vehicle_count"),
  ),
  income_band: table("ib", integer("income_band_sk lower_bound upper_bound")),
  promotion: table(
    "p",
    keys("promo"),
    integer("start_date_sk end_date_sk item_sk"),
    columnsOf("DECIMAL(15,2)")("cost"),
    integer("response_target"),
    text(`promo_name channel_dmail channel_email channel_catalog channel_tv channel_radio channel_press
      channel_event channel_demo channel_details purpose discount_active`),
  ),
  ship_mode: table("sm", keys("ship_mode"), text("type code carrier contract")),
  time_dim: table("t", keys("time"), integer("time hour minute second"), text("am_pm shift sub_shift meal_time")),
  warehouse: table("w", keys("warehouse"), text("warehouse_name"), integer("warehouse_sq_ft"), address),
  web_page: table(
    "wp",
    keys("web_page"),
    revisionDates,
    integer("creation_date_sk access_date_sk"),
    text("autogen_flag"),
    integer("customer_sk"),
    text("url type"),
    integer("char_count link_count image_count max_ad_count"),
  ),
  web_site: table(
    "web",
    keys("site"),
    revisionDates,
    text("name"),
    integer("open_date_sk close_date_sk"),
    text("class manager"),
    market,
    integer("company_id"),
    text("company_name"),
    address,
    rate("tax_percentage"),
  ),
};
