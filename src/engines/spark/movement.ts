import type { MovementRules } from "../movement-rules.ts";
import { planner } from "./planner.ts";

const MIB = 2 ** 20;

/** At default settings. An adaptive broadcast comes only after both sides were shuffled, so it saves nothing here. */
export const movement: MovementRules = {
  subsetSettings: { "spark.sql.requireAllClusterKeysForCoPartition": false },
  groupForJoins: planner.groupForJoins,
  groupAcrossPartitions: planner.groupAcrossPartitions,
  joinOrder: "written",
  broadcast: { by: "file-size", maxBytes: 10 * MIB },
  meeting: "hash",
  staying: "either",
  parts: { per: "task", maxSplitBytes: 128 * MIB, minSplitBytes: 4 * MIB, shuffleBytes: 64 * MIB },
  // Its Bloom filters need a scan of over 10 GB, and pruning needs a join on the partition column.
  runtimeFilters: false,
  reusesExchanges: true,
  forwardsWrites: true,
  // UnsafeRow under LZ4.
  shuffled: { rowBytes: 2, wordBytes: 1, textBytes: 2, compressedValueBytes: 2.5 },
  broadcasted: { rowBytes: 16, wordBytes: 8, textBytes: 8 },
};
