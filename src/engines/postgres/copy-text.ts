import { join } from "node:path";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { Duck, quoteIdentifier, readParquet } from "../../common/duckdb.ts";
import { type Column, isDecimal, type TableLayout } from "../../common/table.ts";
import { type Hash, type HashStep, type KeyValue, LAST_MICRO } from "../bucket-hash.ts";
import { bucketHash } from "./bucket-hash.ts";

/** Characters held for all pieces together before they are handed on. */
const BATCH_LENGTH = 16_000_000;

function field({ name, type }: Column): string {
  const text = `CAST(${quoteIdentifier(name)} AS VARCHAR)`;
  const escaped = String.raw`replace(replace(replace(replace(${text}, '\', '\\'), chr(9), '\t'), chr(10), '\n'), chr(13), '\r')`;
  return String.raw`coalesce(${type === "VARCHAR" ? escaped : text}, '\N')`;
}

/** SQL that gives the column as a `KeyValue`. */
function keyValueSql({ name, type }: Column): string {
  const column = quoteIdentifier(name);
  if (type === "BOOLEAN") return `${column}::INTEGER`;
  if (type === "DATE") return `(${column} - DATE '1970-01-01')::INTEGER`;
  if (type === "TIMESTAMP") {
    return `CASE ${column} WHEN 'infinity' THEN ${LAST_MICRO} WHEN '-infinity' THEN -${LAST_MICRO} ELSE epoch_us(${column}) END`;
  }
  return isDecimal(type) ? `replace(${column}::VARCHAR, '.', '')::HUGEINT` : column;
}

/**
 * The table's rows in COPY's text format and in its sort order, in batches that hold one text for each piece. A row
 * goes to the bucket that PostgreSQL would choose, or without a key to the pieces in turn.
 */
export async function* copyBatches(
  { columns, hash = [], sort = [] }: TableLayout,
  files: readonly string[],
  pieces: number,
  cacheFolder: string,
  signal: AbortSignal,
): AsyncGenerator<string[]> {
  const key = pieces > 1 ? hash.flatMap((name) => columns.filter((column) => column.name === name)) : [];
  const steps = key.map(({ type }) => bucketHash.step(type) as HashStep);
  const line = `concat_ws(chr(9), ${columns.map(field).join(", ")}) || chr(10)`;
  const work = await createWorkFolder(cacheFolder, "copy");
  await using _removed = { [Symbol.asyncDispose]: work.remove };
  using duck = await Duck.open(":memory:", { temp_directory: join(work.path, "spill") });
  let source = readParquet(files);
  if (sort.length > 0) {
    // Sorted first, because only a whole statement can be interrupted.
    const order = [...sort.map(quoteIdentifier), "file_index", "file_row_number"];
    await duck.run(`CREATE TABLE sorted AS FROM ${source} ORDER BY ${order.join(", ")}`, signal);
    source = "sorted";
  }
  const result = await duck.connection.stream(`SELECT ${[line, ...key.map(keyValueSql)].join(", ")} FROM ${source}`);
  try {
    let texts = Array<string>(pieces).fill("");
    let length = 0;
    let nextPiece = 0;
    for await (const chunk of result) {
      signal.throwIfAborted();
      const values = key.map((_, index) => chunk.getColumnValues(index + 1) as KeyValue[]);
      for (const [row, text] of (chunk.getColumnValues(0) as string[]).entries()) {
        const hashed = steps.reduce<Hash>(
          (sofar, step, index) => step(sofar, values[index]?.[row] ?? null),
          bucketHash.seed,
        );
        const piece = key.length > 0 ? bucketHash.bucket(hashed, pieces) : nextPiece++ % pieces;
        texts[piece] += text;
        length += text.length;
      }
      if (length < BATCH_LENGTH) continue;
      yield texts;
      texts = Array<string>(pieces).fill("");
      length = 0;
    }
    yield texts;
  } finally {
    result.closeSync();
  }
}
