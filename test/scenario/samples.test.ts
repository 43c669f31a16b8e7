import { join } from "node:path";
import { expect, test } from "vitest";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { rowsIn } from "../dataset/support.ts";
import { testCache } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";

const csv = (header, row) => [header, ...Array.from({ length: 200 }, (_, index) => row(index))].join("\n");
const folder = tempFolder({
  "orders.csv": csv("id,customer_id,shop", (index) => `${1000 + index},${index},1`),
  "customers.csv": csv("id,shop", (index) => `${index},1`),
  "padded.csv": csv("id,shop", (index) => `${String(index).padStart(5, "0")},1`),
  "floats.csv": csv("id,shop", (index) => `${index}.0,1`),
});

async function load(ordersKey, customers, sql = "SELECT count(*) FROM orders, customers") {
  const files = {
    orders: { path: join(folder, "orders.csv"), key: ordersKey },
    customers: { key: "id", ...customers, path: join(folder, customers.path ?? "customers.csv") },
  };
  const scenario = { dataset: { files, sample: 0.3 }, queries: { q: { sql } }, layouts: { a: {} } };
  const path = join(tempFolder({ "s.yaml": JSON.stringify(scenario) }), "s.yaml");
  return (await loadScenario(path, { scale: 1, seed: 1, cacheFolder: testCache })).dataset;
}

test.each([
  { path: "customers.csv" },
  { path: "padded.csv" },
  { path: "floats.csv", types: { id: "VARCHAR" } },
  { path: "floats.csv", types: { id: "BIGINT" } },
])("a sample of %j keeps the keys that the orders keep", async (customers) => {
  const dataset = await load("customer_id", customers);
  const work = { signal: new AbortController().signal, update() {} };
  const tables = await dataset.materialize(["orders", "customers"], work, tempFolder());
  const keys = async (table, column) => (await rowsIn(tables.get(table))).map((row) => Number(row[column]));
  const kept = await keys("orders", 1);
  expect(Math.abs(kept.length - 60)).toBeLessThan(20);
  expect(await keys("customers", 0)).toEqual(kept);
});

test("a key of whole numbers that were saved as floats is refused with its fix", async () => {
  await expect(load("customer_id", { path: "floats.csv" })).rejects.toThrow("state BIGINT for it under types");
});

const ON_CUSTOMER = "orders o JOIN customers AS c ON c.id = o.customer_id";

test.each([
  [false, "customer_id", "id", ON_CUSTOMER],
  [false, "customer_id", "id", `${ON_CUSTOMER} AND o.shop = c.shop`],
  [false, ["customer_id", "shop"], ["id", "shop"], `${ON_CUSTOMER} AND o.shop = c.shop`],
  [false, "shop", "shop", "orders JOIN customers USING (shop)"],
  [false, "id", undefined, ON_CUSTOMER],
  [false, "id", "id", "(SELECT id FROM orders WHERE shop = 1 UNION ALL SELECT id FROM customers)"],
  [true, "id", "id", ON_CUSTOMER],
  [true, "id", "id", "orders, customers WHERE customer_id = customers.id"],
  [true, "customer_id", "id", "orders JOIN customers USING (shop)"],
  [true, ["customer_id", "shop"], "id", ON_CUSTOMER],
  [true, ["customer_id", "shop"], ["shop", "id"], `${ON_CUSTOMER} AND o.shop = c.shop`],
])("warning: %s, for the keys %j and %j in %s", async (warns, ordersKey, key, from) => {
  const { identity } = await load(ordersKey, { key }, `SELECT count(*) FROM ${from}`);
  expect(identity.offSampleKeys).toEqual(warns ? ["q"] : undefined);
});
