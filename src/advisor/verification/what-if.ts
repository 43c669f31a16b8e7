import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { storedTable } from "../../analysis/explain-query.ts";
import { unlessAborted } from "../../cluster/waiting.ts";
import { createWorkFolder } from "../../cluster/work-folder.ts";
import { quoteIdentifier } from "../../common/duckdb.ts";
import { EngineFailure, InputError, messageOf } from "../../common/errors.ts";
import { writeWhole } from "../../common/output.ts";
import type { Progress } from "../../common/progress.ts";
import { machineText, scrubber } from "../../common/scrub.ts";
import { isOnServer } from "../../dataset/dataset.ts";
import { SourceDatabase } from "../../dataset/source-database.ts";
import type { Target } from "../../engines/choose-engine.ts";
import { newRunId } from "../../engines/database-name.ts";
import type { Session } from "../../engines/engine.ts";
import { type QueryFacts, unknownFacts } from "../../engines/facts.ts";
import type { PlannerRules } from "../../engines/planner-rules.ts";
import { checkCapacity } from "../../run/capacity.ts";
import {
  copySourceTables,
  type Loaded,
  type Loading,
  loadLayout,
  openLayout,
  UnsupportedLayout,
} from "../../run/load.ts";
import { serverSources } from "../../run/server-sources.ts";
import { fileSources } from "../../run/sources.ts";
import { withTimeout } from "../../run/stopwatch.ts";
import { Watchdog } from "../../run/watchdog.ts";
import type { DatasetInput } from "../../scenario/dataset-schema.ts";
import { loadScenario } from "../../scenario/load-scenario.ts";
import type { DatasetOptions } from "../../scenario/open-dataset.ts";
import { type Layout, standardSql } from "../../scenario/scenario.ts";
import { whyNotReadOnly, whyRefused } from "../../sql/read-only.ts";
import { requote } from "../../sql/requote.ts";
import {
  advisedProposal,
  type Choice,
  designIn,
  type KeyVerdict,
  type Proposal,
  type TracedQuery,
} from "../choice/choice.ts";
import type { KnownTable } from "../tables/tables.ts";
import { ADVISED } from "./advice-scenario.ts";
import { joinEstimates, judgeKey, type PlannedQuery } from "./judge-keys.ts";
import { scenarioEntry } from "./scenario-table.ts";

const PLANNING_TIMEOUT_MS = 120_000;
/** A copy with fewer of a table's rows is a sample, whose estimates do not carry over. */
const NEARLY_ALL = 0.9;

export interface WhatIfRequest {
  /** On the user's own cluster, the caller has asked for permission to create databases. */
  target: Target;
  rules: PlannerRules;
  queries: readonly TracedQuery[];
  tables: readonly KnownTable[];
  /** With absolute paths. */
  dataset: DatasetInput;
  /** As `loadScenario` takes them: the scale, the seed, the cache and, for tables on a cluster, the way to it. */
  options: DatasetOptions;
  progress: Progress;
  signal: AbortSignal;
}

export interface WhatIfAnswer {
  /** One for each recommendation, in order. */
  keys: KeyVerdict[];
  /** The optimiser's estimates of each query's joins, where it gave some for the whole tables. */
  joins: Map<TracedQuery, TracedQuery["engineJoins"]>;
}

/** Loads the advised layout into a database of its own, and plans the affected queries without running them. */
export type Ask = (choice: Choice) => Promise<WhatIfAnswer>;

/** Opens the data as a scenario would, with every table that the workload reads. */
async function openData(request: WhatIfRequest, folder: string, proposal?: Proposal) {
  const { queries, dataset, options, target } = request;
  const names = [...new Set(queries.flatMap(({ movement }) => movement.reads))];
  const sql = names.map((name) => `SELECT 1 FROM ${quoteIdentifier(name)}`).join(" UNION ALL ");
  const path = join(folder, "what-if.yaml");
  const where = { engine: target.engine, nodes: target.request.url ? undefined : target.request.nodes };
  const tables = new Map<string, unknown>();
  for (const table of proposal ? request.tables.filter(({ name }) => names.includes(name)) : []) {
    const { keys, files } = scenarioEntry(table, designIn(proposal ?? {}, table), where);
    for (const [file, text] of Object.entries(files)) writeWhole(join(folder, file), text);
    tables.set(table.name, keys);
  }
  await writeFile(path, stringify({ dataset, queries: { all: { sql } }, layouts: { [ADVISED]: { tables } } }));
  const loaded = await loadScenario(path, options);
  return { ...loaded, plain: loaded.scenario.layouts[0] as Layout };
}

