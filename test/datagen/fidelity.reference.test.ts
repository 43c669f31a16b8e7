// Checks every figure that has a tolerance in tpcds-reference.json, which describes the official generator's output.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { estimateSize, RETAIL_TABLES } from "../../datagen/index.ts";
import { DEFAULT_SEED } from "../../src/cli/options.ts";
import { QUERIES, SCALE_10_QUERIES, SETUP } from "./reference-queries.ts";
import { parquetFigures, rowCounts, tableFigures } from "./reference-tables.ts";
import { type Dataset, openDataset, RETURNED_SALES, TICKET_COLUMNS } from "./support.ts";

const folder = process.env.LAYOUTBENCH_REFERENCE_DIR;
if (!folder) throw new Error("Set LAYOUTBENCH_REFERENCE_DIR to the folder that holds tpcds-reference.json.");
// `speed` times the official generator, and says nothing about the data.
const { speed: _, ...reference } = JSON.parse(readFileSync(join(folder, "tpcds-reference.json"), "utf8"));

/** The figures that the generator misses, and why. The test fails if one of them is met, so the list stays true. */
const NOT_MET = {
  "itemRowsAtUnlistedScales.2": "the official counts dip between listed scales; ours are interpolated",
  "itemRowsAtUnlistedScales.5": "as above",
  "itemRowsAtUnlistedScales.20": "as above",
};

function leaves(node, isLeaf, path = []) {
  if (isLeaf(node)) return [[path.join("."), node]];
  if (typeof node !== "object" || node === null) return [];
  return Object.entries(node).flatMap(([key, child]) => leaves(child, isLeaf, [...path, key]));
}

const measured = new Map();
let data: Dataset;

async function measure({ rows }, queries) {
  for (const [pattern, sql] of Object.entries(queries)) {
    const [, stem, names = ""] = /^([^{]*)(?:\{(.*)\})?$/.exec(pattern);
    for (const row of await rows(sql)) {
      const path = stem.includes("*") ? stem.replace("*", row.shift()) : stem;
      for (const [index, name] of names.split(",").entries()) measured.set(path + name, row[index]);
    }
  }
}

beforeAll(async () => {
  data = await openDataset({ scale: 1, seed: DEFAULT_SEED });
  for (const sql of SETUP) await data.rows(sql);
  await measure(data, QUERIES);
  const tickets = await openDataset({
    scale: 10,
    tables: ["store_sales", "store_returns"],
    part: { index: 1, count: 40 },
  });
  await measure(tickets, SCALE_10_QUERIES);
  await measure(await openDataset({ scale: 10, tables: ["item"] }), {
    "item.meanProductNameLengthScale10": "SELECT avg(length(i_product_name)) FROM item",
  });

  const figures = { rowCounts: {}, itemRowsAtUnlistedScales: {}, tables: {}, parquet: await parquetFigures(data) };
  for (const scale of Object.keys(reference.rowCounts).map(Number)) {
    figures.rowCounts[scale] = rowCounts(scale, Object.keys(RETAIL_TABLES), scale === 1 ? data.generated : undefined);
  }
  for (const scale of Object.keys(reference.itemRowsAtUnlistedScales).map(Number)) {
    figures.itemRowsAtUnlistedScales[scale] = estimateSize("item", scale).rows;
  }
  for (const [table, { columns }] of Object.entries(reference.tables)) {
    figures.tables[table] = await tableFigures(data, table, columns);
  }
  for (const [path, value] of leaves(figures, (node) => typeof node === "number")) measured.set(path, value);
});

test.each(leaves(reference, (node) => node?.value !== undefined))("%s", (path, { value, abs, rel }) => {
  // A figure that holds for each of several groups comes as a list.
  const found = [measured.get(path)].flat();
  expect(found.length > 0 && found.every(Number.isFinite), "the figure was measured").toBe(true);
  const tolerance = abs ?? rel * Math.abs(value);
  const met = found.every((figure) => Math.abs(figure - value) <= tolerance);
  expect(met, `found ${found}, reference ${value} ± ${tolerance}`).toBe(!(path in NOT_MET));
});

test.each(Object.entries(reference.tables))("%s has the reference's columns", async (table, { columns }) => {
  const ourType = ({ name, type }) =>
    name.endsWith("_ticket_number") ? "BIGINT" : type.toUpperCase().replace(/^(VAR)?CHAR.*/, "VARCHAR");
  expect(RETAIL_TABLES[table].map(({ name, type }) => [name, type])).toEqual(
    columns.map((column) => [column.name, ourType(column)]),
  );
  for (const { name, type } of columns.filter((column) => column.type.includes("char"))) {
    const longest = await data.value(`SELECT coalesce(max(strlen(${name})), 0) FROM ${table}`);
    expect(longest, name).toBeLessThanOrEqual(Number(/\d+/.exec(type)));
  }
});

test.each(reference.money.exactIdentities)("%s", async (identity) => {
  const source = identity.includes("sr_") ? RETURNED_SALES : "store_sales";
  expect(await data.value(`SELECT bool_and(${identity}) FROM ${source}`)).toBe(true);
});

test("the listed facts hold", async () => {
  expect(TICKET_COLUMNS).toEqual(reference.tickets.constantColumns);
  const stores = await data.rows("SELECT DISTINCT ss_store_sk FROM store_sales WHERE ss_store_sk NOT NULL ORDER BY 1");
  expect(stores.flat()).toEqual(reference.tickets.storeKeysUsed);
  const classes = await data.rows(
    "SELECT count(DISTINCT i_class) FROM item WHERE i_category NOT NULL GROUP BY i_category ORDER BY 1",
  );
  expect(classes.flat()).toEqual(reference.item.classesPerCategory);
});
