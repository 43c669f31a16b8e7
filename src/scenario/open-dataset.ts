import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { GeneratorInputError, validateSpec } from "../../datagen/index.ts";
import { InputError } from "../common/errors.ts";
import type { AnyDataset, Dataset, DatasetTable } from "../dataset/dataset.ts";
import { type FileTable, openFileTable } from "../dataset/file-table.ts";
import { filesDataset } from "../dataset/files-dataset.ts";
import { findFiles } from "../dataset/find-files.ts";
import { retailDataset } from "../dataset/retail-dataset.ts";
import { openServerTable, type Server, serverDataset } from "../dataset/server-dataset.ts";
import type { OnServer } from "../dataset/server-rows.ts";
import { type Encoding, parseType } from "../dataset/table-options.ts";
import { tpcdsDataset } from "../dataset/tpcds-dataset.ts";
import type { DatasetInput } from "./dataset-schema.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";

export interface DatasetOptions {
  scale: number;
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

async function reportingAt(file: ScenarioFile, path: KeyPath, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    file.report(path, error.message);
  }
}

function checkTableNames(file: ScenarioFile, at: KeyPath, names: string[], example: string): void {
  if (names.length === 0) file.report(at, `There are no tables. Add one, such as ${example}.`);
  for (const [index, name] of names.entries()) {
    if (names.slice(0, index).some((earlier) => earlier.toLowerCase() === name.toLowerCase())) {
      file.report([...at, name], `Two tables are named "${name}". Rename or remove one.`);
    }
  }
}

async function openServerTables(
  file: ScenarioFile,
  { tables = {}, sample, ...others }: DatasetInput,
  { server: access, data }: DatasetOptions,
): Promise<AnyDataset> {
  const at = ["dataset", "tables"];
  const requests = file.inOrder(at, tables);
  checkTableNames(file, at, Object.keys(tables), "orders: sales.orders");
  for (const other of Object.keys(others)) {
    file.report(["dataset", other], `The data comes from the cluster's tables. Remove ${other} or tables.`);
  }
  if (data !== undefined) file.report(at, "--data replaces generated data, and this scenario has none. Leave it out.");
  if (sample !== undefined && !requests.some(([, { key }]) => key)) {
    const example = "{ from: sales.orders, key: customer_id }";
    file.report(["dataset", "sample"], `No table has a key to sample by. Give the join key, as in ${example}.`);
  }
  file.throwProblems();
  if (!access) throw new InputError("This scenario's tables are on a cluster. Use it with run or ddl, and --url.");

  const server = await access.open();
  const opened: OnServer<DatasetTable>[] = [];
  for (const [name, { key, ...given }] of requests) {
    const request = { ...given, key: key === undefined ? key : [key].flat() };
    await reportingAt(file, [...at, name], async () =>
      opened.push(await openServerTable(server, name, request, sample)),
    );
  }
  file.throwProblems();
  return serverDataset(server, opened, access.mayScan);
}

async function openFiles(
  file: ScenarioFile,
  files: NonNullable<DatasetInput["files"]>,
  { cacheFolder, signal, mentioned }: DatasetOptions,
): Promise<Dataset> {
  const at = ["dataset", "files"];
  const requests = file.inOrder(at, files).map(([name, { path, ...options }]) => {
    return {
      name,
      patterns: [path].flat(),
      relativeTo: realpathSync(dirname(file.path)),
      cacheFolder,
      signal,
      ...options,
    };
  });
  checkTableNames(file, at, Object.keys(files), "orders: orders.csv");
  for (const { name, types = {} } of requests) {
    for (const [column, type] of Object.entries(types)) {
      await reportingAt(file, [...at, name, "types", column], () => parseType(type));
    }
  }
  file.throwProblems();

  const tables = new Map<string, FileTable>();
  for (const request of requests) {
    const { name, patterns, relativeTo } = request;
    await reportingAt(file, [...at, name], async () =>
      mentioned?.has(name.toLowerCase()) === false
        ? findFiles(patterns, relativeTo)
        : tables.set(name, await openFileTable(request)),
    );
  }
  file.throwProblems();
  const unread = requests.map(({ name }) => name).filter((name) => !tables.has(name));
  return filesDataset(tables, cacheFolder, unread);
}

export async function openDataset(
  file: ScenarioFile,
  input: DatasetInput,
  options: DatasetOptions,
): Promise<AnyDataset> {
  if (options.encoding && options.data === undefined) {
    throw new InputError(
      "--encoding is for the files of --data. For a scenario's own files, state encoding under dataset.files.",
    );
  }
  if (input.tables) return openServerTables(file, input, options);
  const { generator, skew, files, sample } = input;
  const { scale, seed, cacheFolder, data } = options;
  const refuse = (key: string, message: string) => file.report(["dataset", key], message);
  if (sample !== undefined) refuse("sample", "Only dataset.tables can be sampled. Remove sample.");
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
    return retailDataset({ scale, seed, skew }, cacheFolder);
  } catch (error) {
    if (error instanceof GeneratorInputError) refuse("skew", error.message);
    file.throwProblems();
    throw error;
  }
}
