import { unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { Field } from "../plan/plan.ts";
import type { EqualFields } from "./equal-fields.ts";
import type { ClusterSize, Exchange, KeyColumns, Placement, Placements, QueryMovement, TableKey } from "./movement.ts";
import type { ScanHints } from "./scan.ts";
import type { Size } from "./size.ts";
import type { Statistics } from "./statistics.ts";

export interface HashDistribution {
  fields: Field[];
  buckets: number;
  /** Set while the rows are still in a stored table's buckets. */
  stored?: { table: string; group: string | null };
}

/** How an operator's output is distributed, under one layout. */
export interface Distribution {
  /** The hash distribution that the planner knows of, and so can use. */
  hashing?: HashDistribution;
  /** How many tasks or nodes hold the rows. */
  parts: number;
  /** How many file splits a scan has, which is its parallelism when it need not read bucket by bucket. */
  splits?: number;
  /** The buckets of all the partitions that its scan reads. */
  scanBuckets?: number;
  /** The fields by which the rows have been redistributed, which changes the stored order that was measured. */
  distributedBy: Field[];
  /** Whether they have been through an exchange, which tells an adaptive planner their real size. */
  exchanged: boolean;
  onCoordinator?: boolean;
}

/** An operator's output: its size, and its distribution as a function of the layout. */
export interface Flow {
  size: Size;
  /** The fields that later operators read. */
  neededFields: Field[];
  /** Equal for operators that give the same rows in the same way. */
  planDigest: string;
  /** The size that a planner works out from file sizes alone. */
  plannedBytes: number;
  /** The fields of the driving scan (the fact table of a star join), while the rows still follow its order. */
  drivingFields: readonly Field[];
  /** The fields that some layout leaves the rows hashed on. */
  hashable: ReadonlySet<Field>;
  /** Those of `hashable` that a table's own key can be. */
  keyable: readonly Field[];
  /** The only tables that `distribution` depends on. */
  tables: string[];
  /** Those of `tables` that decide how many tasks there are, and which rows share a task. */
  parallelismTables: string[];
  distribution(placements: Placements): Distribution;
}

export type OutputDistribution = Pick<
  Flow,
  "drivingFields" | "hashable" | "keyable" | "tables" | "parallelismTables" | "distribution"
>;

/** The state of tracing one query, from its scans upward. */
export interface Trace {
  tables: Statistics;
  hints: ScanHints;
  rules: MovementRules;
  cluster: ClusterSize;
  equal: EqualFields;
  /** Functional dependencies: for a field of a joined dimension, the fact table's keys that determine it. */
  determinedBy: Map<Field, Field[]>;
  seenExchanges: Set<string>;
  movement: QueryMovement;
}

/** For each of an operator's keys, the fields that are equal to it. */
export type Keys = ReadonlySet<Field>[];

const placementIds = new WeakMap<Placement, number>();
let lastPlacementId = 0;

function idOf(placement: Placement | undefined): number {
  if (!placement) return 0;
  if (!placementIds.has(placement)) placementIds.set(placement, ++lastPlacementId);
  return placementIds.get(placement) as number;
}

/** Caches `compute` by the placements of `tables`, which are the only placements that it is shown. */
export function memoised<T>(tables: readonly string[], compute: (placements: Placements) => T) {
  const known = new Map<string, T>();
  return (placements: Placements): T => {
    let key = "";
    for (const table of tables) key += `${idOf(placements(table))} `;
    const value = known.get(key) ?? compute((table) => (tables.includes(table) ? placements(table) : undefined));
    known.set(key, value);
    return value;
  };
}

/** Adds an operator to the query's steps, and returns the distribution of its output. */
export function addStep(
  trace: Trace,
  named: readonly string[],
  outcome: (placements: Placements) => { exchanges: Exchange[]; distribution: Distribution },
): Pick<Flow, "tables" | "parallelismTables" | "distribution"> {
  const tables = unique(named).sort();
  const at = memoised(tables, outcome);
  trace.movement.steps.push({ tables, at: (placements) => at(placements).exchanges });
  return { tables, parallelismTables: tables, distribution: (placements) => at(placements).distribution };
}

/** For each hash field, its position in `keys`. Undefined unless every hash field is one of the keys. */
export function positionsIn(keys: Keys, hashing: HashDistribution | undefined): number[] | undefined {
  const positions = hashing?.fields.map((field) => keys.findIndex((key) => key.has(field)));
  return positions?.length && !positions.includes(-1) ? positions : undefined;
}

export const among = (keys: Keys, fields: Iterable<Field>): Field[] =>
  [...fields].filter((field) => keys.some((key) => key.has(field)));

/** The tables whose placement decides whether these rows must be shuffled by `keys`. */
export const decidingTables = (flow: Flow, keys: Keys): string[] =>
  among(keys, flow.hashable).length > 0 ? flow.tables : [];

/** The stored columns in `keys`, table by table. With `only`, other fields are ignored. */
export function columnsByTable(keys: Keys, only?: readonly Field[]): KeyColumns[] {
  const counts = (field: Field) => only === undefined || only.includes(field);
  const stored = keys.map((key) => [...key].filter(counts).flatMap((field) => field.stored ?? []));
  return unique(stored.flat().map(({ table }) => table)).map((table) => ({
    table,
    columns: stored.map((key) => key.find((column) => column.table === table)?.column ?? null),
  }));
}

export const tableKeys = (keys: Keys, only?: readonly Field[]): TableKey[] =>
  columnsByTable(keys, only).map(({ table, columns }) => ({
    table,
    columns: unique(columns.filter((column) => column !== null)),
  }));

/** Records the distribution that an operator needs of each table whose own key could provide it. */
export function addRequirements(
  trace: Trace,
  { operator, bytes }: Pick<Exchange, "operator" | "bytes">,
  own: KeyColumns[],
  partners: KeyColumns[] = [],
): void {
  for (const { table, columns } of own) {
    // A column that is in several keys counts once.
    const kept = (_: unknown, index: number) =>
      columns[index] !== null && columns.indexOf(columns[index] ?? null) === index;
    trace.movement.requirements.push({
      operator,
      bytes,
      table,
      columns: columns.filter(kept).map(String),
      partners: partners
        .map((partner) => ({ table: partner.table, columns: partner.columns.filter(kept) }))
        .filter((partner) => partner.columns.some((column) => column !== null)),
    });
  }
}

export const namesOf = (fields: readonly Field[]): string =>
  JSON.stringify(fields.map(({ stored, name }) => (stored ? `${stored.table}.${stored.column}` : name)).sort());

/** True where the query has this exchange already, and the engine will use that one. */
export function isReused({ rules, seenExchanges }: Trace, flow: Flow, exchange: string): boolean {
  const id = `${exchange} ${namesOf(flow.neededFields)} ${flow.planDigest}`;
  const reused = rules.reusesExchanges && seenExchanges.has(id);
  seenExchanges.add(id);
  return reused;
}

/** The distribution of `bytes` of rows after a shuffle by `fields`. */
export function afterShuffle({ rules, cluster }: Trace, fields: Field[], bytes: number): Distribution {
  const moved = { distributedBy: fields, exchanged: true };
  if (rules.exchangeTo === "coordinator") return { ...moved, parts: 1, onCoordinator: true };
  if (rules.parts.per === "node")
    return { ...moved, parts: cluster.nodes, hashing: { fields, buckets: cluster.nodes } };
  const { partitions, minBytes, maxBytes } = rules.parts.shuffle;
  // Adaptive execution merges small shuffle partitions, but keeps the cores busy and no task too large.
  const wanted = Math.max(bytes / maxBytes, Math.min(cluster.cores, bytes / minBytes));
  const parts = Math.min(partitions, wanted);
  return { ...moved, parts: Math.max(1, Math.round(parts)), hashing: { fields, buckets: partitions } };
}

/** For output that is in one place under every layout: a few constants, or a gathered result. */
export function gathered({ rules }: Trace): OutputDistribution {
  const distribution = {
    parts: 1,
    distributedBy: [],
    exchanged: true,
    onCoordinator: rules.exchangeTo === "coordinator",
  };
  return {
    drivingFields: [],
    hashable: new Set(),
    keyable: [],
    tables: [],
    parallelismTables: [],
    distribution: () => distribution,
  };
}
