import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openScratchDatabase } from "../../cluster/work-folder.ts";
import type { Column } from "../../common/table.ts";
import { type Batch, type Conversions, prepareText } from "./load-text.ts";
import { LoadOutOfMemory, type LoadRequest } from "./stream-load.ts";

/** Each time that the BEs run out of memory: how long they get to flush and compact before the next, smaller request. */
const PAUSES_MS = [1000, 5000, 15_000, 30_000];

export interface FileLoad {
  /** Parquet files, and their columns. */
  files: string[];
  columns: Column[];
  /** The columns' names in the table. */
  names: string[];
  conversions?: Conversions;
  cacheFolder: string;
}

function halves({ files, rows, from = 0 }: Batch): Batch[] {
  const [first, second] = [files.slice(0, files.length / 2), files.slice(files.length / 2)];
  if (first[0] && second[0]) {
    const firstRows = second[0].firstRow - first[0].firstRow;
    return [
      { files: first, rows: firstRows },
      { files: second, rows: rows - firstRows },
    ];
  }
  const half = Math.ceil(rows / 2);
  return [
    { files, from, rows: half },
    { files, from: from + half, rows: rows - half },
  ];
}

/**
 * Hands `send` each request's text as a file. Nothing is written meanwhile, so its time is the engine's alone.
 * Gives the number of requests that failed for lack of memory, and were sent again in halves.
 */
export async function loadFiles(
  { files, columns, names, conversions, cacheFolder }: FileLoad,
  signal: AbortSignal,
  send: (text: Pick<LoadRequest, "columns" | "file" | "rows">) => Promise<void>,
): Promise<number> {
  await using scratch = await openScratchDatabase(cacheFolder, "stream-load");
  const text = await prepareText(scratch.duck, columns, files, signal);
  const file = join(scratch.path, "rows.tsv");
  const waiting = [...text.batches];
  let maxRows = Number.POSITIVE_INFINITY;
  let failures = 0;
  for (let batch = waiting.shift(); batch; batch = waiting.shift()) {
    if (batch.rows > maxRows) {
      waiting.unshift(...halves(batch));
      continue;
    }
    await text.write(batch, file, signal);
    try {
      await send({ columns: text.columnsHeader(names, conversions), file, rows: batch.rows });
    } catch (error) {
      if (!(error instanceof LoadOutOfMemory) || failures === PAUSES_MS.length) throw error;
      await sleep(PAUSES_MS[failures++], undefined, { signal }).catch(() => signal.throwIfAborted());
      maxRows = Math.ceil(batch.rows / 2);
      waiting.unshift(batch);
    }
    // DuckDB would write the next one beside it and rename, which takes twice the room and makes ext4 flush it.
    await rm(file);
  }
  return failures;
}
