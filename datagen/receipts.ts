import { open, readFile, writeFile } from "node:fs/promises";
import { crc32 } from "node:zlib";
import type { Chunk } from "./chunks.ts";
import { dataPath, receiptPath } from "./folder.ts";

/** What a file held when it was written. */
export interface Receipt {
  rows: number;
  bytes: number;
  crc32: number;
}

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

export async function writeReceipt(staging: string, chunk: Chunk, rows: number): Promise<Receipt> {
  const receipt = await measure(dataPath(staging, chunk), rows);
  await writeFile(receiptPath(staging, chunk), JSON.stringify(receipt));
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
