import { unique } from "../../common/lists.ts";
import type { MovementRules } from "../../engines/movement-rules.ts";
import type { Field } from "../plan/plan.ts";
import type { Tables } from "../tables/tables.ts";
import type { EqualFields } from "./equal-fields.ts";
import type { ClusterShape, Move, Placement, Placements, QueryMovement, TableKey } from "./movement.ts";
import type { Size } from "./size.ts";

export interface Hashing {
  fields: Field[];
  buckets: number;
  /** Set while the rows lie as a table's buckets do. */
  stored?: { table: string; group: string | null };
}

/** Where an operator's rows are, under one layout. */
export interface Spread {
  /** What the planner knows of. */
  hashing?: Hashing;
  /** The tasks or nodes that hold them. */
  parts: number;
  /** Fewer parts, for a scan that need not be read bucket by bucket. */
  splits?: number;
  /** The fields by which rows were dealt out since their order was measured. */
  dealtBy: Field[];
  /** Whether they have been through an exchange, which tells an adaptive planner their real size. */
  exchanged: boolean;
  onCoordinator?: boolean;
}

/** An operator's rows under every layout. */
export interface Flow {
  size: Size;
  /** The fields that are needed above. */
  carried: Field[];
  /** Equal for operators that give the same rows in the same way. */
  signature: string;
  /** The size that a planner works out from file sizes alone. */
  plannedBytes: number;
  /** The scan's fields, where these are still mostly one scan's rows. */
  lead: readonly Field[];
  /** The fields that some layout leaves the rows hashed on. */
  hashable: ReadonlySet<Field>;
  /** Those of `hashable` that a table's own key can be. */
  keyable: readonly Field[];
  /** The only tables that `spread` depends on. */
  tables: string[];
  /** Those of `tables` that decide how many parts there are, and which rows share one. */
  partTables: string[];
  spread(placements: Placements): Spread;
}

/** What an operator decides about its rows' whereabouts. */
export type Placed = Pick<Flow, "lead" | "hashable" | "keyable" | "tables" | "partTables" | "spread">;

/** One query's tracing, from the scans upward. */
export interface Trace {
  tables: Tables;
  rules: MovementRules;
  shape: ClusterShape;
  equal: EqualFields;
  /** For a field of a joined dimension: the other side's keys, which decide it. */
  decidedBy: Map<Field, Field[]>;
  exchanges: Set<string>;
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
  outcome: (placements: Placements) => { moves: Move[]; spread: Spread },
): Pick<Flow, "tables" | "partTables" | "spread"> {
  const tables = unique(named).sort();
  const at = memoised(tables, outcome);
  trace.movement.steps.push({ tables, moves: (placements) => at(placements).moves });
  return { tables, partTables: tables, spread: (placements) => at(placements).spread };
}

/** For each field of the hashing, the key that it is. Undefined unless it is on some of the keys and nothing else. */
export function positionsIn(keys: Keys, hashing: Hashing | undefined): number[] | undefined {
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
export function addDemands(
  trace: Trace,
  { operator, bytes }: Pick<Move, "operator" | "bytes">,
  own: ReturnType<typeof columnsByTable>,
  partners: ReturnType<typeof columnsByTable> = [],
): void {
  for (const { table, columns } of own) {
    const kept = (_: unknown, index: number) =>
      columns[index] !== null && columns.indexOf(columns[index] ?? null) === index;
    trace.movement.demands.push({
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
export function isRepeat({ rules, exchanges }: Trace, flow: Flow, exchange: string): boolean {
  const signature = `${exchange} ${namesOf(flow.carried)} ${flow.signature}`;
  const repeat = rules.reusesExchanges && exchanges.has(signature);
  exchanges.add(signature);
  return repeat;
}

/** Where rows are after `bytes` of them were sent to meet by `fields`. */
export function afterShuffle({ rules, shape }: Trace, fields: Field[], bytes: number): Spread {
  const moved = { dealtBy: fields, exchanged: true };
  if (rules.exchangeTo === "coordinator") return { ...moved, parts: 1, onCoordinator: true };
  if (rules.parts.per === "node") return { ...moved, parts: shape.nodes, hashing: { fields, buckets: shape.nodes } };
  const { partitions, minBytes, maxBytes } = rules.parts.shuffle;
  const parts = Math.min(partitions, Math.max(bytes / maxBytes, Math.min(shape.cores, bytes / minBytes)));
  return { ...moved, parts: Math.max(1, Math.round(parts)), hashing: { fields, buckets: partitions } };
}

/** For rows that the layout does not place: a few constants, or a result gathered in one place. */
export function gathered({ rules }: Trace): Placed {
  const spread = { parts: 1, dealtBy: [], exchanged: true, onCoordinator: rules.exchangeTo === "coordinator" };
  return { lead: [], hashable: new Set(), keyable: [], tables: [], partTables: [], spread: () => spread };
}
