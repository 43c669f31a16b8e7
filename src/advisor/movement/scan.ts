import { unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { PlannerRules } from "../../engines/planner-rules.ts";
import type { Field, ScanNode } from "../plan/plan.ts";
import type { Machine, Placement, TableScan, Work } from "./movement.ts";
import { rowBytes } from "./row-bytes.ts";
import { expectedDistinct } from "./size.ts";
import { type Guess, product, type Statistics, scanSelectivity, tableNamed } from "./statistics.ts";

/** What the operators above a scan tell it. */
export interface ScanHints {
  /** For a column that is joined to a period of a date dimension: the share of rows in that period. */
  periods: Map<Field, number>;
  limits: Map<ScanNode, number>;
}

const UNCOMPRESSED = { rowBytes: 0, wordBytes: 1, textBytes: 4 };
/** The share of pages that a Bloom filter lets through by mistake. */
const FALSE_POSITIVES = 0.05;
/** A range that reaches this little into a further partition is taken to end at its bound. */
const ROUNDING = 0.05;

export async function describeScan(tables: Statistics, scan: ScanNode, needed: Field[], hints: ScanHints) {
  const table = tableNamed(tables, scan.table);
  const filters: TableScan["filters"] = new Map();
  for (const field of scan.fields) {
    const conditions = scan.conditions.filter(
      ({ fields, predicate }) => fields[0] === field && predicate.kind !== "other" && predicate.kind !== "not",
    );
    const period = hints.periods.get(field);
    if (!field.stored || (conditions.length === 0 && period === undefined)) continue;
    const [values] = conditions.flatMap(({ predicate }) => (predicate.kind === "equals" ? predicate.values : []));
    let isGuessedRange = false;
    function onGuess({ condition }: Guess): void {
      isGuessedRange ||= condition.predicate.kind === "range" && !tables.assumed?.has(condition);
    }
    const share = await scanSelectivity({ ...tables, onGuess }, { ...scan, conditions });
    filters.set(field.stored.column, { share: Math.min(share, period ?? 1), values, isGuessedRange });
  }
  const distinct: TableScan["distinct"] = new Map();
  for (const column of unique([...filters.keys(), ...(table.current.hash ?? []), ...(table.current.sort ?? [])])) {
    const known = (await tables.statistics(table.name, column)).distinct;
    if (known) distinct.set(column, known);
  }
  const tested = unique(scan.conditions.flatMap(({ fields }) => fields));
  const others = needed.filter((field) => !tested.includes(field));
  return {
    table,
    filters,
    distinct,
    share: await scanSelectivity(tables, scan),
    testedBytes: await rowBytes(tables, tested, UNCOMPRESSED),
    otherBytes: await rowBytes(tables, others, UNCOMPRESSED),
    namedPartitions: scan.namedPartitions,
    limit: hints.limits.get(scan),
  } satisfies TableScan;
}

export function partitionsRead({ filters, namedPartitions }: TableScan, { partitions }: Placement): number {
  const share = product(partitions.columns.map((column) => filters.get(column)?.share ?? 1));
  return Math.min(partitions.count, namedPartitions ?? Math.max(1, Math.ceil(partitions.count * share - ROUNDING)));
}

/** How many values of the key a scan looks up. Undefined where it cannot prune buckets, which takes an equality on every column. */
export function lookupValues({ filters }: TableScan, key: readonly string[], rules: PlannerRules): number | undefined {
  if (key.length === 0 || (key.length > 1 && rules.prunesOnlySingleColumnKeys)) return undefined;
  const values = key.map((column) => filters.get(column)?.values);
  return values.every((count) => count !== undefined) ? product(values) : undefined;
}

export function bucketsRead(scan: TableScan, { key, buckets }: Placement, rules: PlannerRules): number {
  const values = lookupValues(scan, key, rules);
  return values === undefined ? buckets : Math.max(1, expectedDistinct(buckets, values));
}

/** The cores that work on rows which `parts` tasks or nodes hold. A node's cores share its rows, and a task has one core. */
export function coresFor(parts: number, { rules, cluster }: Machine): number {
  const coresEach = rules.parts.per === "node" ? Math.max(1, cluster.cores / cluster.nodes) : 1;
  return Math.min(cluster.cores, parts * coresEach);
}

/** The tasks that a scan's files are cut into, where it need not read bucket by bucket. */
export function splitCount(storedBytes: number, { rules: { parts }, cluster }: Machine): number {
  if (parts.per === "node") return cluster.nodes;
  const { minBytes, maxBytes } = parts.split;
  return Math.max(1, Math.ceil(storedBytes / maxBytes), Math.min(cluster.cores, Math.ceil(storedBytes / minBytes)));
}

/**
 * The nodes that share a scan, lowered where some hold more tablets than others. Bucket pruning does not lower it, as
 * the nodes that a lookup leaves idle serve other queries.
 */
export function busyNodes(scan: TableScan, placement: Placement, nodes: number): number {
  const { key, buckets, group } = placement;
  const values = key.length > 0 ? product(key.map((column) => scan.distinct.get(column) ?? Infinity)) : Infinity;
  // In a colocation group a bucket is on the same node in every partition.
  const units = Math.min(buckets, Math.ceil(values)) * (group === null ? partitionsRead(scan, placement) : 1);
  return units / Math.ceil(units / nodes);
}

/** The tablets that a scan opens, and the rows that it reads after partition, bucket, sort-key and index pruning. */
export function scanned(
  scan: TableScan,
  placement: Placement,
  rules: MovementRules,
): { tablets: number; rows: number } {
  const { blockRows } = rules;
  const { table, filters, distinct } = scan;
  const [partitions, buckets] = [partitionsRead(scan, placement), bucketsRead(scan, placement, rules)];
  const [ofPartitions, ofBuckets] = [partitions / placement.partitions.count, buckets / placement.buckets];
  const tablets = partitions * buckets;
  const inTablets = table.rows * ofPartitions * ofBuckets;
  /** What pruning has not already taken of a column's filter. */
  function shareWithin(column: string): number {
    const byPartition = placement.partitions.columns.includes(column) ? ofPartitions : 1;
    const byBucket = placement.key[0] === column ? ofBuckets : 1;
    return Math.min(1, (filters.get(column)?.share ?? 1) / byPartition / byBucket);
  }

  let rows = inTablets;
  // Each value of the earlier sort columns starts a range of its own, and each range costs a block.
  let [share, ranges] = [1, tablets];
  for (const column of placement.sort) {
    const filter = filters.get(column);
    share *= shareWithin(column);
    rows = Math.min(rows, inTablets * share + ranges * (filter?.values ?? 1) * blockRows);
    const ofColumn =
      filter?.share ?? (placement.partitions.columns.includes(column) ? 1 / placement.partitions.count : 1);
    ranges *= filter?.values ?? Math.max(1, (distinct.get(column) ?? table.rows) * ofColumn);
  }
  for (const column of table.declared?.indexed ?? []) {
    if (filters.get(column)?.values === undefined) continue;
    const blocksWithMatch = 1 - (1 - shareWithin(column)) ** blockRows;
    rows = Math.min(rows, inTablets * Math.max(FALSE_POSITIVES, blocksWithMatch));
  }
  if (scan.limit !== undefined) rows = Math.min(rows, scan.limit / scan.share + blockRows);
  return { tablets, rows };
}

export function scanWork(scan: TableScan, placement: Placement | undefined, machine: Machine): Work {
  if (!placement) return {};
  const { rules, cluster } = machine;
  const { tablets, rows } = scanned(scan, placement, rules);
  const parts =
    rules.parts.per === "node"
      ? busyNodes(scan, placement, cluster.nodes)
      : Math.max(placement.buckets, splitCount(scan.table.storedBytes, machine));
  // The other columns are read only in blocks where a row passes.
  const fetched = Math.min(rows, scan.table.rows * scan.share * rules.blockRows);
  return {
    tablet: tablets / cluster.cores,
    scannedByte: (rows * scan.testedBytes + fetched * scan.otherBytes) / coresFor(parts, machine),
  };
}
