import { sumOf } from "../../common/lists.ts";
import {
  type ByLayout,
  bytesOf,
  derived,
  type Exchange,
  type Machine,
  type Placement,
  type Placements,
  type QueryMovement,
  UNKEYED,
} from "../movement/movement.ts";
import { scanned } from "../movement/scan.ts";
import { msOf, workSteps } from "../movement/time.ts";
import type { KnownTable, PhysicalDesign, Tables } from "../tables/tables.ts";
import { type Choice, designIn, type Forecast, type Proposal, type TracedQuery } from "./choice.ts";
import { spikesOf, whyUnstable } from "./stability.ts";

/** A query that counts. Its `movement` is of one run, scaled to the log where `fromLog`. */
export interface WeightedQuery extends TracedQuery {
  runs: number;
  fromLog: boolean;
  /** The milliseconds of one run. */
  costs: ByLayout<number>[];
  /** Under 1 where the log shows that the query is quicker than estimated. It is in `costs` already. */
  timeFactor: number;
}

/** If the current keys avoid nearly all of a query's shuffle, what the log measured says little about the rest. */
const LEAST_MEASURED_SHARE = 0.1;

export const exchangesOf = ({ movement }: TracedQuery, placements: Placements): Exchange[] =>
  movement.steps.flatMap((step) => step.at(placements));

export const msUnder = ({ costs }: WeightedQuery, placements: Placements): number =>
  sumOf(costs, ({ at }) => at(placements));

export const workloadMs = (queries: readonly WeightedQuery[], placements: Placements): number =>
  sumOf(queries, (query) => query.runs * msUnder(query, placements));

/** What StarRocks gives a partition that states no count: two buckets a node, or more to keep them near this size. */
const AUTOMATIC_BUCKET_BYTES = 2 ** 30;

function automaticBuckets(partitionBytes: number, { rules: { parts }, cluster }: Machine): number {
  if (parts.per === "node") return Math.max(2 * cluster.nodes, Math.ceil(partitionBytes / AUTOMATIC_BUCKET_BYTES));
  return Math.max(1, Math.ceil(partitionBytes / parts.split.maxBytes));
}

/** `partitionCount` is for partitions other than today's that list no bounds. */
export function placementOf(
  table: KnownTable,
  design: PhysicalDesign,
  machine: Machine,
  partitionCount?: number,
): Placement {
  const { hash = [], buckets, colocate, partition, sort = [] } = design;
  const listed = partition === table.current.partition ? table.partitions : (partition?.bounds?.length ?? 0) + 1;
  const count = partitionCount ?? listed;
  // A user's own statement without a count most likely has `BUCKETS AUTO`.
  const byDefault = table.declared ? undefined : machine.rules.defaultBuckets;
  return {
    key: hash,
    buckets:
      typeof buckets === "number" ? buckets : (byDefault ?? automaticBuckets(table.storedBytes / count, machine)),
    group: colocate ?? null,
    partitions: { columns: partition ? [partition.column, ...(partition.alsoBy ?? [])] : [], count },
    sort,
    rewritten: `${hash}` !== `${table.current.hash ?? []}`,
  };
}

export function placementsOf(proposal: Proposal, machine: Machine & { tables: Tables }): Placements {
  const placed = new Map(
    machine.tables.list.map((table) => [table.name, placementOf(table, designIn(proposal, table), machine)]),
  );
  return (table) => placed.get(table);
}

export function placementsUnder(
  picks: ReadonlyMap<string, { placement: Placement }>,
  { today }: { today: Placements },
): Placements {
  return (table) => picks.get(table)?.placement ?? today(table);
}

function scaled(movement: QueryMovement, factor: number): QueryMovement {
  const scale = <T extends { bytes: number }>(items: T[]) =>
    items.map((item) => ({ ...item, bytes: item.bytes * factor }));
  const scaleRows = (exchanges: Exchange[]) => scale(exchanges).map((each) => ({ ...each, rows: each.rows * factor }));
  return {
    ...movement,
    steps: movement.steps.map((step) => derived(step, scaleRows)),
    requirements: scale(movement.requirements),
    unusableKeys: scale(movement.unusableKeys),
  };
}

