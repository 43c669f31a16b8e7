import { sumOf } from "../../common/lists.ts";
import {
  bytesOf,
  type ClusterSize,
  type Exchange,
  type Placement,
  type Placements,
  type QueryMovement,
  type Step,
  UNKEYED,
} from "../movement/movement.ts";
import type { PhysicalDesign, Tables } from "../tables/tables.ts";
import type { Choice, Forecast, Proposal, TracedQuery } from "./choice.ts";
import { spikesOf, whyUnstable } from "./stability.ts";

/** A query that counts. Its `movement` is of one run, scaled to the log where `fromLog`. */
export interface WeightedQuery extends TracedQuery {
  runs: number;
  fromLog: boolean;
}

export interface ForecastRequest {
  queries: TracedQuery[];
  days: string[];
  tables: Tables;
  cluster: ClusterSize;
}

/** If the current keys avoid nearly all of a query's shuffle, what the log measured says little about the rest. */
const LEAST_MEASURED_SHARE = 0.1;

export const exchangesOf = ({ movement }: TracedQuery, placements: Placements): Exchange[] =>
  movement.steps.flatMap((step) => step.exchanges(placements));

export const workloadBytes = (queries: readonly WeightedQuery[], placements: Placements): number =>
  sumOf(queries, (query) => query.runs * bytesOf(exchangesOf(query, placements)));

export function placementOf(design: PhysicalDesign, rewritten: boolean, cluster: ClusterSize): Placement | undefined {
  const { hash, buckets, colocate } = design;
  if (!hash?.length) return undefined;
  // A count that was left to the engine is taken to fill the cluster.
  const count = typeof buckets === "number" ? buckets : cluster.cores;
  return { key: hash, buckets: count, group: colocate ?? null, rewritten };
}

export function placementsOf(proposal: Proposal, { tables, cluster }: Pick<ForecastRequest, "tables" | "cluster">) {
  const placed = new Map([
    ...tables.list.map(({ name, current }) => [name, placementOf(current, false, cluster)] as const),
    ...Object.entries(proposal).map(([name, design]) => [name, placementOf(design, true, cluster)] as const),
  ]);
  return (table: string) => placed.get(table);
}

function scaled(movement: QueryMovement, factor: number): QueryMovement {
  const scale = <T extends { bytes: number }>(items: T[]) =>
    items.map((item) => ({ ...item, bytes: item.bytes * factor }));
  return {
    ...movement,
    steps: movement.steps.map((step) => ({ ...step, exchanges: (placements) => scale(step.exchanges(placements)) })),
    requirements: scale(movement.requirements),
    casts: scale(movement.casts),
    unusableKeys: scale(movement.unusableKeys),
  };
}

/** A query that was measured to move nothing cannot gain, but a worse layout can still add to it. */
function onlyLosing(movement: QueryMovement, today: Placements): QueryMovement {
  const losing = (step: Step): Step => {
    const estimated = bytesOf(step.exchanges(today));
    const exchanges = (placements: Placements) => {
      const moved = step.exchanges(placements);
      return bytesOf(moved) > estimated ? moved : [];
    };
    return { ...step, exchanges };
  };
  return { ...scaled(movement, 0), steps: movement.steps.map(losing) };
}

/** The queries that are stable across days, each scaled to what the log measured under today's layout. */
export function weighQueries(request: ForecastRequest) {
  const { queries, days, cluster } = request;
  const today = placementsOf({}, request);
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
  const weighted = figures.map(({ query, measured, factor }): WeightedQuery => {
    const spikes = spikesOf(query.pattern, days);
    if (spikes) notes.push(spikes.note);
    const runs = query.pattern.usage.runs - (spikes?.extraRuns ?? 0);
    if (measured === null || !logMeasures) return { ...query, runs, fromLog: false };
    const movement = scaled(query.movement, factor ?? usualFactor);
    if (measured === 0) return { ...query, runs, fromLog: true, movement: onlyLosing(movement, today) };
    return { ...query, runs, fromLog: factor !== null, movement };
  });
  return { weighted, unstable, notes };
}

/** What each query that counts moves today, and under any proposal. */
export function forecastProposal(request: ForecastRequest, proposal: Proposal): Forecast[] {
  const [today, proposed] = [placementsOf({}, request), placementsOf(proposal, request)];
  return weighQueries(request).weighted.map((query) => ({
    name: query.pattern.name,
    place: query.pattern.place,
    runs: query.runs,
    before: exchangesOf(query, today),
    after: exchangesOf(query, proposed),
    fromLog: query.fromLog,
  }));
}
