import { statSync } from "node:fs";
import { join } from "node:path";
import { estimateSize, RETAIL_TABLES, type RetailTable, TABLE_NAMES } from "../../datagen/index.ts";
import { digest } from "../common/digest.ts";
import { Duck, readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import type { TableFiles } from "../common/table.ts";
import { fingerprintFiles } from "./content-hash.ts";
import type { Dataset } from "./dataset.ts";
import { isParquet, openFileTable } from "./file-table.ts";
import { describeParquet } from "./parquet-rows.ts";
import { retailTables } from "./retail-dataset.ts";
import { EncodingError, explainReadError, readLines } from "./text/text-file.ts";
import { checkChunks, findTableFiles, isDat } from "./tpcds-files.ts";
import { measureRange } from "./value-range.ts";

/** From this scale on, a table has a million rows (tickets, for the facts) and the generator splits it. */
const SPLIT_FROM_SCALE: Partial<Record<RetailTable, number>> = { store_sales: 4.2, store_returns: 4.2, customer: 100 };

async function countRows(files: string[], signal?: AbortSignal): Promise<number> {
  using duck = await Duck.open();
  let rows = 0;
  for (const file of files) {
    const parquet = isParquet(file);
    if (parquet) await describeParquet(duck, file);
    const source = parquet ? readParquet([file]) : readLines(file, { encoding: isDat(file) ? "latin-1" : "utf-8" });
    const [[count] = []] = await duck.rows(`SELECT count(*) FROM ${source}`, signal).catch((error) => {
      signal?.throwIfAborted();
      throw explainReadError(file, error);
    });
    rows += Number(count);
  }
  return rows;
}

async function readTable(name: RetailTable, files: string[], cacheFolder: string, signal?: AbortSignal) {
  const names = RETAIL_TABLES[name].map((column) => column.name);
  const types = Object.fromEntries(RETAIL_TABLES[name].map((column) => [column.name, column.type]));
  const request = { name, patterns: files, cacheFolder, signal, types, expected: names, decimal: "." as const };
  if (!files.some(isDat)) return openFileTable(request);
  // The TPC's generator writes two country names in ISO-8859-1, and all else in ASCII.
  return openFileTable({ ...request, columns: names, delimiter: "|", quote: "", encoding: "latin-1" }).catch(
    (error) => {
      if (!(error instanceof EncodingError)) throw error;
      throw new EncodingError(
        error.place,
        ".dat files are read as ISO-8859-1. Convert it: iconv -f UTF-8 -t ISO-8859-1",
      );
    },
  );
}

/** The retail tables from a folder of TPC-DS files. Only those that are asked for are converted. */
export async function tpcdsDataset(folder: string, cacheFolder: string, signal?: AbortSignal): Promise<Dataset> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--data ${folder} is not a folder. Name the folder that holds store_sales.dat.`);
  }
  const sources = new Map<string, string[]>();
  for (const name of TABLE_NAMES) sources.set(name, await findTableFiles(folder, name));
  const filesOf = (name: string) => {
    const files = sources.get(name) ?? [];
    if (files.length > 0) return files;
    throw new InputError(`${folder} has no ${name}. Add ${name}.dat, its chunks, ${name}.parquet or a folder ${name}.`);
  };

  const sales = await countRows(filesOf("store_sales"), signal);
  if (sales === 0) throw new InputError(`store_sales in ${folder} has no rows. Generate it again.`);
  const scale = Number((sales / estimateSize("store_sales", 1).rows).toPrecision(2));
  // The item table is never split, so it tells the scale even when most of the sales are missing.
  const items = await countRows(sources.get("item") ?? [], signal);
  const parts = [];
  for (const name of TABLE_NAMES) {
    const files = sources.get(name) ?? [];
    const from = SPLIT_FROM_SCALE[name];
    checkChunks(files, from !== undefined && (scale >= from || items >= estimateSize("item", from).rows));
    parts.push(await fingerprintFiles(files, signal));
  }
  const fingerprint = digest(parts);

  const opened = new Map<string, TableFiles>();
  async function open(name: string, during = signal): Promise<TableFiles> {
    const files = opened.get(name) ?? (await readTable(name as RetailTable, filesOf(name), cacheFolder, during)).files;
    opened.set(name, files);
    return files;
  }

  return {
    identity: { description: `TPC-DS files at about scale ${scale}`, fingerprint, synthetic: true, scale },
    tables: retailTables(scale),
    folder: join(cacheFolder, "data", `files-${fingerprint}`),
    range: async (table, column, expression) => measureRange((await open(table)).files, column, expression),
    async materialize(wanted, work) {
      wanted.forEach(filesOf);
      const tables = new Map<string, TableFiles>();
      for (const name of wanted) {
        work.update(name);
        tables.set(name, await open(name, work.signal));
      }
      return tables;
    },
  };
}
