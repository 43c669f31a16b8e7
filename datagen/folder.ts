import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, statfs, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { type Chunk, datasetOfFile } from "./chunks.ts";
import { type RetailTable, TABLE_NAMES } from "./schema.ts";
import { checkInput } from "./spec.ts";

const HOST = encodeURIComponent(hostname());
/** `.generating+DATASET+HOST+PID+RANDOM` */
const STAGING_NAME = /^\.generating\+([^+]+)\+([^+]*)\+(\d+)\+\w{6}$/;
/** A live process touches its staging folder with every file, which takes about a second. */
const ABANDONED_AFTER_MS = 3_600_000;
const SPARE_BYTES = 16e6;
/** Not hidden, so that `cp -r part/* whole/` takes it along. */
const CHECKSUMS = "_checksums";

export const dataPath = (folder: string, chunk: Chunk): string => join(folder, chunk.table, chunk.fileName);
export const checksumPath = (folder: string, chunk: Chunk): string =>
  `${dataPath(join(folder, CHECKSUMS), chunk)}.json`;

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Another process may remove an entry at any time. */
function ignoreMissing(error: unknown): undefined {
  if (errorCode(error) !== "ENOENT") throw error;
}

const entries = async (folder: string) => (await readdir(folder).catch(ignoreMissing)) ?? [];

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export const presentFiles = async (out: string, tables: RetailTable[]): Promise<Set<string>> =>
  new Set((await Promise.all(tables.map((table) => entries(join(out, table))))).flat());

async function stagingFolders(out: string) {
  const folders = [];
  for (const name of await entries(out)) {
    const [, dataset, host, pid] = STAGING_NAME.exec(name) ?? [];
    const status = dataset && (await stat(join(out, name)).catch(ignoreMissing));
    if (!status) continue;
    const abandoned = (host === HOST && !isRunning(Number(pid))) || Date.now() - status.mtimeMs > ABANDONED_AFTER_MS;
    folders.push({ path: join(out, name), dataset, abandoned });
  }
  return folders;
}

/** A hidden folder for unfinished tables. Its name also tells other processes what is being written, and by whom. */
export async function createStaging(out: string, dataset: string): Promise<string> {
  await mkdir(out, { recursive: true });
  return mkdtemp(join(out, `.generating+${dataset}+${HOST}+${process.pid}+`));
}

export const touchStaging = (staging: string): Promise<void> => utimes(staging, new Date(), new Date());

export const removeStaging = (staging: string): Promise<void> => rm(staging, { recursive: true, force: true });

export async function removeLeftovers(out: string, dataset: string): Promise<void> {
  for (const { path, abandoned } of await stagingFolders(out)) {
    if (!abandoned) continue;
    // Moved away first: an owner that was only asleep must fail, not publish a half-deleted table.
    const bin = await createStaging(out, dataset);
    await rename(path, join(bin, "leftover")).catch(ignoreMissing);
    await removeStaging(bin);
  }
}

/** Refuses a folder where `<table>/*.parquet` would mix this dataset with anything else. */
export async function refuseOtherData(out: string, dataset: string, tables: RetailTable[]): Promise<void> {
  // Writers before files: one that finishes between the two looks is then seen by the second.
  for (const staging of await stagingFolders(out)) {
    checkInput(
      staging.abandoned || staging.dataset === dataset,
      `Another process is writing a different dataset (${staging.dataset}) to ${out}. Choose another folder.`,
    );
  }
  for (const table of TABLE_NAMES) {
    const wanted = tables.includes(table);
    const names = await entries(join(out, table)).catch((error) => (wanted ? Promise.reject(error) : []));
    for (const name of names) {
      const owner = datasetOfFile(name);
      checkInput(
        owner === undefined || owner === dataset,
        `${out} holds a different dataset (${owner}, not ${dataset}). Choose another folder, or delete that data first.`,
      );
      checkInput(
        owner !== undefined || !wanted || !/^[^.].*\.(parquet|csv)$/i.test(name),
        `${join(out, table, name)} was not written by the generator, and would be read as part of ${table}. ` +
          "Choose another folder, or move that file away.",
      );
    }
  }
}

export async function refuseTooLittleDisk(out: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(out);
  const megabytes = (count: number) => `${Math.round(count / 1e6).toLocaleString("en-US")} MB`;
  checkInput(
    bavail * bsize >= bytes + SPARE_BYTES,
    `The data needs about ${megabytes(bytes + SPARE_BYTES)}, but ${out} has ${megabytes(bavail * bsize)} free. ` +
      "Free some space, choose a folder on another disk, or use a smaller scale.",
  );
}

function moveFolder(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    // The folder is there already: this is a repair, a further part, or another process got there first.
    if (!["ENOTEMPTY", "EEXIST", "EPERM", "ENOTDIR"].includes(errorCode(error) ?? "")) throw error;
    for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
  }
}

const foldersOf = (table: RetailTable) => [join(CHECKSUMS, table), table];

export async function stageTable(staging: string, table: RetailTable): Promise<void> {
  for (const folder of foldersOf(table)) await mkdir(join(staging, folder), { recursive: true });
}

/** Moves a finished table into place. A new table appears in one step, so no reader sees only some of its files. */
export function publishTable(staging: string, out: string, table: RetailTable): void {
  for (const folder of foldersOf(table)) moveFolder(join(staging, folder), join(out, folder));
}
