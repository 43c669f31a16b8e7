import { type MovementRules, NETWORK_MS_PER_BYTE } from "../movement-rules.ts";
import { planner } from "./planner.ts";

const MIB = 2 ** 20;

/** At default settings. */
export const movement: MovementRules = {
  ...planner,
  subsetSettings: { "spark.sql.requireAllClusterKeysForCoPartition": false },
  joinOrder: "written",
  broadcast: { by: "file-size", maxBytes: 10 * MIB, inMemory: { rowBytes: 8, wordBytes: 8, textBytes: 8 } },
  // Every column of a file counts as nullable.
  broadcastsNotIn: "always",
  exchangeTo: "hash",
  bucketShuffleSide: "more-buckets",
  parts: {
    per: "task",
    split: { minBytes: 4 * MIB, maxBytes: 128 * MIB },
    shuffle: { minBytes: MIB, maxBytes: 64 * MIB, partitions: 200 },
  },
  // Its Bloom filters need a scan of over 10 GB, and pruning needs a join on the partition column.
  runtimeFilters: false,
  // Since 4.1.
  unionsKeepHashing: true,
  reusesExchanges: true,
  forwardsWrites: true,
  // It hashes `coalesce(key, 0)` and `isnull(key)`, which no bucket matches.
  colocatesNullSafeJoins: false,
  // A Parquet page, which the column index can skip.
  blockRows: 20_000,
  // UnsafeRow under LZ4, alone and in a hash table. The figures are fitted to measured exchanges.
  shuffled: { rowBytes: 1, wordBytes: 1, textBytes: 2, compressedValueBytes: 2.6 },
  broadcasted: { rowBytes: 7, wordBytes: 1, textBytes: 2, compressedValueBytes: 2.6 },
  // Fitted as docs/advisor/estimates.md describes.
  rates: {
    query: 63,
    exchange: 12,
    networkByte: NETWORK_MS_PER_BYTE,
    tablet: 3.4,
    scannedByte: 2.4e-6,
    row: 1.3e-5,
    hashedRow: 5.1e-4,
    mergedRow: 8.2e-4,
    sortedRow: 1.1e-3,
    exchangedByte: 4.9e-5,
    rewrittenByte: 1.9e-4,
  },
};
