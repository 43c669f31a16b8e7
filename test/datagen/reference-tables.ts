// Measures sizes, columns and files, under the names that tpcds-reference.json gives them.
import { statSync } from "node:fs";
import { join } from "node:path";
import { estimateSize } from "../../datagen/index.ts";
import { keyCounts } from "../../datagen/sizes.ts";
import { quote } from "../../datagen/sql/random.ts";
import { newFolder } from "./support.ts";

/** Generated counts where there is a dataset, and the generator's plan for larger scales. */
export function rowCounts(scale, tables, generated?) {
  const keys = keyCounts(scale);
  return {
    ...Object.fromEntries(tables.map((table) => [table, (generated?.[table] ?? estimateSize(table, scale)).rows])),
    tickets: keys.tickets,
    promoKeyRange: keys.promotions,
    addressKeyRange: keys.addresses,
    cdemoKeyRange: keys.customerDemographics,
    hdemoKeyRange: keys.householdDemographics,
  };
}

export async function tableFigures({ rows, value }, table, referenceColumns) {
  const columns = [];
  for (const { name, mean } of referenceColumns) {
    const [[nullShare, distinct, meanLength, average]] = await rows(`SELECT avg((${name} IS NULL)::INT),
      count(DISTINCT ${name}), avg(length(${name}::VARCHAR)), ${mean ? `avg(${name})` : "NULL"} FROM ${table}`);
    columns.push({ nullShare, distinct, meanLength, mean: average });
  }
  const line = `concat(${referenceColumns.map(({ name }) => `${name}, '|'`)})`;
  return { columns, textBytesPerRow: await value(`SELECT avg(strlen(${line})) + 1 FROM ${table}`) };
}

export async function parquetFigures({ rows, value }) {
  const path = join(newFolder(), "table.parquet");
  const bytesOf = async (table, order, codec) => {
    await rows(`COPY (FROM ${table} ORDER BY ${order}) TO ${quote(path)} (FORMAT parquet, COMPRESSION ${codec})`);
    return statSync(path).size;
  };
  const metadata = `parquet_metadata(${quote(path)})`;
  const orders = {
    generated: "rowid",
    item: "ss_item_sk, rowid",
    date: "ss_sold_date_sk, rowid",
    date_item: "ss_sold_date_sk, ss_item_sk, rowid",
    shuffled: "hash(rowid)",
  };
  const figures = { store_sales: {} };
  for (const [name, order] of Object.entries(orders)) {
    figures.store_sales[name] = {};
    for (const codec of ["zstd", "snappy"]) {
      const bytes = await bytesOf("store_sales", order, codec);
      const generatedBytes = figures.store_sales.generated[codec]?.bytes ?? bytes;
      figures.store_sales[name][codec] = { bytes, ratioToGenerated: bytes / generatedBytes };
    }
    figures.store_sales[name].rowGroupsOverlappingYear2000 = await value(`SELECT count(*) FROM ${metadata}
      WHERE column_id = 0 AND stats_min::INT <= 2451910 AND stats_max::INT >= 2451545`);
    figures.moneyColumnsShareOfGeneratedSnappy ??= await value(`SELECT
      sum(total_compressed_size) FILTER (column_id >= 11) / ${statSync(path).size} FROM ${metadata}`);
  }
  for (const table of ["store_returns", "item"]) {
    figures[table] = { snappy: await bytesOf(table, "rowid", "snappy"), zstd: await bytesOf(table, "rowid", "zstd") };
  }
  return figures;
}
