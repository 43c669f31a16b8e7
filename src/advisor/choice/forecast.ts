import { sumOf } from "../../common/lists.ts";
import {
  bytesOf,
  type ClusterShape,
  type Move,
  type Placement,
  type Placements,
  type QueryMovement,
  type Step,
  UNKEYED,
} from "../movement/movement.ts";
import type { Arrangement, Tables } from "../tables/tables.ts";
import type { Choice, Forecast, Proposal, TracedQuery } from "./choice.ts";
import { spikesOf, whyUnstable } from "./stability.ts";

/** A query that counts. Its `movement` is of one run, scaled to the log where `fromLog`. */
export interface WeighedQuery extends TracedQuery {
  runs: number;
  fromLog: boolean;
}

export interface ForecastRequest {
  queries: TracedQuery[];
  days: string[];
  tables: Tables;
  shape: ClusterShape;
}

/** Where today's keys spare a query nearly everything, what the log measured says little about the rest. */
const LEAST_MEASURED_SHARE = 0.1;

export const movesOf = ({ movement }: TracedQuery, placements: Placements): Move[] =>
  movement.steps.flatMap((step) => step.moves(placements));

export const workloadBytes = (queries: readonly WeighedQuery[], placements: Placements): number =>
  sumOf(queries, (query) => query.runs * bytesOf(movesOf(query, placements)));

export function placementOf(arrangement: Arrangement, rewritten: boolean, shape: ClusterShape): Placement | undefined {
  const { hash, buckets, colocate } = arrangement;
  if (!hash?.length) return undefined;
  // A count that was left to the engine is taken to fill the cluster.
  const count = typeof buckets === "number" ? buckets : shape.cores;
  return { key: hash, buckets: count, group: colocate ?? null, rewritten };
}

export function placementsOf(proposal: Proposal, { tables, shape }: Pick<ForecastRequest, "tables" | "shape">) {
  const placed = new Map([
    ...tables.list.map(({ name, current }) => [name, placementOf(current, false, shape)] as const),
    ...Object.entries(proposal).map(([name, arrangement]) => [name, placementOf(arrangement, true, shape)] as const),
  ]);
  return (table: string) => placed.get(table);
}

function scaled(movement: QueryMovement, factor: number): QueryMovement {
  const scale = <T extends { bytes: number }>(items: T[]) =>
    items.map((item) => ({ ...item, bytes: item.bytes * factor }));
  return {
    ...movement,
    steps: movement.steps.map((step) => ({ ...step, moves: (placements) => scale(step.moves(placements)) })),
    demands: scale(movement.demands),
    casts: scale(movement.casts),
    idleKeys: scale(movement.idleKeys),
  };
}

/** A query that was measured to move nothing has nothing to gain, but a layout that suits it less can still cost it. */
function onlyLosing(movement: QueryMovement, today: Placements): QueryMovement {
  const losing = (step: Step): Step => {
    const estimated = bytesOf(step.moves(today));
    const moves = (placements: Placements) => {
      const moved = step.moves(placements);
      return bytesOf(moved) > estimated ? moved : [];
    };
    return { ...step, moves };
  };
  return { ...scaled(movement, 0), steps: movement.steps.map(losing) };
}

/** The queries that are stable across days, each scaled to what the log measured under today's layout. */
export function weighQueries(request: ForecastRequest) {
  const { queries, days, shape } = request;
  const today = placementsOf({}, request);
  // Rows that stay on their node are in our estimates, and not in a log's figure.
  const crossingShare = shape.nodes > 1 ? 1 - 1 / shape.nodes : 1;
  const unstable: Choice["unstable"] = [];
  const figures = queries.flatMap((query) => {
    const reason = whyUnstable(query.pattern, days);
    if (reason) unstable.push({ name: query.pattern.name, reason });
    if (reason) return [];
    const { total, runs } = query.pattern.usage.shuffleBytes;
    const estimated = bytesOf(movesOf(query, today));
    const measured = runs > 0 ? total / runs / crossingShare : null;
    const isTelling = estimated > LEAST_MEASURED_SHARE * bytesOf(movesOf(query, UNKEYED));
    return [{ query, estimated, measured, factor: measured && isTelling ? measured / estimated : null }];
  });
  const telling = figures.filter(({ factor }) => factor !== null);
  const usualFactor = sumOf(telling, (each) => each.measured ?? 0) / sumOf(telling, (each) => each.estimated) || 1;
  // A log of nothing but zeros comes from one node, or from a version that does not fill the field.
  const logMeasures = figures.some(({ measured }) => measured);

  const notes: string[] = [];
  const weighed = figures.map(({ query, measured, factor }): WeighedQuery => {
    const spikes = spikesOf(query.pattern, days);
    if (spikes) notes.push(spikes.note);
    const runs = query.pattern.usage.runs - (spikes?.extraRuns ?? 0);
    if (measured === null || !logMeasures) return { ...query, runs, fromLog: false };
    const movement = scaled(query.movement, factor ?? usualFactor);
    if (measured === 0) return { ...query, runs, fromLog: true, movement: onlyLosing(movement, today) };
    return { ...query, runs, fromLog: factor !== null, movement };
  });
  return { weighed, unstable, notes };
}

/** What each query that counts moves today, and under any proposal. */
export function forecastProposal(request: ForecastRequest, proposal: Proposal): Forecast[] {
  const [today, proposed] = [placementsOf({}, request), placementsOf(proposal, request)];
  return weighQueries(request).weighed.map((query) => ({
    name: query.pattern.name,
    place: query.pattern.place,
    runs: query.runs,
    before: movesOf(query, today),
    after: movesOf(query, proposed),
    fromLog: query.fromLog,
  }));
}
