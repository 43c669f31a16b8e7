import { mppMovement } from "../mpp/movement.ts";
import { mppEngine } from "../mpp/mpp-engine.ts";
import { auditLog } from "./audit-log.ts";
import { bucketHash } from "./bucket-hash.ts";
import { inspect } from "./evidence/index.ts";
import { flavor } from "./flavor.ts";
import { planner } from "./planner.ts";

export const starrocks = mppEngine(flavor, async () => (await import("./containers.ts")).containers, {
  summary: "StarRocks in containers, or your own cluster: hash buckets, colocation groups, partitions and sort keys",
  auditLog,
  inspect,
  planner,
  movement: mppMovement(planner, {
    by: "cost",
    maxRows: 15_000_000,
    swapsSemiJoins: true,
    isCheaper: (small, other, { nodes }) => small.bytes * nodes < small.shuffleBytes + other.shuffleBytes,
  }),
  hash: bucketHash,
});
