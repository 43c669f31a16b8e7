import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileFault } from "../common/file-fault.ts";
import { checkWritable } from "../common/output.ts";
import { type OwnerState, ownerRecord, ownerState } from "./owner.ts";

const OWNER_FILE = "owner.json";

/** A folder in the cache that only this user can read, and that names the process it belongs to. */
export interface WorkFolder {
  path: string;
  remove(): Promise<void>;
}

const rootIn = (cacheFolder: string) => join(cacheFolder, "work");

function workFolderAt(path: string): WorkFolder {
  return { path, remove: () => rm(path, { recursive: true, force: true, maxRetries: 5 }) };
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

export async function listWorkFolders(cacheFolder: string): Promise<(WorkFolder & { owner: OwnerState })[]> {
  const root = rootIn(cacheFolder);
  const paths = existsSync(root) ? (await readdir(root)).map((name) => join(root, name)) : [];
  const ownerOf = (path: string) =>
    readFile(join(path, OWNER_FILE), "utf8").then(ownerState, (): OwnerState => "unknown");
  return Promise.all(paths.map(async (path) => ({ ...workFolderAt(path), owner: await ownerOf(path) })));
}
