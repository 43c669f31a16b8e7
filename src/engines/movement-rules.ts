import type { ClusterSize, PlannerRules } from "./planner-rules.ts";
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

/** An input of a join, with the columns that are read later. */
export interface JoinSide {
  rows: number;
  bytes: number;
  /** What a shuffle sends, after runtime filters. */
  shuffleBytes: number;
}

export type BroadcastRule =
  /** Planned from file sizes, blind to filters. It wins even over equal buckets, and is tried again on real sizes. */
  | { by: "file-size"; maxBytes: number; inMemory: RowEncoding }
  | {
      by: "cost";
      maxRows: number;
      /** Whether a semi join's left input can be broadcast too. */
      swapsSemiJoins: boolean;
      /** Whether the planner would rather broadcast `small` than shuffle both inputs. */
      isCheaper(small: JoinSide, other: JoinSide, cluster: ClusterSize, isSemiOrAnti: boolean): boolean;
    }
  | { by: "never" };

/** Work is cut into a task for each core, within these bounds. */
interface TaskBytes {
  minBytes: number;
  maxBytes: number;
}

/** Milliseconds for one unit of each kind of work. `npm run bench:calibration` fits them. */
export interface TimeRates {
  /** Parsing, planning and returning the result. */
  query: number;
  /** Starting the fragment or stage behind an exchange. */
  exchange: number;
  /** On one link. It is assumed, not fitted. */
  networkByte: number;
  /** This and the rest are on one core. A tablet is also a file, or a leaf partition. */
  tablet: number;
  /** Uncompressed. */
  scannedByte: number;
  /** Passing through a join, an aggregate or a top-N. */
  row: number;
  /** Entering a hash table. */
  hashedRow: number;
  /** A partial aggregate, merged into its group. */
  mergedRow: number;
  /** Sorted for a window. */
  sortedRow: number;
  /** Serialised, sent and received. */
  exchangedByte: number;
  /** Of one replica, as stored. */
  rewrittenByte: number;
}

/** 10 Gbit/s. */
export const NETWORK_MS_PER_BYTE = 1 / 1.25e6;

/** What an engine reads and moves to run a query, and how long that takes. */
export interface MovementRules extends PlannerRules {
  /** What a session needs before buckets on part of a key are used. Estimates assume that they are set. */
  subsetSettings: Settings;
  joinOrder: "written" | "cost";
  broadcast: BroadcastRule;
  /** Where rows that are not colocated are sent: to nodes by their hash, or to the coordinator. Rows that have reached a coordinator stay there. */
  exchangeTo: "hash" | "coordinator";
  /** In a bucket-shuffle join: the side that keeps its buckets. With `either`, that of more rows if both could. */
  bucketShuffleSide: "more-buckets" | "larger" | "either" | "neither";
  /** The buckets of a table that we create without a count, where they do not depend on its size. */
  defaultBuckets?: number;
  /** When the subquery of a `NOT IN` is broadcast whatever its size. `if-nullable` also spares a correlated one. */
  broadcastsNotIn?: "always" | "if-nullable";
  /** True where `INTERSECT` and `EXCEPT` are never colocated or broadcast. */
  shufflesSetOperations?: boolean;
  /** True where an aggregate or window shuffles even the rows of a single tablet. */
  shufflesSingleTablets?: boolean;
  /** True where a hash key serves grouping sets that all include it. */
  usesSharedGroupingKeys?: boolean;
  /** Where a grouped `DISTINCT` aggregate may be shuffled once, by the grouping keys alone. */
  distinctAggregates?: {
    /** Whether it keeps a set of values for each group. `values` are the distinct counts of its arguments. */
    collectsSets(rows: number, groups: number, values: number[]): boolean;
    /** Without sets, it is shuffled once if it has one argument and more groups than this. */
    fewGroups: number;
  };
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
  /** Whether buckets serve a join on `<=>`, as they do one on `=`. */
  colocatesNullSafeJoins: boolean;
  /**
   * Where a node may give up partial aggregation and pass its rows on. It does so with more than `mostGroups`, and with more
   * than `cachedGroups` unless it has `leastRowsPerGroup`.
   */
  streamingAggregation?: { cachedGroups: number; leastRowsPerGroup: number; mostGroups: number };
  /** The fewest rows that a scan can read at one place in a tablet. */
  blockRows: number;
  shuffled: RowEncoding;
  broadcasted: RowEncoding;
  rates: TimeRates;
}