/** A query that was measured to move nothing cannot gain, but a worse layout can still add to it. */
function onlyLosing(movement: QueryMovement, today: Placements): QueryMovement {
  const steps = movement.steps.map((step) => {
    const estimated = bytesOf(step.at(today));
    return derived(step, (exchanges) => (bytesOf(exchanges) > estimated ? exchanges : []));
  });
  return { ...scaled(movement, 0), steps };
}

/** A query cannot save more time than the log says that it takes. A slower one may be slow for reasons that no layout changes. */
function withCosts(
  query: Omit<WeightedQuery, "costs" | "timeFactor">,
  today: Placements,
  machine: Machine,
): WeightedQuery {
  const { rates } = machine.rules;
  const steps = workSteps(query.movement, machine);
  const { total, runs } = query.pattern.usage.latencyMs;
  const variableMs = sumOf(steps, ({ at }) => msOf(at(today), rates)) - rates.query;
  const timeFactor = total > 0 ? Math.min(1, total / runs / variableMs) : 1;
  const costs = steps.map((step) => derived(step, (work) => timeFactor * msOf(work, rates)));
  return { ...query, costs, timeFactor };
}

/** The queries that are stable across days, each scaled to what the log measured under today's layout. */
export function weighQueries(queries: TracedQuery[], days: string[], today: Placements, machine: Machine) {
  const { cluster } = machine;
  // The estimates include rows that are sent to their own node, and a log's figure does not.
  const crossingShare = cluster.nodes > 1 ? 1 - 1 / cluster.nodes : 1;
  const unstable: Choice["unstable"] = [];
  const figures = queries.flatMap((query) => {
    const reason = whyUnstable(query.pattern, days);
    if (reason) {
      unstable.push({ name: query.pattern.name, reason });
      return [];
    }
    const { total, runs } = query.pattern.usage.shuffleBytes;
    const estimated = bytesOf(exchangesOf(query, today));
    const measured = runs > 0 ? total / runs / crossingShare : null;
    const canCalibrate = estimated > LEAST_MEASURED_SHARE * bytesOf(exchangesOf(query, UNKEYED));
    return [{ query, estimated, measured, factor: measured && canCalibrate ? measured / estimated : null }];
  });
  const calibrated = figures.filter(({ factor }) => factor !== null);
  const usualFactor =
    sumOf(calibrated, (each) => each.measured ?? 0) / sumOf(calibrated, (each) => each.estimated) || 1;
  // A log of nothing but zeros comes from one node, or from a version that does not fill the field.
  const logMeasures = figures.some(({ measured }) => measured);

  const notes: string[] = [];
  const counted = figures.map(({ query, measured, factor }) => {
    const spikes = spikesOf(query.pattern, days);
    if (spikes) notes.push(spikes.note);
    const runs = query.pattern.usage.runs - (spikes?.extraRuns ?? 0);
    if (measured === null || !logMeasures) return { ...query, runs, fromLog: false };
    const movement = scaled(query.movement, factor ?? usualFactor);
    if (measured === 0) return { ...query, runs, fromLog: true, movement: onlyLosing(movement, today) };
    return { ...query, runs, fromLog: factor !== null, movement };
  });
  return { weighted: counted.map((query) => withCosts(query, today, machine)), unstable, notes };
}

/** What one run of each query takes, reads and moves under two layouts. */
export function forecast(
  queries: WeightedQuery[],
  today: Placements,
  advised: Placements,
  { rules }: Machine,
): Forecast[] {
  return queries.map((query) => {
    const rowsRead = (placements: Placements) =>
      sumOf(query.movement.scans, (scan) => scanned(scan, placements(scan.table.name) as Placement, rules).rows);
    return {
      name: query.pattern.name,
      place: query.pattern.place,
      runs: query.runs,
      time: { before: msUnder(query, today), after: msUnder(query, advised) },
      rowsScanned: { before: rowsRead(today), after: rowsRead(advised) },
      before: exchangesOf(query, today),
      after: exchangesOf(query, advised),
      fromLog: query.fromLog || query.timeFactor < 1,
    };
  });
}
