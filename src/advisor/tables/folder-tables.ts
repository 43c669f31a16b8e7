import { join, resolve } from "node:path";
import { Duck } from "../../common/duckdb.ts";
import { InputError } from "../../common/errors.ts";
import { formatList, plural } from "../../common/format.ts";
import { shippedPath } from "../../common/shipped.ts";
import { findByName } from "../../common/suggest.ts";
import type { Column, TableFiles } from "../../common/table.ts";
import type { Dataset } from "../../dataset/dataset.ts";
import { isParquet, openFileTable } from "../../dataset/file-table.ts";
import { findFiles } from "../../dataset/find-files.ts";
import { describeParquet, hasCommonType } from "../../dataset/parquet-rows.ts";
import { NoRowsError } from "../../dataset/text/text-rows.ts";
import { tpcdsDataset } from "../../dataset/tpcds-dataset.ts";
import { holdsTpcdsFiles } from "../../dataset/tpcds-files.ts";
import { findTables } from "../../scenario/starter.ts";
import type { TableInFiles } from "./file-tables.ts";
import { isNamed, type ScenarioData, type TablesRequest } from "./table-source.ts";
import { NO_LAYOUT } from "./tables.ts";

export interface FoundFiles {
  description: string;
  tables: TableInFiles[];
  scenarioData: ScenarioData;
}

function inFiles(name: string, columns: Column[], { files, rows, bytes }: TableFiles): TableInFiles {
  return { ...NO_LAYOUT, database: null, otherColumns: [], name, columns, rows, storedBytes: bytes, files };
}

/** The dataset's tables that the workload names. */
export async function datasetFiles(
  dataset: Dataset,
  scenarioData: ScenarioData,
  request: TablesRequest,
): Promise<FoundFiles> {
  const named = dataset.tables.filter(({ name }) => isNamed(request, name));
  const names = named.map(({ name }) => name);
  const written = names.length > 0 ? await dataset.materialize(names, request) : undefined;
  const tables = named.map(({ name, columns }) => inFiles(name, columns, written?.get(name) as TableFiles));
  return { description: dataset.identity.description, tables, scenarioData };
}

/** Lists, structs, blobs and the like. */
async function oddColumns(path: string): Promise<string[]> {
  const [first] = await findFiles([path]);
  if (!first || !isParquet(first)) return [];
  using duck = await Duck.open();
  return (await describeParquet(duck, first)).filter(({ type }) => !hasCommonType(type)).map(({ name }) => name);
}

function withScenarioHint(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  throw new InputError(
    `${error.message}\nTo say how files are read, list them under dataset.files of a scenario and give --scenario: see ${shippedPath("docs/own-data.md")}`,
  );
}

/** A file or a folder for each table, or the official TPC-DS files. */
export async function folderFiles(folder: string, request: TablesRequest, notes: string[]): Promise<FoundFiles> {
  const { cacheFolder, signal } = request;
  if (holdsTpcdsFiles(folder)) {
    const dataset = await tpcdsDataset(folder, cacheFolder, signal);
    const others = new Set(
      request.names.flatMap((parts) => parts.slice(-1)).filter((name) => !findByName(dataset.tables, name)),
    );
    if (others.size > 0) {
      const known = formatList(dataset.tables.map(({ name }) => name));
      notes.push(
        `Of TPC-DS files, only ${known} are read, and not ${formatList([...others])}. For other tables, give a folder of Parquet or CSV files.`,
      );
    }
    return datasetFiles(dataset, { dataset: {}, data: resolve(folder) }, request);
  }
  const tables: TableInFiles[] = [];
  const sections = [];
  for (const { name, entry } of findTables(folder).filter(({ name }) => isNamed(request, name))) {
    request.update(name);
    const path = join(resolve(folder), entry);
    const otherColumns = await oddColumns(path);
    const openWith = async (asText: string[]) => {
      const options = asText.length > 0 && { types: Object.fromEntries(asText.map((column) => [column, "VARCHAR"])) };
      return { options, ...(await openFileTable({ name, patterns: [path], cacheFolder, signal, ...options })) };
    };
    // As text, odd columns still count in sizes, and a scenario can load them.
    const {
      columns,
      files,
      options,
      notes: guesses,
    } = await openWith(otherColumns).catch((error) =>
      error instanceof NoRowsError ? openWith(error.columns) : withScenarioHint(error),
    );
    notes.push(...guesses);
    const held = columns.filter((column) => !otherColumns.includes(column.name));
    tables.push({ ...inFiles(name, held, files), otherColumns });
    sections.push([name, { path, ...options }] as const);
  }
  const scenarioData = { dataset: { files: Object.fromEntries(sections) } };
  return { description: `${plural(tables.length, "table")} from files`, tables, scenarioData };
}
