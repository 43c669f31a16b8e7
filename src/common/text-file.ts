import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "./errors.ts";
import { formatBytes } from "./format.ts";

export const MAX_CERTIFICATE_BYTES = 1_000_000;

/** Why a path is not to be read whole, and the fix. A pipe or a device tells no size, and may never end. */
function whyUnfit(path: string, maxBytes: number): string | undefined {
  const stats = statSync(path);
  if (stats.isDirectory()) return "it is a folder. Name a file in it";
  if (!stats.isFile()) return "it is a pipe or a device. Save its text in a file";
  return stats.size > maxBytes ? `it is over the limit of ${formatBytes(maxBytes)}. Give a smaller file` : undefined;
}

export function readBytes(path: string, maxBytes: number): Buffer {
  let problem: string | undefined;
  try {
    problem = whyUnfit(path, maxBytes);
    if (!problem) return readFileSync(path);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === "ENOENT" ? "there is no such file" : messageOf(error);
    problem = `${cause}. Check the path`;
  }
  throw new InputError(`Cannot read ${path}: ${problem}.`);
}

/** A user's UTF-8 file, without its byte order mark and with LF line ends. */
export function readTextFile(path: string, maxBytes: number): string {
  const bytes = readBytes(path, maxBytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}
