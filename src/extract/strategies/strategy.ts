import type { Sink } from "../data/checksum.ts";
import type { GroupKey } from "../data/groups.ts";
import type { Copy } from "../data/schema.ts";
import type { SuperSeller } from "../data/shard-keys.ts";
import type { Connections } from "./connections.ts";

/** The same for every strategy. All are whole numbers from 1. */
export interface Tuning {
  /** Each has one connection. */
  workers: number;
  /** The most rows that one statement fetches. */
  batchSize: number;
  /** The ids in a fixed task, and the starting size of a dynamic one. */
  taskSize: number;
}

export const DEFAULT_TUNING: Tuning = { workers: 4, batchSize: 1_000, taskSize: 500 };

export interface FetchContext extends Omit<Tuning, "workers"> {
  /** There is a worker for each. */
  connections: Connections;
  superSellers: readonly SuperSeller[];
  signal: AbortSignal;
}

export interface Counters {
  rows: number;
  /** Look-ups and repeated statements included. */
  statements: number;
  /** Units of work that fetch enrolments. Look-ups are not tasks. */
  tasks: number;
  emptyTasks: number;
  largestTaskRows: number;
  /** As the client saw it, so it includes any wait while other workers' rows were handled. */
  slowestStatementMs: number;
  /** Attempts that were made again after a lost connection. */
  retries: number;
}

export interface Strategy {
  name: string;
  description: string;
  /** The copy that it reads: its rows must tally with `group.expected[copy]`. */
  copy: Copy;
  /** Hands each row of the group to the sink once. However it ends, no worker is still running. */
  fetch(group: GroupKey, sink: Sink, context: FetchContext): Promise<Counters>;
}
