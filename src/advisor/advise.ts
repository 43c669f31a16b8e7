import { isDeepStrictEqual } from "node:util";
import { InputError, messageOf } from "../common/errors.ts";
import type { Progress } from "../common/progress.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { AdvisableEngine } from "../engines/engine.ts";
import type { Workload } from "../workload/workload.ts";
import { advisedProposal, type Choice, type KeyVerdict, type Payback, type TracedQuery } from "./choice/choice.ts";
import { chooseLayout } from "./choice/choose-layout.ts";
import type { ClusterSize } from "./movement/movement.ts";
import { traceMovement } from "./movement/trace-movement.ts";
import { openTables } from "./tables/open-tables.ts";
import type { OpenTables, TableSource } from "./tables/table-source.ts";
import type { KnownTable } from "./tables/tables.ts";
import { type LeftOutStatements, nameTables, nothingRead, traceWorkload, type UnreadShare } from "./trace-workload.ts";
import { type Ask, withOptimiser } from "./verification/what-if.ts";

/** Each check loads the advised layout once more. */
const MAX_OPTIMISER_CHECKS = 3;

export interface AdviceRequest {
  workload: Workload;
  source: TableSource;
  engine: AdvisableEngine;
  cluster: ClusterSize;
  payback: Payback;
  /**
   * The engine to plan the advice on, or a sentence on why there is none and how to get one. `confirm` is called before
   * it starts, and throws unless tables may be created there.
   */
  optimiser: { target: Target; confirm(tables: KnownTable[], target: Target): Promise<void> } | string;
  /** For each search. */
  timeLimitMs: number;
  cacheFolder: string;
  progress: Progress;
  signal: AbortSignal;
}

/** The result of checking the advice against the engine's optimiser. */
export interface OptimiserCheck {
  state: "checked" | "unchecked" | "failed";
  /** Null when it was checked. */
  reason: string | null;
  /** Its verdicts on the keys of the final advice. */
  keys: KeyVerdict[];
}

export interface Advised extends LeftOutStatements {
  choice: Choice;
  queries: TracedQuery[];
  unreadShare: UnreadShare;
  tables: Pick<OpenTables, "description" | "list" | "notes" | "scenarioData">;
  check: OptimiserCheck;
}

/** If the check cannot be made, the advice is still returned, marked as unchecked or failed. */
async function checkedChoice(request: AdviceRequest, tables: OpenTables, queries: TracedQuery[]) {
  const { workload, optimiser, source, engine, cluster, cacheFolder, progress, signal } = request;
  const rules = engine.bucketing.advice.movement;
  const unused: KeyVerdict[] = [];
  const choose = () => chooseLayout({ ...request, queries, days: workload.days, tables, unused });
  let choice = await progress.step("Choose the layout", choose);

  /** Chooses again with the optimiser's estimates, and without the keys that it does not use, until it uses them all. */
  async function chooseUntilUsed(ask: Ask): Promise<KeyVerdict[]> {
    for (let asked = 0; asked < MAX_OPTIMISER_CHECKS && choice.recommendations.length > 0; asked++) {
      const { keys, joins } = await ask(choice);
      const newlyUnused = keys.filter(({ verdict }) => verdict === "unused");
      const estimates = asked === 0 ? [...joins] : [];
      if (newlyUnused.length === 0 && estimates.length === 0) return keys;
      unused.push(...newlyUnused);
      for (const [query, engineJoins] of estimates) {
        query.engineJoins = engineJoins;
        query.movement = await traceMovement(query.plan, { ...tables, engineJoins }, rules, cluster);
      }
      const checked = advisedProposal(choice);
      choice = await progress.step("Choose again, with what the optimiser said", choose);
      if (newlyUnused.length === 0 && isDeepStrictEqual(advisedProposal(choice), checked)) return keys;
    }
    const reason = `The optimiser was asked about ${MAX_OPTIMISER_CHECKS} other layouts, and not about this one.`;
    return choice.recommendations.map(({ table, key }) => ({
      table,
      columns: key,
      verdict: "unknown",
      usedBy: [],
      reason,
    }));
  }

  const without = (reason: string, state: OptimiserCheck["state"] = "unchecked") => ({
    choice,
    check: { state, reason, keys: [] },
  });
  if (choice.recommendations.length === 0) return without("There is no key to check.");
  if (typeof optimiser === "string") return without(optimiser);
  if (!tables.scenarioData) return without("There is no data to load.");

  const { target } = optimiser;
  const { dataset, ...dataOptions } = tables.scenarioData;
  const server = "server" in source && source.server ? { open: source.server.open, mayScan: true } : undefined;
  const options = { scale: 1, seed: 0, ...dataOptions, cacheFolder, signal, server };
  try {
    await optimiser.confirm(tables.list, target);
    const whatIf = { target, rules, queries, tables: tables.list, dataset, options, progress, signal };
    const keys = await withOptimiser(whatIf, chooseUntilUsed);
    return { choice, check: { state: "checked" as const, reason: null, keys } };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof InputError) return without(error.message);
    // The engine's own words may name a host, so they are shown and not stored.
    progress.notice(messageOf(error));
    return without("The engine failed during the check.", "failed");
  }
}

/** From a workload to the layout under which it takes least time. It prints nothing and changes no table of the user's. */
export async function advise(request: AdviceRequest): Promise<Advised> {
  const { workload, source, engine, cluster, cacheFolder, progress, signal } = request;
  const named = await nameTables(workload, signal);
  if (named.patterns.length === 0) throw nothingRead(named, source);

  await using tables = await progress.step("Open the tables", (update) =>
    openTables(source, { names: named.names, cacheFolder, signal, update }),
  );
  const { queries, ...leftOut } = await progress.step("Estimate each query's exchanges", (update) =>
    traceWorkload(named, { tables, rules: engine.bucketing.advice.movement, cluster }, { signal, update }),
  );
  if (queries.length === 0) throw nothingRead(leftOut, source, tables.notes);

  return { ...(await checkedChoice(request, tables, queries)), ...leftOut, queries, tables };
}
