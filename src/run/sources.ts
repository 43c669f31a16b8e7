import { DUCKDB_DIALECT } from "../answers/duckdb-source.ts";
import { quoteIdentifier, readParquet } from "../common/duckdb.ts";
import type { Row, TableFiles } from "../common/table.ts";
import type { Work } from "../dataset/dataset.ts";
import type { SourceDatabase } from "../dataset/source-database.ts";
import type { Cluster, Load, Session } from "../engines/engine.ts";
import type { ScenarioTable } from "../scenario/scenario.ts";
import { pinClock } from "../sql/clock.ts";
import { summarySql } from "./check-load.ts";

/** Where the rows of a layout's tables come from. */
export interface Sources {
  /** For tables on the cluster: first copies them into `database`, which the caller drops after the loads. */
  copy?(cluster: Cluster, database: string, work: Work): Promise<Session>;
  /** Loads the table. `summary` is what `summarySql` must then give on it. */
  fill(session: Session, table: ScenarioTable, signal: AbortSignal): Promise<{ load: Load; summary: Row }>;
  /** Loads only the table's first rows. */
  fillFirst(session: Session, table: ScenarioTable, rows: number, signal: AbortSignal): Promise<void>;
}

/** Derived files are written, and files summed up, once however many layouts and engines load them. */
export function fileSources(
  database: SourceDatabase,
  tables: ReadonlyMap<string, TableFiles>,
  instant = new Date().toISOString(),
): Sources {
  const derivedOf = ({ derived }: ScenarioTable) =>
    new Map(derived.map(([column, expression]) => [column, pinClock(expression, instant, DUCKDB_DIALECT)]));
  const prepared = new Map<string, { files: TableFiles; summary: Row }>();

  async function prepare(table: ScenarioTable, signal: AbortSignal) {
    const stored = table.derived.length === 0 ? tables.get(table.name) : undefined;
    const files = stored ?? (await database.derive(table, derivedOf(table), { signal }));
    const sql = summarySql(table.columns, readParquet(files.files), quoteIdentifier);
    const [summary = []] = await database.duck.rows(sql, signal);
    return { files, summary };
  }

  return {
    async fill(session, table, signal) {
      const key = JSON.stringify([table.name, table.derived]);
      const source = prepared.get(key) ?? (await prepare(table, signal));
      prepared.set(key, source);
      return { load: await session.load(table, source.files, signal), summary: source.summary };
    },
    async fillFirst(session, table, rows, signal) {
      const files = await database.derive(table, derivedOf(table), { limit: rows, signal });
      await session.load(table, files, signal);
    },
  };
}
