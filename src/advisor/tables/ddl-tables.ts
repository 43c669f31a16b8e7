import { plural } from "../../common/format.ts";
import {
  countUnlistedPartitions,
  namedDeclarations,
  readDdlFiles,
  splitColumns,
  withDeclaredLayout,
} from "./declared-layout.ts";
import { statedTables } from "./stated-tables.ts";
import { readStatistics, type StatedFigures } from "./statistics-file.ts";
import type { OpenTables, TablesRequest } from "./table-source.ts";
import { NO_LAYOUT } from "./tables.ts";

/** Tables whose rows cannot be seen. */
export async function ddlTables(ddl: string[], stats: string, request: TablesRequest): Promise<OpenTables> {
  const notes = ["Skew is unchecked and sort keys are not measured, because only statistics were given."];
  const all = readDdlFiles(ddl);
  const declared = namedDeclarations(all, request, notes);
  const figures = readStatistics(stats, declared, all);
  const stated = declared.map((table, index) => {
    const { partitions, ...sizes } = figures[index] as StatedFigures;
    const { name, database, columns } = table;
    const plain = { ...NO_LAYOUT, name, database, ...splitColumns(columns), ...sizes };
    return { ...withDeclaredLayout(plain, table, notes), ...(partitions && { partitions }) };
  });
  const tables = statedTables(stated, `${plural(stated.length, "table")} from DDL and statistics`);
  const uncounted = declared.filter((_, index) => !figures[index]?.partitions);
  await countUnlistedPartitions(tables, uncounted, notes);
  return { ...tables, scenarioData: null, notes, [Symbol.asyncDispose]: async () => {} };
}
