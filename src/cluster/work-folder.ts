import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";

const OWNER_FILE = "owner.json";

/** A folder in the cache that only this user can read, and that names the process it belongs to. */
export interface WorkFolder {
  path: string;
  remove(): Promise<void>;
}

/** `unknown` when the owner is on another host that shares the cache, or has left no readable record. */
export type OwnerState = "alive" | "dead" | "unknown";

const rootIn = (cacheFolder: string) => join(cacheFolder, "work");

function workFolderAt(path: string): WorkFolder {
  return { path, remove: () => rm(path, { recursive: true, force: true, maxRetries: 5 }) };
}

export async function createWorkFolder(cacheFolder: string, label: string): Promise<WorkFolder> {
  await mkdir(rootIn(cacheFolder), { recursive: true });
  const path = await mkdtemp(join(await realpath(rootIn(cacheFolder)), `${label}-`));
  await writeFile(join(path, OWNER_FILE), JSON.stringify({ pid: process.pid, host: hostname() }));
  return workFolderAt(path);
}

export async function listWorkFolders(cacheFolder: string): Promise<(WorkFolder & { owner: OwnerState })[]> {
  const root = rootIn(cacheFolder);
  const paths = existsSync(root) ? (await readdir(root)).map((name) => join(root, name)) : [];
  return Promise.all(paths.map(async (path) => ({ ...workFolderAt(path), owner: await ownerState(path) })));
}

/** A reused process id reads as alive, which errs on the side of keeping files. */
async function ownerState(path: string): Promise<OwnerState> {
  try {
    const { pid, host } = JSON.parse(await readFile(join(path, OWNER_FILE), "utf8"));
    if (host !== hostname()) return "unknown";
    process.kill(pid, 0);
    return "alive";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH" ? "dead" : "unknown";
  }
}
