import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import {
  estimateSize,
  GENERATOR_VERSION,
  generate,
  HOT_CUSTOMER_KEY,
  HOT_ITEM_KEY,
  MAX_SCALE,
  RETAIL_TABLES,
} from "../../datagen/index.ts";
import { type Dataset, newFolder, openDataset, RETURNED_SALES, TICKET_COLUMNS } from "./support.ts";

const FACTS = ["store_sales", "store_returns"];
const DUPLICATE_LINES = "SELECT count(*) - count(DISTINCT (ss_item_sk, ss_ticket_number)) FROM store_sales";
const ORPHAN_RETURNS = `SELECT count(*) FROM ${RETURNED_SALES.replace("JOIN", "ANTI JOIN")}`;

let data: Dataset;
beforeAll(async () => {
  data = await openDataset({ scale: 0.01 });
});

async function checksum(options) {
  const generated = await generate({ scale: 0.01, seed: 1, format: "csv", out: newFolder(), ...options });
  const hash = createHash("sha256");
  for (const file of Object.values(generated).flatMap(({ files }) => files)) hash.update(readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

// Cached files are trusted by version. If a checksum changes, raise GENERATOR_VERSION with it.
test("the rows are those of this generator version", async () => {
  const skewed = await checksum({ tables: FACTS, skew: { customer: 0.3, item: 0.05 } });
  expect([GENERATOR_VERSION, await checksum({}), skewed]).toEqual([2, "8ef11ea3ef32111c", "687ae26039efd661"]);
});

test("the seed changes the rows, and the thread count does not", async () => {
  const single = await checksum({ tables: FACTS, threads: 1 });
  expect(await checksum({ tables: FACTS, threads: 4 })).toBe(single);
  expect(await checksum({ tables: FACTS, seed: 2 })).not.toBe(single);
});

test("CSV has a header and the same rows as Parquet", async () => {
  const { item } = await generate({ scale: 0.01, seed: 1, format: "csv", tables: ["item"], out: newFolder() });
  const csv = `FROM read_csv('${item.files[0]}', header = true, types = [${RETAIL_TABLES.item.map(({ type }) => `'${type}'`)}])`;
  expect(await data.rows(`SELECT i_item_sk, * ${csv}`)).toEqual(await data.rows("SELECT i_item_sk, * FROM item"));
});

test.each(Object.entries(RETAIL_TABLES))("%s has its declared columns, day ranges and size", async (table, columns) => {
  const described = await data.rows(`SELECT column_name, column_type FROM (DESCRIBE ${table})`);
  expect(described).toEqual(columns.map(({ name, type }) => [name, type]));
  for (const { name, type, dayRange } of columns.filter((column) => column.dayRange)) {
    const day = type === "DATE" ? `julian(${name})` : name;
    expect(
      await data.value(`SELECT count(*) FROM ${table} WHERE ${day} NOT BETWEEN ${dayRange.join(" AND ")}`),
      name,
    ).toBe(0);
  }
  const rows = await data.value(`SELECT count(*) FROM ${table}`);
  expect(data.generated[table].rows).toBe(rows);
  expect(rows / estimateSize(table, 0.01).rows).toBeCloseTo(1, 1);
});

test("tickets are 8 to 16 adjacent lines that share their header", async () => {
  const headers = TICKET_COLUMNS.map((column) => `count(DISTINCT ${column})`);
  const tickets = `SELECT count(*) AS lines, greatest(${headers}) AS headers FROM store_sales GROUP BY ss_ticket_number`;
  expect(await data.rows(`SELECT count(*), min(lines), max(lines), max(headers) FROM (${tickets})`)).toEqual([
    [2400, 8, 16, 1],
  ]);
  expect(await data.value(DUPLICATE_LINES)).toBe(0);
});

test.each([
  ["store_sales", "ss_ticket_number"],
  ["store_returns", "sr_ticket_number"],
])("%s is in ticket order, as are its file names", async (table, ticket) => {
  const steps = `SELECT ${ticket} - lag(${ticket}) OVER (ORDER BY rowid) AS step FROM ${table}`;
  expect(await data.value(`SELECT min(step) FROM (${steps})`)).toBe(0);
  expect(data.generated[table].files).toEqual(data.generated[table].files.toSorted());
});

test("every return matches a sale, and the money adds up", async () => {
  expect(await data.value(ORPHAN_RETURNS)).toBe(0);
  const identities = [
    "ss_ext_sales_price = ss_quantity * ss_sales_price",
    "ss_net_paid_inc_tax = ss_ext_sales_price - ss_coupon_amt + ss_ext_tax",
    "ss_net_profit = ss_net_paid - ss_quantity * ss_wholesale_cost",
    "sr_return_quantity <= ss_quantity",
    "sr_returned_date_sk - ss_sold_date_sk BETWEEN 4 AND 180",
    "sr_return_quantity * ss_sales_price = sr_refunded_cash + sr_reversed_charge + sr_store_credit",
    "sr_net_loss = sr_return_tax + sr_fee + sr_return_ship_cost",
  ];
  for (const identity of identities) {
    expect(await data.value(`SELECT bool_and(${identity}) FROM ${RETURNED_SALES}`), identity).toBe(true);
  }
});

test.each([
  ["store_sales", "ss_item_sk", "item", "i_item_sk"],
  ["store_sales", "ss_customer_sk", "customer", "c_customer_sk"],
  ["store_sales", "ss_store_sk", "store", "s_store_sk"],
  ["store_returns", "sr_customer_sk", "customer", "c_customer_sk"],
  ["store_returns", "sr_reason_sk", "reason", "r_reason_sk"],
])("%s.%s refers to a row of %s", async (fact, key, dimension, target) => {
  expect(await data.value(`SELECT bool_and(${key} IN (SELECT ${target} FROM ${dimension})) FROM ${fact}`)).toBe(true);
});

test("date_dim knows a leap day", async () => {
  const columns = "d_date_sk, d_year, d_moy, d_dom, d_qoy, d_dow, d_day_name, d_month_seq, d_first_dom, d_same_day_ly";
  expect(await data.rows(`SELECT ${columns} FROM date_dim WHERE d_date = '2000-02-29'`)).toEqual([
    [2451604, 2000, 2, 29, 1, 2, "Tuesday", 1201, 2451576, 2451238],
  ]);
});

test("hot keys take their share of the lines, and tickets stay whole", async () => {
  const { value } = await openDataset({ scale: 0.05, tables: FACTS, skew: { customer: 0.3, item: 0.08 } });
  const share = (condition) => value(`SELECT count_if(${condition}) / count(*) FROM store_sales`);
  expect(Math.abs((await share(`ss_customer_sk = ${HOT_CUSTOMER_KEY}`)) - 0.3)).toBeLessThan(0.01);
  expect(await share(`ss_item_sk = ${HOT_ITEM_KEY}`)).toBeCloseTo(0.08, 3);
  expect([await value(DUPLICATE_LINES), await value(ORPHAN_RETURNS)]).toEqual([0, 0]);
});

test.each([1e-9, 0.001, 0.0037])("scale %d has enough products for the longest ticket", async (scale) => {
  const { value } = await openDataset({ scale, tables: ["store_sales", "item"], skew: { item: 0.01 } });
  expect(await value(DUPLICATE_LINES)).toBe(0);
  expect(await value("SELECT bool_and(ss_item_sk IN (SELECT i_item_sk FROM item)) FROM store_sales")).toBe(true);
});

test("the last ticket of the largest scale does not overflow", async () => {
  const part = { index: 800_000, count: 800_000 };
  const { value } = await openDataset({ scale: MAX_SCALE, tables: ["store_returns"], part });
  expect(await value("SELECT max(sr_ticket_number) FROM store_returns")).toBeGreaterThan(24e9 - 20);
});
