import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  estimateSize,
  GENERATOR_VERSION,
  generate,
  RETAIL_TABLES,
  type RetailSpec,
  type RetailTable,
  TABLE_NAMES,
  validateSpec,
} from "../../datagen/index.ts";
import { createWorkFolder } from "../cluster/work-folder.ts";
import { digest } from "../common/digest.ts";
import { columnScans, scanFiles } from "./column-scans.ts";
import type { Dataset, DatasetTable, Work } from "./dataset.ts";

/** Dates cover the same days at every scale, so a small sample gives the range of an expression over them. */
const SAMPLE_SCALE = 0.01;

export function retailTables(scale: number): DatasetTable[] {
  return TABLE_NAMES.map((name) => ({
    name,
    columns: RETAIL_TABLES[name].map(({ name, type }) => ({ name, type })),
    ...estimateSize(name, scale),
  }));
}

/** With `temporary`, a run uses this scale from the cache if it is there, but does not add it. */
export function retailDataset(spec: RetailSpec, cacheFolder: string, temporary = false): Dataset {
  validateSpec(spec);
  const { scale, seed, skew = {} } = spec;
  const fingerprint = digest([GENERATOR_VERSION, scale, seed, skew.customer ?? 0, skew.item ?? 0]);
  const folder = join(cacheFolder, "data", `retail-${scale}-${fingerprint}`);
  const hotKeys = Object.entries(skew).map(([key, share]) => `, one ${key} on ${+(share * 100).toFixed(2)}% of lines`);

  async function write(tables: string[], work: Partial<Work>, scratchFolder?: string) {
    const generated = await generate({
      ...spec,
      out: temporary && scratchFolder && !existsSync(folder) ? join(scratchFolder, "data") : folder,
      tables: tables as RetailTable[],
      signal: work.signal,
      onProgress: ({ table, done, total }) => work.update?.(`${table}: ${Math.floor((100 * done) / total)}%`),
    });
    return new Map(Object.entries(generated).map(([name, { files, rows, bytes }]) => [name, { files, rows, bytes }]));
  }

  const scans = columnScans(async (table, select, signal) => {
    await using scratch = await createWorkFolder(cacheFolder, "scan");
    const written = await write([table], { signal }, scratch.path);
    return await scanFiles(written.get(table)?.files ?? [], select, signal);
  });

  return {
    identity: {
      description: `TPC-DS-like data at scale ${scale} (seed ${seed}${hotKeys.join("")})`,
      fingerprint,
      synthetic: true,
      scale,
    },
    tables: retailTables(scale),
    cached: existsSync(folder),
    materialize: write,
    values: scans.values,
    async range(table, column, signal) {
      if (column.expression === undefined) {
        return RETAIL_TABLES[table as RetailTable].find(({ name }) => name === column.name)?.dayRange;
      }
      const isSample = scale === SAMPLE_SCALE && hotKeys.length === 0;
      const sample = isSample ? scans : retailDataset({ scale: SAMPLE_SCALE, seed }, cacheFolder);
      return sample.range(table, column, signal);
    },
  };
}
