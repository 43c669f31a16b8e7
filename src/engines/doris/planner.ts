import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: true,
  groupAcrossPartitions: true,
  simplifiesOnOneNode: true,
  leastBucketsToStay: "0.8 × BEs × parallel_pipeline_task_num, which by default is half a BE's cores",
  settings: [
    {
      name: "enable_bucket_shuffle_join",
      value: "false",
      blocks: "bucket-shuffle-joins",
      effect: "so a join that is not colocated shuffles both sides.",
      fix: "Set it to true.",
    },
    {
      name: "disable_colocate_plan",
      value: "true",
      blocks: "colocated-joins",
      effect: "so colocation groups are ignored.",
      fix: "Set it to false.",
    },
  ],
  broadcastFix: "set broadcast_row_count_limit to 0 for every layout",
};
