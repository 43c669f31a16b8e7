import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { type Checksum, verifiedChecksum, writeChecksum } from "./checksums.ts";
import { type Chunk, planChunks } from "./chunks.ts";
import {
  createStaging,
  dataPath,
  errorCode,
  presentFiles,
  publishTable,
  refuseOtherData,
  refuseTooLittleDisk,
  removeLeftovers,
  removeStaging,
  stageTable,
  touchStaging,
} from "./folder.ts";
import { type RetailTable, TABLE_NAMES } from "./schema.ts";
import {
  checkInput,
  type FileFormat,
  GeneratorInputError,
  type Part,
  type RetailSpec,
  specLabel,
  validatePart,
  validateSpec,
} from "./spec.ts";
import { openWriter } from "./writer.ts";

export interface GenerateOptions extends RetailSpec {
  out: string;
  /** Default: all. */
  tables?: RetailTable[];
  /** Default: Parquet. */
  format?: FileFormat;
  part?: Part;
  /** Files written at once. Default: `DEFAULT_THREADS`. */
  threads?: number;
  /** Stops after the files in hand, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Counts a table's files. A table that is reused whole is not reported. */
  onProgress?(progress: { table: RetailTable; done: number; total: number }): void;
}

export interface GeneratedTable {
  /** Absolute paths, in source order. */
  files: string[];
  rows: number;
  bytes: number;
  reused: boolean;
}

/** Each file occupies a thread of Node's pool, which has four unless UV_THREADPOOL_SIZE says otherwise. */
export const DEFAULT_THREADS = Math.min(availableParallelism(), 4);

type Job = GenerateOptions & Required<Pick<GenerateOptions, "tables" | "format" | "part" | "threads">>;

function toJob(options: GenerateOptions): Job {
  const {
    out,
    tables = TABLE_NAMES,
    format = "parquet",
    part = { index: 1, count: 1 },
    threads = DEFAULT_THREADS,
  } = options;
  validateSpec(options);
  validatePart(part);
  checkInput(out !== "", "The output folder has no name. Give a path, such as data.");
  checkInput(format === "parquet" || format === "csv", `There is no format "${format}". Use parquet or csv.`);
  checkInput(Number.isInteger(threads) && threads >= 1, `Cannot use ${threads} threads. Give a whole number from 1.`);
  for (const table of tables) {
    checkInput(TABLE_NAMES.includes(table), `There is no table "${table}". Choose from ${TABLE_NAMES.join(", ")}.`);
  }
  return { ...options, out: resolve(out), tables: [...new Set(tables)], format, part, threads };
}

/** After a failure it starts nothing new, and waits for the work in hand, so that cleaning up is safe. */
async function forEachChunk(job: Job, chunks: Chunk[], work: (chunk: Chunk) => Promise<void>): Promise<void> {
  const queue = chunks.values();
  const failures: unknown[] = [];
  const worker = async () => {
    for (const chunk of queue) {
      if (failures.length > 0 || job.signal?.aborted) return;
      await work(chunk).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: Math.min(job.threads, chunks.length) }, worker));
  job.signal?.throwIfAborted();
  if (failures.length > 0) throw failures[0];
}

async function writeMissing(
  job: Job,
  staging: string,
  chunks: Chunk[],
  checksums: Map<Chunk, Checksum>,
): Promise<void> {
  const missing = chunks.filter((chunk) => !checksums.has(chunk));
  await refuseTooLittleDisk(
    job.out,
    sum(missing, (chunk) => chunk.estimatedBytes),
  );
  const progress = new Map<RetailTable, { done: number; total: number }>();
  for (const table of new Set(missing.map((chunk) => chunk.table))) {
    await stageTable(staging, table);
    const own = chunks.filter((chunk) => chunk.table === table);
    progress.set(table, { done: own.filter((chunk) => checksums.has(chunk)).length, total: own.length });
  }
  const writer = await openWriter(job, job.format);
  await forEachChunk(job, missing, async (chunk) => {
    const rows = await writer.write(chunk, dataPath(staging, chunk));
    checksums.set(chunk, await writeChecksum(staging, chunk, rows));
    await touchStaging(staging);
    const counts = progress.get(chunk.table) as { done: number; total: number };
    if (++counts.done === counts.total) publishTable(staging, job.out, chunk.table);
    job.onProgress?.({ table: chunk.table, ...counts });
  }).finally(writer.close);
}

const sum = (chunks: Chunk[], amount: (chunk: Chunk) => number) =>
  chunks.reduce((total, chunk) => total + amount(chunk), 0);

async function fillFolder(job: Job): Promise<Record<string, GeneratedTable>> {
  const { out, tables } = job;
  const dataset = `${specLabel(job)}.${job.format}`;
  await refuseOtherData(out, dataset, tables);
  await removeLeftovers(out, dataset);

  const chunks = tables.flatMap((table) => planChunks(table, job, job.format, job.part));
  const checksums = new Map<Chunk, Checksum>();
  const present = await presentFiles(out, tables);
  const cached = chunks.filter((chunk) => present.has(chunk.fileName));
  await forEachChunk(job, cached, async (chunk) => {
    const checksum = await verifiedChecksum(out, chunk);
    if (checksum) checksums.set(chunk, checksum);
  });

  const incomplete = new Set(chunks.filter((chunk) => !checksums.has(chunk)).map((chunk) => chunk.table));
  if (incomplete.size > 0) {
    const staging = await createStaging(out, dataset);
    try {
      // Again, now that others can see us: of two different datasets started together, at most one goes on.
      await refuseOtherData(out, dataset, tables);
      await writeMissing(job, staging, chunks, checksums);
    } finally {
      await removeStaging(staging);
    }
  }

  return Object.fromEntries(
    tables.map((table) => {
      const own = chunks.filter((chunk) => chunk.table === table);
      const total = (key: "rows" | "bytes") => sum(own, (chunk) => (checksums.get(chunk) as Checksum)[key]);
      const files = own.map((chunk) => dataPath(out, chunk));
      const reused = files.length > 0 && !incomplete.has(table);
      return [table, { files, rows: total("rows"), bytes: total("bytes"), reused }];
    }),
  );
}

const UNUSABLE_FOLDER = [
  "EACCES",
  "EPERM",
  "EROFS",
  "ENOTDIR",
  "EEXIST",
  "EISDIR",
  "ELOOP",
  "ENAMETOOLONG",
  "ENOENT",
  "EXDEV",
  "EBUSY",
];

/** Turns the failures that the user can put right into input errors. */
function explain(error: unknown, out: string): unknown {
  if (!(error instanceof Error) || error instanceof GeneratorInputError) return error;
  // DuckDB reports the system's message, without a code.
  if (/no space left on device|quota exceeded/i.test(error.message)) {
    const fix = "Free some space and run again: finished tables are kept.";
    return new GeneratorInputError(`The disk holding ${out} filled up. ${fix}`, { cause: error });
  }
  if (!UNUSABLE_FOLDER.includes(errorCode(error) ?? "")) return error;
  const fix = "Choose a folder that you can write to.";
  return new GeneratorInputError(`Cannot write the data to ${out} (${error.message}). ${fix}`, { cause: error });
}

/** Makes `out/<table>/` hold the dataset's files, generating only those that are missing or damaged. */
export async function generate(options: GenerateOptions): Promise<Record<string, GeneratedTable>> {
  const job = toJob(options);
  return fillFolder(job).catch((error) => Promise.reject(explain(error, job.out)));
}
