import { InputError } from "../../common/errors.ts";
import { isFloat } from "../../common/table.ts";
import { wordOf } from "../../sql/tokens.ts";
import { type ClauseKind, type ClauseParts, splitClauses } from "./clauses.ts";
import { type DeclaredColumn, readColumn } from "./columns.ts";
import { type DeclaredTable, propertyOf, type TableName } from "./declared.ts";
import { readPartitioning } from "./partitions.ts";
import { after, itemsOf, namesIn, type Part, stringOf, textOf } from "./parts.ts";

export const MAX_COLUMNS = 10_000;
/** Without a key clause, StarRocks and Doris sort by at most so many leading columns. */
const DEFAULT_SORT_COLUMNS = 3;

/** A `CREATE TABLE` or `CREATE MATERIALIZED VIEW`, with what other statements add to it. */
export interface CreateStatement {
  name: TableName;
  sql: string;
  place: string;
  list: Part | undefined;
  /** All that follows the list. */
  rest: Part[];
  isMaterialized: boolean;
  /** PostgreSQL's partitions, each from its `FOR VALUES`. */
  children: Part[][];
  /** From `CREATE INDEX` and `ADD CONSTRAINT`, as they would stand in the list. */
  added: { parts: Part[]; text: string }[];
  altered: boolean;
  /** A further statement adds, drops or changes a column. */
  columnsAltered?: boolean;
}

type Find = (kind: ClauseKind) => Part[];

const firstBracket = (parts: readonly Part[]) => parts.find(({ inner }) => inner);
const opening = (parts: readonly Part[]) => parts.slice(0, 2).map(wordOf).join(" ");

function enginesOf(clauses: ClauseParts[], find: Find, table: Pick<DeclaredTable, "columns" | "properties">): string[] {
  const opens = (pattern: RegExp) => clauses.some(({ parts }) => pattern.test(opening(parts)));
  if (opens(/^(USING|STORED|ROW|PARTITIONED|CLUSTERED|TBLPROPERTIES|LOCATION)/)) return ["spark"];
  const isDoris =
    opens(/^(AUTO|BUILD|CLUSTER BY)/) ||
    find("cluster").length > 0 ||
    after(find("distribution"), "BUCKETS AUTO") ||
    propertyOf(table, "replication_allocation");
  if (isDoris) return ["doris"];
  const hasExpression = /^(DATE_TRUNC|TIME_SLICE)$/.test(wordOf(find("partition")[2]));
  if (opens(/^(PRIMARY KEY|ORDER BY|REFRESH (ASYNC|MANUAL|DEFERRED|IMMEDIATE))/) || hasExpression) return ["starrocks"];
  const isMpp =
    opens(/^(ENGINE|REFRESH|PROPERTIES|\w+ KEY)/) ||
    /^(HASH|RANDOM)$/.test(wordOf(find("distribution")[2])) ||
    table.columns.some(({ typeName, aggregated }) => aggregated || typeName.startsWith("DATETIME"));
  if (isMpp) return ["starrocks", "doris"];
  return find("partition").length > 0 ? ["postgres"] : [];
}

function whyFixed(written: CreateStatement, find: Find, isRemote: boolean): string | undefined {
  const { isMaterialized, columnsAltered } = written;
  const { name } = written.name;
  const [first, ...words] = find("format").map(wordOf).filter(Boolean);
  const format = words[0] ?? "";
  // A copy made from its CREATE TABLE would lose a column, and still have as many rows.
  if (columnsAltered)
    return `The DDL alters the columns of ${name} after it creates it. Give its definition as it is today.`;
  if (isMaterialized && find("refresh").length + find("distribution").length === 0) {
    return `${name} is a materialized view of a kind that has no distribution of its own.`;
  }
  if (isRemote || first === "SERVER" || (first === "ENGINE" && format !== "OLAP"))
    return `${name} is an external table.`;
  if (first === "STORED" || first === "ROW") {
    return `${name} is a Hive table, whose buckets Spark does not use. Give its SHOW CREATE TABLE, without AS SERDE.`;
  }
  // With any other source, the options may name a store elsewhere, into which the copy would write its rows again.
  if (first === "USING" && !/^(PARQUET|ORC|AVRO|JSON|CSV|TEXT|XML)$/.test(words.at(-1) ?? "")) {
    const source = find("format")
      .slice(1)
      .map(({ text }) => text.toLowerCase());
    return `${name} is stored as ${source.join("")}, which does not take Spark's CLUSTERED BY.`;
  }
  return undefined;
}

/** `PRIMARY KEY (a)` or `UNIQUE (a)` among the constraints, or the same after a column's type. */
function uniqueKeys(items: Part[][], phrase: string): string[][] {
  return items.flatMap((item) => {
    const rest = after(item, phrase);
    if (!rest) return [];
    const isConstraint = /^(CONSTRAINT|PRIMARY|UNIQUE)$/.test(wordOf(item[0]));
    return [(isConstraint && namesIn(firstBracket(rest))) || [item[0]?.text ?? ""]];
  });
}

