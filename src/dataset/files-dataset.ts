import { join } from "node:path";
import { digest } from "../common/digest.ts";
import { plural } from "../common/format.ts";
import type { Dataset } from "./dataset.ts";
import type { FileTable } from "./file-table.ts";
import { measureRange } from "./value-range.ts";

/** A user's own tables. They are read already, because a text file's types are known only at its end. */
export function filesDataset(
  tables: ReadonlyMap<string, FileTable>,
  cacheFolder: string,
  unread: string[] = [],
): Dataset {
  const fingerprint = digest([...tables].map(([name, table]) => [name, table.fingerprint]).sort());
  const filesOf = (name: string) => (tables.get(name) as FileTable).files;
  return {
    identity: {
      description: `${plural(tables.size, "table")} from files`,
      fingerprint,
      synthetic: false,
      scale: null,
      notes: [...tables.values()].flatMap(({ summary, notes }) => [...summary, ...notes]),
    },
    tables: [
      ...[...tables].map(([name, { columns, files }]) => ({ name, columns, rows: files.rows, bytes: files.bytes })),
      ...unread.map((name) => ({ name, columns: [], rows: null, bytes: null })),
    ],
    folder: join(cacheFolder, "data", `files-${fingerprint}`),
    range: (table, column, expression) => measureRange(filesOf(table).files, column, expression),
    materialize: async (names) => new Map(names.map((name) => [name, filesOf(name)])),
  };
}
