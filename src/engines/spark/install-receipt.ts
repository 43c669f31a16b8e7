import { createReadStream } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { z } from "zod";
import { rethrowFileFault } from "../../common/file-fault.ts";
import { writeWhole } from "../../common/output.ts";

const RECEIPT = "layoutbench-checksums.json";
const receiptSchema = z.record(z.string(), z.number());

/** Of what Spark runs. Java loads a class without checking it. */
async function checksums(home: string, signal: AbortSignal): Promise<Record<string, number>> {
  const sums: Record<string, number> = {};
  for (const folder of ["bin", "jars"]) {
    for (const entry of await readdir(join(home, folder), { withFileTypes: true })) {
      if (entry.isDirectory()) continue;
      const file = `${folder}/${entry.name}`;
      let sum = 0;
      for await (const bytes of createReadStream(join(home, file), { highWaterMark: 1 << 20, signal })) {
        sum = crc32(bytes, sum);
      }
      sums[file] = sum;
    }
  }
  return sums;
}

export async function writeReceipt(home: string, signal: AbortSignal): Promise<void> {
  writeWhole(join(home, RECEIPT), JSON.stringify(await checksums(home, signal)));
}

/** How a copy differs from what was installed, if it does. */
export async function findDamage(home: string, signal: AbortSignal): Promise<string | undefined> {
  try {
    const recorded = receiptSchema.parse(JSON.parse(await readFile(join(home, RECEIPT), "utf8")));
    const found = await checksums(home, signal);
    const changed = Object.keys({ ...recorded, ...found }).find((file) => found[file] !== recorded[file]);
    return changed && `${changed} is not as it was installed`;
  } catch (error) {
    signal.throwIfAborted();
    rethrowFileFault(error);
    return "its files or their checksums cannot be read";
  }
}
