import type { ClusterSize, PlannerRules } from "../planner-rules.ts";

/** The default of `parallel_pipeline_task_num`. */
export const instancesPerNode = ({ nodes, cores }: ClusterSize): number => Math.min(64, Math.ceil(cores / nodes / 2));

const BUCKETS_PER_INSTANCE = 0.8;

export const planner: PlannerRules = {
  groupForJoins: true,
  groupAcrossPartitions: true,
  simplifiesOnOneNode: true,
  bucketShuffleMinimum: {
    buckets: (cluster) => Math.ceil(cluster.nodes * instancesPerNode(cluster) * BUCKETS_PER_INSTANCE),
    formula: `${BUCKETS_PER_INSTANCE} × BEs × parallel_pipeline_task_num, which by default is half a BE's cores`,
  },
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
