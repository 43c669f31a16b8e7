import { mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { InputError } from "../common/errors.ts";
import { checkNewFile, writeNewFile } from "../common/output.ts";
import { shippedPath } from "../common/shipped.ts";
import { findByName } from "../common/suggest.ts";
import { type FileTable, openFileTable, textTypes } from "../dataset/file-table.ts";
import { DATA_EXTENSION, filesInFolder, visibleEntries } from "../dataset/find-files.ts";
import type { TableOptions } from "../dataset/table-options.ts";
import { type Guess, guessLayout } from "./starter-guess.ts";
import { starterText } from "./starter-text.ts";

export interface StarterRequest {
  folder: string;
  out: string;
  /** For every table. */
  options: TableOptions;
  cacheFolder: string;
  signal: AbortSignal;
}

/** Notes are often `.txt`, and `.dat` files have no header. */
const isDataFile = (file: string) => DATA_EXTENSION.test(file) && !/\.(txt|dat)(\.gz)?$/i.test(file);

function holdsTable(path: string): boolean {
  if (!statSync(path).isDirectory()) return isDataFile(path);
  const files = filesInFolder(path);
  return files.length > 0 && files.every(isDataFile);
}

/** A table for each data file, and for each folder of nothing else. */
export function findTables(folder: string): { name: string; entry: string }[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${folder} is not a folder. Name the folder that holds your data files.`);
  }
  const tables = visibleEntries(folder)
    .filter((entry) => holdsTable(join(folder, entry)))
    .map((entry) => ({ name: entry.replace(DATA_EXTENSION, ""), entry }));
  if (tables.length === 0) throw new InputError(`${folder} holds no .parquet, .csv or .tsv file. Check the path.`);
  for (const table of tables) {
    const first = findByName(tables, table.name);
    if (first !== table) {
      throw new InputError(
        `${first?.entry} and ${table.entry} would both be the table "${table.name}". Rename or move one.`,
      );
    }
  }
  return tables;
}

/** Writes a scenario for the files in a folder. It never replaces a file. */
export async function writeStarter(request: StarterRequest): Promise<{ tables: FileTable[]; guess: Guess }> {
  const { folder, out, options, cacheFolder, signal } = request;
  checkNewFile(out, "--out");
  const found = findTables(folder);
  const tables: FileTable[] = [];
  for (const { name, entry } of found) {
    const files = { name, patterns: [join(folder, entry)], cacheFolder, signal, textIfUnsure: true };
    const table = await openFileTable({ ...files, ...options }).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      const ways = "init takes --date-format, --decimal, --nulls and --encoding. The rest goes under dataset.files";
      throw new InputError(`${error.message}\n${ways}: see ${shippedPath("docs/own-data.md")}`);
    });
    tables.push(table);
  }
  const guess = await guessLayout(tables, cacheFolder, signal);

  mkdirSync(dirname(out), { recursive: true });
  const files = found.map(({ name, entry }, index) => {
    const path = join(relative(realpathSync(dirname(out)), realpathSync(folder)), entry);
    const stated = { ...options, ...textTypes(tables[index] as FileTable) };
    return [name, Object.keys(stated).length > 0 ? { path, ...stated } : path];
  });
  writeNewFile(out, starterText(Object.fromEntries(files), guess));
  return { tables, guess };
}
