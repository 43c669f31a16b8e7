import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Duck, quoteIdentifier, quoteString, readParquet } from "../common/duckdb.ts";
import type { Column, TableFiles } from "../common/table.ts";

/** The select list that gives `columns`, each either stored or computed by its expression in `derived`. */
function selectList(columns: readonly Column[], derived: ReadonlyMap<string, string>): string {
  return columns
    .map(({ name, type }) => {
      const expression = derived.get(name);
      const column = quoteIdentifier(name);
      return expression === undefined ? column : `CAST((${expression}\n) AS ${type}) AS ${column}`;
    })
    .join(", ");
}

/** Writes a query's rows to a new file in the folder. */
export async function writeParquet(duck: Duck, sql: string, folder: string, signal: AbortSignal): Promise<TableFiles> {
  const file = join(folder, `${randomUUID()}.parquet`);
  const [[rows] = []] = await duck.rows(`COPY (${sql}) TO ${quoteString(file)} (FORMAT parquet)`, signal);
  return { files: [file], rows: Number(rows), bytes: statSync(file).size };
}

/** The source tables as views in DuckDB: where reference answers come from and derived files are written. */
export class SourceDatabase {
  readonly duck: Duck;
  readonly #scratchFolder: string;

  private constructor(duck: Duck, scratchFolder: string) {
    this.duck = duck;
    this.#scratchFolder = scratchFolder;
  }

  static async open(tables: ReadonlyMap<string, TableFiles>, scratchFolder: string): Promise<SourceDatabase> {
    const duck = await Duck.open(":memory:", { temp_directory: join(scratchFolder, "spill") });
    for (const [name, { files }] of tables) {
      await duck.run(`CREATE VIEW ${quoteIdentifier(name)} AS SELECT * FROM ${readParquet(files)}`);
    }
    await duck.confineTo(
      [...tables.values()].flatMap(({ files }) => files),
      [scratchFolder],
    );
    return new SourceDatabase(duck, scratchFolder);
  }

  /** Writes a table with its derived columns, or only its first rows, into the scratch folder. */
  async derive(
    table: { name: string; columns: readonly Column[] },
    derived: ReadonlyMap<string, string>,
    { limit, signal }: { limit?: number; signal: AbortSignal },
  ): Promise<TableFiles> {
    const rows = `SELECT ${selectList(table.columns, derived)} FROM ${quoteIdentifier(table.name)}`;
    return writeParquet(this.duck, limit === undefined ? rows : `${rows} LIMIT ${limit}`, this.#scratchFolder, signal);
  }

  /** While `work` runs, each of these tables' names leads to the table with its derived columns. */
  async withDerivedColumns<T>(
    tables: readonly { name: string; columns: readonly Column[]; derived: [string, string][] }[],
    work: () => Promise<T>,
  ): Promise<T> {
    try {
      for (const { name, columns, derived } of tables) {
        const table = quoteIdentifier(name);
        const rows = `SELECT ${selectList(columns, new Map(derived))} FROM memory.main.${table}`;
        await this.duck.run(`CREATE TEMP VIEW ${table} AS ${rows}`);
      }
      return await work();
    } finally {
      for (const { name } of tables) await this.duck.run(`DROP VIEW IF EXISTS temp.main.${quoteIdentifier(name)}`);
    }
  }

  [Symbol.dispose](): void {
    this.duck[Symbol.dispose]();
  }
}
