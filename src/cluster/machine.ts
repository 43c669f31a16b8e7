import { constants, existsSync } from "node:fs";
import { access, stat, statfs } from "node:fs/promises";
import { totalmem } from "node:os";
import { delimiter, dirname, resolve } from "node:path";

/** The memory that this process and its children may use: the machine's, or a lower cgroup limit. */
export function usableMemoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

/** On the disk that holds `folder`, or will once it is made. */
export async function freeDiskBytes(folder: string): Promise<number | null> {
  if (!existsSync(folder) && dirname(folder) !== folder) return freeDiskBytes(dirname(folder));
  return statfs(folder).then(
    ({ bavail, bsize }) => bavail * bsize,
    () => null,
  );
}

/** The first executable file called `name` in a list of folders such as `PATH`. */
export async function findProgram(name: string, searchPath = ""): Promise<string | undefined> {
  for (const folder of searchPath.split(delimiter).filter(Boolean)) {
    const path = resolve(folder, name);
    const found = await access(path, constants.X_OK).then(
      async () => (await stat(path)).isFile(),
      () => false,
    );
    if (found) return path;
  }
  return undefined;
}
