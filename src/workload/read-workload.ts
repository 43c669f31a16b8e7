import { createReadStream, realpathSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError, messageOf } from "../common/errors.ts";
import { formatWhole } from "../common/format.ts";
import { filesInFolder } from "../dataset/find-files.ts";
import { AuditCounter } from "./audit-counter.ts";
import { skipped, startsStatement, unread } from "./classify.ts";
import { DigestGroups, type GroupLimits } from "./digest-groups.ts";
import { looksLikeLog, readLogFile } from "./log-file.ts";
import { normalize } from "./normalize.ts";
import { readSqlFile } from "./sql-file.ts";
import { findHeader, type Header, readTableExport } from "./table-export.ts";
import type { Workload } from "./workload.ts";

const HEAD_LENGTH = 256 * 1024;
/** Logs compress to about a twentieth. The ratio is not checked until `fromBytes` have been unpacked. */
export const GZIP_LIMITS = { ratio: 500, fromBytes: 16 * 2 ** 20 };
const KINDS = "SQL, an audit log, or an export of an audit table whose header names the statement and time columns";

export interface ReadOptions {
  signal?: AbortSignal;
  update?: (status: string) => void;
  limits?: GroupLimits;
}

interface Source {
  path: string;
  /** By the user, as opposed to found in a folder. */
  named: boolean;
}

/** Reads `.sql` files, audit logs and exports of audit tables, or folders of them, and groups their statements. */
export async function readWorkload(paths: readonly string[], options: ReadOptions = {}): Promise<Workload> {
  const { signal, update, limits } = options;
  const groups = new DigestGroups(limits);
  const counter = new AuditCounter(groups);

  async function* watched(path: string): AsyncGenerator<string> {
    let shown = 0;
    for await (const chunk of textOf(path)) {
      signal?.throwIfAborted();
      if (Date.now() - shown > 200) {
        shown = Date.now();
        update?.(`${path}: ${formatWhole(counter.records)} records so far`);
      }
      yield chunk;
    }
  }

  const logs: { path: string; header?: Header }[] = [];
  for (const source of sourcesOf(paths)) {
    signal?.throwIfAborted();
    const { path, named } = source;
    const kind = kindOf(source, await headOf(path));
    if (kind === "sql") readSqlFile(path, groups);
    else if (kind === "log") logs.push({ path });
    else if (typeof kind === "object") logs.push({ path, header: kind });
    else if (kind === "empty") groups.leaveOut(skipped("An empty file"), 1, `${path}:1`);
    else if (named) {
      const fix =
        kind === "binary" ? "is not UTF-8 text. Unpack it, or save it as UTF-8" : `is not a workload. Give ${KINDS}`;
      throw new InputError(`${path} ${fix}.`);
    } else {
      const classification = /audit|\.sql$/i.test(path) ? unread : skipped;
      groups.leaveOut(classification(`A file that is not ${KINDS}, in UTF-8`), 1, `${path}:1`);
    }
  }
  // After the `.sql` files, so that a statement in both keeps the name that it was given.
  for (const { path, header } of logs) {
    await (header ? readTableExport(path, watched(path), header, counter) : readLogFile(path, watched(path), counter));
  }
  return { ...groups.finish(), ...counter.finish() };
}

function cannotRead(path: string, error: unknown): InputError {
  const code = (error as NodeJS.ErrnoException).code;
  if (code?.startsWith("Z_")) return new InputError(`${path} is a damaged gzip file. Copy it again, or leave it out.`);
  const cause = code === "ENOENT" ? "there is no such file or folder" : messageOf(error);
  return new InputError(`Cannot read ${path}: ${cause}. Check the path.`);
}

/** Each file once, however often it is named. */
function sourcesOf(paths: readonly string[]): Source[] {
  const sources = new Map<string, Source>();
  for (const given of paths) {
    try {
      const named = !statSync(given).isDirectory();
      const files = named ? [given] : filesInFolder(given);
      if (files.length === 0) throw new Error("the folder is empty");
      for (const path of files) {
        if (!statSync(path).isFile()) throw new Error(`${path} is a pipe or a device, not a file`);
        const real = realpathSync(path);
        if (!sources.has(real)) sources.set(real, { path, named });
      }
    } catch (error) {
      throw cannotRead(given, error);
    }
  }
  return [...sources.values()];
}

async function isGzip(path: string): Promise<boolean> {
  await using file = await open(path);
  return (await file.read(Buffer.alloc(2), 0, 2)).buffer.readUInt16BE() === 0x1f8b;
}

async function* textOf(path: string): AsyncGenerator<string> {
  try {
    const gzip = await isGzip(path);
    const file = createReadStream(path);
    const gunzip = gzip ? pipeline(file, createGunzip({ chunkSize: 64 * 1024 }), () => {}) : undefined;
    const bytes: Readable = gunzip ?? file;
    const decoder = new TextDecoder();
    let size = 0;
    for await (const chunk of bytes) {
      size += chunk.length;
      if (gunzip && size > Math.max(GZIP_LIMITS.fromBytes, GZIP_LIMITS.ratio * gunzip.bytesWritten)) {
        throw new InputError(
          `${path} unpacks to over ${GZIP_LIMITS.ratio} times its size, which no log does. Unpack it yourself, or leave it out.`,
        );
      }
      yield decoder.decode(chunk, { stream: true });
    }
  } catch (error) {
    throw error instanceof InputError ? error : cannotRead(path, error);
  }
}

async function headOf(path: string): Promise<string> {
  let head = "";
  for await (const chunk of textOf(path)) {
    head += chunk;
    if (head.length >= HEAD_LENGTH) break;
  }
  return head;
}

function kindOf({ path, named }: Source, head: string): "sql" | "log" | Header | "empty" | "binary" | "unknown" {
  if (head.trim() === "") return "empty";
  if (head.slice(0, 20).includes("\0")) return "binary";
  const lines = head.split("\n");
  const namedAsSql = /\.(\w*sql|hql)$/i.test(path);
  const opensAsSql = startsStatement(normalize(head, "standard").tokens[0] ?? "");
  if (namedAsSql && opensAsSql) return "sql";
  if (looksLikeLog(lines)) return "log";
  // In a folder, a README that starts with "Use" is not a statement.
  const isSql = namedAsSql || (opensAsSql && (named || /\.txt$/i.test(path)));
  return findHeader(lines) ?? (isSql ? "sql" : "unknown");
}
