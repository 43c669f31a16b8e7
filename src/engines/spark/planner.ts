import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: false,
  groupAcrossPartitions: false,
  prunesOnlySingleColumnKeys: true,
  settings: [
    {
      name: "spark.sql.sources.bucketing.enabled",
      value: "false",
      blocks: "buckets",
      effect: "so Spark ignores all buckets.",
      fix: "Set it to true.",
    },
    {
      name: "spark.sql.requireAllClusterKeysForCoPartition",
      value: "true",
      blocks: "subset-joins",
      effect: "so Spark ignores buckets on only part of the join's keys.",
      fix: "Set it to false, or hash on all of them.",
    },
  ],
  broadcastFix: "set spark.sql.autoBroadcastJoinThreshold to -1 for every layout",
};
