import { quoteIdentifier, readParquet } from "../common/duckdb.ts";
import type { Row, TableFiles } from "../common/table.ts";
import type { SourceDatabase } from "../dataset/source-database.ts";
import type { ScenarioTable } from "../scenario/scenario.ts";
import { summarySql } from "./check-load.ts";

const WARMING_ROWS = 100_000;

export interface Source {
  files: TableFiles;
  /** What `summarySql` must give on the loaded table. */
  summary: Row;
}

/** The files that fill each table, made and summed up once however many layouts and engines load them. */
export class Sources {
  readonly #database: SourceDatabase;
  readonly #tables: ReadonlyMap<string, TableFiles>;
  readonly #prepared = new Map<string, Source>();

  constructor(database: SourceDatabase, tables: ReadonlyMap<string, TableFiles>) {
    this.#database = database;
    this.#tables = tables;
  }

  bytes({ name }: ScenarioTable): number {
    return this.#tables.get(name)?.bytes ?? 0;
  }

  async of(table: ScenarioTable, signal: AbortSignal): Promise<Source> {
    const key = JSON.stringify([table.name, table.derived]);
    const known = this.#prepared.get(key);
    if (known) return known;
    const stored = table.derived.length === 0 ? this.#tables.get(table.name) : undefined;
    const files = stored ?? (await this.#database.derive(table, new Map(table.derived), { signal }));
    const [summary = []] = await this.#database.duck.rows(
      summarySql(table.columns, readParquet(files.files), quoteIdentifier),
      signal,
    );
    this.#prepared.set(key, { files, summary });
    return { files, summary };
  }

  /** The table's first rows, for a load that only warms the engine. */
  sample(table: ScenarioTable, signal: AbortSignal): Promise<TableFiles> {
    return this.#database.derive(table, new Map(table.derived), { limit: WARMING_ROWS, signal });
  }
}
