import { mkdir, open, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Chunk } from "./chunks.ts";

/** What a file held when it was written. */
export interface Receipt {
  rows: number;
  bytes: number;
  crc32: number;
}

// Not hidden, so that `cp -r part/* whole/` takes it along.
const FOLDER = "_checksums";

const receiptPath = (out: string, chunk: Chunk) => join(out, FOLDER, `${chunk.fileName}.json`);

export const dataPath = (folder: string, chunk: Chunk): string => join(folder, chunk.table, chunk.fileName);

async function measure(path: string, rows: number): Promise<Receipt> {
  // The row count is summed too, so that a damaged receipt cannot pass.
  const receipt = { rows, bytes: 0, crc32: crc32(String(rows)) };
  // One buffer for the whole file: a stream's garbage would raise peak memory with scale.
  const buffer = Buffer.allocUnsafe(256 * 1024);
  const file = await open(path);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return receipt;
      receipt.bytes += bytesRead;
      receipt.crc32 = crc32(buffer.subarray(0, bytesRead), receipt.crc32);
    }
  } finally {
    await file.close();
  }
}

/** Records a file that is still in the staging folder. */
export async function writeReceipt(out: string, staging: string, chunk: Chunk, rows: number): Promise<Receipt> {
  const receipt = await measure(dataPath(staging, chunk), rows);
  const draft = join(staging, `${chunk.fileName}.json`);
  await writeFile(draft, JSON.stringify(receipt));
  await mkdir(join(out, FOLDER), { recursive: true });
  await rename(draft, receiptPath(out, chunk));
  return receipt;
}

/** The receipt of a file that is still exactly as it was written; undefined if it must be generated. */
export async function verifiedReceipt(out: string, chunk: Chunk): Promise<Receipt | undefined> {
  try {
    const recorded: Receipt = JSON.parse(await readFile(receiptPath(out, chunk), "utf8"));
    const found = await measure(dataPath(out, chunk), recorded.rows);
    return found.bytes === recorded.bytes && found.crc32 === recorded.crc32 ? found : undefined;
  } catch {
    return undefined;
  }
}
