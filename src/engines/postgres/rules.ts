import type { MovementRules, RowEncoding } from "../movement-rules.ts";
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
  subsetSettings: {},
  groupForJoins: planner.groupForJoins,
  groupAcrossPartitions: planner.groupAcrossPartitions,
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
  shuffled: TEXT_ROWS,
  broadcasted: TEXT_ROWS,
};
