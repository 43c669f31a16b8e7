import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../common/errors.ts";
import { DATA_EXTENSION, findFiles, visibleEntries } from "./find-files.ts";

const CHUNK = /_(\d+)_(\d+)\.dat(\.gz)?$/i;

export const isDat = (file: string): boolean => /\.dat(\.gz)?$/i.test(file);

/** By the generator's own format, which has no header to name the columns. */
export function holdsTpcdsFiles(folder: string): boolean {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
  return visibleEntries(folder)
    .filter((entry) => /^store_sales/i.test(entry))
    .map((entry) => join(folder, entry))
    .some((path) => (statSync(path).isDirectory() ? visibleEntries(path) : [path]).some(isDat));
}

/** `table.ext`, the chunks `table_1_4.dat` in numeric order, or the folder `table`. */
export async function findTableFiles(folder: string, table: string): Promise<string[]> {
  const entries = visibleEntries(folder).filter((entry) => {
    const stem = entry.replace(CHUNK.test(entry) ? CHUNK : DATA_EXTENSION, "");
    return stem.toLowerCase() === table && (stem !== entry || statSync(join(folder, entry)).isDirectory());
  });
  const forms = new Map(entries.map((entry) => [entry.replace(CHUNK, "_$2$3"), entry]));
  if (forms.size > 1) {
    throw new InputError(`${folder} holds ${table} twice, as ${[...forms.values()].join(" and ")}. Keep one.`);
  }
  return findFiles(entries, folder);
}

/** The generator writes a small table whole as its first chunk, so that one may stand alone unless `isSplit`. */
export function checkChunks(files: string[], isSplit: boolean): void {
  const [first = ""] = files;
  const present = files.map((file) => Number(file.match(CHUNK)?.[1]));
  const count = Number(first.match(CHUNK)?.[2] ?? 0);
  if (!isSplit && files.length === 1 && present[0] === 1) return;
  for (let chunk = 1; chunk <= count; chunk++) {
    if (present.includes(chunk)) continue;
    const name = basename(first).replace(CHUNK, `_${chunk}_$2.dat$3`);
    throw new InputError(`${name} is missing beside ${first}. Generate it with -parallel ${count} -child ${chunk}.`);
  }
}
