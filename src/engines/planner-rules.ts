/** What an engine's planner needs before it uses a table's buckets. */
export interface PlannerRules {
  /** Equal buckets are not enough: both tables must be in one colocation group. */
  groupForJoins: boolean;
  /** Outside a group, buckets count only when a single partition is read. */
  groupAcrossPartitions: boolean;
  /** Each completes "NAME is VALUE, …". */
  settings: {
    name: string;
    /** In lower case. */
    value: string;
    blocks: "buckets" | "subset-joins" | "colocated-joins";
    effect: string;
    fix: string;
  }[];
  /** Completes "Try a larger scale, or …". */
  broadcastFix: string;
}
