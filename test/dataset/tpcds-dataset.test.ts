import { expect, test } from "vitest";
import { generate } from "../../datagen/index.ts";
import { tpcdsDataset } from "../../src/dataset/tpcds-dataset.ts";
import { TPCDS_TABLES } from "../../src/dataset/tpcds-schema.ts";
import { tempFolder } from "../support/folders.ts";
import { rowsIn } from "./support.ts";

const work = { signal: new AbortController().signal, update() {} };
const line = (table, values) => `${TPCDS_TABLES[table].map(({ name }) => `${values[name] ?? ""}|`).join("")}\n`;
const sale = (ticket) => line("store_sales", { ss_ticket_number: ticket, ss_net_paid: "1.50" });
const chunks = (numbers, count) => Object.fromEntries(numbers.map((n) => [`store_sales_${n}_${count}.dat`, sale(n)]));
const open = (files, options) => tpcdsDataset(tempFolder(files), { cacheFolder: tempFolder(), ...options });
const read = async (dataset, table) => rowsIn((await dataset.materialize([table], work)).get(table));

test("chunks are read in numeric order", async () => {
  const numbers = Array.from({ length: 11 }, (_, index) => index + 1);
  const rows = await read(await open(chunks(numbers, 11)), "store_sales");
  expect(rows.map((row) => [row[0], row[9], row[20]])).toEqual(numbers.map((n) => [null, String(n), "1.50"]));
});

test.each(["CÔTE D'IVOIRE", "RÉUNION"])(
  "%s is read in its encoding, and a wrong one is refused at once",
  async (country) => {
    const customer = line("customer", { c_customer_sk: 1, c_birth_country: country });
    const openAs = (written, options) =>
      open({ ...chunks([1], 4), "customer_1_4.dat": Buffer.from(customer, written) }, options);
    expect((await read(await openAs("latin1"), "customer"))[0]).toContain(country);
    expect((await read(await openAs("utf8", { encoding: "utf-8" }), "customer"))[0]).toContain(country);
    await expect(openAs("utf8")).rejects.toThrow(/customer_1_4.dat.*Give --encoding utf-8/);
    await expect(openAs("latin1", { encoding: "utf-8" })).rejects.toThrow(/customer_1_4.dat.*Give --encoding latin-1/);
    expect(await read(await openAs("utf8", { mentioned: new Set(["store_sales"]) }), "store_sales")).toHaveLength(1);
  },
);

test("all 24 tables are known, with the 425 columns of the specification", async () => {
  const files = Object.keys(TPCDS_TABLES).map((table) => [`${table}.dat`, line(table, {})]);
  const dataset = await open({ ...Object.fromEntries(files), "inventory.dat": "2450815|7|2||\n" });
  expect([dataset.tables.length, dataset.tables.flatMap(({ columns }) => columns).length]).toEqual([24, 425]);
  expect(await read(dataset, "inventory")).toEqual([["2450815", "7", "2", null]]);
});

test.each([
  ["a gap", chunks([1, 3], 3), "store_sales_2_3.dat is missing"],
  ["a lone chunk at a large scale", { ...chunks([1], 4), "item.dat": "1|\n".repeat(102_000) }, "store_sales_2_4.dat"],
  ["two copies", { ...chunks([1], 4), "store_sales.dat": sale(1) }, "twice"],
  ["no sales", { "item.dat": "" }, "has no store_sales"],
])("%s is refused", async (_, files, message) => {
  await expect(open(files)).rejects.toThrow(message);
});

test("generated CSV and Parquet give the same rows, and their scale", async () => {
  const rows = [];
  for (const format of ["parquet", "csv"]) {
    const out = tempFolder();
    await generate({ scale: 0.001, seed: 1, out, format, tables: ["store_sales", "store"] });
    const dataset = await tpcdsDataset(out, { cacheFolder: tempFolder() });
    expect(dataset.identity.scale).toBeCloseTo(0.001, 3);
    rows.push(await read(dataset, "store"));
  }
  expect(rows[0]).toHaveLength(12);
  expect(rows[1]).toEqual(rows[0]);
});
