import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Advised, advise } from "../advisor/advise.ts";
import { paybackFor } from "../advisor/choice/payback.ts";
import { adviceOf } from "../advisor/report/advice.ts";
import { terminalAdvice } from "../advisor/report/advice-document.ts";
import {
  APPLYING_STEPS,
  createAdviceFolder,
  DDL_FILE,
  RUN_FOLDER,
  SCENARIO_FILE,
  withVerification,
  writeAdvice,
  writeFiles,
} from "../advisor/report/advice-folder.ts";
import { partsOf } from "../advisor/tables/table-name.ts";
import type { KnownTable } from "../advisor/tables/tables.ts";
import { TABLE_OPTIONS } from "../advisor/trace-workload.ts";
import { adviceDdl } from "../advisor/verification/advice-ddl.ts";
import { type AdviceScenario, adviceScenario } from "../advisor/verification/advice-scenario.ts";
import { cacheFolder } from "../common/cache.ts";
import { quoteIdentifier } from "../common/duckdb.ts";
import { checkNewFolder } from "../common/output.ts";
import type { Progress } from "../common/progress.ts";
import { shellCommand } from "../common/shell.ts";
import { isAggregateState } from "../engines/ddl/columns.ts";
import type { Engine } from "../engines/engine.ts";
import { printable } from "../report/terminal.ts";
import { readWorkload } from "../workload/read-workload.ts";
import {
  clusterSize,
  defaultRules,
  engineOptions,
  namedRules,
  optimiserFor,
  wantedFor,
  whySizeIsAssumed,
} from "./advise-engine.ts";
import type { AdviseOptions } from "./advise-options.ts";
import { tableSource, usersCluster } from "./advise-source.ts";
import { type Context, EXIT, printResult } from "./context.ts";
import { DEFAULT_SEED } from "./options.ts";
import type { RunOptions } from "./plan-run.ts";
import { createProgress } from "./progress.ts";
import { datedFolder } from "./results-folder.ts";
import { performRuns } from "./run-action.ts";

const QUIET_MS = 2000;

/** The first line of output names the engine, which may depend on the logs. So a quick read is not announced. */
async function readQuietly(paths: string[], progress: Progress, signal: AbortSignal) {
  let report = (_status: string) => {};
  const reading = readWorkload(paths, { signal, update: (status) => report(status) });
  const quick = await Promise.race([reading, setTimeout(QUIET_MS, undefined, { ref: false })]);
  if (quick) return quick;
  return progress.step("Read the workload", (update) => {
    report = update;
    return reading;
  });
}

/** Tables that only DDL describes can still be measured where they are. */
function onCluster(tables: KnownTable[]) {
  const from = (table: KnownTable) =>
    partsOf({ ...table, database: table.database ?? "DATABASE" })
      .map(quoteIdentifier)
      .join(".");
  const copied = ({ declared }: KnownTable) => {
    const all = declared?.columns ?? [];
    const columns = all.flatMap(({ name, typeName }) => (isAggregateState(typeName) ? [] : name));
    return columns.length < all.length && { columns };
  };
  return { tables: Object.fromEntries(tables.map((table) => [table.name, { from: from(table), ...copied(table) }])) };
}

function scenarioFor({ choice, queries, tables }: Advised, engine: Engine, options: AdviseOptions, folder: string) {
  if (choice.recommendations.length === 0) return undefined;
  const { rivals, url, nodes } = options;
  const dataset = tables.scenarioData?.dataset ?? onCluster(tables.list);
  return adviceScenario({
    choice,
    queries,
    tables: tables.list,
    dataset,
    folder,
    engine,
    rivals,
    nodes: url ? undefined : nodes,
  });
}

function notesFor(advised: Advised, scenario: AdviceScenario | undefined, options: AdviseOptions, generated: boolean) {
  const notes = [
    generated && advised.unread.length > 0 && `The advice is for the generated retail tables. ${TABLE_OPTIONS}`,
    options.engine?.includes("=") && "The estimates follow the engine's defaults, and not the settings in --engine.",
    options.verify && !scenario && "With nothing to change, there is nothing to verify.",
    ...(scenario?.leftOut.map(({ name, reason }) => `${SCENARIO_FILE} leaves out ${name}. ${reason}`) ?? []),
  ];
  return notes.filter((note) => typeof note === "string");
}

