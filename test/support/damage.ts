import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";

/** What disks and people do to a file. */
export const DAMAGES = {
  truncated: (file) => truncateSync(file, statSync(file).size >> 1),
  flipped(file) {
    const bytes = readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    writeFileSync(file, bytes);
  },
  missing: (file) => rmSync(file),
};
