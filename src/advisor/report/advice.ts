import { sumOf } from "../../common/lists.ts";
import type { Advised, OptimiserCheck } from "../advise.ts";
import type { Choice } from "../choice/choice.ts";
import type { ClusterSize } from "../movement/movement.ts";
import type { LeftOutStatements } from "../trace-workload.ts";
import type { VerificationResult } from "../verification/compare-with-run.ts";
import { type Component, type ShuffleGraphs, shuffleGraphs } from "./shuffle-graph.ts";

export interface Verification extends VerificationResult {
  /** The run's own conclusion on time. */
  conclusion: string;
  /** Wrong answers and failures. */
  problems: string[];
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
  extends Pick<Advice, "engine" | "whyEngine" | "cluster" | "ddl" | "notes" | "nextSteps"> {
  days: number;
  minEdgeBytes?: number;
}

export function adviceOf({ choice, queries, tables, check, unread, skipped }: Advised, given: Circumstances): Advice {
  const { recommendations, rejected, casts, unstable, settings, exact, forecasts } = choice;
  const { engine, whyEngine, cluster, days, ddl, nextSteps } = given;
  const graph = shuffleGraphs(forecasts, tables.list, given.minEdgeBytes);
  const runs = sumOf(queries, ({ pattern }) => pattern.usage.runs);
  return {
    formatVersion: 1,
    engine,
    whyEngine,
    cluster,
    source: tables.description,
    workload: { queries: queries.length, runs, days },
    bytesBefore: graph.before.bytes,
    bytesAfter: graph.after.bytes,
    recommendations,
    rejected,
    settings,
    exact,
    casts,
    unstable,
    unread,
    skipped,
    whatIf: check,
    verification: null,
    notes: [...new Set([...choice.notes, ...tables.notes, ...given.notes])],
    nextSteps,
    ddl,
    components: graph.before.components.map(({ tables, bytes }) => ({ tables, bytes })),
    graph,
    forecasts,
  };
}
