import { closeSync, mkdirSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { createWorkFolder } from "../cluster/work-folder.ts";
import { digest } from "../common/digest.ts";
import { Duck, quoteString, readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import type { Column, TableFiles } from "../common/table.ts";
import { contentHash, fingerprintFiles, watchForChange } from "./content-hash.ts";
import { filesInFolder, findFiles } from "./find-files.ts";
import { describeParquet, parquetRows } from "./parquet-rows.ts";
import type { TableOptions } from "./table-options.ts";
import { headerNote } from "./text/header-doubt.ts";
import { textRows } from "./text/text-rows.ts";

/** Raise it when the same files would be read differently. */
const READER_VERSION = 2;

export interface FileTableRequest extends TableOptions {
  name: string;
  /** Files, patterns or folders. */
  patterns: readonly string[];
  /** Default: the working directory. */
  relativeTo?: string;
  cacheFolder: string;
  signal?: AbortSignal;
  /** What to do about a guessed header, where no scenario can state it. */
  headerFix?: string;
}

export interface FileTable {
  columns: Column[];
  files: TableFiles;
  /** Of the files' content and of how they are read. */
  fingerprint: string;
  /** Guesses made in reading them, for the user to check. */
  notes: string[];
}

export function isParquet(file: string): boolean {
  const start = Buffer.alloc(4);
  const descriptor = openSync(file, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return /\.parquet$/i.test(file) || (start.toString() === "PAR1" && !/\.[ct]sv$/i.test(file));
}

/** A cached file is named for its own content, so a damaged one gives itself away. */
async function intactFile(folder: string, signal?: AbortSignal): Promise<string | undefined> {
  if (!statSync(folder, { throwIfNoEntry: false })) return undefined;
  for (const file of filesInFolder(folder)) {
    if (file.endsWith(`${await contentHash(file, signal)}.parquet`)) return file;
  }
  return undefined;
}

/** A user's Parquet, CSV or TSV files as one table: Parquet with types that every engine has. They are only read. */
export async function openFileTable(request: FileTableRequest): Promise<FileTable> {
  const { name, patterns, relativeTo, cacheFolder, signal, headerFix, ...options } = request;
  const sources = await findFiles(patterns, relativeTo);
  const checkUnchanged = watchForChange(sources);
  const fingerprint = digest([READER_VERSION, await fingerprintFiles(sources, signal), options]);
  const folder = join(cacheFolder, "data", `table-${fingerprint}`);
  const parquetCount = sources.filter(isParquet).length;
  if (parquetCount > 0 && parquetCount < sources.length) {
    throw new InputError(`The files of ${name} mix Parquet and text. Name one kind, with a pattern such as *.parquet.`);
  }

  const scratch = await createWorkFolder(cacheFolder, "reading");
  await using _removal = { [Symbol.asyncDispose]: scratch.remove };
  using duck = await Duck.open(":memory:", { temp_directory: join(scratch.path, "spill") });
  await duck.run("SET TimeZone = 'UTC'");

  async function convert(): Promise<string[]> {
    const reading = { duck, options, scratchFolder: scratch.path, signal };
    const rows = await (parquetCount > 0 ? parquetRows(sources, reading) : textRows(sources, reading));
    if (rows === undefined) return sources;
    const written = join(scratch.path, "table.parquet");
    await duck.run(`COPY (${rows}) TO ${quoteString(written)} (FORMAT parquet)`, signal);
    checkUnchanged();
    const file = join(folder, `${await contentHash(written, signal)}.parquet`);
    mkdirSync(folder, { recursive: true });
    renameSync(written, file);
    return [file];
  }

  const cached = await intactFile(folder, signal);
  const files = cached ? [cached] : await convert();
  const [[rows] = []] = await duck.rows(`SELECT count(*) FROM ${readParquet(files)}`, signal);
  const columns = (await describeParquet(duck, files[0] ?? "")) as Column[];
  const note = parquetCount === 0 && headerNote(name, sources[0] ?? "", columns, options, headerFix);
  return {
    columns,
    notes: note ? [note] : [],
    files: { files, rows: Number(rows), bytes: files.reduce((sum, file) => sum + statSync(file).size, 0) },
    fingerprint,
  };
}