async function plan(
  { target: { engine }, watchdog, scrub }: Loading,
  session: Session,
  select: string,
): Promise<QueryFacts> {
  const writes = whyNotReadOnly(select, { requoted: true }) ?? whyRefused(select, engine.dialect);
  if (writes) return unknownFacts(`It was not sent, as ${writes}.`);
  try {
    const sql = requote(standardSql(select, {}), engine.dialect);
    return engine.readEvidence(
      await withTimeout(PLANNING_TIMEOUT_MS, watchdog.signal, (signal) => session.explain(sql, signal)),
    );
  } catch (error) {
    if (!(error instanceof EngineFailure)) await watchdog.examine();
    watchdog.signal.throwIfAborted();
    if (error instanceof EngineFailure) throw error;
    return unknownFacts(`The engine could not plan it: ${scrub(messageOf(error))}`);
  }
}

/** `number` tells its database from those of earlier questions. */
async function answer(
  request: WhatIfRequest,
  loading: Loading,
  folder: string,
  choice: Choice,
  number: number,
): Promise<WhatIfAnswer> {
  const { target, rules, progress } = request;
  const proposal = advisedProposal(choice);
  const affected = request.queries.filter(
    ({ movement, plan }) => plan.external.length === 0 && movement.reads.some((name) => Object.hasOwn(proposal, name)),
  );
  const { plain: advised } = await openData(request, folder, proposal);
  const tables = advised.tables.filter(({ name }) => affected.some(({ movement }) => movement.reads.includes(name)));
  const layout = { ...advised, tables, settings: { [target.engine.name]: choice.settings } };

  const session = await openLayout(loading, layout, number).catch((error) => {
    if (!(error instanceof UnsupportedLayout)) throw error;
    throw new InputError(`${target.label} cannot hold the advised layout: ${error.message}`);
  });
  const loaded: Loaded = { notes: [], settings: {}, tables: null };
  await progress.step("Load the advised layout", (update) => loadLayout(loading, session, layout, loaded, update));
  const planned: PlannedQuery[] = [];
  await progress.step("Plan the affected queries", async (update) => {
    for (const query of affected) {
      update(query.pattern.name);
      planned.push({ query, facts: await plan(loading, session, query.plan.select) });
    }
  });
  await unlessAborted(session.drop(), loading.watchdog.signal);
  const circumstances = { tables: (loaded.tables ?? []).flatMap(storedTable), settings: loaded.settings, rules };
  const isWhole = circumstances.tables.every(({ name, rows }) =>
    request.tables.some((known) => known.name === name && (rows ?? 0) >= NEARLY_ALL * known.rows),
  );
  const joins = planned.map(({ query, facts }) => [query, joinEstimates(facts, circumstances.tables)] as const);
  return {
    keys: choice.recommendations.map((each) => judgeKey(each, planned, circumstances)),
    joins: new Map(joins.filter(([, estimates]) => isWhole && estimates.length > 0)),
  };
}

/** Starts the engine for the questions that `use` asks. It then stops it, and removes all that it made. */
export async function withOptimiser<T>(request: WhatIfRequest, use: (ask: Ask) => Promise<T>): Promise<T> {
  const { target, progress, signal } = request;
  await using scratch = await createWorkFolder(target.request.cacheFolder, "what-if");
  const { scenario, dataset, plain } = await openData(request, scratch.path);
  checkCapacity([plain], dataset, target);

  const names = plain.tables.map(({ name }) => name);
  const files = isOnServer(dataset)
    ? undefined
    : await progress.step("Prepare the data", (update) => dataset.materialize(names, { signal, update }));
  using database = files && (await SourceDatabase.open(files, scratch.path));
  const sources =
    files && database
      ? fileSources(database, files)
      : serverSources(target, { scenario, dataset: { ...dataset.identity, tables: [] } });

  const id = newRunId();
  const cluster = await progress.step(`Start ${target.label}`, (update) =>
    target.engine.start({ ...target.request, keep: false }, { signal, id, notice: progress.notice, progress: update }),
  );
  try {
    const watchdog = new Watchdog(cluster, signal);
    const scrub = scrubber(machineText(target.request.cacheFolder), cluster.privateText);
    const loading = { target, cluster, runId: id, sources, watchdog, scrub };
    await copySourceTables(loading, progress);
    let asked = 0;
    return await use((choice) => watchdog.during(() => answer(request, loading, scratch.path, choice, ++asked)));
  } finally {
    await cluster.stop();
  }
}
