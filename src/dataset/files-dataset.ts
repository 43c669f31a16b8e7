import { join } from "node:path";
import { digest } from "../common/digest.ts";
import { Duck, quoteIdentifier, readParquet } from "../common/duckdb.ts";
import { InputError } from "../common/errors.ts";
import { formatShare, plural } from "../common/format.ts";
import { findByName } from "../common/suggest.ts";
import type { TableFiles } from "../common/table.ts";
import { columnScans, scanFiles } from "./column-scans.ts";
import type { Dataset } from "./dataset.ts";
import type { FileTable } from "./file-table.ts";
import { describeSamples, type Sample, sampleFilter } from "./sample.ts";
import { writeParquet } from "./source-database.ts";

/** One file may hold a key as the text `007` or `7.0`, and another as the number 7. A join matches them. */
function keyText(column: string): string {
  return String.raw`regexp_replace(trim(CAST(${column} AS VARCHAR)), '^\+?(-?)0*(\d+)(\.0*)?$', '\1\2')`;
}

async function writeSample(table: FileTable, sample: Sample, folder: string, signal: AbortSignal): Promise<TableFiles> {
  const filter = sampleFilter(table.columns, sample, quoteIdentifier, keyText);
  using duck = await Duck.open(":memory:", { temp_directory: join(folder, "spill") });
  const written = await writeParquet(duck, `SELECT * FROM ${readParquet(table.files.files)}${filter}`, folder, signal);
  if (written.rows === 0 && table.files.rows > 0) {
    throw new InputError(
      `A ${formatShare(sample.share)} sample of ${table.name} has no rows. Take a larger sample, or a key with more values.`,
    );
  }
  return written;
}

/** A user's own tables. They are read already, because a text file's types are known only at its end. */
export function filesDataset(tables: FileTable[], unread: string[]): Dataset {
  const fingerprint = digest(
    tables.map(({ name, fingerprint, sample }) => [name, fingerprint, ...(sample ? [sample] : [])]).sort(),
  );
  const tableNamed = (name: string) => findByName(tables, name) as FileTable;
  const estimate = ({ name, columns, files, sample }: FileTable) => {
    const share = sample?.share ?? 1;
    return { name, columns, sample, rows: Math.round(files.rows * share), bytes: Math.round(files.bytes * share) };
  };
  return {
    identity: {
      description: `${plural(tables.length, "table")} from files${describeSamples(tables)}`,
      fingerprint,
      synthetic: false,
      scale: null,
      notes: tables.flatMap(({ summary, notes }) => [...summary, ...notes]),
    },
    tables: [...tables.map(estimate), ...unread.map((name) => ({ name, columns: [], rows: null, bytes: null }))],
    // Of the whole table, so that every sample has the same partitions.
    ...columnScans((table, select, signal) => scanFiles(tableNamed(table).files.files, select, signal)),
    async materialize(names, { signal, update }, scratchFolder) {
      const written = new Map<string, TableFiles>();
      for (const name of names) {
        update(name);
        const table = tableNamed(name);
        const sampled =
          table.sample && scratchFolder && (await writeSample(table, table.sample, scratchFolder, signal));
        written.set(name, sampled || table.files);
      }
      return written;
    },
  };
}
