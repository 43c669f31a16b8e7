import { THRESHOLD } from "../../analysis/verdict.ts";
import { sumOf } from "../../common/lists.ts";
import type { Advised, OptimiserCheck } from "../advise.ts";
import type { Choice, Forecast, Payback } from "../choice/choice.ts";
import { bytesOf, type ClusterSize } from "../movement/movement.ts";
import type { LeftOutStatements } from "../trace-workload.ts";
import type { Verification } from "../verification/compare-with-run.ts";
import { type Component, type ShuffleGraphs, shuffleGraphs } from "./shuffle-graph.ts";

/** A query that gets worse. Its figures are of one run. */
export interface Loser {
  name: string;
  /** False where it only moves more bytes. */
  slower: boolean;
  ms: Forecast["time"] | null;
  bytes: { before: number; after: number };
}

/** All that the reports show, and the content of `advice.json`. */
export interface Advice extends Omit<Choice, "alternatives">, LeftOutStatements {
  formatVersion: 1;
  engine: string;
  /** A sentence on why its rules apply. */
  whyEngine: string;
  cluster: ClusterSize;
  source: string;
  /** Of the queries that were analysed. */
  workload: { queries: number; runs: number; days: number };
  /** The share of the workload that could not be read, by runs and by logged time. */
  unreadShare: Advised["unreadShare"];
  /** Runs × time, over the queries that counted. Null in advice of version 0.1.0, whose other parts have no times either. */
  time: { beforeMs: number; afterMs: number; rewriteMs: number; payback: Payback } | null;
  /** The largest loss first. */
  losers: Loser[];
  /** What the scenario's `current` layout does not reproduce of today's tables. */
  differences: string[];
  /** Runs × bytes, over the queries that counted. */
  bytesBefore: number;
  bytesAfter: number;
  graph: ShuffleGraphs;
  /** Of today's graph. */
  components: Omit<Component, "edges">[];
  whatIf: OptimiserCheck;
  ddl: string;
  verification: Verification | null;
  nextSteps: string[];
}

export interface Circumstances
  extends Pick<Advice, "engine" | "whyEngine" | "cluster" | "ddl" | "notes" | "nextSteps" | "differences"> {
  days: number;
  payback: Payback;
  minEdgeBytes?: number;
}

/** Fewer extra bytes than this are not worth naming. */
const SLIGHT_BYTES = 100_000;

export function losersOf(forecasts: (Omit<Forecast, "time"> & Partial<Forecast>)[]): Loser[] {
  const loss = ({ runs, time }: (typeof forecasts)[number]) => (time ? runs * (time.after - time.before) : 0);
  return forecasts
    .toSorted((a, b) => loss(b) - loss(a))
    .flatMap(({ name, time = null, before, after }) => {
      const bytes = { before: bytesOf(before), after: bytesOf(after) };
      const slower = time !== null && time.after > (1 + THRESHOLD) * time.before;
      const movesMore = bytes.after > (1 + THRESHOLD) * bytes.before + SLIGHT_BYTES;
      return slower || movesMore ? { name, slower, ms: time, bytes } : [];
    });
}

export function adviceOf(advised: Advised, { days, payback, minEdgeBytes, ...given }: Circumstances): Advice {
  const { queries, tables, check, unread, skipped, unreadShare } = advised;
  const { alternatives: _, forecasts, ...choice } = advised.choice;
  const graph = shuffleGraphs(forecasts, tables.list, minEdgeBytes);
  return {
    formatVersion: 1,
    ...given,
    source: tables.description,
    workload: { queries: queries.length, runs: sumOf(queries, ({ pattern }) => pattern.usage.runs), days },
    unreadShare,
    time: {
      beforeMs: sumOf(forecasts, ({ runs, time }) => runs * time.before),
      afterMs: sumOf(forecasts, ({ runs, time }) => runs * time.after),
      rewriteMs: sumOf(choice.recommendations, ({ rewriteMs }) => rewriteMs),
      payback,
    },
    bytesBefore: graph.before.bytes,
    bytesAfter: graph.after.bytes,
    ...choice,
    losers: losersOf(forecasts),
    unread,
    skipped,
    whatIf: check,
    verification: null,
    notes: [...new Set([...choice.notes, ...tables.notes, ...given.notes])],
    components: graph.before.components.map(({ tables, bytes }) => ({ tables, bytes })),
    graph,
    forecasts,
  };
}
