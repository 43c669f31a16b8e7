import { Duck } from "../../common/duckdb.ts";
import type { Column, Row } from "../../common/table.ts";
import { ChecksumSink, type Tally } from "./checksum.ts";
import { copyStatement, sourceStatements } from "./generate.ts";
import { findGroups, type Group, type GroupKey, sourceFilter } from "./groups.ts";
import { COPIES, type Copy, ENROLMENT_COLUMNS } from "./schema.ts";
import {
  compareShardKeys,
  findSuperSellers,
  type ShardKeyFigures,
  type SuperSeller,
  shardingSql,
} from "./shard-keys.ts";
import { checkSpec, type DataSpec } from "./spec.ts";

/** What is known of the data before any server has seen it. Plain JSON. */
export interface DataFacts {
  spec: DataSpec;
  superSellers: SuperSeller[];
  groups: Group[];
  shardKeys: ShardKeyFigures[];
}

/** The generated rows, in DuckDB. Dispose of it once they are loaded; doing so again does nothing. */
export interface Source extends Disposable {
  facts: DataFacts;
  duck: Duck;
}

export async function generateSource(spec: DataSpec, signal: AbortSignal, spillFolder = ""): Promise<Source> {
  checkSpec(spec);
  // DuckDB makes this folder only if memory runs short, and removes it on closing.
  const duck = await Duck.open(":memory:", { temp_directory: spillFolder });
  try {
    for (const sql of sourceStatements(spec)) await duck.run(sql, signal);
    const superSellers = await findSuperSellers(duck, signal);
    const sharding = shardingSql(superSellers);
    for (const copy of COPIES) {
      await duck.run(copyStatement(copy, sharding.tableNumber[copy], sharding.customKey), signal);
    }
    const groups: Group[] = [];
    for (const group of await findGroups(duck, signal)) {
      const item = await tallyOf(duck, "item", group, signal);
      const custom = await tallyOf(duck, "custom", group, signal);
      groups.push({ ...group, rows: item.rows, expected: { item, custom } });
    }
    const shardKeys = await compareShardKeys(duck, sharding, groups, signal);
    return { facts: { spec, superSellers, groups, shardKeys }, duck, [Symbol.dispose]: () => duck[Symbol.dispose]() };
  } catch (error) {
    duck[Symbol.dispose]();
    throw error;
  }
}

async function tallyOf(duck: Duck, copy: Copy, group: GroupKey, signal: AbortSignal): Promise<Tally> {
  const sink = new ChecksumSink();
  const from = `${copy}_copy WHERE ${sourceFilter(group)}`;
  for await (const rows of sourceRows(duck, ENROLMENT_COLUMNS, from, signal)) sink.add(rows);
  return sink.tally;
}

/** A row leaves DuckDB as one string, which is far quicker than a value at a time. None holds a NULL or a comma. */
export async function* sourceRows(
  duck: Duck,
  columns: readonly Column[],
  from: string,
  signal: AbortSignal,
): AsyncGenerator<Row[]> {
  const line = `concat_ws(',', ${columns.map(({ name }) => name).join(", ")})`;
  const result = await duck.connection.stream(`SELECT ${line} FROM ${from}`);
  try {
    for await (const chunk of result) {
      signal.throwIfAborted();
      yield chunk.getColumnValues(0).map((text) => String(text).split(","));
    }
  } finally {
    result.closeSync();
  }
}
