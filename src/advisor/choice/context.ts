import { sumOf } from "../../common/lists.ts";
import type { AdvisableEngine } from "../../engines/engine.ts";
import { type RequiredDistribution, UNKEYED } from "../movement/movement.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";
import type { UnusedKey } from "./choice.ts";
import { type ForecastRequest, type WeightedQuery, workloadBytes } from "./forecast.ts";

export interface ChoiceRequest extends ForecastRequest {
  engine: AdvisableEngine;
  unused: UnusedKey[];
  /** For the search alone; measuring the data is not in it. */
  timeLimitMs: number;
  signal: AbortSignal;
  /** The clock, in milliseconds. */
  now?: () => number;
}

/** What every part of the choice works from. */
export interface ChoiceContext extends Omit<ChoiceRequest, "queries"> {
  queries: WeightedQuery[];

  /** The tables that the queries read or write, those with the most bytes to shuffle first. */
  used: KnownTable[];
  /** Their bytes are summed over all runs. */
  requirements: RequiredDistribution[];
  /** What the workload would move if no table had a key. No advice changes it, so thresholds are shares of it. */
  unkeyedBytes: number;
  /** What a table must save to be worth rewriting. */
  minSaving: number;
}

export const MIN_SAVING_SHARE = 0.0025;

export function contextOf(request: ChoiceRequest, queries: WeightedQuery[]): ChoiceContext {
  const { tables } = request;
  const requirements = queries.flatMap(({ movement, runs }) =>
    movement.requirements.map((required) => ({ ...required, bytes: required.bytes * runs })),
  );
  const shuffleBytesOf = ({ name }: KnownTable) =>
    sumOf(requirements, ({ table, bytes }) => (table === name ? bytes : 0));
  const used = tables.list
    .filter(({ name }) => queries.some(({ movement }) => movement.reads.includes(name) || movement.writes === name))
    .sort((a, b) => shuffleBytesOf(b) - shuffleBytesOf(a));
  const unkeyedBytes = workloadBytes(queries, UNKEYED);
  const minSaving = Math.max(1, MIN_SAVING_SHARE * unkeyedBytes);
  return { ...request, queries, used, requirements, unkeyedBytes, minSaving };
}

/** A table and a key for it, whose order matters. */
export interface TableAndKey {
  table: KnownTable;
  key: string[];
}

export const idOf = (table: string, key: readonly string[]): string => JSON.stringify([table, ...key]);

export const keyTypes = ({ table, key }: TableAndKey) =>
  key.map((column) => table.columns.find(({ name }) => name === column)?.type);

/** A table with a primary, unique or aggregate key can only be hashed on columns of that key. */
export const uniqueKeyOf = (table: KnownTable): string[] | undefined =>
  table.keyMustBeWithin ?? table.current.primaryKey;

/** The table's current design with another hash key. */
export function withHashKey({ table, key }: TableAndKey, buckets: number, group?: string): PhysicalDesign {
  const { bucketSize, colocate, ...kept } = table.current;
  return { ...kept, hash: key, buckets, ...(group !== undefined && { colocate: group }) };
}

export const keyText = (key: readonly string[]): string => `(${key.join(", ")})`;

export const percent = (share: number): string =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
