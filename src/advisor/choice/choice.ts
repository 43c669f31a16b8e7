import type { PartitionRule } from "../../common/table.ts";
import type { Settings } from "../../engines/settings.ts";
import type { Pattern } from "../../workload/workload.ts";
import type { Exchange, QueryMovement, TableKey, UnusableKey } from "../movement/movement.ts";
import type { Statistics } from "../movement/statistics.ts";
import type { QueryPlan } from "../plan/plan.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";

export interface TracedQuery {
  pattern: Pattern;
  plan: QueryPlan;
  movement: QueryMovement;
  /** Set where `movement` follows the engine's own estimates. */
  engineJoins?: Statistics["engineJoins"];
}

/** How soon a change must pay for its rewrite. */
export interface Payback {
  withinDays: number;
  /** The time in which the workload's runs take place. */
  workloadDays: number;
  /** Where that comes from: the log's span, weights as runs a day, or a guess for statements without weights. */
  basis: "log" | "weights" | "assumed";
}

/** Times and bytes are summed over the workload: each query's figure times its runs. */
export interface Recommendation {
  table: string;
  /** Empty for random buckets. */
  key: string[];
  buckets: number;
  /** What it has now. Reads that rely on that may come to cost more. */
  today: { key: string[]; sort: string[]; partition: PartitionRule | null };
  /** The table's advised design, including what it keeps of the current one. The name is a key of `advice.json`. */
  arrangement: PhysicalDesign;
  /** This table's part of the estimated saving. The parts add up to the whole. */
  savedMs: number;
  /** Its part of the bytes that reads no longer move. */
  savedBytes: number;
  /** The extra bytes that the workload's writes to it would move. */
  writeBytes: number;
  /** What the rewrite takes the whole cluster, once. */
  rewriteMs: number;
  /** Stored bytes to rewrite. Zero where only the colocation group changes. */
  rewriteBytes: number;
  /** Null where it could not be measured. */
  maxOverMean: number | null;
  /** The advised sort key, with the table's size under it divided by the current size. */
  sorts: { sort: string[]; sizeRatio: number | null }[];
  /** The names of the queries that are quicker because of it, the largest saving first. */
  helps: string[];
  /** Those of them that rely on the hash key, to avoid an exchange or to prune buckets. */
  keyHelps: string[];
  /** Not empty where the table gains nothing by itself, and changes only to share the buckets of these. */
  onlyToColocateWith: string[];
  /** The queries that prune buckets with the current key and cannot with this one, the most frequent first. */
  lostLookups: { name: string; runs: number }[];
  reasons: string[];
}

export interface Rejection {
  table: string;
  key: string[];
  cause:
    | "skewed"
    | "nulls"
    | "few-values"
    | "engine"
    | "unproven"
    | "outweighed"
    | "writes"
    | "small"
    | "payback"
    | "unused"
    | UnusableKey["cause"];
  /** With what to do instead, where there is something. */
  reason: string;
}

export interface Forecast {
  name: string;
  /** Of its first statement, as `file:line`. */
  place: string;
  runs: number;
  /** Milliseconds. This and the following are of one run. */
  time: { before: number; after: number };
  rowsScanned: { before: number; after: number };
  before: Exchange[];
  after: Exchange[];
  /** Whether the bytes or the time were scaled to what the log measured. */
  fromLog: boolean;
}

/** Tables by name; one that is absent stays as it is. */
export type Proposal = Record<string, PhysicalDesign>;

export interface Choice {
  /** The largest saving first. None means "change nothing". */
  recommendations: Recommendation[];
  rejected: Rejection[];
  /** Session settings without which the engine would not use these keys. */
  settings: Settings;
  /** Every query that counted. */
  forecasts: Forecast[];
  /** Queries that did not count, as they are not stable across days. */
  unstable: { name: string; reason: string }[];
  /** The join keys that are cast, by the query or because the two sides' types differ. */
  casts: { table: string; column: string; comparison: string; bytes: number; queries: string[] }[];
  /** Faults of today's tables, whatever the workload. `fixed` says whether the advice ends one. */
  warnings: {
    table: string;
    kind: "large-tablets" | "small-tablets" | "idle-nodes" | "skew";
    fixed: boolean;
    text: string;
  }[];
  /** Pairs of tables that are colocated today and would no longer be, with what that adds to the workload's joins. */
  brokenColocations: { tables: string[]; addedMs: number; addedBytes: number; queries: string[] }[];
  /** `changesAdvice` is null for a guess that was not tested. */
  guesses: { text: string; changesAdvice: boolean | null }[];
  /** Layouts to compare the advice with: the naive baselines `first-column` and `most-joined`, and any `runner-up`. */
  alternatives: Record<string, Proposal>;
  /** False when the search ran out of time, and this is the best that it had found. */
  exact: boolean;
  notes: string[];
}

/** Whether the optimiser uses one recommended key. */
export interface KeyVerdict extends TableKey {
  verdict: "used" | "unused" | "unknown";
  /** The queries whose plans use the key. */
  usedBy: string[];
  /** Null when it is used. */
  reason: string | null;
}

export const advisedProposal = ({ recommendations }: Pick<Choice, "recommendations">): Proposal =>
  Object.fromEntries(recommendations.map(({ table, arrangement }) => [table, arrangement]));

export const designIn = (proposal: Proposal, { name, current }: KnownTable): PhysicalDesign =>
  Object.hasOwn(proposal, name) ? (proposal[name] ?? current) : current;
