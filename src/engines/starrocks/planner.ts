import type { PlannerRules } from "../planner-rules.ts";

export const planner: PlannerRules = {
  groupForJoins: true,
  groupAcrossPartitions: false,
  settings: [
    {
      name: "disable_colocate_join",
      value: "true",
      blocks: "colocated-joins",
      effect: "so colocation groups are ignored.",
      fix: "Set it to false.",
    },
  ],
  broadcastFix: "lower broadcast_row_limit for every layout",
};
