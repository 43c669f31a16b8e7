import { join, resolve } from "node:path";
import { InputError } from "../../common/errors.ts";
import { plural } from "../../common/format.ts";
import { shippedPath } from "../../common/shipped.ts";
import { findByName } from "../../common/suggest.ts";
import type { Column, TableFiles } from "../../common/table.ts";
import type { Dataset } from "../../dataset/dataset.ts";
import { type FileTable, openFileTable, textTypes } from "../../dataset/file-table.ts";
import { tpcdsDataset } from "../../dataset/tpcds-dataset.ts";
import { holdsTpcdsFiles } from "../../dataset/tpcds-files.ts";
import type { DeclaredTable } from "../../engines/ddl/read-ddl.ts";
import { findTables } from "../../scenario/starter.ts";
import { isNamed, type ScenarioData, type TableSource, type TablesRequest } from "./table-source.ts";
import { type KnownTable, PLAIN_TABLE } from "./tables.ts";

function inFiles(name: string, columns: Column[], { files, rows, bytes }: TableFiles): KnownTable {
  return { ...PLAIN_TABLE, name, columns, rows, storedBytes: bytes, files };
}

/** The dataset's tables that the workload names. */
export async function datasetFiles(dataset: Dataset, request: TablesRequest): Promise<KnownTable[]> {
  const named = dataset.tables.filter(({ name }) => isNamed(request, name));
  const names = named.map(({ name }) => name);
  const written = names.length > 0 ? await dataset.materialize(names, request) : undefined;
  return named.map(({ name, columns }) => inFiles(name, columns, written?.get(name) as TableFiles));
}

function withScenarioHint(error: unknown): never {
  if (!(error instanceof InputError)) throw error;
  throw new InputError(
    `${error.message}\nTo say how files are read, list them under dataset.files of a scenario and give --scenario: see ${shippedPath("docs/own-data.md")}`,
  );
}

/** The declared types that the files do not have. They decide how keys hash, and which tables can be colocated. */
function declaredTypes(
  { columns }: FileTable,
  declared: DeclaredTable | undefined,
): Record<string, string> | undefined {
  const types = columns.flatMap(({ name, type }) => {
    const wanted = findByName(declared?.columns ?? [], name)?.type;
    return wanted && wanted !== type ? [[name, wanted] as const] : [];
  });
  return types.length > 0 ? Object.fromEntries(types) : undefined;
}

/** A file or a folder for each table, or the official TPC-DS files. */
export async function folderFiles(
  { folder, encoding }: Extract<TableSource, { kind: "files" }>,
  declared: readonly DeclaredTable[],
  request: TablesRequest,
  notes: string[],
): Promise<{ description: string; tables: KnownTable[]; scenarioData: ScenarioData }> {
  const { cacheFolder, signal } = request;
  if (holdsTpcdsFiles(folder)) {
    const mentioned = new Set(request.names.flatMap((parts) => parts.at(-1)?.toLowerCase() ?? []));
    const dataset = await tpcdsDataset(folder, { cacheFolder, encoding, mentioned, signal });
    notes.push(...(dataset.identity.notes ?? []));
    const scenarioData = { dataset: {}, data: resolve(folder), ...(encoding && { encoding }) };
    return { description: dataset.identity.description, tables: await datasetFiles(dataset, request), scenarioData };
  }
  const tables: KnownTable[] = [];
  const sections = [];
  for (const { name, entry } of findTables(folder).filter(({ name }) => isNamed(request, name))) {
    request.update(name);
    const path = join(resolve(folder), entry);
    const options = encoding && { encoding };
    const files = { name, patterns: [path], cacheFolder, signal, textIfUnsure: true };
    const inferred = await openFileTable({ ...files, ...options }).catch(withScenarioHint);
    const stated = declaredTypes(inferred, findByName(declared, name));
    const table = stated ? await openFileTable({ ...files, ...options, types: stated }) : inferred;
    notes.push(...table.summary, ...table.notes);
    // As text, lists and structs still count in sizes, and a scenario can load them.
    const otherColumns = table.format === "parquet" ? table.keptAsText : [];
    const held = table.columns.filter((column) => !otherColumns.includes(column.name));
    tables.push({ ...inFiles(name, held, table.files), otherColumns });
    const types = { ...textTypes(table).types, ...stated };
    sections.push([name, { path, ...options, ...(Object.keys(types).length > 0 && { types }) }] as const);
  }
  const scenarioData = { dataset: { files: Object.fromEntries(sections) } };
  return { description: `${plural(tables.length, "table")} from files`, tables, scenarioData };
}
