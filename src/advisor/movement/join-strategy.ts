import { findByName } from "../../common/suggest.ts";
import type { JoinSide } from "../../engines/movement-rules.ts";
import type { Field } from "../plan/plan.ts";
import { decidingTables, type HashDistribution, positionsIn, type Trace } from "./distribution.ts";
import type { JoinInput, JoinInputs } from "./join-input.ts";
import type { Placements } from "./movement.ts";
import type { SizedJoin } from "./size-plan.ts";
import { tableNamed } from "./statistics.ts";

const isAlwaysShuffled = ({ rules }: Trace, { origin }: SizedJoin) =>
  origin === "set-operation" && rules.shufflesSetOperations;

/** An input whose unmatched rows are kept cannot be broadcast, as every node would keep them. */
function broadcastableInputs(trace: Trace, join: SizedJoin, [left, right]: JoinInputs): JoinInput[] {
  const { broadcast } = trace.rules;
  if (join.type === "full" || isAlwaysShuffled(trace, join)) return [];
  const canSwap =
    join.type === "inner" || (join.type === "semi" && broadcast.by === "cost" && broadcast.swapsSemiJoins);
  return canSwap ? [left, right] : [right];
}

/** One NULL in a `NOT IN` decides the result on every node, so each needs the whole subquery. */
export function isAlwaysBroadcast({ rules, tables }: Trace, { origin, equalities }: SizedJoin): boolean {
  if (origin !== "not-in") return false;
  const isNotNull = ({ stored }: Field) =>
    stored && findByName(tableNamed(tables, stored.table).declared?.columns ?? [], stored.column)?.notNull;
  const isCorrelated = equalities.length > 1;
  if (rules.broadcastsNotIn === "if-nullable") return !isCorrelated && !equalities.flat().every(isNotNull);
  return rules.broadcastsNotIn === "always";
}

function isColocated({ rules }: Trace, left: HashDistribution, right: HashDistribution): boolean {
  if (left.buckets !== right.buckets) return false;
  if (!rules.groupForJoins) return true;
  if (!left.stored || !right.stored) return !left.stored && !right.stored;
  if (left.stored.table === right.stored.table) return true;
  return left.stored.group !== null && left.stored.group === right.stored.group;
}

function hasTooFewBuckets({ rules, cluster }: Trace, { isScan, flow }: JoinInput, placements: Placements): boolean {
  if (!isScan || !rules.bucketShuffleMinimum) return false;
  return (flow.distribution(placements).scanBuckets ?? Infinity) < rules.bucketShuffleMinimum.buckets(cluster);
}

/** The tables whose placements `localInputs` depends on. */
export function strategyTables({ rules }: Trace, sides: JoinInputs): string[] {
  return sides.flatMap(({ flow, keys, isScan }) =>
    isScan && rules.bucketShuffleMinimum ? flow.tables : decidingTables(flow, keys),
  );
}

/** The inputs that need no shuffle: both in a colocate join, one in a bucket-shuffle join, and else none. */
export function localInputs(trace: Trace, join: SizedJoin, sides: JoinInputs, placements: Placements): JoinInput[] {
  const { bucketShuffleSide } = trace.rules;
  const hashedOnKeys = sides.flatMap((side) => {
    const { hashing } = side.flow.distribution(placements);
    const positions = positionsIn(side.keys, hashing);
    return hashing && positions ? [{ side, hashing, order: positions.join() }] : [];
  });
  const [a, b] = hashedOnKeys;
  const isPaired = a && b && a.order === b.order && isColocated(trace, a.hashing, b.hashing);
  if (isPaired && !(a.hashing.stored && isAlwaysShuffled(trace, join))) return sides;
  if (!a || bucketShuffleSide === "neither") return [];
  if (sides.some((side) => hasTooFewBuckets(trace, side, placements))) {
    // The tables' buckets then go unused, but an earlier shuffle still counts.
    return hashedOnKeys.filter(({ hashing }) => !hashing.stored).map(({ side }) => side);
  }
  if (bucketShuffleSide === "either") return [b && b.side.flow.size.rows > a.side.flow.size.rows ? b.side : a.side];
  if (bucketShuffleSide === "more-buckets") return [b && b.hashing.buckets > a.hashing.buckets ? b.side : a.side];

  const [left, right] = sides;
  const larger = right.shuffle.bytes > left.shuffle.bytes ? right : left;
  const local = hashedOnKeys.find(({ side }) => side === larger) ?? hashedOnKeys.find(({ hashing }) => !hashing.stored);
  return local ? [local.side] : [];
}

const figuresOf = ({ flow, memoryBytes, shuffle }: JoinInput): JoinSide => ({
  rows: flow.size.rows,
  bytes: memoryBytes,
  shuffleBytes: shuffle.bytes,
});

/** The input that the planner decides to broadcast before the query runs. */
export function plannedBroadcast(trace: Trace, join: SizedJoin, sides: JoinInputs): JoinInput | undefined {
  const { broadcast } = trace.rules;
  const [left, right] = sides;
  if (broadcast.by === "never") return undefined;
  const weight = (side: JoinInput) => (broadcast.by === "cost" ? side.memoryBytes : side.flow.plannedBytes);
  // Reversed, so that the right input wins a tie.
  const [small] = broadcastableInputs(trace, join, sides)
    .toReversed()
    .sort((a, b) => weight(a) - weight(b));
  const isCrossJoin = left.fields.length === 0;
  if (isCrossJoin || isAlwaysBroadcast(trace, join)) return small ?? right;
  if (!small) return undefined;
  if (broadcast.by === "file-size") return small.flow.plannedBytes <= broadcast.maxBytes ? small : undefined;
  const isSemiOrAnti = join.type === "semi" || join.type === "anti";
  const other = small === left ? right : left;
  const isCheaper = broadcast.isCheaper(figuresOf(small), figuresOf(other), trace.cluster, isSemiOrAnti);
  return isCheaper && small.flow.size.rows <= broadcast.maxRows ? small : undefined;
}

/** The input that adaptive execution broadcasts. Both shuffles are written by then, so that saves no bytes. */
export function adaptiveBroadcast(trace: Trace, join: SizedJoin, sides: JoinInputs): JoinInput | undefined {
  const { broadcast } = trace.rules;
  if (broadcast.by !== "file-size") return undefined;
  const small = broadcastableInputs(trace, join, sides).filter(({ memoryBytes }) => memoryBytes <= broadcast.maxBytes);
  return small.sort((a, b) => a.memoryBytes - b.memoryBytes)[0];
}
