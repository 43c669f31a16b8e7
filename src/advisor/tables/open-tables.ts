import { findByName } from "../../common/suggest.ts";
import { retailDataset } from "../../dataset/retail-dataset.ts";
import { ddlTables } from "./ddl-tables.ts";
import { countUnlistedPartitions, namedDeclarations, readDdlFiles, withDeclaredLayout } from "./declared-layout.ts";
import { fileTables } from "./file-tables.ts";
import { datasetFiles, folderFiles } from "./folder-tables.ts";
import { scenarioTables } from "./scenario-tables.ts";
import { serverTables } from "./server-tables.ts";
import type { OpenTables, TableSource, TablesRequest } from "./table-source.ts";

export type { OpenTables, ScenarioData, TableSource, TablesRequest, UserCluster } from "./table-source.ts";

async function openFolder(
  source: Extract<TableSource, { kind: "files" }>,
  request: TablesRequest,
): Promise<OpenTables> {
  const { ddl = [] } = source;
  const notes: string[] = [];
  // Files belong to no database.
  const declared = namedDeclarations(
    readDdlFiles(ddl),
    { names: request.names.map((parts) => parts.slice(-1)) },
    notes,
  );
  const { description, tables, scenarioData } = await folderFiles(source, request, notes);
  const withLayouts = tables.map((table) => {
    const declaration = findByName(declared, table.name);
    if (!declaration && ddl.length > 0) notes.push(`The DDL lacks ${table.name}, so it counts as having no hash key.`);
    return declaration ? withDeclaredLayout(table, declaration, notes) : table;
  });
  const opened = await fileTables(description, withLayouts, request);
  await countUnlistedPartitions(opened, declared, notes).catch(async (error) => {
    await opened[Symbol.asyncDispose]();
    throw error;
  });
  return { ...opened, scenarioData, notes };
}

/** Opens the tables that the workload names. Questions about their values are answered when asked. */
export async function openTables(source: TableSource, request: TablesRequest): Promise<OpenTables> {
  switch (source.kind) {
    case "files":
      return openFolder(source, request);
    case "generator": {
      const { scale, seed, skew } = source;
      const dataset = retailDataset({ scale, seed, skew }, request.cacheFolder);
      const section = { generator: "retail" as const, ...(skew && { skew }) };
      const { description, tables, scenarioData } = await datasetFiles(
        dataset,
        { dataset: section, scale, seed },
        request,
      );
      return { ...(await fileTables(description, tables, request)), scenarioData, notes: [] };
    }
    case "scenario":
      return scenarioTables(source, request);
    case "server":
      return serverTables(source.server, source.database, request);
    case "ddl":
      return ddlTables(source.ddl, source.stats, request);
  }
}
