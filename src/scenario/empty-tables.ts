import { Duck, quoteIdentifier } from "../common/duckdb.ts";
import type { DatasetTable } from "../dataset/dataset.ts";

/** The dataset's tables without rows, so that DuckDB can check names and types before any data exists. */
export async function openEmptyTables(tables: readonly DatasetTable[]): Promise<Duck> {
  const duck = await Duck.open(":memory:", { temp_directory: "" });
  for (const { name, columns } of tables) {
    const definitions = columns.map((column) => `${quoteIdentifier(column.name)} ${column.type}`);
    await duck.run(`CREATE TABLE ${quoteIdentifier(name)} (${definitions.join(", ") || "unread BOOLEAN"})`);
  }
  await duck.confineTo([]);
  return duck;
}
