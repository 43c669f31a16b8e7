import { createWorkFolder } from "../cluster/work-folder.ts";
import { scrubber } from "../common/scrub.ts";
import { isOnServer } from "../dataset/dataset.ts";
import { SourceDatabase } from "../dataset/source-database.ts";
import type { Target } from "../engines/choose-engine.ts";
import type { RunRecord } from "../record/record.ts";
import { openEmptyTables } from "../scenario/empty-tables.ts";
import { measureTargets } from "./measure-targets.ts";
import { newRecord } from "./new-record.ts";
import { findKeysAsWritten } from "./null-order.ts";
import { References } from "./references.ts";
import { reopen } from "./resume.ts";
import { type RunContext, type RunEnvironment, runAndRecord } from "./run-and-record.ts";
import type { RunPlan } from "./run-plan.ts";
import { serverSources } from "./server-sources.ts";
import { fileSources } from "./sources.ts";
import { TargetRun } from "./target-run.ts";

async function measureAll(plan: RunPlan, run: RunContext<RunRecord>): Promise<void> {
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

  const names = [...new Set(scenario.queries.flatMap(({ tables }) => tables))];
  const tables = await progress.step("Prepare the data", (update) => dataset.materialize(names, { signal, update }));
  record.dataset.tables = [...tables].map(([name, { rows, bytes }]) => ({ name, rows, bytes }));

  const scratch = await createWorkFolder(cacheFolder, "sources");
  await using _removal = { [Symbol.asyncDispose]: scratch.remove };
  using database = await SourceDatabase.open(tables, scratch.path);
  const references = new References(record, database.duck, store, signal);
  await progress.step("Compute reference answers", async (update) => {
    for (const query of scenario.queries) {
      update(query.name);
      await references.compute(query, scrubber(run.privateText));
    }
    const engines = targets.map(({ engine }) => engine);
    await findKeysAsWritten(record, engines, database, signal);
  });

  const sources = fileSources(database, tables, record.startedAt);
  const batches = record.method.interleaved ? [targetRuns] : targetRuns.map((target) => [target]);
  for (const batch of batches) await measureTargets(batch, sources, references, run);
}

/**
 * The measuring method from end to end, or from where `earlier` stopped. However it ends, the engines are stopped and
 * the record is saved.
 */
export async function runScenario(
  plan: RunPlan,
  { earlier, ...environment }: RunEnvironment & { earlier?: RunRecord },
): Promise<{ record: RunRecord; error?: unknown }> {
  const { scenario, method, command } = plan;
  const record = earlier
    ? reopen(earlier, method)
    : newRecord({ command, scenario, method, dataset: { ...plan.dataset.identity, tables: [] } });
  return await runAndRecord(record, environment, plan.cacheFolder, (run) => measureAll(plan, run));
}