function readModel(find: Find, columns: DeclaredColumn[], items: Part[][]) {
  const model = (wordOf(find("key")[0]).toLowerCase() || "duplicate") as DeclaredTable["model"];
  const uniques = uniqueKeys(items, "UNIQUE");
  if (model !== "duplicate") return { model, key: namesIn(find("key")[2]), uniques };
  if (columns.some(({ aggregated }) => aggregated)) {
    const key = columns.flatMap(({ name, aggregated }) => (aggregated ? [] : name));
    return { model: "aggregate" as const, key, uniques };
  }
  const [key] = uniqueKeys(items, "PRIMARY KEY");
  return key ? { model: "primary" as const, key, uniques } : { model, uniques };
}

function defaultSort(columns: DeclaredColumn[]): string[] | undefined {
  const sort: string[] = [];
  for (const { name, type, generated } of columns.slice(0, DEFAULT_SORT_COLUMNS)) {
    if (!type || isFloat(type) || generated) break;
    sort.push(name);
    if (type === "VARCHAR") break;
  }
  return sort.length > 0 ? sort : undefined;
}

function readReplicas(replication = ""): number | null {
  const replicas = replication.split(",").reduce((sum, entry) => sum + Number(entry.split(":").at(-1)), 0);
  return Number.isSafeInteger(replicas) && replicas > 0 ? replicas : null;
}

/** `viewColumns` are those of a materialized view, whose own list has no types. */
export function readTable(written: CreateStatement, viewColumns?: DeclaredColumn[]): DeclaredTable {
  const { name, sql, place, list, children, added, altered } = written;
  const clauses = splitClauses(sql, written.rest);
  const find: Find = (kind) => clauses.find((clause) => clause.kind === kind)?.parts ?? [];
  // Hive's form declares the partition columns apart.
  const apart = opening(find("partition")) === "PARTITIONED BY" ? itemsOf(find("partition")[2]) : [];
  if (itemsOf(list).length + apart.length > MAX_COLUMNS) {
    throw new InputError(`${place}: ${name.name} has over ${MAX_COLUMNS} columns. Keep those that queries use.`);
  }
  const items = itemsOf(list);
  const columns = viewColumns ?? [...items, ...apart].flatMap((item) => readColumn(sql, item) ?? []);
  const listed = items.filter((item) => item.length > 1 && !readColumn(sql, item));
  const constraints = [...listed.map((parts) => ({ parts, text: textOf(sql, parts) })), ...added];
  const properties = itemsOf(find("properties")[1] ?? find("options")[1]).map((pair) => ({
    name: stringOf(pair[0] as Part),
    value: stringOf(pair.at(-1) as Part),
    text: textOf(sql, pair),
  }));
  const property = (name: string) => propertyOf({ properties }, name);
  const engines = enginesOf(clauses, find, { columns, properties });
  const model = readModel(find, columns, [...items, ...added.map(({ parts }) => parts)]);

  // PostgreSQL's hash partitions are its buckets.
  const hashPartitions = namesIn(after(find("partition"), "BY HASH")?.[0]);
  const distribution = find("distribution");
  // StarRocks hashes a primary key table on its key, unless told otherwise.
  const defaultHash = model.model === "primary" && engines.includes("starrocks") ? model.key : undefined;
  const stated = Number((after(distribution, "INTO") ?? after(distribution, "BUCKETS"))?.[0]?.text);
  const buckets = hashPartitions ? children.length : stated;
  const isSorted =
    (engines.includes("starrocks") || engines.includes("doris")) &&
    property("enable_duplicate_without_keys_by_default") !== "true";
  const statedSort = [find("order")[2], find("cluster")[2], after(distribution, "SORTED BY")?.[0], find("key")[2]];
  const isPartitioned = find("partition").length > 0 && !hashPartitions;
  const bloomFilters = property("bloom_filter_columns")?.split(",") ?? [];
  const indexes = constraints.filter(({ parts }) => !after(parts, "CHECK") && !after(parts, "FOREIGN"));
  return {
    ...name,
    place,
    engines,
    list: list ? textOf(sql, [list]) : "",
    columns,
    constraints: constraints.map(({ text }) => text),
    clauses: clauses.map(({ kind, parts }) => ({ kind, text: textOf(sql, parts) })),
    properties,
    children: children.map((parts) => textOf(sql, parts)),
    ...model,
    hash: namesIn(firstBracket(distribution)) ?? hashPartitions ?? defaultHash,
    buckets: Number.isSafeInteger(buckets) && buckets > 0 ? buckets : undefined,
    colocate: property("colocate_with") || undefined,
    sort: statedSort.map(namesIn).find(Boolean) ?? (isSorted ? (model.key ?? defaultSort(columns)) : undefined),
    partitioning: isPartitioned ? readPartitioning(find("partition"), children, columns, property) : undefined,
    replicas: readReplicas(property("replication_allocation") ?? property("replication_num")),
    indexed: [...indexes.map(({ parts }) => namesIn(firstBracket(parts))?.[0] ?? ""), ...bloomFilters]
      .map((column) => column.trim())
      .filter(Boolean),
    query: written.isMaterialized ? textOf(sql, find("query").slice(1)) : undefined,
    dependents: [],
    altered: altered || (added.length > 0 && written.isMaterialized),
    fixed: whyFixed(written, find, property("host") !== undefined),
  };
}
