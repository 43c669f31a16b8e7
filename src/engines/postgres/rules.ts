import { type MovementRules, NETWORK_MS_PER_BYTE, type RowEncoding } from "../movement-rules.ts";
import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: false,
  groupAcrossPartitions: false,
  equalKeyTypes: true,
  joinsOnlyTables: true,
  settings: [
    {
      name: "enable_partitionwise_join",
      value: "off",
      blocks: "colocated-joins",
      effect: "so PostgreSQL never joins bucket by bucket.",
      fix: "Set it to on.",
    },
  ],
  broadcastFix: "hash both tables on the join's keys",
};

/** The protocol's text rows: a header, and a length before each value. PostgreSQL counts no bytes to hold this to. */
const TEXT_ROWS: RowEncoding = { rowBytes: 7, wordBytes: 8, textBytes: 4 };

export const movement: MovementRules = {
  ...planner,
  subsetSettings: {},
  joinOrder: "cost",
  broadcast: { by: "never" },
  exchangeTo: "coordinator",
  bucketShuffleSide: "neither",
  parts: { per: "node" },
  onlyWholeAggregates: true,
  onlyPlainSelects: true,
  runtimeFilters: false,
  unionsKeepHashing: false,
  reusesExchanges: false,
  forwardsWrites: false,
  // `IS NOT DISTINCT FROM` can be neither hashed nor merged.
  colocatesNullSafeJoins: false,
  blockRows: 100,
  shuffled: TEXT_ROWS,
  broadcasted: TEXT_ROWS,
  // Assumed orders of magnitude for a row store.
  rates: {
    query: 2,
    exchange: 2,
    networkByte: NETWORK_MS_PER_BYTE,
    tablet: 0.5,
    scannedByte: 1e-5,
    row: 1e-4,
    hashedRow: 2e-4,
    mergedRow: 2e-4,
    sortedRow: 1e-3,
    exchangedByte: 4e-5,
    rewrittenByte: 2e-4,
  },
};
