import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: true,
  groupAcrossPartitions: true,
  simplifiesOnOneNode: true,
  settings: [
    {
      name: "disable_colocate_join",
      value: "true",
      blocks: "colocated-joins",
      effect: "so colocation groups are ignored.",
      fix: "Set it to false.",
    },
  ],
  // A positive limit is ignored when the other side is much larger.
  broadcastFix: "set broadcast_row_limit to 0 for every layout",
};
