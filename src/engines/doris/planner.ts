import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: true,
  groupAcrossPartitions: true,
  simplifiesOnOneNode: true,
  settings: [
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
