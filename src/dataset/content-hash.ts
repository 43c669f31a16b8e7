import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { digest } from "../common/digest.ts";
import { InputError, messageOf } from "../common/errors.ts";
import { folderValues } from "./find-files.ts";

/** Of every byte: sizes and times miss an edit that keeps them. */
export async function contentHash(file: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file, { highWaterMark: 1 << 20 }), hash, { signal });
  return hash.digest("hex");
}

/** The same for the same rows in the same files, wherever they are kept. */
export async function fingerprintFiles(files: readonly string[], signal?: AbortSignal): Promise<string> {
  const parts = [];
  for (const file of files) {
    const hash = await contentHash(file, signal).catch((error) => {
      signal?.throwIfAborted();
      throw new InputError(`Cannot read ${file}: ${messageOf(error)}. Check the path and its permissions.`);
    });
    parts.push([hash, folderValues(file)]);
  }
  return digest(parts);
}

/** Returns a check that throws once any of the files has been written to. */
export function watchForChange(files: readonly string[]): () => void {
  const stamp = (file: string) => {
    const status = statSync(file, { throwIfNoEntry: false });
    return `${status?.size} ${status?.ctimeMs}`;
  };
  const before = files.map(stamp);
  return () => {
    const changed = files.find((file, index) => stamp(file) !== before[index]);
    if (changed) throw new InputError(`${changed} changed while it was being read. Run again once it is complete.`);
  };
}
