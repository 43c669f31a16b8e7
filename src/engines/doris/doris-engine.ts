import { mppEngine } from "../mpp/mpp-engine.ts";
import { auditLog } from "./audit-log.ts";
import { bucketHash } from "./bucket-hash.ts";
import { inspect } from "./evidence/index.ts";
import { flavor } from "./flavor.ts";
import { movement } from "./movement.ts";
import { planner } from "./planner.ts";

export const doris = mppEngine(flavor, async () => (await import("./containers.ts")).containers, {
  summary: "Apache Doris in containers, or your own cluster: hash buckets, colocation groups, partitions and sort keys",
  auditLog,
  inspect,
  planner,
  movement,
  hash: bucketHash,
  onlyWhenNamed: true,
});
