import { statSync } from "node:fs";
import { join } from "node:path";
import { openScratchDatabase } from "../../cluster/work-folder.ts";
import { quoteIdentifier, quoteString, readParquet } from "../../common/duckdb.ts";
import type { Column } from "../../common/table.ts";
import { groupFiles, type KeyGroups } from "../../skew/key-groups.ts";
import { measureSkew } from "../../skew/measure-skew.ts";
import { figure, measuredTables, memoizeAsync } from "./measured-tables.ts";
import { type CountedFile, reorderedRuns, storedRuns } from "./row-samples.ts";
import { SharedScans } from "./shared-scans.ts";
import type { TablesRequest } from "./table-source.ts";
import type { KnownTable, Tables } from "./tables.ts";

/** Beyond this DuckDB spills to disk. */
const MEMORY_LIMIT = "1GB";
/** A table up to this size has its values counted exactly. */
const EXACT_ROWS = 200_000;
/** DuckDB's estimate of distinct values errs by about 13%, and the sum of so many, each over its own hashes, by 0.6%. */
const ESTIMATES = 512;
/** Of a key with over twice as many values, about this many are put into buckets. Chance adds about 2% to a bucket. */
const hashedValues = (buckets: number) => Math.min(500_000, Math.max(50_000, 2000 * buckets));
/** Common values are found in one row of so many. */
const COMMON_VALUE_SAMPLING = 32;

const filesOf = ({ files = [] }: KnownTable) => files;
const from = (table: KnownTable) => readParquet(filesOf(table));
const hashOf = (columns: readonly Column[]) => `hash(${columns.map(({ name }) => quoteIdentifier(name)).join(", ")})`;

/** Measures with DuckDB, which can reach only these files and a work folder. */
export async function fileTables(
  description: string,
  list: KnownTable[],
  { cacheFolder, signal }: Pick<TablesRequest, "cacheFolder" | "signal">,
): Promise<Tables & AsyncDisposable> {
  const work = await openScratchDatabase(cacheFolder, "advice", { memory_limit: MEMORY_LIMIT });
  const { duck } = work;
  await duck.run("SET parquet_metadata_cache = true");
  await duck.confineTo(list.flatMap(filesOf), [work.path]);

  const query = (sql: string) =>
    duck.rows(sql, signal).catch(() => {
      signal.throwIfAborted();
      return null;
    });
  const scans = new SharedScans(query);

  const valuesOf = memoizeAsync(async (table: KnownTable, hash: string): Promise<number | null> => {
    const hashes = `(SELECT ${hash} AS h FROM ${from(table)})`;
    const estimates = `(SELECT approx_count_distinct(h) AS n FROM ${hashes} GROUP BY (h & ${ESTIMATES - 1})::SMALLINT)`;
    const sql = table.rows > EXACT_ROWS ? `SELECT sum(n) FROM ${estimates}` : `SELECT count(DISTINCT h) FROM ${hashes}`;
    return figure((await scans.inTurn(() => query(sql)))?.[0]?.[0]);
  });

  /** Every common value, and one in `oneIn` of the others, none of which then stands for much over 0.1% of the rows. */
  async function* keyGroups(table: KnownTable, key: readonly Column[], oneIn: number): AsyncGenerator<KeyGroups> {
    const groups = (where?: string) => groupFiles(filesOf(table), key, { cacheFolder, signal, where });
    if (oneIn < 2) return yield* groups();
    const hash = hashOf(key);
    const common = await duck.rows(
      `SELECT ${hash} FROM ${from(table)} WHERE hash(file_index, file_row_number) % ${COMMON_VALUE_SAMPLING} = 0
        GROUP BY ALL HAVING count(*) * ${COMMON_VALUE_SAMPLING} * ${oneIn} > ${table.rows / 1000}`,
      signal,
    );
    const isCommon = common.length > 0 ? `${hash} IN (SELECT unnest([${common.flat()}]::UBIGINT[]))` : "false";
    if (common.length > 0) yield* groups(isCommon);
    for await (const batch of groups(`${hash} % ${oneIn} = 0 AND NOT ${isCommon}`)) yield { ...batch, weight: oneIn };
  }

  const counted = memoizeAsync(async (files: string[]): Promise<CountedFile[]> => {
    const sql = `SELECT file_index, count(*) FROM ${readParquet(files)} GROUP BY ALL ORDER BY ALL`;
    const counts = await scans.inTurn(() => duck.rows(sql, signal));
    return counts.map(([index, rows]) => ({ path: files[Number(index)] ?? "", rows: Number(rows) }));
  });

  const bytesPerRow = memoizeAsync((select: string) =>
    scans.inTurn(async () => {
      const file = join(work.path, "rows.parquet");
      const rows = figure((await query(`COPY (${select}) TO ${quoteString(file)} (FORMAT parquet)`))?.[0]?.[0]);
      return rows ? statSync(file).size / rows : null;
    }),
  );

  return {
    ...measuredTables(description, list, {
      scans,
      dialect: { identifier: quoteIdentifier, string: quoteString },
      from,
      length: "strlen",
      wholeTables: false,
      combinations: (table, columns) => valuesOf(table, hashOf(columns)),
      async changeShare(table, columns) {
        const hash = hashOf(columns);
        const changes = storedRuns(await counted(filesOf(table))).map(
          (run) => `SELECT ${hash} IS DISTINCT FROM lag(${hash}) OVER () AS changed FROM ${run}`,
        );
        const sql = `SELECT count_if(changed) / count(*) FROM (${changes.join(" UNION ALL ")})`;
        return figure((await scans.inTurn(() => query(sql)))?.[0]?.[0]);
      },
      async skew(table, bucketing) {
        const oneIn = Math.floor(
          ((await valuesOf(table, hashOf(bucketing.key))) ?? 0) / hashedValues(bucketing.buckets),
        );
        return scans.inTurn(() => measureSkew(keyGroups(table, bucketing.key, oneIn), bucketing));
      },
      async sizeRatio(table, design) {
        const files = await counted(filesOf(table));
        const before = await bytesPerRow(reorderedRuns(files, table.current));
        const after = await bytesPerRow(reorderedRuns(files, design));
        return before && after && after / before;
      },
    }),
    [Symbol.asyncDispose]: () => scans.inTurn(work[Symbol.asyncDispose]),
  };
}
