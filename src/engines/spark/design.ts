import type { TableLayout } from "../../common/table.ts";
import type { LayoutDesign, LayoutRequest } from "../engine.ts";
import { rangesOf, valuesOf } from "../partitions.ts";
import { DEFINITION_IGNORED } from "../rewrite.ts";
import {
  analyzeStatement,
  bucketCount,
  DEFAULT_BUCKETS,
  databaseStatements,
  loadStatements,
  PARTITION_COLUMN,
  SOURCE_VIEW,
  settingStatements,
} from "./sql.ts";

/** The default of `spark.sql.sources.bucketing.maxBuckets`. */
const MAX_BUCKETS = 100_000;
const RESERVED_COLUMNS = [PARTITION_COLUMN, "_metadata"];

function partitionObstacle(table: TableLayout): string | undefined {
  const { columns = [], values = [] } = valuesOf(table) ?? {};
  const hashed = table.hash?.find((name) => columns.includes(name));
  if (hashed) return `Spark cannot hash ${table.name} on its partition column ${hashed}.`;
  if (columns.length === table.columns.length) return `Spark cannot partition ${table.name} by all of its columns.`;
  const hasEmptyText = values.some((row) => row.includes(""));
  return hasEmptyText
    ? `A partition column of ${table.name} holds empty text, which Spark would store as NULL.`
    : undefined;
}

function obstacle(table: TableLayout): string | undefined {
  if (table.bucketSize !== undefined) {
    return `Spark has no buckets that grow in number, which bucketSize asks for on ${table.name}.`;
  }
  if (table.name.toLowerCase() === SOURCE_VIEW) return `The table name ${table.name} is reserved on Spark. Rename it.`;
  if ((bucketCount(table) ?? 0) > MAX_BUCKETS) {
    return `Spark allows at most ${MAX_BUCKETS} buckets, and ${table.name} asks for ${table.buckets}.`;
  }
  const reserved = table.columns.find(({ name }) => RESERVED_COLUMNS.includes(name.toLowerCase()));
  if (reserved) return `The column name ${reserved.name} is reserved on Spark. Rename it in ${table.name}.`;
  return valuesOf(table) && partitionObstacle(table);
}

const ADAPTATIONS: [applies: (table: TableLayout) => unknown, text: string][] = [
  [
    (table) => table.colocate,
    "Spark has no colocation groups. Tables with equal buckets already join without a shuffle, so colocate changes nothing.",
  ],
  [
    (table) => table.hash?.length && typeof table.buckets !== "number",
    `Spark cannot choose a bucket count, so ${DEFAULT_BUCKETS} is used.`,
  ],
  [
    (table) => !table.hash?.length && bucketCount(table),
    "Spark has no random buckets. Rows are distributed evenly over that many files per partition.",
  ],
  [
    rangesOf,
    "Spark has no range partitions. The table is partitioned by a derived column, which a view hides, so that each range is a folder. Queries skip files by their Parquet statistics.",
  ],
  [(table) => table.primaryKey?.length, "Spark has no primary keys. The rows are stored as they are, with no index."],
  [(table) => table.replicas > 1, "Spark leaves replicas to the file system. One copy is stored."],
  [(table) => table.definition, DEFINITION_IGNORED],
];

export function design(layout: LayoutRequest): LayoutDesign {
  const unsupported = layout.tables.map(obstacle).find(Boolean);
  if (unsupported) return { ...layout, statements: [], adaptations: [], unsupported };

  const { database, tables } = layout;
  const statements = [
    ...settingStatements(layout),
    ...databaseStatements(database),
    ...tables.flatMap((table, index) => {
      const select = layout.fills?.[index];
      const source = select ? { select } : { folder: `<source>/${table.name}` };
      const { prepare, insert, finish } = loadStatements(database, table, source);
      return [...prepare, insert, ...finish];
    }),
    ...(layout.transient ? [] : tables.map((table) => analyzeStatement(database, table))),
  ];
  const adaptations = ADAPTATIONS.filter(([applies]) => tables.some(applies)).map(([, text]) => text);
  return { ...layout, statements, adaptations };
}
