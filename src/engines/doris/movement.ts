import type { JoinSide, MovementRules } from "../movement-rules.ts";
import { mppMovement } from "../mpp/movement.ts";
import type { ClusterSize } from "../planner-rules.ts";
import { instancesPerNode, planner } from "./planner.ts";

/** What the FE's cost model charges to send one byte, where handling one row costs 1. */
const BYTE_COST = 0.075;
/** A smaller hash table costs no more when every instance probes it. */
const SMALL_BUILD_BYTES = 2 ** 20;
const SEMI_JOIN_DISCOUNT = 0.05;

/** The FE's cost model knows nothing of runtime filters, and takes a cluster to have at least three BEs. */
function isCheaper(small: JoinSide, other: JoinSide, cluster: ClusterSize, isSemiOrAnti: boolean): boolean {
  const nodes = Math.max(3, cluster.nodes);
  const shuffleCost = ({ rows, bytes }: JoinSide) => (rows + BYTE_COST * bytes) / nodes;
  const buildFactor = small.bytes < SMALL_BUILD_BYTES ? 1 : Math.sqrt(nodes * instancesPerNode(cluster));
  const extraBuildCost = small.rows * (buildFactor - 1) * (isSemiOrAnti ? SEMI_JOIN_DISCOUNT : 1);
  return BYTE_COST * small.bytes + extraBuildCost < shuffleCost(small) + shuffleCost(other);
}

export const movement: MovementRules = {
  ...mppMovement(planner, { by: "cost", maxRows: 30_000_000, swapsSemiJoins: false, isCheaper }),
  bucketShuffleSide: "either",
  defaultBuckets: 10,
  broadcastsNotIn: "if-nullable",
  shufflesSetOperations: true,
  shufflesSingleTablets: true,
  usesSharedGroupingKeys: true,
  distinctAggregates: {
    collectsSets: (rows, groups, [values = 0, ...others]) =>
      groups < 0.001 * rows && (others.length > 0 || values > 0.1 * rows),
    fewGroups: 1024,
  },
};
