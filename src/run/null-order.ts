import { rethrowFileFault } from "../common/file-fault.ts";
import type { SourceDatabase } from "../dataset/source-database.ts";
import { type Engine, MAX_RESULT_ROWS } from "../engines/engine.ts";
import type { RunRecord } from "../record/record.ts";
import { type Query, standardSql } from "../scenario/scenario.ts";
import { nullableSortKeys } from "../sql/null-sort-keys.ts";
import { withTimeout } from "./stopwatch.ts";

/** The sort keys that are NULL neither in the query nor in a layout's variant of it. */
async function neverNullKeys(query: Query, record: RunRecord, database: SourceDatabase, signal: AbortSignal) {
  const { duck } = database;
  const run = (sql: string) =>
    withTimeout(record.method.timeoutMs, signal, (each) => duck.read(sql, MAX_RESULT_ROWS, each));
  const keysOf = (sql: string) => nullableSortKeys(duck, standardSql(sql, query.parameters), run);
  const keys = await keysOf(query.sql);
  for (const { name, tables } of record.scenario.layouts) {
    const variant = query.variants.find(({ engine, layout }) => !engine && layout === name);
    if (!variant) continue;
    const own = await database.withDerivedColumns(tables, () => keysOf(variant.sql));
    for (const [key, nullable] of own) keys.set(key, nullable || keys.get(key) === true);
  }
  return [...keys].filter(([, nullable]) => !nullable).map(([key]) => key);
}

/**
 * Enters `keysAsWritten` in the record's queries. An engine whose NULL sorts highest gets `NULLS FIRST` to give the
 * reference's answer, but an index in the usual order cannot serve that, so only a key that is ever NULL should get it.
 */
export async function findKeysAsWritten(
  record: RunRecord,
  engines: readonly Engine[],
  database: SourceDatabase,
  signal: AbortSignal,
): Promise<void> {
  const sortsHigh = engines.map(({ dialect }) => dialect.nullsSortHigh);
  if (!sortsHigh.some(Boolean)) return;
  for (const query of record.scenario.queries) {
    const reference = record.tasks.find(({ name }) => name === query.name)?.reference ?? "baseline";
    // Without DuckDB's answer or another engine's, there is nothing to agree with.
    const standsAlone = reference === "baseline" && sortsHigh.every(Boolean);
    query.keysAsWritten ??= standsAlone
      ? "all"
      : await neverNullKeys(query, record, database, signal).catch((error) => {
          signal.throwIfAborted();
          rethrowFileFault(error);
          return [];
        });
  }
}
