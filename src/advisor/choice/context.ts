import { median } from "../../analysis/statistics.ts";
import { formatDuration, formatWhole } from "../../common/format.ts";
import { sum, sumOf } from "../../common/lists.ts";
import type { AdvisableEngine } from "../../engines/engine.ts";
import type { ClusterSize, Machine, Placements, RequiredDistribution } from "../movement/movement.ts";
import type { KnownTable, PhysicalDesign, Tables } from "../tables/tables.ts";
import type { Choice, KeyVerdict, Payback, TracedQuery } from "./choice.ts";
import { msUnder, placementsOf, type WeightedQuery, weighQueries } from "./forecast.ts";

export interface ChoiceRequest {
  queries: TracedQuery[];
  days: string[];
  tables: Tables;
  engine: AdvisableEngine;
  cluster: ClusterSize;
  /** The keys that the optimiser did not use when it planned the queries. */
  unused: KeyVerdict[];
  payback: Payback;
  /** For the search alone; measuring the data is not in it. */
  timeLimitMs: number;
  signal: AbortSignal;
  /** The clock, in milliseconds. */
  now?: () => number;
}

/** What every part of the choice works from. */
export interface ChoiceContext extends Omit<ChoiceRequest, "queries">, Machine, Pick<Choice, "unstable" | "notes"> {
  queries: WeightedQuery[];
  /** The tables that the queries read or write, those with the most bytes to shuffle first. */
  used: KnownTable[];
  /** Their bytes are summed over all runs. */
  requirements: RequiredDistribution[];
  today: Placements;
  /** By table: what a change must save, however cheap it is. */
  minSavingMs: Map<string, number>;
}

/** Of the time that a table's queries take today. */
export const MIN_SAVING_SHARE = 0.01;

export const touches = ({ movement }: WeightedQuery, table: string): boolean =>
  movement.reads.includes(table) || movement.writes === table;

/** The heaviest query counts no more than all the others, so that one wild estimate does not raise the bar for them. */
function robustSum(times: number[]): number {
  const total = sum(times);
  return times.length < 3 ? total : Math.min(total, 2 * (total - Math.max(...times)));
}

export function contextOf(request: ChoiceRequest): ChoiceContext {
  const given = { ...request, rules: request.engine.bucketing.advice.movement };
  const today = placementsOf({}, given);
  const { weighted: queries, unstable, notes } = weighQueries(request.queries, request.days, today, given);
  const requirements = queries.flatMap(({ movement, runs }) =>
    movement.requirements.map((required) => ({ ...required, bytes: required.bytes * runs })),
  );
  const shuffleBytesOf = ({ name }: KnownTable) =>
    sumOf(requirements, ({ table, bytes }) => (table === name ? bytes : 0));
  const used = request.tables.list
    .filter(({ name }) => queries.some((query) => touches(query, name)))
    .sort((a, b) => shuffleBytesOf(b) - shuffleBytesOf(a));
  const timed = queries.map((query) => ({ query, ms: query.runs * msUnder(query, today) }));
  const typical = timed.length > 0 ? median(timed.map(({ ms }) => ms)) : 0;
  const minSavingMs = new Map(
    used.map(({ name }) => {
      const own = robustSum(timed.flatMap(({ query, ms }) => (touches(query, name) ? ms : [])));
      return [name, MIN_SAVING_SHARE * Math.max(own, typical)];
    }),
  );
  return { ...given, queries, unstable, notes, used, requirements, today, minSavingMs };
}

/** A table and a key for it, whose order matters. */
export interface TableAndKey {
  table: KnownTable;
  key: string[];
}

export const idOf = (table: string, key: readonly string[]): string => JSON.stringify([table, ...key]);

export const keyTypes = ({ table, key }: TableAndKey) =>
  key.map((column) => table.columns.find(({ name }) => name === column)?.type);

/** The table's current design with another distribution. An empty key stands for random buckets. */
export function withDistribution(
  { table, key }: TableAndKey,
  buckets: PhysicalDesign["buckets"],
  group?: string,
): PhysicalDesign {
  const { bucketSize, colocate, hash, buckets: _, ...kept } = table.current;
  return {
    ...kept,
    ...(key.length > 0 ? { hash: key } : bucketSize && { bucketSize }),
    ...(buckets !== undefined && { buckets }),
    ...(group !== undefined && { colocate: group }),
  };
}

export const keyText = (key: readonly string[]): string => (key.length > 0 ? `(${key.join(", ")})` : "random buckets");

export const percent = (share: number): string =>
  share.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });

/** A workload's total can run to hours. */
export function timeText(ms: number): string {
  if (ms < 0) return `-${timeText(-ms)}`;
  return ms < 36e6 ? formatDuration(ms) : `${formatWhole(Math.round(ms / 3.6e6))} h`;
}
