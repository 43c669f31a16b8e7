import { digest } from "../../common/digest.ts";
import { quoteIdentifier as quote } from "../../common/duckdb.ts";
import type { PlainDesign, PlainTable } from "../engine.ts";
import { childName, fold, typeName } from "./names.ts";
import { AUTO_BUCKETS_PER_NODE, withRanges } from "./sql.ts";

const list = (names: readonly string[]) => names.map(quote).join(", ");

/** Names keep their case, and text the database's collation, so that the user's queries mean what they did. */
function tableStatements(schema: string, { select, ...table }: PlainTable): string[] {
  const { columns, hash = [], sort = [], primaryKey = [] } = table;
  const named = (name: string) => `${quote(schema)}.${quote(name)}`;
  const parent = named(table.name);
  const buckets = typeof table.buckets === "number" ? table.buckets : AUTO_BUCKETS_PER_NODE;
  const bucket = (index: number) => {
    const name = childName(table.name, "b", [index, buckets]);
    const create = `CREATE TABLE ${named(name)} PARTITION OF ${parent} FOR VALUES WITH (MODULUS ${buckets}, REMAINDER ${index})`;
    return withRanges(create, name, table, { named, quote });
  };
  const order = quote(`order_${digest(table.name)}`);
  const definitions = columns.map(({ name, type }) => `  ${quote(name)} ${typeName(type)}`);
  return [
    `CREATE TABLE ${parent} (\n${definitions.join(",\n")}\n) PARTITION BY HASH (${list(hash)})`,
    ...Array.from({ length: buckets }, (_, index) => bucket(index)).flat(),
    `INSERT INTO ${parent}\n${select}`,
    ...(sort.length > 0
      ? [`CREATE INDEX ${order} ON ${parent} (${list(sort)})`, `CLUSTER ${parent} USING ${order}`]
      : []),
    ...(primaryKey.length > 0 ? [`CREATE INDEX ON ${parent} (${list(primaryKey)})`] : []),
    `ANALYZE ${parent}`,
  ];
}

/** Hash-partitioned tables on one server, with none of a run's settings. */
export function plainDesign(schema: string, tables: PlainTable[]): PlainDesign {
  const names = tables.flatMap(({ name, columns }) => [name, ...columns.map((column) => column.name)]);
  const adaptations = [
    "This is for one server. The estimated saving is for shards: make each partition a foreign table, with equal remainders on one shard.",
    "Sessions that query them need enable_partitionwise_join = on and enable_partitionwise_aggregate = on.",
    "Add your primary keys, unique constraints and indexes. A unique one must include the hash key.",
    tables.some(({ sort }) => sort?.length) &&
      "PostgreSQL has no sort keys. CLUSTER, which needs version 15 here, puts the rows in order once; its index stays for filters.",
    names.some((name) => fold(name) !== name) &&
      "Names keep their capitals. If you created yours without quotes, write them in lower case here.",
  ];
  return {
    statements: [`CREATE SCHEMA ${quote(schema)}`, ...tables.flatMap((table) => tableStatements(schema, table))],
    adaptations: adaptations.filter((text) => text !== false),
  };
}
