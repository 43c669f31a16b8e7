import { open, readFile, writeFile } from "node:fs/promises";
import { crc32 } from "node:zlib";
import type { Chunk } from "./chunks.ts";
import { checksumPath, dataPath } from "./folder.ts";

/** What a file held when it was written. */
export interface Checksum {
  rows: number;
  bytes: number;
  crc32: number;
}

async function measure(path: string, rows: number): Promise<Checksum> {
  // The row count is summed too, so that a damaged checksum file cannot pass.
  const checksum = { rows, bytes: 0, crc32: crc32(String(rows)) };
  // One buffer for the whole file: a stream's garbage would raise peak memory with scale.
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const file = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return checksum;
      checksum.bytes += bytesRead;
      checksum.crc32 = crc32(buffer.subarray(0, bytesRead), checksum.crc32);
    }
  } finally {
    await file.close();
  }
}

export async function writeChecksum(staging: string, chunk: Chunk, rows: number): Promise<Checksum> {
  const checksum = await measure(dataPath(staging, chunk), rows);
  await writeFile(checksumPath(staging, chunk), JSON.stringify(checksum));
  return checksum;
}

/** The checksum of a file that is still exactly as it was written; undefined if it must be generated. */
export async function verifiedChecksum(out: string, chunk: Chunk): Promise<Checksum | undefined> {
  try {
    const recorded: Checksum = JSON.parse(await readFile(checksumPath(out, chunk), "utf8"));
    const found = await measure(dataPath(out, chunk), recorded.rows);
    return found.bytes === recorded.bytes && found.crc32 === recorded.crc32 ? found : undefined;
  } catch {
    return undefined;
  }
}
