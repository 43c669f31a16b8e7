import { join } from "node:path";
import { createWorkFolder } from "../cluster/work-folder.ts";
import { messageOf } from "../common/errors.ts";
import { formatCount, plural } from "../common/format.ts";
import { databaseName, newRunId } from "../engines/database-name.ts";
import type { RowServer } from "../engines/row-store.ts";
import type { ExtractionRecord, ServerRecord } from "../record/extraction.ts";
import { machineText, scrubber } from "../record/scrub.ts";
import { attempt, type Timing, type Trial, timeRounds } from "../run/rounds.ts";
import type { RunSurroundings } from "../run/run-scenario.ts";
import { seeThrough } from "../run/see-through.ts";
import { timeOnce } from "../run/stopwatch.ts";
import { Watchdog } from "../run/watchdog.ts";
import { type DataFacts, generateSource, loadSource, type Source, schemaStatements } from "./data/index.ts";
import { type Bench, fetchTrial } from "./fetch-trial.ts";
import { type ExtractionPlan, newExtraction, type Server } from "./plan.ts";
import { Connections } from "./strategies/index.ts";

interface Run extends Omit<RunSurroundings, "earlier"> {
  plan: ExtractionPlan;
  record: ExtractionRecord;
  timing: Timing;
}

/** Checks every strategy on every group once, and then times those that were right. */
async function measureFetches(target: ServerRecord, facts: DataFacts, bench: Bench, run: Run): Promise<void> {
  const { plan, record, progress, timing } = run;
  const trialsOf = ({ name }: { name: string }): Trial[] =>
    record.cells
      .filter((cell) => cell.target === target.id && cell.task === name)
      .flatMap((cell) => {
        const strategy = plan.strategies.find((each) => each.name === cell.variant);
        const group = facts.groups.find((each) => each.name === name);
        return strategy && group ? fetchTrial(cell, strategy, group, bench) : [];
      });

  await progress.step("Check answers", async (update) => {
    for (const trial of record.tasks.flatMap(trialsOf)) {
      update(`${trial.cell.variant}: ${trial.cell.task}`);
      if ((await attempt(trial, timing)) !== undefined) trial.cell.status = "ok";
      timing.save();
      bench.signal.throwIfAborted();
    }
  });
  if (record.method.rounds === 0) return;
  await progress.step(`Time ${plural(record.method.rounds, "round")}`, async (update) => {
    await timeRounds(record.tasks.filter(({ timed }) => timed).map(trialsOf), timing, update);
    bench.signal.throwIfAborted();
  });
}

/** One server from its start to its stop. Its failure is recorded, and what it has measured stays. */
async function measureServer({ engine, request }: Server, target: ServerRecord, source: Source, run: Run) {
  const { plan, progress, timing } = run;
  const id = newRunId();
  let server: RowServer | undefined;
  const scrub = (text: string) => scrubber(machineText(plan.cacheFolder), server?.privateText ?? new Map())(text);
  try {
    server = await progress.step(`Start ${target.id}`, (update) =>
      engine.start(request, { signal: run.signal, id, progress: update, notice: progress.notice }),
    );
    const watchdog = new Watchdog(server, run.signal, timing.method.timeoutMs);
    const { signal } = watchdog;
    target.product = server.product;
    target.version = server.version;
    target.topology = server.topology;
    target.notes = server.notes.map(scrub);
    for (const [name, value] of Object.entries(server.settings)) target.serverSettings[name] = scrub(value);

    const database = await server.open(databaseName(id, 1), signal);
    const load = await progress.step("Load and index both copies", (update) =>
      watchdog.during(() => timeOnce(() => loadSource(source, database, engine.dialect, signal, update), timing.now)),
    );
    target.loadMs = load.ms;
    timing.save();
    const { facts } = source;
    // The generated rows take memory that the server's cache can use.
    if (target === run.record.targets.at(-1)) source[Symbol.dispose]();

    const { workers, ...sizes } = plan.tuning;
    using connections = await Connections.open(database, workers, signal);
    const lose = (cause: unknown) => watchdog.lose(cause);
    const examine = () => watchdog.examine();
    const bench = { ...sizes, connections, superSellers: facts.superSellers, signal, scrub, lose, examine };
    await measureFetches(target, facts, bench, run);
    target.done = true;
  } catch (error) {
    run.signal.throwIfAborted();
    target.failure = scrub(messageOf(server?.failure.reason ?? error));
  } finally {
    await server?.stop();
    for (const line of server?.kept ?? []) progress.notice(line);
  }
  timing.save();
}

async function measureAll(run: Run): Promise<void> {
  const { plan, record, store, progress, signal } = run;
  const servers = plan.servers.map((server, index) => ({ server, target: record.targets[index] as ServerRecord }));
  for (const { server, target } of servers) {
    store.write(target.ddl, `${schemaStatements(server.engine.dialect).join(";\n")};\n`);
  }
  store.save(record);

  const scratch = await createWorkFolder(plan.cacheFolder, "extract");
  await using _scratch = { [Symbol.asyncDispose]: scratch.remove };
  const generated = await progress.step(`Generate ${formatCount(plan.spec.rows)} enrolments`, () =>
    generateSource(plan.spec, signal, join(scratch.path, "spill")),
  );
  let open = true;
  using source: Source = {
    ...generated,
    [Symbol.dispose]() {
      if (open) generated[Symbol.dispose]();
      open = false;
    },
  };
  const { superSellers, shardKeys, groups } = source.facts;
  Object.assign(record.data, { superSellers, shardKeys });
  for (const task of record.tasks) task.rows = groups.find(({ name }) => name === task.name)?.rows ?? null;
  store.save(record);

  // In turn: each server's cache and the client's cores are its own.
  for (const { server, target } of servers) await measureServer(server, target, source, run);
}

/** However it ends, the servers are stopped and the record is saved. */
export function runExtraction(
  plan: ExtractionPlan,
  surroundings: Omit<RunSurroundings, "earlier">,
): Promise<{ record: ExtractionRecord; error?: unknown }> {
  const { store, signal, now } = surroundings;
  const record = newExtraction(plan);
  const timing = { method: record.method, now, save: () => store.save(record) };
  return seeThrough(record, { store, signal, cacheFolder: plan.cacheFolder }, () =>
    measureAll({ ...surroundings, plan, record, timing }),
  );
}
