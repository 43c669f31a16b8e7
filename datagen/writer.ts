import type { Chunk } from "./chunks.ts";
import type { RetailTable } from "./schema.ts";
import type { FileFormat, RetailSpec } from "./spec.ts";
import { dateDimQuery } from "./sql/calendar.ts";
import { customerQuery, itemQuery, reasonQuery, storeQuery } from "./sql/dimensions.ts";
import { storeReturnsQuery, storeSalesQuery } from "./sql/facts.ts";
import { quote } from "./sql/random.ts";

const QUERIES: Record<RetailTable, (spec: RetailSpec, chunk: Chunk) => string> = {
  store_sales: storeSalesQuery,
  store_returns: storeReturnsQuery,
  item: itemQuery,
  customer: customerQuery,
  store: storeQuery,
  date_dim: dateDimQuery,
  reason: reasonQuery,
};

const COPY_OPTIONS: Record<FileFormat, string> = {
  parquet: "FORMAT parquet, COMPRESSION snappy",
  csv: "FORMAT csv, HEADER",
};

export interface ChunkWriter {
  /** Resolves to the number of rows. Each call runs on one thread, and calls can overlap. */
  write(chunk: Chunk, path: string): Promise<number>;
  close(): void;
}

export async function openWriter(spec: RetailSpec, format: FileFormat): Promise<ChunkWriter> {
  // Loaded late, so that validating a spec or reusing files costs no native library.
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  return {
    async write(chunk, path) {
      const connection = await instance.connect();
      try {
        const query = QUERIES[chunk.table](spec, chunk);
        return (await connection.run(`COPY (${query}) TO ${quote(path)} (${COPY_OPTIONS[format]})`)).rowsChanged;
      } finally {
        connection.closeSync();
      }
    },
    close: () => instance.closeSync(),
  };
}
