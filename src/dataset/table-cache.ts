import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { escapeGlob, quoteString } from "../common/duckdb.ts";
import { contentHash } from "./content-hash.ts";
import type { Assumptions, Conversion, Reading } from "./table-options.ts";

/** A user's table as Parquet in the cache. What was assumed in reading it is in the file's own metadata. */
export interface Copy extends Assumptions {
  file: string;
}

const METADATA_KEY = "layoutbench.assumptions";

const rootIn = (cacheFolder: string) => join(cacheFolder, "tables");
const pathsIn = (folder: string, prefix = "") =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(folder, name));

/** A copy is named for its own content, so a damaged one gives itself away. */
export async function findCopy(cacheFolder: string, key: string, { duck, signal }: Reading): Promise<Copy | undefined> {
  for (const file of pathsIn(join(rootIn(cacheFolder), key))) {
    if (!file.endsWith(`${await contentHash(file, signal)}.parquet`)) continue;
    const metadata = `parquet_kv_metadata(${quoteString(escapeGlob(file))})`;
    const [[stored] = []] = await duck.rows(`SELECT decode(value) FROM ${metadata} WHERE key = '${METADATA_KEY}'`);
    return { ...JSON.parse(String(stored)), file };
  }
  return undefined;
}

/** Only this user can read the copy, whoever could read the source. `check` may throw to keep it out of the cache. */
export async function storeCopy(
  cacheFolder: string,
  key: string,
  { sql, ...assumptions }: Conversion,
  { duck, scratchFolder, signal }: Reading,
  check: () => void,
): Promise<Copy> {
  const written = join(scratchFolder, "table.parquet");
  const metadata = `{'${METADATA_KEY}': ${quoteString(JSON.stringify(assumptions))}}`;
  await duck.run(`COPY (${sql}) TO ${quoteString(written)} (FORMAT parquet, KV_METADATA ${metadata})`, signal);
  check();
  chmodSync(written, 0o600);
  const folder = join(rootIn(cacheFolder), key);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = join(folder, `${await contentHash(written, signal)}.parquet`);
  renameSync(written, file);
  return { ...assumptions, file };
}

/** The folders that hold copies of users' files. Version 0.1.0 kept them among the generated data. */
export function foldersOfCopies(cacheFolder: string): string[] {
  return [...[rootIn(cacheFolder)].filter(existsSync), ...pathsIn(join(cacheFolder, "data"), "table-")];
}
