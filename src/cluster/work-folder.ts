import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Duck } from "../common/duckdb.ts";
import { fileFault } from "../common/file-fault.ts";
import { checkWritable } from "../common/output.ts";
import { type OwnerState, ownerRecord, ownerState } from "./owner.ts";

const OWNER_FILE = "owner.json";

/** A folder in the cache that only this user can read, and that names the process it belongs to. */
export interface WorkFolder extends AsyncDisposable {
  path: string;
  remove(): Promise<void>;
}

const rootIn = (cacheFolder: string) => join(cacheFolder, "work");

function workFolderAt(path: string): WorkFolder {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 5 });
  return { path, remove, [Symbol.asyncDispose]: remove };
}

export async function createWorkFolder(cacheFolder: string, label: string): Promise<WorkFolder> {
  checkWritable(rootIn(cacheFolder));
  await mkdir(rootIn(cacheFolder), { recursive: true });
  const path = await mkdtemp(join(await realpath(rootIn(cacheFolder)), `${label}-`));
  const folder = workFolderAt(path);
  await writeFile(join(path, OWNER_FILE), ownerRecord()).catch(async (error) => {
    // Without an owner, `clean` would never remove it.
    await folder.remove();
    throw fileFault(error, path) ?? error;
  });
  return folder;
}

/** DuckDB in memory, with a work folder. By default it would spill the user's rows into the working directory. */
export async function openScratchDatabase(cacheFolder: string, label: string, options: Record<string, string> = {}) {
  const { path, remove } = await createWorkFolder(cacheFolder, label);
  const duck = await Duck.open(":memory:", { ...options, temp_directory: join(path, "spill") });
  return {
    duck,
    path,
    async [Symbol.asyncDispose]() {
      duck[Symbol.dispose]();
      await remove();
    },
  };
}

export async function listWorkFolders(cacheFolder: string): Promise<(WorkFolder & { owner: OwnerState })[]> {
  const root = rootIn(cacheFolder);
  const paths = existsSync(root) ? (await readdir(root)).map((name) => join(root, name)) : [];
  const ownerOf = (path: string) =>
    readFile(join(path, OWNER_FILE), "utf8").then(ownerState, (): OwnerState => "unknown");
  const folders = await Promise.all(paths.map(async (path) => ({ ...workFolderAt(path), owner: await ownerOf(path) })));
  // An owner that has ended since the listing has left nothing behind.
  return folders.filter(({ path }) => existsSync(path));
}
