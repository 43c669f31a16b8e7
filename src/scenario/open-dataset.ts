import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { GeneratorInputError, validateSpec } from "../../datagen/index.ts";
import { InputError } from "../common/errors.ts";
import type { Dataset } from "../dataset/dataset.ts";
import { type FileTable, openFileTable } from "../dataset/file-table.ts";
import { filesDataset } from "../dataset/files-dataset.ts";
import { retailDataset } from "../dataset/retail-dataset.ts";
import { parseType } from "../dataset/table-options.ts";
import { tpcdsDataset } from "../dataset/tpcds-dataset.ts";
import type { DatasetInput } from "./dataset-schema.ts";
import type { KeyPath, ScenarioFile } from "./scenario-file.ts";

export interface DatasetOptions {
  scale: number;
  seed: number;
  cacheFolder: string;
  /** A folder of TPC-DS files, in place of generated ones. */
  data?: string;
  signal?: AbortSignal;
}

async function reportingAt(file: ScenarioFile, path: KeyPath, work: () => unknown): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    file.report(path, error.message);
  }
}

async function openFiles(
  file: ScenarioFile,
  files: NonNullable<DatasetInput["files"]>,
  { cacheFolder, signal }: DatasetOptions,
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
  if (requests.length === 0) file.report(at, "There are no tables. Add one, such as orders: orders.csv.");
  for (const [index, { name, types = {} }] of requests.entries()) {
    if (requests.slice(0, index).some((earlier) => earlier.name.toLowerCase() === name.toLowerCase())) {
      file.report([...at, name], `Two tables are named "${name}". Rename or remove one.`);
    }
    for (const [column, type] of Object.entries(types)) {
      await reportingAt(file, [...at, name, "types", column], () => parseType(type));
    }
  }
  file.throwProblems();

  const tables = new Map<string, FileTable>();
  for (const request of requests) {
    await reportingAt(file, [...at, request.name], async () => tables.set(request.name, await openFileTable(request)));
  }
  file.throwProblems();
  return filesDataset(tables, cacheFolder);
}

export async function openDataset(
  file: ScenarioFile,
  { generator, skew, files }: DatasetInput,
  options: DatasetOptions,
): Promise<Dataset> {
  const { scale, seed, cacheFolder, data, signal } = options;
  const refuse = (key: string, message: string) => file.report(["dataset", key], message);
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
  if (data !== undefined) return tpcdsDataset(data, cacheFolder, signal);

  validateSpec({ scale, seed });
  try {
    return retailDataset({ scale, seed, skew }, cacheFolder);
  } catch (error) {
    if (error instanceof GeneratorInputError) refuse("skew", error.message);
    file.throwProblems();
    throw error;
  }
}
