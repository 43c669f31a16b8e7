import type { RetailSpec } from "../../datagen/spec.ts";
import { InputError } from "../common/errors.ts";
import { formatList } from "../common/format.ts";
import { findByName, suggest } from "../common/suggest.ts";
import type { Column } from "../common/table.ts";
import type { Work } from "../dataset/dataset.ts";
import { openFileTable } from "../dataset/file-table.ts";
import { retailDataset } from "../dataset/retail-dataset.ts";
import { statedTypes } from "../dataset/table-options.ts";
import { groupFiles, type KeyGroups } from "./key-groups.ts";

export interface SkewSourceRequest extends RetailSpec {
  patterns: string[];
  /** A generated table, in place of `patterns`. */
  table?: string;
  /** Each entry is a column's name, or several with commas between. */
  key: string[];
  types?: Record<string, string>;
  cacheFolder: string;
}

/** `assumed` is true for a type that neither the file nor the user stated. */
export type KeyColumn = Column & { assumed: boolean };

/** Where a key's groups come from. Nothing is counted until `groups` is read. */
export interface SkewSource {
  description: string;
  key: KeyColumn[];
  /** Guesses made in reading the files, for the user to check. */
  notes: string[];
  groups: AsyncIterable<KeyGroups>;
}

export function resolveKey<T extends { name: string }>(entries: readonly string[], columns: readonly T[]): T[] {
  const names = entries.flatMap((entry) => (findByName(columns, entry) ? entry : entry.split(/\s*,\s*/)));
  const key = names.map((name) => {
    const column = findByName(columns, name) ?? findByName(columns, name.trim());
    if (column) return column;
    const known = columns.map((each) => each.name);
    throw new InputError(`The key names "${name}", which is no column. ${suggest(name, known)}`);
  });
  const twice = key.find((column, index) => key.indexOf(column) !== index);
  if (twice) throw new InputError(`The key names ${twice.name} twice. Remove one.`);
  return key;
}

function keyOf({ key, types }: SkewSourceRequest, columns: Column[], guessed: boolean): KeyColumn[] {
  const names = columns.map(({ name }) => name);
  const stated = statedTypes(names, { types });
  return resolveKey(key, columns).map(({ name, type }) => ({
    name,
    type: stated.get(name) ?? type,
    assumed: guessed && !stated.has(name),
  }));
}

async function generatedTable(request: SkewSourceRequest, table: string, work: Work) {
  const { scale, seed, skew, cacheFolder } = request;
  const dataset = retailDataset({ scale, seed, skew }, cacheFolder);
  const key = keyOf(request, findByName(dataset.tables, table)?.columns ?? [], false);
  const files = (await dataset.materialize([table], work)).get(table)?.files ?? [];
  return { description: `${table} of ${dataset.identity.description}`, key, notes: [], files };
}

/** The reader's messages name a scenario's keys. */
function withOptionHint(error: unknown): never {
  if (!(error instanceof InputError && /\b(state|under types)\b/i.test(error.message))) throw error;
  throw new InputError(
    `${error.message}\nThose are keys of a scenario file. skew can only set types, with --type COLUMN=TYPE, and VARCHAR takes any value. Otherwise correct the file, or export it as Parquet.`,
  );
}

async function usersTable(request: SkewSourceRequest, { signal }: Work) {
  const { patterns, types, cacheFolder } = request;
  const description = formatList(
    patterns.length > 3 ? [...patterns.slice(0, 2), `${patterns.length - 2} more`] : patterns,
  );
  const files = { name: description, patterns, types, cacheFolder, signal, textIfUnsure: true };
  const table = await openFileTable(files).catch(withOptionHint);
  const key = keyOf(request, table.columns, table.format === "text");
  const unsure = key.find(({ name }) => table.keptAsText.includes(name));
  if (unsure) {
    const cause =
      table.format === "text"
        ? "has a type that cannot be inferred from its values"
        : "has a type that engines do not hash";
    throw new InputError(`The key ${unsure.name} ${cause}. Give its type in your table with --type COLUMN=TYPE.`);
  }
  return { description, key, notes: table.notes, files: table.files.files };
}

export async function openSkewSource(request: SkewSourceRequest, work: Work): Promise<SkewSource> {
  const { table, cacheFolder } = request;
  const { files, ...source } = await (table ? generatedTable(request, table, work) : usersTable(request, work));
  return { ...source, groups: groupFiles(files, source.key, { cacheFolder, signal: work.signal }) };
}
