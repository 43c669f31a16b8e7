import type { Chunk } from "../chunks.ts";
import { keyCounts, RETURNED_PERCENT } from "../sizes.ts";
import { HOT_CUSTOMER_KEY, type RetailSpec } from "../spec.ts";
import { type Columns, extend, selectTable } from "./query.ts";
import type { Random } from "./random.ts";
import { itemSteps, ticketLines, visitKeys } from "./tickets.ts";

const NEVER_NULL = ["item_sk", "ticket_number"];

/** Money is in whole cents throughout, so that every sum is exact. */
const percentOf = (cents: string, percent: string) => `((${cents}) * ${percent} // 100)`;

/** What a return must agree on with its sale. Both tables draw it from the same generator. */
function priceSteps(line: Random): Columns[] {
  return [
    {
      quantity: line.between("quantity", 1, 100),
      wholesale_cost: line.between("cost", 100, 10_000),
      tax_percent: line.between("tax", 0, 9),
    },
    { list_price: percentOf("wholesale_cost", line.between("markup", 100, 200)) },
    { sales_price: percentOf("list_price", line.between("discount", 0, 100)) },
  ];
}

export function storeSalesQuery(spec: RetailSpec, chunk: Chunk): string {
  const { query, line } = ticketLines(spec, chunk);
  const coupon = percentOf("ext_sales_price", line.between("coupon", 0, 100));
  const sales = extend(
    query,
    ...itemSteps(spec),
    ...priceSteps(line),
    {
      promo_sk: line.between("promotion", 1, keyCounts(spec.scale).promotions),
      ext_sales_price: "quantity * sales_price",
      ext_wholesale_cost: "quantity * wholesale_cost",
      ext_list_price: "quantity * list_price",
    },
    { coupon_amt: `CASE WHEN ${line.chance("has coupon", 0.2)} THEN ${coupon} ELSE 0 END` },
    { net_paid: "ext_sales_price - coupon_amt" },
    { ext_tax: percentOf("net_paid", "tax_percent") },
    { net_paid_inc_tax: "net_paid + ext_tax", net_profit: "net_paid - ext_wholesale_cost" },
  );
  return selectTable(
    "store_sales",
    sales,
    { ext_discount_amt: "coupon_amt" },
    {
      random: line,
      rowShare: 0.09,
      except: NEVER_NULL,
      follows: { ext_discount_amt: "coupon_amt" },
      // NULLs would eat into the share that was asked for.
      unless: spec.skew?.customer ? { customer_sk: `customer_sk = ${HOT_CUSTOMER_KEY}` } : {},
    },
  );
}

export function storeReturnsQuery(spec: RetailSpec, chunk: Chunk): string {
  const keys = keyCounts(spec.scale);
  const { query, line } = ticketLines(spec, chunk);
  const refund = line.fork("return");
  const returns = extend(
    `SELECT * FROM (${query}) WHERE ${line.chance("returned", RETURNED_PERCENT / 100)}`,
    ...itemSteps(spec),
    ...priceSteps(line),
    { return_quantity: `1 + ${refund.below("quantity", "quantity")}`, fee: refund.between("fee", 50, 10_000) },
    {
      return_amt: "return_quantity * sales_price",
      return_ship_cost: `return_quantity * ${percentOf("list_price", refund.between("shipping", 0, 50))}`,
    },
    {
      return_tax: percentOf("return_amt", "tax_percent"),
      refunded_cash: percentOf("return_amt", refund.between("cash", 0, 100)),
    },
    { reversed_charge: percentOf("return_amt - refunded_cash", refund.between("charge", 1, 100)) },
  );
  const values = {
    returned_date_sk: `sold_date_sk + ${refund.between("lag", 4, 180)}`,
    return_time_sk: refund.between("time", 28_799, 61_199),
    customer_sk: `CASE WHEN ${refund.chance("other customer", 0.21)}
      THEN ${refund.between("customer", 1, keys.customers)} ELSE customer_sk END`,
    ...visitKeys(refund, keys),
    reason_sk: refund.between("reason", 1, keys.reasons),
    return_amt_inc_tax: "return_amt + return_tax",
    store_credit: "return_amt - refunded_cash - reversed_charge",
    net_loss: "return_tax + fee + return_ship_cost",
  };
  return selectTable("store_returns", returns, values, { random: refund, rowShare: 0.07, except: NEVER_NULL });
}
