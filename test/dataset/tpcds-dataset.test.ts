import { expect, test } from "vitest";
import { generate, RETAIL_TABLES } from "../../datagen/index.ts";
import { tpcdsDataset } from "../../src/dataset/tpcds-dataset.ts";
import { tempFolder } from "../support/folders.ts";
import { rowsIn } from "./support.ts";

const work = { signal: new AbortController().signal, update() {} };
const line = (table, values) => `${RETAIL_TABLES[table].map(({ name }) => `${values[name] ?? ""}|`).join("")}\n`;
const sale = (ticket) => line("store_sales", { ss_ticket_number: ticket, ss_net_paid: "1.50" });
const chunks = (numbers, count) => Object.fromEntries(numbers.map((n) => [`store_sales_${n}_${count}.dat`, sale(n)]));
const open = (files) => tpcdsDataset(tempFolder(files), tempFolder());
const read = async (dataset, table) => rowsIn((await dataset.materialize([table], work)).get(table));

test("chunks are read in numeric order", async () => {
  const numbers = Array.from({ length: 11 }, (_, index) => index + 1);
  const rows = await read(await open(chunks(numbers, 11)), "store_sales");
  expect(rows.map((row) => [row[0], row[9], row[20]])).toEqual(numbers.map((n) => [null, String(n), "1.50"]));
});

test.each(["CÔTE D'IVOIRE", "RÉUNION"])("%s is read as ISO-8859-1, and refused as UTF-8", async (country) => {
  const customer = line("customer", { c_customer_sk: 1, c_birth_country: country });
  const readAs = async (encoding) =>
    read(await open({ ...chunks([1], 4), "customer_1_4.dat": Buffer.from(customer, encoding) }), "customer");
  expect((await readAs("latin1"))[0]).toContain(country);
  await expect(readAs("utf8")).rejects.toThrow(/customer_1_4.dat.*iconv -f UTF-8/);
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
    const dataset = await tpcdsDataset(out, tempFolder());
    expect(dataset.identity.scale).toBeCloseTo(0.001, 3);
    rows.push(await read(dataset, "store"));
  }
  expect(rows[0]).toHaveLength(12);
  expect(rows[1]).toEqual(rows[0]);
});
