import { createWorkFolder } from "../cluster/work-folder.ts";
import { plural } from "../common/format.ts";
import { unique } from "../common/lists.ts";
import { scrubber } from "../common/scrub.ts";
import { isOnServer } from "../dataset/dataset.ts";
import { SourceDatabase } from "../dataset/source-database.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { TimedCell } from "../record/measurement.ts";
import type { RunRecord } from "../record/record.ts";
import { openEmptyTables } from "../scenario/empty-tables.ts";
import { keyColumns } from "../scenario/parameters.ts";
import { type ConcurrentClients, measureUnderLoad } from "./concurrency.ts";
import { newRecord } from "./new-record.ts";
import { findKeysAsWritten } from "./null-order.ts";
import { References } from "./references.ts";
import { reopen } from "./resume.ts";
import { timeRounds } from "./rounds.ts";
import { type RunContext, type RunEnvironment, runAndRecord } from "./run-and-record.ts";
import type { RunPlan } from "./run-plan.ts";
import { serverSources } from "./server-sources.ts";
import { fileSources, type Sources } from "./sources.ts";
import { TargetRun } from "./target-run.ts";

/**
 * Called when all engines have finished their rounds. It may turn `record` into that of another link rate, from
 * `loaded`, its state when the load ended. It returns true if it did, and the rounds are then taken again.
 */
export type NextRate = (record: RunRecord, loaded: RunRecord) => boolean;

/**
 * The measuring method from end to end, or from where `earlier` stopped. However it ends, the engines are stopped and
 * the record is saved.
 */
export async function runScenario(
  plan: RunPlan,
  { earlier, nextRate, ...environment }: RunEnvironment & { earlier?: RunRecord; nextRate?: NextRate },
): Promise<{ record: RunRecord; error?: unknown }> {
  const { scenario, method, command } = plan;
  const record = earlier
    ? reopen(earlier, method)
    : newRecord({ command, scenario, method, dataset: { ...plan.dataset.identity, tables: [] } });
  return await runAndRecord(record, environment, plan.cacheFolder, (run) => measureAll(plan, run, nextRate));
}

/** Prepares the data and the reference answers, then measures the engines, together or in turn. */
async function measureAll(plan: RunPlan, run: RunContext<RunRecord>, nextRate?: NextRate): Promise<void> {
  const { dataset, scenario, targets, cacheFolder } = plan;
  const { record, store, progress, signal } = run;
  const targetRuns = targets.map((target) => new TargetRun(target, run)).filter((target) => !target.record.done);
  store.save(record);
  if (isOnServer(dataset)) {
    // Without rows, DuckDB still tells an answer's types and order.
    using duck = await openEmptyTables(dataset.tables);
    const [target] = targets as [Target];
    const sources = serverSources(target, record, record.startedAt);
    return await measureTargets(targetRuns, sources, new References(record, duck, store, signal), run);
  }

  await using scratch = await createWorkFolder(cacheFolder, "sources");
  const keyTables = scenario.queries.flatMap(keyColumns).map(({ table }) => table);
  const names = unique([...scenario.queries.flatMap(({ tables }) => tables), ...keyTables]);
  const tables = await progress.step("Prepare the data", (update) =>
    dataset.materialize(names, { signal, update }, scratch.path),
  );
  record.dataset.tables = [...tables].map(([name, { rows, bytes }]) => ({ name, rows, bytes }));

  using database = await SourceDatabase.open(tables, scratch.path);
  const references = new References(record, database.duck, store, signal);
  await progress.step("Compute reference answers", async (update) => {
    for (const query of scenario.queries) {
      update(query.name);
      await references.compute(query, scrubber(run.privateText));
    }
    const engines = targets.map(({ engine }) => engine);
    await findKeysAsWritten(record, engines, database, references.draws, signal);
  });

  const sources = fileSources(database, tables, record.startedAt);
  const batches = record.method.interleaved ? [targetRuns] : targetRuns.map((target) => [target]);
  // Engines that run in turn are never all loaded at once.
  const next = batches.length === 1 ? nextRate : undefined;
  for (const batch of batches) await measureTargets(batch, sources, references, run, next);
}

/** Takes engines that are up together through the method. One that fails drops out, and the others go on. */
async function measureTargets(
  targets: TargetRun[],
  sources: Sources,
  references: References,
  { record, progress, timing, control }: RunContext<RunRecord>,
  nextRate?: NextRate,
): Promise<void> {
  const { rounds, concurrency } = record.method;
  const live = new Set(targets);
  const onEach = async (work: (target: TargetRun) => unknown) => {
    for (const target of live) {
      try {
        await work(target);
        target.managed.signal.throwIfAborted();
      } catch (error) {
        target.managed.fail(error);
        live.delete(target);
        await target.managed.stop();
      }
    }
  };
  const dropFailedEngines = () => onEach(() => {});
  const byTask = <T extends { cell: TimedCell }>(items: T[]) =>
    record.tasks.map(({ name }) => items.filter(({ cell }) => cell.task === name));

  async function measureLoaded(): Promise<void> {
    await onEach((target) => target.limitLinks());
    if (live.size === 0) return;
    if (rounds > 0)
      await progress.step(`Time ${plural(rounds, "round")}`, async (update) => {
        const records = [...live].map((target) => target.record);
        const timeControl = async (round: number) => control?.time(round, records);
        await timeRounds(byTask([...live].flatMap((target) => target.trials(references))), timing, update, timeControl);
        await dropFailedEngines();
      });
    await onEach((target) => progress.step("Collect plans and profiles", (update) => target.probe(update)));
    if (concurrency && live.size > 0) {
      await progress.step(`Measure under ${plural(concurrency, "client")}`, async (update) => {
        const groups: ConcurrentClients[] = [];
        await onEach(async (target) => groups.push(...(await target.concurrentClients(references, concurrency))));
        await measureUnderLoad(byTask(groups), timing, update);
      });
    }
    await onEach((target) => target.liftLinks());
    for (const target of live) target.record.done = true;
    timing.save();
  }

  try {
    await onEach((target) => target.prepare(sources, references));
    const loaded = structuredClone(record);
    do await measureLoaded();
    while (live.size === record.targets.length && nextRate?.(record, loaded));
    await onEach((target) => target.dropSmallBaseline());
  } finally {
    // All are stopped before a failure to stop one is raised.
    const stops = [...live].map((target) => target.managed.stop());
    await Promise.allSettled(stops);
    await Promise.all(stops);
  }
}
