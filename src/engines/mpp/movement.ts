import type { BroadcastRule, MovementRules, RowEncoding } from "../movement-rules.ts";
import type { PlannerRules } from "../planner-rules.ts";

/** Columns as they lie in memory, with an offset for each text. */
const COLUMNS: RowEncoding = { rowBytes: 0, wordBytes: 1, textBytes: 4 };

export function mppMovement(planner: PlannerRules, broadcast: BroadcastRule): MovementRules {
  return {
    subsetSettings: {},
    groupForJoins: planner.groupForJoins,
    groupAcrossPartitions: planner.groupAcrossPartitions,
    joinOrder: "cost",
    broadcast,
    exchangeTo: "hash",
    bucketShuffleSide: "larger",
    parts: { per: "node" },
    runtimeFilters: true,
    unionsKeepHashing: false,
    reusesExchanges: true,
    // The table sink routes every row to its tablet, whatever the key.
    forwardsWrites: false,
    shuffled: COLUMNS,
    broadcasted: COLUMNS,
  };
}
