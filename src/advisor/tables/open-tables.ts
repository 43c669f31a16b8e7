import { retailDataset } from "../../dataset/retail-dataset.ts";
import { fileTables } from "./file-tables.ts";
import { datasetFiles, type FoundFiles, folderFiles } from "./folder-tables.ts";
import type { OpenTables, TableSource, TablesRequest } from "./table-source.ts";

export type { OpenTables, ScenarioData, ServerAccess, TableSource, TablesRequest } from "./table-source.ts";

async function measure(found: FoundFiles, request: TablesRequest, notes: string[] = []): Promise<OpenTables> {
  return { ...(await fileTables(found.description, found.tables, request)), scenarioData: found.scenarioData, notes };
}

/** Opens the tables that the workload names. Questions about their values are answered when asked. */
export async function openTables(source: TableSource, request: TablesRequest): Promise<OpenTables> {
  switch (source.kind) {
    case "files":
      return measure(await folderFiles(source.folder, request), request);
    case "generator": {
      const { scale, seed, skew } = source;
      const dataset = retailDataset({ scale, seed, skew }, request.cacheFolder);
      const section = { generator: "retail" as const, ...(skew && { skew }) };
      return measure(await datasetFiles(dataset, { dataset: section, scale, seed }, request), request);
    }
    default:
      throw new Error(`Tables cannot be read from a ${source.kind} source.`);
  }
}
