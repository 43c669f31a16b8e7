import { unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { Field } from "../plan/plan.ts";
import type { Tables } from "../tables/tables.ts";
import type { EqualFields } from "./equal-fields.ts";
import type { ClusterSize, Exchange, Placement, Placements, QueryMovement, TableKey } from "./movement.ts";
import type { Size } from "./size.ts";

export interface HashDistribution {
  fields: Field[];
  buckets: number;
  /** Set while the rows lie as a table's buckets do. */
  stored?: { table: string; group: string | null };
}

/** Where an operator's rows are, under one layout. */
export interface Distribution {
  /** What the planner knows of. */
  hashing?: HashDistribution;
  /** The tasks or nodes that hold them. */
  parts: number;
  /** Fewer parts, for a scan that need not be read bucket by bucket. */
  splits?: number;
  /** The fields by which rows were dealt out since their order was measured. */
  distributedBy: Field[];
  /** Whether they have been through an exchange, which tells an adaptive planner their real size. */
  exchanged: boolean;
  onCoordinator?: boolean;
}

/** An operator's rows under every layout. */
export interface Flow {
  size: Size;
  /** The fields that are needed above. */
  neededFields: Field[];
  /** Equal for operators that give the same rows in the same way. */
  planDigest: string;
  /** The size that a planner works out from file sizes alone. */
  plannedBytes: number;
  /** The scan's fields, where these are still mostly one scan's rows. */
  drivingFields: readonly Field[];
  /** The fields that some layout leaves the rows hashed on. */
  hashable: ReadonlySet<Field>;
  /** Those of `hashable` that a table's own key can be. */
  keyable: readonly Field[];
  /** The only tables that `distribution` depends on. */
  tables: string[];
  /** Those of `tables` that decide how many parts there are, and which rows share one. */
  parallelismTables: string[];
  distribution(placements: Placements): Distribution;
}

/** What an operator decides about its rows' whereabouts. */
export type OutputDistribution = Pick<
  Flow,
  "drivingFields" | "hashable" | "keyable" | "tables" | "parallelismTables" | "distribution"
>;

/** One query's tracing, from the scans upward. */
export interface Trace {
  tables: Tables;
  rules: MovementRules;
  cluster: ClusterSize;
  equal: EqualFields;
  /** For a field of a joined dimension: the other side's keys, which decide it. */
  determinedBy: Map<Field, Field[]>;
  seenExchanges: Set<string>;
  movement: QueryMovement;
}

/** For each of an operator's keys, the fields that are equal to it. */
export type Keys = ReadonlySet<Field>[];

/** `compute` sees these tables alone, and runs once for each way to place them. */
export function memoised<T>(tables: readonly string[], compute: (placements: Placements) => T) {
  const known = new Map<string, T>();
  const text = (at?: Placement) => (at ? `${at.key.join("\0")}\0${at.buckets}\0${at.group}\0${at.rewritten}` : "");
  return (placements: Placements): T => {
    let key = "";
    for (const table of tables) key += `${text(placements(table))}\n`;
    const value = known.get(key) ?? compute((table) => (tables.includes(table) ? placements(table) : undefined));
    known.set(key, value);
    return value;
  };
}

/** Adds an operator to the query's steps, and gives where its rows end up. */
export function addStep(
  trace: Trace,
  named: readonly string[],
  outcome: (placements: Placements) => { exchanges: Exchange[]; distribution: Distribution },
): Pick<Flow, "tables" | "parallelismTables" | "distribution"> {
  const tables = unique(named).sort();
  const at = memoised(tables, outcome);
  trace.movement.steps.push({ tables, exchanges: (placements) => at(placements).exchanges });
  return { tables, parallelismTables: tables, distribution: (placements) => at(placements).distribution };
}

/** For each field of the hashing, the key that it is. Undefined unless it is on some of the keys and nothing else. */
export function positionsIn(keys: Keys, hashing: HashDistribution | undefined): number[] | undefined {
  const positions = hashing?.fields.map((field) => keys.findIndex((key) => key.has(field)));
  return positions?.length && !positions.includes(-1) ? positions : undefined;
}

export const among = (keys: Keys, fields: Iterable<Field>): Field[] =>
  [...fields].filter((field) => keys.some((key) => key.has(field)));

/** The tables whose placement can spare these rows a move to `keys`. */
export const decidingTables = (flow: Flow, keys: Keys): string[] =>
  among(keys, flow.hashable).length > 0 ? flow.tables : [];

/** For each table, its column in each key, or null. */
export function columnsByTable(keys: Keys, only?: readonly Field[]): { table: string; columns: (string | null)[] }[] {
  const stored = keys.map((key) =>
    [...key].flatMap((field) => ((only?.includes(field) ?? true) && field.stored) || []),
  );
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

/** Notes that each table which can reach the operator would serve it by a key among `keys`. */
export function addRequirements(
  trace: Trace,
  { operator, bytes }: Pick<Exchange, "operator" | "bytes">,
  own: ReturnType<typeof columnsByTable>,
  partners: ReturnType<typeof columnsByTable> = [],
): void {
  for (const { table, columns } of own) {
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
  const planDigest = `${exchange} ${namesOf(flow.neededFields)} ${flow.planDigest}`;
  const repeat = rules.reusesExchanges && seenExchanges.has(planDigest);
  seenExchanges.add(planDigest);
  return repeat;
}

/** Where rows are after `bytes` of them were sent to meet by `fields`. */
export function afterShuffle({ rules, cluster }: Trace, fields: Field[], bytes: number): Distribution {
  const moved = { distributedBy: fields, exchanged: true };
  if (rules.exchangeTo === "coordinator") return { ...moved, parts: 1, onCoordinator: true };
  if (rules.parts.per === "node")
    return { ...moved, parts: cluster.nodes, hashing: { fields, buckets: cluster.nodes } };
  const { partitions, minBytes, maxBytes } = rules.parts.shuffle;
  const parts = Math.min(partitions, Math.max(bytes / maxBytes, Math.min(cluster.cores, bytes / minBytes)));
  return { ...moved, parts: Math.max(1, Math.round(parts)), hashing: { fields, buckets: partitions } };
}

/** For rows that the layout does not place: a few constants, or a result gathered in one place. */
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
