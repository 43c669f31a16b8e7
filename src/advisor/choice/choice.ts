import type { Settings } from "../../engines/settings.ts";
import type { Pattern } from "../../workload/workload.ts";
import type { CastKey, Exchange, QueryMovement, TableKey } from "../movement/movement.ts";
import type { QueryPlan } from "../plan/plan.ts";
import type { KnownTable, PhysicalDesign } from "../tables/tables.ts";

export interface TracedQuery {
  pattern: Pattern;
  plan: QueryPlan;
  movement: QueryMovement;
}

/** Bytes are summed over the workload: each query's bytes times its runs. */
export interface Recommendation {
  table: string;
  key: string[];
  buckets: number;
  /** The hash and sort columns that it has now. Reads that rely on them may come to cost more. */
  today: { key: string[]; sort: string[] };
  /** The table's advised design, including what it keeps of the current one. The name is a key of `advice.json`. */
  arrangement: PhysicalDesign;
  /** This table's part of the saving in reads. The parts add up to the whole. */
  savedBytes: number;
  /** The extra bytes that the workload's writes to it would move. */
  writeBytes: number;
  /** Stored bytes to rewrite, once. */
  rewriteBytes: number;
  /** Null where it could not be measured. */
  maxOverMean: number | null;
  /** The sort keys that were tried, including the advised one, each with its size divided by the current size. */
  sorts: { sort: string[]; sizeRatio: number | null }[];
  /** The names of the queries that move less because of it, the largest saving first. */
  helps: string[];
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
    | "undecided"
    | "unused"
    | "broadcast"
    | "cast"
    | "computed";
  /** With what to do instead, where there is something. */
  reason: string;
}

export interface Forecast {
  name: string;
  /** Of its first statement, as `file:line`. */
  place: string;
  runs: number;
  /** In one run. */
  before: Exchange[];
  after: Exchange[];
  /** Whether the bytes were scaled to what the log measured. */
  fromLog: boolean;
}

/** Tables by name; one that is absent stays as it is. */
export type Proposal = Record<string, PhysicalDesign>;

export interface Choice {
  /** The largest net saving first. None means "change nothing". */
  recommendations: Recommendation[];
  rejected: Rejection[];
  /** Session settings without which the engine would not use these keys. */
  settings: Settings;
  /** Every query that counted. */
  forecasts: Forecast[];
  /** Queries that did not count, as they are not stable across days. */
  unstable: { name: string; reason: string }[];
  casts: (CastKey & { queries: string[] })[];
  /** Layouts to compare the advice with: the naive baselines `first-column` and `most-joined`, and any `runner-up`. */
  alternatives: Record<string, Proposal>;
  /** False when the search ran out of time, and this is the best that it had found. */
  exact: boolean;
  notes: string[];
}

/** A key that the engine's optimiser did not use when it planned the queries. */
export interface UnusedKey extends TableKey {
  reason: string;
}

export const advisedProposal = ({ recommendations }: Pick<Choice, "recommendations">): Proposal =>
  Object.fromEntries(recommendations.map(({ table, arrangement }) => [table, arrangement]));

export const designIn = (proposal: Proposal, { name, current }: KnownTable): PhysicalDesign =>
  Object.hasOwn(proposal, name) ? (proposal[name] ?? current) : current;
