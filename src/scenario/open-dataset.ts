import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { GeneratorInputError, validateSpec } from "../../datagen/index.ts";
import { InputError } from "../common/errors.ts";
import type { AnyDataset, Dataset, DatasetTable } from "../dataset/dataset.ts";
import { type FileTable, openFileTable } from "../dataset/file-table.ts";
import { filesDataset } from "../dataset/files-dataset.ts";
import { findFiles } from "../dataset/find-files.ts";
import { retailDataset } from "../dataset/retail-dataset.ts";
import { checkSampleKey, SAMPLE_KEY_FIX } from "../dataset/sample.ts";
import { openServerTable, type Server, serverDataset } from "../dataset/server-dataset.ts";
import type { OnServer } from "../dataset/server-rows.ts";
import { columnNamed, type Encoding, parseType } from "../dataset/table-options.ts";
import { tpcdsDataset } from "../dataset/tpcds-dataset.ts";
import { type DatasetInput, largestSample } from "./dataset-schema.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";

export interface DatasetOptions {
  scale: number;
  /** In place of the scenario's. */
  sample?: number;
  /** For one size of a sweep: generated data is not added to the cache. */
  temporary?: boolean;
  seed: number;
  cacheFolder: string;
  /** A folder of TPC-DS files, in place of generated ones. */
  data?: string;
  /** Of the text files in `data`. */
  encoding?: Encoding;
  signal?: AbortSignal;
  /** In lower case, every word that may name a table in use. Other tables of `dataset.files` are not read. */
  mentioned?: ReadonlySet<string>;
  /** For `dataset.tables`. Without `mayScan`, only the catalog is read. */
  server?: { open(): Promise<Server>; mayScan: boolean };
}

function checkTableNames(file: ScenarioFile, at: KeyPath, names: string[], example: string): void {
  if (names.length === 0) file.report(at, `There are no tables. Add one, such as ${example}.`);
  for (const [index, name] of names.entries()) {
    if (names.slice(0, index).some((earlier) => earlier.toLowerCase() === name.toLowerCase())) {
      file.report([...at, name], `Two tables are named "${name}". Rename or remove one.`);
    }
  }
}

function checkSampleKeys(file: ScenarioFile, tables: { key?: unknown }[], example: string, sample = 1): void {
  if (sample === 1 || tables.some(({ key }) => key)) return;
  file.report(["dataset", "sample"], `No table has a key to sample by. Give the join key, as in ${example}.`);
}

function withSample(table: FileTable, names: string | string[] = [], share = 1): FileTable {
  const key = [names].flat().map((name) => columnNamed(table.columns, name));
  const fix = `${SAMPLE_KEY_FIX} If it holds whole numbers such as 7.0, state BIGINT for it under types.`;
  for (const { name, type } of key) checkSampleKey(name, type, fix);
  return key.length > 0 && share < 1 ? { ...table, sample: { key, share } } : table;
}

async function openServerTables(
  file: ScenarioFile,
  { tables = {}, sample: _sample, ...others }: DatasetInput,
  { server: access, data, sample }: DatasetOptions,
): Promise<AnyDataset> {
  const at = ["dataset", "tables"];
  const requests = file.inOrder(at, tables);
  checkTableNames(file, at, Object.keys(tables), "orders: sales.orders");
  for (const other of Object.keys(others)) {
    file.report(["dataset", other], `The data comes from the cluster's tables. Remove ${other} or tables.`);
  }
  if (data !== undefined) file.report(at, "--data replaces generated data, and this scenario has none. Leave it out.");
  checkSampleKeys(file, Object.values(tables), "{ from: sales.orders, key: customer_id }", sample);
  file.throwProblems();
  if (!access) throw new InputError("This scenario's tables are on a cluster. Use it with run or ddl, and --url.");

  const server = await access.open();
  const opened: OnServer<DatasetTable>[] = [];
  for (const [name, { key, ...given }] of requests) {
    const request = { ...given, key: key === undefined ? key : [key].flat() };
    const table = await file.attempt([...at, name], () => openServerTable(server, name, request, sample));
    if (table) opened.push(table);
  }
  file.throwProblems();
  return serverDataset(server, opened, access.mayScan);
}

async function openFiles(
  file: ScenarioFile,
  files: NonNullable<DatasetInput["files"]>,
  { cacheFolder, signal, mentioned, sample }: DatasetOptions,
): Promise<Dataset> {
  const at = ["dataset", "files"];
  checkTableNames(file, at, Object.keys(files), "orders: orders.csv");
  const isRead = (name: string) => mentioned?.has(name.toLowerCase()) !== false;
  const read = Object.entries(files).flatMap(([name, table]) => (isRead(name) ? table : []));
  checkSampleKeys(file, read, "{ path: orders.csv, key: customer_id }", sample);
  for (const [name, { types = {} }] of Object.entries(files)) {
    for (const [column, type] of Object.entries(types)) {
      await file.attempt([...at, name, "types", column], () => parseType(type));
    }
  }
  file.throwProblems();

  const relativeTo = realpathSync(dirname(file.path));
  const tables: FileTable[] = [];
  const unread: string[] = [];
  for (const [name, { path, key, ...options }] of file.inOrder(at, files)) {
    const patterns = [path].flat();
    await file.attempt([...at, name], async () => {
      if (isRead(name)) {
        const table = await openFileTable({ name, patterns, relativeTo, cacheFolder, signal, ...options });
        tables.push(withSample(table, key, sample));
      } else {
        await findFiles(patterns, relativeTo);
        unread.push(name);
      }
    });
  }
  file.throwProblems();
  return filesDataset(tables, unread);
}

async function openSource(file: ScenarioFile, input: DatasetInput, options: DatasetOptions): Promise<AnyDataset> {
  if (options.encoding && options.data === undefined) {
    throw new InputError(
      "--encoding is for the files of --data. For a scenario's own files, state encoding under dataset.files.",
    );
  }
  if (input.tables) return openServerTables(file, input, options);
  const { generator, skew, files } = input;
  const { scale, seed, cacheFolder, data, sample } = options;
  const refuse = (key: string, message: string) => file.report(["dataset", key], message);
  if (sample !== undefined && !files) {
    refuse("sample", "Only dataset.files and dataset.tables can be sampled. --scale sizes generated data.");
  }
  if (files && (generator || skew)) {
    refuse(generator ? "generator" : "skew", "The data comes from files or from the generator. Remove one of the two.");
  }
  if (data !== undefined && files) {
    refuse("files", "--data replaces generated data, and this scenario has files of its own. Leave out --data.");
  }
  if (data !== undefined && skew) {
    refuse("skew", "Only generated data can be given a hot key, and --data replaces it. Leave out --data or skew.");
  }
  if (files || data !== undefined) file.throwProblems();
  if (files) return openFiles(file, files, options);
  if (data !== undefined) return tpcdsDataset(data, options);

  validateSpec({ scale, seed });
  try {
    return retailDataset({ scale, seed, skew }, cacheFolder, options.temporary);
  } catch (error) {
    if (error instanceof GeneratorInputError) refuse("skew", error.message);
    file.throwProblems();
    throw error;
  }
}

export async function openDataset(
  file: ScenarioFile,
  input: DatasetInput,
  options: DatasetOptions,
): Promise<AnyDataset> {
  const sample = options.sample ?? largestSample(input);
  const dataset = await openSource(file, input, { ...options, sample });
  if (sample !== undefined) dataset.identity.sample = sample;
  return dataset;
}
