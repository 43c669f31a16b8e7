import { messageOf } from "./errors.ts";

const MAKE_ROOM = "Free some space, or use another disk.";

/** Node gives the code. DuckDB and the servers give only the system's words. */
const FAULTS = [
  { code: "ENOSPC", words: "No space left on device", cause: "the disk is full", fix: MAKE_ROOM },
  { code: "EDQUOT", words: "Disk quota exceeded", cause: "your disk quota is used up", fix: MAKE_ROOM },
  {
    code: "EFBIG",
    words: "File too large",
    cause: "it would pass the file size limit",
    fix: "Raise the limit (ulimit -f), or use another disk.",
  },
  { code: "EROFS", words: "Read-only file system", cause: "its disk is read-only", fix: "Use another disk." },
  {
    code: "EACCES",
    words: "Permission denied",
    cause: "you lack the permission",
    fix: "Change its permissions, or use another folder.",
  },
  {
    code: "ENOTDIR",
    words: "Not a directory",
    cause: "a file stands in place of a folder",
    fix: "Use another folder.",
  },
];

/** Its quotes are escaped where it wraps one error in another. */
const DUCKDB_FAULT = new RegExp(
  String.raw`(?:file|directory) \\?"(/.*?)\\?": (${FAULTS.map(({ words }) => words).join("|")})`,
);

/** The disk or its permissions are at fault, and not the data or the engine. Exit code 2. */
class FileFault extends Error {}

/** The error as a `FileFault`, if it is one. `path` is for a failed write, whose error names none. */
export function fileFault(error: unknown, path?: string): FileFault | undefined {
  if (error instanceof FileFault) return error;
  // A disposal that failed after the work did hides the first error.
  const { code, path: named, syscall, suppressed } = (error ?? {}) as NodeJS.ErrnoException & { suppressed?: unknown };
  if (suppressed) return fileFault(suppressed, path);
  if (syscall?.startsWith("spawn")) return undefined;
  const [, quoted, words] = DUCKDB_FAULT.exec(messageOf(error)) ?? [];
  const fault = FAULTS.find((each) => each.code === code || each.words === words);
  const place = path ?? named ?? quoted;
  return fault && place
    ? new FileFault(`Cannot use ${place}: ${fault.cause}. ${fault.fix}`, { cause: error })
    : undefined;
}

/** For a `catch` that would otherwise blame the data or the query. */
export function rethrowFileFault(error: unknown): void {
  const fault = fileFault(error);
  if (fault) throw fault;
}

/** Whether an engine says so, of a disk that may not be this machine's. */
export const saysDiskFull = (error: unknown): boolean =>
  FAULTS.some(({ words, fix }) => fix === MAKE_ROOM && messageOf(error).includes(words));
