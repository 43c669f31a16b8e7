import { createWorkFolder } from "../cluster/work-folder.ts";
import type { Progress } from "../common/progress.ts";
import { type AnyDataset, isOnServer } from "../dataset/dataset.ts";
import { SourceDatabase } from "../dataset/source-database.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { RunRecord } from "../record/record.ts";
import type { RunStore } from "../record/run-folder.ts";
import { machineText, scrubber } from "../record/scrub.ts";
import { openEmptyTables } from "../scenario/empty-tables.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { measureTargets } from "./measure-targets.ts";
import { newRecord } from "./new-record.ts";
import { References } from "./references.ts";
import { reopen } from "./resume.ts";
import { seeThrough } from "./see-through.ts";
import { serverSources } from "./server-sources.ts";
import { fileSources } from "./sources.ts";
import type { Clock } from "./stopwatch.ts";
import { type RunContext, TargetRun } from "./target-run.ts";

export interface RunPlan {
  scenario: Scenario;
  dataset: AnyDataset;
  targets: Target[];
  /** From estimates, so they are shown and not stored. */
  warnings: string[];
  method: RunRecord["method"];
  command: string[];
  cacheFolder: string;
}

export interface RunSurroundings {
  store: RunStore;
  progress: Progress;
  signal: AbortSignal;
  now?: Clock;
  /** The record of a run to continue. */
  earlier?: RunRecord;
}

async function measureAll({ dataset, scenario, targets, cacheFolder }: RunPlan, run: RunContext): Promise<void> {
  const { record, store, progress, signal } = run;
  const targetRuns = targets.map((target) => new TargetRun(target, run)).filter((target) => !target.record.done);
  store.save(record);
  if (isOnServer(dataset)) {
    // Without rows, DuckDB still tells an answer's types and order.
    using duck = await openEmptyTables(dataset.tables);
    const [target] = targets as [Target];
    return await measureTargets(
      targetRuns,
      serverSources(target.engine, record),
      new References(record, duck, store),
      run,
    );
  }

  const names = [...new Set(scenario.queries.flatMap(({ tables }) => tables))];
  const tables = await progress.step("Prepare the data", (update) => dataset.materialize(names, { signal, update }));
  record.dataset.tables = [...tables].map(([name, { rows, bytes }]) => ({ name, rows, bytes }));

  const scratch = await createWorkFolder(cacheFolder, "sources");
  await using _removal = { [Symbol.asyncDispose]: scratch.remove };
  using database = await SourceDatabase.open(tables, scratch.path);
  const references = new References(record, database.duck, store);
  await progress.step("Compute reference answers", async (update) => {
    for (const query of scenario.queries) {
      update(query.name);
      await references.compute(query, signal, scrubber(machineText(cacheFolder)));
    }
  });

  const sources = fileSources(database, tables);
  const batches = record.method.interleaved ? [targetRuns] : targetRuns.map((target) => [target]);
  for (const batch of batches) await measureTargets(batch, sources, references, run);
}

/**
 * The measuring method from end to end. However it ends, the engines are stopped and the record is saved;
 * an error that ended the whole run comes back beside the record.
 */
export async function runScenario(
  plan: RunPlan,
  { now, earlier, ...surroundings }: RunSurroundings,
): Promise<{ record: RunRecord; error?: unknown }> {
  const { scenario, method, command } = plan;
  const { store, signal } = surroundings;
  const record = earlier
    ? reopen(earlier, method)
    : newRecord({ command, scenario, method, dataset: { ...plan.dataset.identity, tables: [] } });
  const timing = { method: record.method, now, save: () => store.save(record) };
  return await seeThrough(record, { store, signal, cacheFolder: plan.cacheFolder }, () =>
    measureAll(plan, { ...surroundings, record, timing }),
  );
}
