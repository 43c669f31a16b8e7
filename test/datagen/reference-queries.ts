// The SQL behind each distribution figure of tpcds-reference.json, by its path there.
// A query that returns several figures ends its path with their names in braces.
// A `*` stands for the first column of each row.
import { RETAIL_TABLES } from "../../datagen/index.ts";
import { RETURNED_SALES, TICKET_COLUMNS } from "./support.ts";

const share = (condition) => `avg((${condition})::INT)`;
const nullCounts = (table, except?) => {
  const terms = RETAIL_TABLES[table].filter(({ name }) => name !== except).map(({ name }) => `(${name} IS NULL)::INT`);
  return `(SELECT ${terms.join(" + ")} AS nulls, * FROM ${table})`;
};
const sharesBy = (key, source) => `SELECT ${key}, count(*) / sum(count(*)) OVER () FROM ${source} GROUP BY 1`;
const spanCovered = (column, rows) => `SELECT avg(span) / (SELECT max(${column}) - min(${column}) FROM store_sales)
  FROM (SELECT max(${column}) - min(${column}) AS span FROM store_sales GROUP BY rowid // ${rows})`;
const steps = (column, table) => `(SELECT ${column} - lag(${column}) OVER (ORDER BY rowid) AS step FROM ${table})`;
const duplicates = (key, table) => `SELECT count(${key}) - count(DISTINCT ${key}) FROM ${table}`;
const extremeShare = (order) => `SELECT part, sum(lines) FILTER (place <= part) / sum(lines)
  FROM (SELECT lines, row_number() OVER (ORDER BY lines ${order}) / count(*) OVER () AS place FROM per_item),
  unnest([0.01, 0.1, 0.2, 0.5]::DOUBLE[]) AS parts(part) GROUP BY 1`;

const DATED_SALES = "store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk";
const DATED_RETURNS = "store_returns JOIN date_dim ON d_date_sk = sr_returned_date_sk";
const SOLD_ITEMS = "store_sales JOIN item ON i_item_sk = ss_item_sk";
const IN_2000 = "ss_sold_date_sk BETWEEN 2451545 AND 2451910";

export const SETUP = [
  `CREATE TABLE tickets AS SELECT ss_ticket_number AS ticket, count(*) AS lines, max(rowid) - min(rowid) + 1 AS span,
    max(ss_sold_date_sk) AS sold, max(ss_sold_time_sk) AS second, max(ss_customer_sk) AS customer,
    count(ss_sold_date_sk) < count(*) AS has_null_date,
    ${TICKET_COLUMNS.map((column) => `min(${column}) <> max(${column})`).join(" OR ")} AS varies
    FROM store_sales GROUP BY 1 ORDER BY 1`,
  `CREATE TABLE per_item AS SELECT ss_item_sk AS key, count(*) AS lines, count(*) FILTER (${IN_2000}) AS in_2000,
    min(ss_sold_date_sk) AS first_sold, max(ss_sold_date_sk) AS last_sold FROM store_sales GROUP BY 1`,
];

