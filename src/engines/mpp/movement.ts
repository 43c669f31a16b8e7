import {
  type BroadcastRule,
  type MovementRules,
  NETWORK_MS_PER_BYTE,
  type RowEncoding,
  type TimeRates,
} from "../movement-rules.ts";
import type { PlannerRules } from "../planner-rules.ts";

/** Columns as they lie in memory, with an offset for each text. */
const COLUMNS: RowEncoding = { rowBytes: 0, wordBytes: 1, textBytes: 4 };

/** Fitted on StarRocks, as docs/advisor/estimates.md describes. Doris is assumed to be alike. */
export const MPP_RATES: TimeRates = {
  query: 13,
  exchange: 12,
  networkByte: NETWORK_MS_PER_BYTE,
  tablet: 0.36,
  scannedByte: 4.1e-7,
  row: 3e-6,
  hashedRow: 1.1e-4,
  mergedRow: 6.9e-5,
  sortedRow: 4.2e-4,
  exchangedByte: 0,
  rewrittenByte: 7.4e-5,
};

export function mppMovement(planner: PlannerRules, broadcast: BroadcastRule): MovementRules {
  return {
    ...planner,
    subsetSettings: {},
    joinOrder: "cost",
    broadcast,
    broadcastsNotIn: "always",
    exchangeTo: "hash",
    bucketShuffleSide: "larger",
    parts: { per: "node" },
    runtimeFilters: true,
    unionsKeepHashing: false,
    reusesExchanges: true,
    // The table sink routes every row to its tablet, whatever the key.
    forwardsWrites: false,
    colocatesNullSafeJoins: true,
    // A hash table past 256 KB that hardly reduces its input grows by only a few chunks in a hundred, up to 64 MB.
    streamingAggregation: { cachedGroups: 50_000, leastRowsPerGroup: 100, mostGroups: 1_000_000 },
    blockRows: 4096,
    shuffled: COLUMNS,
    broadcasted: COLUMNS,
    rates: MPP_RATES,
  };
}
