import type { RetailTable } from "./schema.ts";
import { estimateSize, unitCount } from "./sizes.ts";
import { type FileFormat, type Part, type RetailSpec, specLabel } from "./spec.ts";

/** One file's worth of a table. Its bounds depend on the scale alone, never on threads or parts. */
export interface Chunk {
  table: RetailTable;
  fileName: string;
  /** The first ticket or row, counted from 1, and how many follow. */
  first: number;
  count: number;
  estimatedBytes: number;
}

/** Just under three Parquet row groups of sales. */
const TICKETS_PER_FILE = 30_000;
const ROWS_PER_DIMENSION_FILE = 50_000;
/** So that small scales can be split into parts too. */
const FEWEST_FACT_FILES = 4;

export function planChunks(table: RetailTable, spec: RetailSpec, format: FileFormat, part: Part): Chunk[] {
  const units = unitCount(table, spec.scale);
  const isFact = table === "store_sales" || table === "store_returns";
  const size = isFact ? Math.min(TICKETS_PER_FILE, Math.ceil(units / FEWEST_FACT_FILES)) : ROWS_PER_DIMENSION_FILE;
  const files = Math.ceil(units / size);
  const { bytes } = estimateSize(table, spec.scale, format);
  const label = specLabel(spec);
  const start = Math.ceil((files * (part.index - 1)) / part.count);
  const end = Math.ceil((files * part.index) / part.count);
  return Array.from({ length: end - start }, (_, offset) => {
    const index = start + offset;
    const count = Math.min(size, units - index * size);
    const number = String(index + 1).padStart(String(files).length, "0");
    const fileName = `${table}-${label}-${number}-of-${files}.${format}`;
    return { table, fileName, first: index * size + 1, count, estimatedBytes: (bytes * count) / units };
  });
}

/** The dataset that a file belongs to, as `LABEL.FORMAT`, or undefined if the generator gives no such name. */
export function datasetOfFile(fileName: string): string | undefined {
  const match = /^[a-z_]+-(v\d+-scale.+-seed.+)-\d+-of-\d+(\.parquet|\.csv)$/.exec(fileName);
  return match?.slice(1).join("");
}
