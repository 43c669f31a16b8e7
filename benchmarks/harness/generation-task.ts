// A process that generates every table into a folder, or rewrites those that are there.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { DEFAULT_THREADS, generate, RETAIL_TABLES } from "../../datagen/index.ts";
import { quote } from "../../datagen/sql/random.ts";
import { costOf, peakMiB } from "./part.ts";

const [task, scale, folder = ""] = process.argv.slice(2);

/** One statement per table, with a file per thread and no order to keep: DuckDB's fastest way. */
async function rewrite(): Promise<void> {
  const instance = await DuckDBInstance.create(":memory:", {
    threads: String(DEFAULT_THREADS),
    preserve_insertion_order: "false",
  });
  const connection = await instance.connect();
  for (const table of Object.keys(RETAIL_TABLES)) {
    const files = readdirSync(join(folder, table)).map((name) => quote(join(folder, table, name)));
    await connection.run(`COPY (FROM read_parquet([${files}])) TO ${quote(join(folder, `${table}-rewritten`))}
      (FORMAT parquet, COMPRESSION snappy, PER_THREAD_OUTPUT)`);
  }
}

const cost = await costOf(
  task === "rewrite" ? rewrite : () => generate({ scale: Number(scale), seed: 1, out: folder }),
);
process.send?.({ ...cost, peakMiB: peakMiB() });
