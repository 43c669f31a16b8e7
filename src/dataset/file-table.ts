import { closeSync, openSync, readSync } from "node:fs";
import { openScratchDatabase } from "../cluster/work-folder.ts";
import { digest } from "../common/digest.ts";
import { readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import type { Column, TableFiles } from "../common/table.ts";
import { fingerprintFiles, watchForChange } from "./content-hash.ts";
import { findFiles, sizeOf } from "./find-files.ts";
import { describeParquet, parquetRows } from "./parquet-rows.ts";
import type { Sample } from "./sample.ts";
import { findCopy, storeCopy } from "./table-cache.ts";
import type { Reading, TableOptions } from "./table-options.ts";
import { textRows } from "./text/text-rows.ts";

/** Raise one when the same files would be read differently. */
const READER_VERSIONS = { parquet: 2, text: 3 };

export interface FileTableRequest extends TableOptions, Pick<Reading, "textIfUnsure" | "signal"> {
  name: string;
  /** Files, patterns or folders. */
  patterns: readonly string[];
  /** Default: the working directory. */
  relativeTo?: string;
  cacheFolder: string;
}

export interface FileTable {
  name: string;
  format: "parquet" | "text";
  columns: Column[];
  files: TableFiles;
  /** Of the files' content and of how they are read. */
  fingerprint: string;
  /** For a report: the header, delimiter and types that were assumed. */
  summary: string[];
  /** What the user should check, such as rows that were left out. */
  notes: string[];
  /** The columns that only `textIfUnsure` let through. */
  keptAsText: string[];
  /** The rows that a scenario takes of it. Absent for all. */
  sample?: Sample;
}

const WHY_TEXT = {
  parquet: "Not every engine has the stored type, so queries see its text.",
  text: "The values do not determine the type. For numbers, state it under types.",
};

/** The options with which a scenario reads the table as `textIfUnsure` did. */
export function textTypes({ keptAsText }: FileTable): Pick<TableOptions, "types"> {
  return keptAsText.length > 0 ? { types: Object.fromEntries(keptAsText.map((name) => [name, "VARCHAR"])) } : {};
}

export function isParquet(file: string): boolean {
  const start = Buffer.alloc(4);
  const descriptor = openSync(file, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return /\.parquet$/i.test(file) || (start.toString() === "PAR1" && !/\.[ct]sv$/i.test(file));
}

/** A user's Parquet, CSV or TSV files as one table: Parquet with types that every engine has. They are only read. */
export async function openFileTable(request: FileTableRequest): Promise<FileTable> {
  const { name, patterns, relativeTo, cacheFolder, signal, textIfUnsure, ...options } = request;
  const sources = await findFiles(patterns, relativeTo);
  const checkUnchanged = watchForChange(sources);
  const content = await fingerprintFiles(sources, signal);
  const parquetCount = sources.filter(isParquet).length;
  if (parquetCount > 0 && parquetCount < sources.length) {
    throw new InputError(`The files of ${name} mix Parquet and text. Name one kind, with a pattern such as *.parquet.`);
  }
  const format = parquetCount > 0 ? "parquet" : "text";
  const fingerprint = digest([READER_VERSIONS[format], content, options]);

  await using scratch = await openScratchDatabase(cacheFolder, "reading");
  const { duck } = scratch;
  const reading = { duck, options, textIfUnsure, scratchFolder: scratch.path, signal };

  let copy = await findCopy(cacheFolder, fingerprint, reading);
  if (!copy || (copy.keptAsText.length > 0 && !textIfUnsure)) {
    const conversion = await (format === "parquet" ? parquetRows : textRows)(sources, reading);
    copy = conversion && (await storeCopy(cacheFolder, fingerprint, conversion, reading, checkUnchanged));
  }
  const { summary = "", notes = [], keptAsText = [] } = copy ?? {};
  if (keptAsText.length > 0) notes.push(`Kept as text: ${formatList(keptAsText)}. ${WHY_TEXT[format]}`);
  const files = copy ? [copy.file] : sources;
  const [[rows] = []] = await duck.rows(`SELECT count(*) FROM ${readParquet(files)}`, signal);
  return {
    name,
    format,
    columns: (await describeParquet(duck, files[0] ?? "")) as Column[],
    files: { files, rows: Number(rows), bytes: sizeOf(files) },
    fingerprint,
    summary: summary ? [`${name}: ${summary}`] : [],
    notes: notes.map((note) => `${name}: ${note}`),
    keptAsText,
  };
}
