/** Where the queries run. */
export interface ClusterSize {
  nodes: number;
  /** In the whole cluster. */
  cores: number;
}

/** What an engine's planner needs before it uses a table's buckets. */
export interface PlannerRules {
  /** Equal buckets are not enough: both tables must be in one colocation group. */
  groupForJoins: boolean;
  /** Outside a group, buckets count only when a single partition is read. */
  groupAcrossPartitions: boolean;
  /** Bucket keys pair up only when their types are the same, although the plan shows no cast. */
  equalKeyTypes?: boolean;
  /** Only tables join bucket by bucket: a subquery that groups its rows has lost its buckets. */
  joinsOnlyTables?: boolean;
  /** With one node, the planner drops exchanges that a cluster needs, so its plans say nothing about a layout. */
  simplifiesOnOneNode?: boolean;
  /** A lookup prunes buckets only if the key is one column. */
  prunesOnlySingleColumnKeys?: boolean;
  /**
   * Where a join that is not colocated shuffles both sides if one is a scan of too few buckets, over all partitions read.
   * A run does not record the nodes' cores, so its report gives the `formula`, which completes "… at least".
   */
  bucketShuffleMinimum?: { buckets(cluster: ClusterSize): number; formula: string };
  /** Each completes "NAME is VALUE, …". */
  settings: {
    name: string;
    /** In lower case. */
    value: string;
    blocks: "buckets" | "subset-joins" | "colocated-joins" | "bucket-shuffle-joins";
    effect: string;
    fix: string;
  }[];
  /** Completes "Try a larger scale, or …". */
  broadcastFix: string;
}
