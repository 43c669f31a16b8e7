import { formatList } from "../../common/format.ts";
import { findByName, sameName } from "../../common/suggest.ts";
import { isDecimal, isFloat, isTime, type PartitionRule } from "../../common/table.ts";
import { propertyOf } from "../../engines/ddl/declared.ts";
import type { AdvisableEngine } from "../../engines/engine.ts";
import { keepsSort } from "../../engines/rewrite.ts";
import type { KnownTable } from "./tables.ts";

// The designs that a table's own statement can take, so that the engine accepts advice.sql.

/** They create or drop partitions by rules that cannot be converted to another unit. */
const TIED_TO_UNIT = ["dynamic_partition.time_unit", "partition_retention_condition"];

const has = (names: readonly string[], name: string) => names.some((each) => sameName(each, name));
const typeOf = ({ columns }: KnownTable, name: string) => findByName(columns, name)?.type ?? "";
const isGenerated = ({ declared }: KnownTable, name: string) => findByName(declared?.columns ?? [], name)?.generated;

/** Spark keeps their values in the names of folders, and not in the files. */
function folderColumns({ declared, current: { partition } }: KnownTable): string[] {
  const areFolders = declared ? declared.partitioning?.form === "folders" : partition?.by === "value";
  return areFolders && partition ? [partition.column, ...(partition.alsoBy ?? [])] : [];
}

export function whyNotHashKey(table: KnownTable, key: readonly string[]): string | undefined {
  const { name, fixed, declared, current, keyMustBeWithin: within } = table;
  if (fixed) return fixed;
  const unique = [...(within ? [within] : []), ...(declared?.uniques ?? [])].find(
    (columns) => !key.every((column) => has(columns, column)),
  );
  if (unique) return `Rows of ${name} are unique by ${formatList(unique)}, so it can only be hashed on those columns.`;
  for (const column of key) {
    if (has(folderColumns(table), column))
      return `${column} is a partition column of ${name}, so it cannot be its hash key.`;
    if (isGenerated(table, column) && !has(current.hash ?? [], column)) return `${column} is a generated column.`;
  }
  return undefined;
}

/** The whole sort key that begins with these columns. Undefined where the table can have none. */
export function sortKeyFor(table: KnownTable, leading: readonly string[]): string[] | undefined {
  const { declared, current } = table;
  if (leading.length > 0 && keepsSort(current.sort, leading)) return current.sort;
  // Doris sorts a materialized view only by the first columns of its query.
  if (table.fixed || declared?.query !== undefined) return undefined;
  const model = declared?.model ?? (current.primaryKey ? "primary" : "duplicate");
  const isUnfit = (column: string) =>
    isFloat(typeOf(table, column)) ||
    (model === "primary" && isDecimal(typeOf(table, column))) ||
    isGenerated(table, column) ||
    has(folderColumns(table), column);
  if (leading.some(isUnfit)) return undefined;
  if (model !== "aggregate" && model !== "unique") return [...leading];
  const key = table.keyMustBeWithin ?? [];
  return leading.every((column) => has(key, column)) ? [...new Set([...leading, ...key])] : undefined;
}

/**
 * The rules that the table could have in place of today's: another unit for a `date_trunc`, or one for a table without
 * partitions. Listed and dynamic partitions stay, as loads and scripts depend on their names.
 */
export function partitionChoices(table: KnownTable, engine: AdvisableEngine): PartitionRule[] {
  const { declared, current, keyMustBeWithin } = table;
  const support = engine.bucketing.advice.timePartitions;
  // A materialized view's partitions follow those of its table.
  if (!support || table.fixed || declared?.query !== undefined || declared?.dependents.length) return [];
  const isPartitioned = declared?.partitioning !== undefined || current.partition !== undefined;
  if (isPartitioned && declared?.partitioning?.form !== "truncated") return [];
  if (declared && TIED_TO_UNIT.some((property) => propertyOf(declared, property))) return [];
  return table.columns.flatMap(({ name, type }) => {
    const mayHoldNull = !findByName(declared?.columns ?? [], name)?.notNull;
    const isPossible = isPartitioned
      ? name === current.partition?.column
      : isTime(type) &&
        has(keyMustBeWithin ?? [name], name) &&
        !isGenerated(table, name) &&
        (support.nullable || !mayHoldNull);
    const units = support.units.filter((by) => by !== current.partition?.by && (by !== "hour" || type === "TIMESTAMP"));
    return isPossible ? units.map((by) => ({ column: name, by })) : [];
  });
}

/** The types that tables of one colocation group must share. StarRocks also compares the lengths of texts. */
export function groupKeyTypes(table: KnownTable, key: readonly string[]): string[] {
  return key.map((name) => {
    const written = findByName(table.declared?.columns ?? [], name)?.writtenType;
    const type = typeOf(table, name);
    return type === "VARCHAR" && written ? written.toUpperCase().replace(/\s/g, "") : type;
  });
}