export const QUERIES = {
  "format.customerNonAsciiRowShare":
    "SELECT count_if(strlen(c_birth_country) > length(c_birth_country)) / count(*) FROM customer",

  "nulls.store_sales.{rowsWithAnyNull,meanNullsInSuchRows,customerNullGivenDateNull,customerNullGivenDatePresent,discountAndCouponNullMismatchRows}": `SELECT ${share("nulls > 0")}, avg(nulls) FILTER (nulls > 0),
    ${share("ss_customer_sk IS NULL")} FILTER (ss_sold_date_sk IS NULL),
    ${share("ss_customer_sk IS NULL")} FILTER (ss_sold_date_sk IS NOT NULL),
    count_if((ss_ext_discount_amt IS NULL) <> (ss_coupon_amt IS NULL)) FROM ${nullCounts("store_sales")}`,
  "nulls.store_sales.ticketsWithSomeNullDate": `SELECT ${share("has_null_date")} FROM tickets`,
  "nulls.store_returns.{rowsWithAnyNull,meanNullsInSuchRows}": `SELECT ${share("nulls > 0")}, avg(nulls) FILTER (nulls > 0) FROM ${nullCounts("store_returns")}`,
  "nulls.store_returns.returnDateNullGivenSoldDateNull": `SELECT ${share("sr_returned_date_sk IS NULL")} FROM ${RETURNED_SALES} WHERE ss_sold_date_sk IS NULL`,
  "nulls.customer.rowsWithAnyNullExceptLogin": `SELECT ${share("nulls > 0")} FROM ${nullCounts("customer", "c_login")}`,
  "nulls.item.rowsWithAnyNullExceptRecEnd": `SELECT ${share("nulls > 0")} FROM ${nullCounts("item", "i_rec_end_date")}`,

  "tickets.{minLines,maxLines,meanLines,ticketsViolatingConstancy,meanTicketsPerBuyingCustomer}": `SELECT min(lines), max(lines), avg(lines), count_if(varies),
    count(customer) / count(DISTINCT customer) FROM tickets`,
  "tickets.shareOfEachLength": `SELECT list(part) FROM (${sharesBy("lines", "tickets")}) AS shares(lines, part)`,
  "tickets.duplicateItemTicketInSales": duplicates("(ss_item_sk, ss_ticket_number)", "store_sales"),
  "tickets.duplicateItemTicketInReturns": duplicates("(sr_item_sk, sr_ticket_number)", "store_returns"),
  "tickets.distinctSuccessorsPerProduct": `SELECT max(successors) FROM (SELECT count(DISTINCT successor) AS successors FROM
    (SELECT i_item_id, lead(i_item_id) OVER (PARTITION BY ss_ticket_number ORDER BY store_sales.rowid) AS successor
    FROM ${SOLD_ITEMS}) GROUP BY i_item_id)`,

  "order.ticketNumberDecreasesInSales": `SELECT count_if(step < 0) FROM ${steps("ss_ticket_number", "store_sales")}`,
  "order.ticketNumberDecreasesInReturns": `SELECT count_if(step < 0) FROM ${steps("sr_ticket_number", "store_returns")}`,
  "order.nonContiguousTickets": "SELECT count_if(span <> lines) FROM tickets",
  "order.{corrRowPositionSoldDate,corrRowPositionItem,corrItemSoldDate}": `SELECT corr(rowid, ss_sold_date_sk),
    corr(rowid, ss_item_sk), corr(ss_item_sk, ss_sold_date_sk) FROM store_sales`,
  "order.nextTicketHasLaterDate": `SELECT ${share("step > 0")} FROM ${steps("sold", "tickets")}`,
  "order.meanDateSpanCoveredBy1000Rows": spanCovered("ss_sold_date_sk", 1000),
  "order.meanDateSpanCoveredBy10000Rows": spanCovered("ss_sold_date_sk", 10_000),
  "order.meanItemSpanCoveredBy1000Rows": spanCovered("ss_item_sk", 1000),

  "soldDate.{min,max,distinct,year2000ShareOfAllRows}": `SELECT min(ss_sold_date_sk), max(ss_sold_date_sk),
    count(DISTINCT ss_sold_date_sk), count_if(${IN_2000}) / count(*) FROM store_sales`,
  "soldDate.byYear.*": sharesBy("d_year", DATED_SALES),
  "soldDate.byQuarter.*": sharesBy("d_qoy", DATED_SALES),
  "soldDate.byMonth.*": sharesBy("d_moy", DATED_SALES),
  "soldDate.eachWeekday": `SELECT list(part) FROM (${sharesBy("d_dow", DATED_SALES)}) AS shares(weekday, part)`,
  "soldDate.rowsPerDay.*": `SELECT CASE WHEN d_moy * 100 + d_dom BETWEEN 103 AND 802 THEN 'jan3ToAug2'
    WHEN d_moy * 100 + d_dom BETWEEN 803 AND 1102 THEN 'aug3ToNov2' ELSE 'nov3ToJan2' END,
    count(*) / count(DISTINCT d_date_sk) FROM ${DATED_SALES} GROUP BY 1`,
  "soldDate.ticketsByHour.*": sharesBy("second // 3600", "tickets"),

  "salesPerItem.{mean,stddev,min,max,itemsOver100Sales}":
    "SELECT avg(lines), stddev(lines), min(lines), max(lines), count_if(lines > 100) FROM per_item",
  "salesPerItem.percentiles.*":
    "SELECT percent, list_sort(list(lines))[count(*) * percent // 100] FROM per_item, range(1, 100) AS percents(percent) GROUP BY 1",
  "salesPerItem.topShare.*": extremeShare("DESC"),
  "salesPerItem.bottomShare.*": extremeShare("ASC"),
  "salesPerItem.byItemKeyMod6.*.{mean,stddev,share,firstSoldDate,lastSoldDate}": `SELECT key % 6, avg(lines), stddev(lines),
    sum(lines) / sum(sum(lines)) OVER (), min(first_sold), max(last_sold) FROM per_item GROUP BY 1`,
  "salesPerItem.perProductId.{count,mean,stddev}": `SELECT count(*), avg(lines), stddev(lines)
    FROM (SELECT count(*) AS lines FROM ${SOLD_ITEMS} GROUP BY i_item_id)`,
  "salesPerItem.shareOfEachKeyDecile": `SELECT list(part) FROM (${sharesBy("(ss_item_sk - 1) // 1800", "store_sales")}) AS shares(decile, part)`,
  "salesPerItem.salesOutsideItemRecDates": `SELECT count_if(d_date < i_rec_start_date OR d_date > i_rec_end_date) / count(*)
    FROM ${DATED_SALES} JOIN item ON i_item_sk = ss_item_sk`,
  "salesPerItem.year2000.{meanPerActiveKey,stddevPerActiveKey}":
    "SELECT avg(in_2000), stddev(in_2000) FROM per_item WHERE key % 6 IN (1, 2, 5)",
  "salesPerItem.year2000.{keysWithAnySale,keysOver100Sales}":
    "SELECT count_if(in_2000 > 0), count_if(in_2000 > 100) FROM per_item",

  "returns.{shareOfSalesLines,ticketsWithAReturn}": `SELECT count(*) / (SELECT count(*) FROM store_sales),
    count(DISTINCT sr_ticket_number) / (SELECT count(*) FROM tickets) FROM store_returns`,
  "returns.returnsWithoutSale": `SELECT count(*) FROM ${RETURNED_SALES.replace("JOIN", "ANTI JOIN")}`,
  "returns.lagDays.{min,max,mean,p10,p50,p90}": `SELECT min(days), max(days), avg(days), quantile(days, 0.1), quantile(days, 0.5),
    quantile(days, 0.9) FROM (SELECT sr_returned_date_sk - ss_sold_date_sk AS days FROM ${RETURNED_SALES})`,
  "returns.{customerDiffers,storeDiffers,cdemoDiffers,hdemoDiffers,addressDiffers,quantityAboveSoldRows}": `SELECT
    ${["customer", "store", "cdemo", "hdemo", "addr"].map((key) => share(`sr_${key}_sk <> ss_${key}_sk`))},
    count_if(sr_return_quantity > ss_quantity) FROM ${RETURNED_SALES}`,
  "returns.byYear.*": sharesBy("d_year", DATED_RETURNS),
  "returns.byMonth.*": sharesBy("d_moy", DATED_RETURNS),
  "returns.ratePercentOfItemsOver100Sales.{mean,stddev,p1,p99}": `SELECT avg(rate), stddev(rate), quantile(rate, 0.01), quantile(rate, 0.99)
    FROM (SELECT 100 * count(sr_item_sk) / lines AS rate FROM per_item LEFT JOIN store_returns ON sr_item_sk = key
    WHERE lines > 100 GROUP BY key, lines)`,

  "money.{meanListOverWholesale,meanSalesOverList,meanTaxRate,zeroCouponShare,zeroSalesPriceShare,zeroTaxShare,negativeProfitShare}": `SELECT
    avg(ss_list_price / ss_wholesale_cost), avg(ss_sales_price / ss_list_price), avg(ss_ext_tax / nullif(ss_net_paid, 0)),
    ${["ss_coupon_amt = 0", "ss_sales_price = 0", "ss_ext_tax = 0", "ss_net_profit < 0"].map(share)} FROM store_sales`,
  "money.corrListPriceItemPrice": `SELECT corr(ss_list_price, i_current_price) FROM ${SOLD_ITEMS}`,
  "money.meanShipCostOverReturnedListValue": `SELECT avg(sr_return_ship_cost / (sr_return_quantity * ss_list_price)) FROM ${RETURNED_SALES}`,

  "item.shareOfEachCategory": `SELECT list(part) FROM (${sharesBy("i_category", "item WHERE i_category IS NOT NULL")}) AS shares(category, part)`,
  "item.categoryChangesBetweenRevisions": `SELECT ${share("changed")} FROM
    (SELECT i_category <> lag(i_category) OVER (PARTITION BY i_item_id ORDER BY i_item_sk) AS changed FROM item)`,
  "item.duplicateProductNames": duplicates("i_product_name", "item"),
  "item.currentPriceUnder10": `SELECT ${share("i_current_price < 10")} FROM item`,
};

/** Run on the first fortieth of scale 10's tickets. */
export const SCALE_10_QUERIES = {
  "tickets.storeKeysUsedScale10": "SELECT count(DISTINCT ss_store_sk) FROM store_sales",
  "returns.storeDiffersScale10": `SELECT ${share("sr_store_sk <> ss_store_sk")} FROM ${RETURNED_SALES}`,
};
