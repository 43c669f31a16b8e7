import { findByName } from "../../common/suggest.ts";
import { retailDataset } from "../../dataset/retail-dataset.ts";
import type { DeclaredTable } from "../../engines/ddl/read-ddl.ts";
import { ddlTables } from "./ddl-tables.ts";
import { asDeclared, namedDeclarations, readDdlFiles } from "./declared-layout.ts";
import { fileTables } from "./file-tables.ts";
import { datasetFiles, folderFiles } from "./folder-tables.ts";
import { countPartitions } from "./partition-count.ts";
import { scenarioTables } from "./scenario-tables.ts";
import { serverTables } from "./server-tables.ts";
import { placeInDatabases } from "./table-name.ts";
import type { OpenTables, TableSource, TablesRequest } from "./table-source.ts";
import { throughViews } from "./views.ts";

async function openFolder(
  source: Extract<TableSource, { kind: "files" }>,
  all: DeclaredTable[],
  request: TablesRequest,
): Promise<OpenTables> {
  const notes: string[] = [];
  const declared = namedDeclarations(all, request.names).filter(({ catalog }) => !catalog);
  const { description, tables, scenarioData } = await folderFiles(source, declared, request, notes);
  const withLayouts = tables.map((table) => {
    const declaration = findByName(declared, table.name);
    if (!declaration && source.ddl?.length)
      notes.push(`The DDL lacks ${table.name}, so it counts as having no hash key.`);
    return declaration ? asDeclared(table, declaration, notes) : table;
  });
  const opened = await fileTables(description, withLayouts, request);
  await countPartitions(opened, notes).catch(async (error) => {
    await opened[Symbol.asyncDispose]();
    throw error;
  });
  return { ...opened, scenarioData, notes };
}

async function open(source: TableSource, declared: DeclaredTable[], request: TablesRequest): Promise<OpenTables> {
  switch (source.kind) {
    case "files":
      return openFolder(source, declared, request);
    case "generator": {
      const { scale, seed, skew } = source;
      const dataset = retailDataset({ scale, seed, skew }, request.cacheFolder);
      const scenarioData = { dataset: { generator: "retail" as const, ...(skew && { skew }) }, scale, seed };
      const tables = await fileTables(dataset.identity.description, await datasetFiles(dataset, request), request);
      return { ...tables, scenarioData, notes: [] };
    }
    case "scenario":
      return scenarioTables(source, request);
    case "server":
      return serverTables(source.server, source.database, request);
    case "ddl":
      return ddlTables(declared, source.stats, request);
  }
}

/** Opens the tables that the workload names, also through views. Questions about their values are answered when asked. */
export async function openTables(source: TableSource, request: TablesRequest): Promise<OpenTables> {
  const { tables, views } = readDdlFiles(("ddl" in source && source.ddl) || []);
  const names = await throughViews(request.names, views);
  const opened = await open(source, tables, { ...request, names });
  return {
    ...opened,
    list: placeInDatabases(opened.list, names, opened.notes),
    views: opened.views ?? placeInDatabases(views, names, opened.notes),
  };
}
