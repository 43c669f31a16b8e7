import type { MovementRules } from "../movement-rules.ts";
import { planner } from "./planner.ts";

const MIB = 2 ** 20;

/** At default settings. */
export const movement: MovementRules = {
  subsetSettings: { "spark.sql.requireAllClusterKeysForCoPartition": false },
  groupForJoins: planner.groupForJoins,
  groupAcrossPartitions: planner.groupAcrossPartitions,
  joinOrder: "written",
  broadcast: { by: "file-size", maxBytes: 10 * MIB },
  meeting: "hash",
  staying: "more-buckets",
  parts: {
    per: "task",
    split: { minBytes: 4 * MIB, maxBytes: 128 * MIB },
    shuffle: { minBytes: MIB, maxBytes: 64 * MIB, partitions: 200 },
  },
  // Its Bloom filters need a scan of over 10 GB, and pruning needs a join on the partition column.
  runtimeFilters: false,
  reusesExchanges: true,
  forwardsWrites: true,
  // UnsafeRow under LZ4.
  shuffled: { rowBytes: 1, wordBytes: 1, textBytes: 2, compressedValueBytes: 2.6 },
  broadcasted: { rowBytes: 16, wordBytes: 8, textBytes: 8 },
};
