import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EngineFailure } from "../../common/errors.ts";
import type { TableFiles } from "../../common/table.ts";
import { dialect } from "./sql.ts";
import type { ThriftSession } from "./thrift-session.ts";

/** Gives a folder, as Spark sees it, that holds these files and no others. */
export type Stage = (source: TableFiles, signal: AbortSignal) => Promise<string>;

/** Makes `folder` and puts each file in it under its new name. */
type Place = (folder: string, files: { from: string; name: string }[], signal: AbortSignal) => Promise<void>;

/** A folder by its name on our side and on Spark's. */
export interface SharedFolder {
  here: string;
  there: string;
}

export const link: Place = async (folder, files) => {
  await mkdir(folder);
  await Promise.all(files.map(({ from, name }) => symlink(from, join(folder, name))));
};

/** By stream, so that it can be aborted and the copy is as readable as any new file there. */
export const copy: Place = async (folder, files, signal) => {
  await mkdir(folder);
  for (const { from, name } of files) {
    await pipeline(createReadStream(from), createWriteStream(join(folder, name)), { signal });
  }
};

/** Spark reads a folder, and skips some file names, so each source gets a folder of plain names. All layouts share it. */
export function staging({ here, there }: SharedFolder, place: Place): Stage {
  const staged = new Map<string, string>();
  let folders = 0;
  return async (source, signal) => {
    const key = JSON.stringify([source.files, source.rows, source.bytes]);
    const folder = staged.get(key) ?? `source-${++folders}`;
    if (!staged.has(key)) {
      const files = source.files.map((from, index) => ({ from, name: `${String(index).padStart(6, "0")}.parquet` }));
      await place(join(here, folder), files, signal).catch((error) => Promise.reject(signal.reason ?? error));
      staged.set(key, folder);
    }
    return `${there}/${folder}`;
  };
}

/** Whether a task of Spark's reads back what we have just written: a folder of the same name proves nothing. */
export async function serverSees(session: ThriftSession, folder: SharedFolder, signal: AbortSignal): Promise<boolean> {
  const token = randomUUID();
  await writeFile(join(folder.here, "token.txt"), token);
  try {
    const path = dialect.string(`${folder.there}/token.txt`);
    await session.run(`CREATE TEMPORARY VIEW layoutbench_token USING text OPTIONS (path ${path})`, signal);
    return (await session.run("SELECT * FROM layoutbench_token", signal))[0]?.[0] === token;
  } catch (error) {
    if (signal.aborted || error instanceof EngineFailure) throw error;
    return false;
  }
}
