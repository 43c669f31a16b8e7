import { statSync } from "node:fs";
import { estimateSize, RETAIL_TABLES } from "../../datagen/index.ts";
import { digest } from "../common/digest.ts";
import { Duck, readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import type { TableFiles } from "../common/table.ts";
import { columnScans, scanFiles } from "./column-scans.ts";
import { fingerprintFiles } from "./content-hash.ts";
import type { Dataset } from "./dataset.ts";
import { isParquet, openFileTable } from "./file-table.ts";
import { sizeOf } from "./find-files.ts";
import { describeParquet } from "./parquet-rows.ts";
import { retailTables } from "./retail-dataset.ts";
import type { Encoding } from "./table-options.ts";
import { explainReadError, readLines } from "./text/text-file.ts";
import { checkChunks, findTableFiles, isDat } from "./tpcds-files.ts";
import { TPCDS_TABLES } from "./tpcds-schema.ts";

/** From this scale on, a table has a million rows (tickets or orders, for sales) and the generator splits it. */
const SPLIT_FROM_SCALE: Record<string, number> = {
  inventory: 1,
  customer_demographics: 1,
  store_sales: 4.2,
  store_returns: 4.2,
  catalog_sales: 6.3,
  catalog_returns: 6.3,
  web_sales: 17,
  web_returns: 17,
  customer: 100,
  customer_address: 100,
};

export interface TpcdsOptions {
  cacheFolder: string;
  /** Of the text files. Default: ISO-8859-1 for `.dat` files, as the TPC's generator writes, and otherwise UTF-8. */
  encoding?: Encoding;
  /** In lower case, every word that may name a table in use. Default: all tables are in use. */
  mentioned?: ReadonlySet<string>;
  signal?: AbortSignal;
}

const encodingOf = (files: string[], options: TpcdsOptions) =>
  options.encoding ?? (files.some(isDat) ? "latin-1" : "utf-8");

/** Reads every line of text, so it also refuses a wrong encoding. */
async function countRows(files: string[], options: TpcdsOptions): Promise<number> {
  const { signal } = options;
  const encoding = encodingOf(files, options);
  const fix = `It was read as ${encoding}. Give --encoding ${encoding === "utf-8" ? "latin-1" : "utf-8"}.`;
  using duck = await Duck.open();
  let rows = 0;
  for (const file of files) {
    const parquet = isParquet(file);
    if (parquet) await describeParquet(duck, file);
    const sql = parquet
      ? `SELECT count(*) FROM ${readParquet([file])}`
      : `SELECT count(line) FROM ${readLines(file, { encoding })}`;
    const [[count] = []] = await duck.rows(sql, signal).catch(explainReadError(file, signal, fix));
    rows += Number(count);
  }
  return rows;
}

function readTable(name: string, files: string[], options: TpcdsOptions) {
  const columns = TPCDS_TABLES[name] ?? [];
  const names = columns.map((column) => column.name);
  return openFileTable({
    name,
    patterns: files,
    cacheFolder: options.cacheFolder,
    signal: options.signal,
    types: Object.fromEntries(columns.map((column) => [column.name, column.type])),
    expected: names,
    decimal: ".",
    encoding: encodingOf(files, options),
    keepEmptyRows: true,
    ...(files.some(isDat) && { columns: names, delimiter: "|", quote: "" }),
  });
}

/** The tables in a folder of TPC-DS files. Only those that are asked for are converted. */
export async function tpcdsDataset(folder: string, options: TpcdsOptions): Promise<Dataset> {
  const { mentioned, signal } = options;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`--data ${folder} is not a folder. Name the folder that holds store_sales.dat.`);
  }
  const isUsed = (name: string) => mentioned?.has(name) ?? true;
  // The retail tables always count, so that all scenarios for them see one dataset.
  const names = Object.keys(TPCDS_TABLES).filter((name) => name in RETAIL_TABLES || isUsed(name));
  const sources = new Map<string, string[]>();
  for (const name of names) sources.set(name, await findTableFiles(folder, name));
  const filesOf = (name: string) => {
    const files = sources.get(name) ?? [];
    if (files.length > 0) return files;
    throw new InputError(`${folder} has no ${name}. Add ${name}.dat, its chunks, ${name}.parquet or a folder ${name}.`);
  };

  // Only two country names in this table are not ASCII, so it shows a wrong encoding before the long reads begin.
  if (isUsed("customer")) await countRows(sources.get("customer") ?? [], options);
  const sales = await countRows(filesOf("store_sales"), options);
  if (sales === 0) throw new InputError(`store_sales in ${folder} has no rows. Generate it again.`);
  const scale = Number((sales / estimateSize("store_sales", 1).rows).toPrecision(2));
  // The item table is never split, so it tells the scale even when most of the sales are missing.
  const items = await countRows(sources.get("item") ?? [], options);
  const parts = [];
  const tables = retailTables(scale);
  const bytesPerFileByte = estimateSize("store_sales", scale).bytes / sizeOf(filesOf("store_sales"));
  for (const [name, files] of sources) {
    if (!(name in RETAIL_TABLES)) {
      if (files.length === 0) continue;
      tables.push({
        name,
        columns: TPCDS_TABLES[name] ?? [],
        rows: null,
        bytes: Math.round(sizeOf(files) * bytesPerFileByte),
      });
    }
    const from = SPLIT_FROM_SCALE[name];
    checkChunks(files, from !== undefined && (scale >= from || items >= estimateSize("item", from).rows));
    parts.push(await fingerprintFiles(files, signal));
  }
  const fingerprint = digest(parts);
  const assumesLatin1 = !options.encoding && filesOf("store_sales").some(isDat);
  const notes = assumesLatin1 ? ["The .dat files are read as ISO-8859-1. --encoding states another encoding."] : [];

  const opened = new Map<string, TableFiles>();
  async function open(name: string, during = signal): Promise<TableFiles> {
    const files = opened.get(name) ?? (await readTable(name, filesOf(name), { ...options, signal: during })).files;
    opened.set(name, files);
    return files;
  }

  return {
    identity: { description: `TPC-DS files at about scale ${scale}`, fingerprint, synthetic: true, scale, notes },
    tables,
    ...columnScans(async (table, select) => scanFiles((await open(table)).files, select, signal)),
    async materialize(wanted, work) {
      wanted.forEach(filesOf);
      const written = new Map<string, TableFiles>();
      for (const name of wanted) {
        work.update(name);
        written.set(name, await open(name, work.signal));
      }
      return written;
    },
  };
}
