import { readFileSync, statSync } from "node:fs";
import { InputError, messageOf } from "./errors.ts";
import { formatBytes } from "./format.ts";

/** A user's UTF-8 file, without its byte order mark and with LF line ends. */
export function readTextFile(path: string, maxBytes: number): string {
  let bytes: Buffer;
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is over the limit of ${formatBytes(maxBytes)}`);
    bytes = readFileSync(path);
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new InputError(`Cannot read ${path}: ${cause}. Check the path.`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new InputError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  }
}