/** A URL may hold a secret, so it stands as a placeholder. */
function measuringStep({ tables }: Advised, engine: Engine, options: AdviseOptions, folder: string): string {
  const { scale, seed = DEFAULT_SEED, data, encoding } = tables.scenarioData ?? {};
  const onServer = options.url !== undefined || !tables.scenarioData;
  const command = shellCommand([
    ...["layoutbench", "run", join(folder, SCENARIO_FILE)],
    ...(onServer ? ["--url", "URL"] : ["--engine", options.engine ?? engine.name]),
    ...(!onServer && options.nodes ? ["--nodes", String(options.nodes)] : []),
    ...(options.containers ? ["--containers"] : []),
    ...(options.image ?? []).flatMap((image) => ["--image", image]),
    ...(data === undefined ? [] : ["--data", options.data ?? data]),
    ...(encoding ? ["--encoding", encoding] : []),
    ...(scale === undefined ? [] : ["--scale", String(scale)]),
    ...(seed === DEFAULT_SEED ? [] : ["--seed", String(seed)]),
  ]);
  return tables.scenarioData
    ? `Measure the advice: repeat this command with --verify, or run: ${command}`
    : `Measure the advice on your cluster: check the tables' names in ${SCENARIO_FILE}, and run: ${command}`;
}

function runOptionsFor(context: Context, { tables }: Advised, engine: Engine, options: AdviseOptions, folder: string) {
  const { names, urls } = wantedFor(engine, options);
  const { scale = options.scale, seed = options.seed, data, encoding } = tables.scenarioData ?? {};
  const { nodes, containers, resourceGroup } = engineOptions(context, options);
  const { image, yes, rounds, timeout } = options;
  const where = { engine: names, url: urls, nodes, containers, image, resourceGroup, yes };
  return { ...where, scale, seed, data, encoding, rounds, timeout, out: join(folder, RUN_FOLDER) } satisfies RunOptions;
}

export async function adviseAction(context: Context, paths: string[], options: AdviseOptions): Promise<void> {
  const { env, signal } = context;
  const folder = options.out ?? datedFolder("advice");
  checkNewFolder(folder);
  const progress = createProgress(context);
  const named = namedRules(options);
  if (named) progress.notice(named.why);
  const early = named && (await optimiserFor(context, named.engine, options));
  const workload = await readQuietly(paths, progress, signal);
  const { engine, why } = named ?? (await defaultRules(context, options, workload.engines));
  if (!named) progress.notice(why);
  const target = early ?? (await optimiserFor(context, engine, options));

  using cluster = usersCluster(context, engine, options, progress);
  const source = tableSource(options, cluster.server);
  const reader = options.url === undefined ? undefined : (await cluster.server.open()).reader;
  const nodeCores = (await reader?.nodeCores?.(signal)) ?? [];
  const size = clusterSize(engine, options, nodeCores);
  const payback = paybackFor(workload, options.payback);
  const advised = await advise({
    workload,
    payback,
    source,
    engine,
    cluster: size,
    optimiser: typeof target === "string" ? target : { target, confirm: cluster.confirmWhatIf },
    timeLimitMs: options.timeLimit * 1000,
    cacheFolder: cacheFolder(env),
    progress,
    signal,
  });
  cluster[Symbol.dispose]();
  if (advised.check.state === "failed") context.exitCode = EXIT.failed;

  createAdviceFolder(folder);
  const scenario = scenarioFor(advised, engine, options, folder);
  const runnable = scenario !== undefined && scenario.queries.length > 0;
  const { choice, tables } = advised;
  const byRank = choice.recommendations.flatMap(({ table }) => tables.list.filter(({ name }) => name === table));
  let advice = adviceOf(advised, {
    engine: engine.name,
    whyEngine: why,
    cluster: size,
    days: workload.days.length,
    payback,
    differences: scenario?.differences ?? [],
    minEdgeBytes: options.minEdge,
    ddl: adviceDdl(choice, [...new Set([...byRank, ...tables.list])], engine),
    notes: [
      ...whySizeIsAssumed(options, nodeCores),
      ...notesFor(advised, scenario, options, source.kind === "generator"),
    ],
    nextSteps: [
      ...(runnable ? [measuringStep(advised, engine, options, folder)] : []),
      ...(scenario ? APPLYING_STEPS : []),
    ],
  });
  if (advice.ddl) writeFiles(folder, { [DDL_FILE]: advice.ddl });
  if (runnable) writeFiles(folder, { [SCENARIO_FILE]: scenario.yaml, ...scenario.files });
  await writeAdvice(folder, advice);

  try {
    if (!options.verify || !scenario) return;
    if (!runnable) throw new Error("No query of the workload can be run in a scenario, so nothing was verified.");
    progress.notice(`The advice is in ${folder}. Verifying it.`);
    const runOptions = runOptionsFor(context, advised, engine, options, folder);
    await performRuns(context, { names: [join(folder, SCENARIO_FILE)], options: runOptions }, (analysis) => {
      advice = withVerification(advice, analysis);
    });
    await writeAdvice(folder, advice);
  } finally {
    // The advice is printed even if its verification fails.
    printResult(
      context,
      options,
      { folder, ...advice },
      () => `${terminalAdvice(advice)}\nAdvice folder: ${printable(folder)}`,
    );
  }
}
