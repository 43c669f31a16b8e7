import type { Settings } from "./settings.ts";

/** How many bytes a row takes on its way. */
export interface RowEncoding {
  rowBytes: number;
  /** Each value is padded to a multiple of this. */
  wordBytes: number;
  /** Beside a text's own bytes. */
  textBytes: number;
  /** Present where rows are compressed. A value then takes what its variety needs, plus this. */
  compressedValueBytes?: number;
}

export type BroadcastRule =
  /** Planned from file sizes, blind to filters. It wins even over equal buckets, and is tried again on real sizes. */
  | { by: "file-size"; maxBytes: number; inMemory: RowEncoding }
  /** Chosen where the broadcast is fewer bytes than the join would otherwise shuffle. */
  | { by: "cost"; maxRows: number }
  | { by: "never" };

/** Work is cut into a task for each core, within these bounds. */
interface TaskBytes {
  minBytes: number;
  maxBytes: number;
}

/** What an engine moves between nodes to run a query. `PlannerRules` says when it trusts a table's buckets. */
export interface MovementRules {
  /** What a session needs before buckets on part of a key are used. Estimates assume that they are set. */
  subsetSettings: Settings;
  groupForJoins: boolean;
  groupAcrossPartitions: boolean;
  joinOrder: "written" | "cost";
  broadcast: BroadcastRule;
  /** Where rows that are not colocated are sent: to nodes by their hash, or to the coordinator. Rows that have reached a coordinator stay there. */
  exchangeTo: "hash" | "coordinator";
  /** In a bucket-shuffle join: the side that keeps its buckets while the other is sent to them. */
  bucketShuffleSide: "more-buckets" | "larger" | "neither";
  /** Rows are partly aggregated within each node, or within each task, which reads a bucket or a split of the files. */
  parts: { per: "node" } | { per: "task"; split: TaskBytes; shuffle: TaskBytes & { partitions: number } };
  /** True where a node never aggregates in part: it finishes a group, or sends every row. */
  onlyWholeAggregates?: boolean;
  /** True where a node only joins tables and groups once: no window, no anti join, and no work on grouped rows. */
  onlyPlainSelects?: boolean;
  /** Whether an inner join's filtered side thins out the other side's scan while the query runs. */
  runtimeFilters: boolean;
  /** Whether `UNION ALL` keeps a distribution that all its inputs share. */
  unionsKeepHashing: boolean;
  /** Whether the same exchange, needed twice in a query, runs once. */
  reusesExchanges: boolean;
  /** Whether a write leaves rows in place that already have the target's distribution. */
  forwardsWrites: boolean;
  shuffled: RowEncoding;
  broadcasted: RowEncoding;
}
