import { openScratchDatabase } from "../cluster/work-folder.ts";
import { formatCount, plural } from "../common/format.ts";
import { databaseName } from "../engines/database-name.ts";
import type { ServerSet } from "../engines/row-servers/server-set.ts";
import type { ExtractionRecord, ServerRecord } from "../record/extraction.ts";
import { ManagedEngine } from "../run/managed-engine.ts";
import { checkOnce, type Trial, timeRounds } from "../run/rounds.ts";
import { type RunContext, type RunEnvironment, runAndRecord } from "../run/run-and-record.ts";
import { serverLimitSeconds, timeOnce } from "../run/stopwatch.ts";
import { loadSource, schemaStatements } from "./data/load.ts";
import { generateSource, type Source } from "./data/source.ts";
import { fetchTrial, type TrialContext } from "./fetch-trial.ts";
import { type ExtractionPlan, newExtraction, type Server } from "./plan.ts";
import { Connections } from "./strategies/connections.ts";

interface Run extends RunContext<ExtractionRecord> {
  plan: ExtractionPlan;
}

/** Checks every strategy on every group once, and then times those that were right. */
async function measureFetches(target: ServerRecord, source: Source, context: TrialContext, run: Run): Promise<void> {
  const { plan, record, progress, timing } = run;
  const trialsOf = ({ name }: { name: string }): Trial[] =>
    record.cells
      .filter((cell) => cell.target === target.id && cell.task === name)
      .flatMap((cell) => {
        const strategy = plan.strategies.find((each) => each.name === cell.variant);
        const group = source.groups.find((each) => each.name === name);
        return strategy && group ? fetchTrial(cell, strategy, group, context) : [];
      });

  await progress.step("Check answers", (update) => checkOnce(record.tasks.flatMap(trialsOf), timing, update));
  if (record.method.rounds === 0) return;
  await progress.step(`Time ${plural(record.method.rounds, "round")}`, async (update) => {
    await timeRounds(record.tasks.filter(({ timed }) => timed).map(trialsOf), timing, update);
    context.watchdog.signal.throwIfAborted();
  });
}

/** One server from its start to its stop. Its failure is recorded, and what it has measured stays. */
async function measureServer({ engine, request }: Server, target: ServerRecord, source: Source, run: Run) {
  const { plan, progress, timing } = run;
  const managed = new ManagedEngine<ServerSet>(target, run);
  try {
    const started = await managed.start((context) => engine.start(request, context));
    const { watchdog, signal, scrub } = managed;
    const { product, version, topology, notes, coordinator: server } = started;
    Object.assign(target, { product, version, topology, notes: notes.map(scrub) });
    for (const [name, value] of await server.ask(server.protocol.sql.settings, signal)) {
      target.serverSettings[String(name)] = scrub(value ?? "");
    }

    const database = databaseName(managed.id, 1);
    await server.createDatabase(database, signal);
    const load = await progress.step("Load and index both copies", (update) =>
      watchdog.during(async () => {
        using connection = await server.connect(database, signal);
        return await timeOnce(() => loadSource(source, connection, engine, signal, update), timing.now);
      }),
    );
    target.loadMs = load.ms;
    timing.save();
    // The generated rows take memory that the server's cache can use.
    if (target === run.record.targets.at(-1)) source.duck[Symbol.dispose]();

    const { workers, ...sizes } = plan.tuning;
    const connect = async (until: AbortSignal) => {
      const connection = await server.connect(database, until);
      await connection.limitQueries(serverLimitSeconds(timing.method.timeoutMs), until);
      return connection;
    };
    using connections = new Connections(connect, workers);
    await connections.openAll(signal);
    const context = { ...sizes, connections, superSellers: source.superSellers, watchdog, scrub };
    await measureFetches(target, source, context, run);
    target.done = true;
  } catch (error) {
    managed.fail(error);
  } finally {
    await managed.stop();
  }
  timing.save();
}

async function measureAll(run: Run): Promise<void> {
  const { plan, record, store, progress, signal } = run;
  const servers = plan.servers.map((server, index) => ({ server, target: record.targets[index] as ServerRecord }));
  for (const { server, target } of servers) {
    store.write(target.ddl, `${schemaStatements(server.engine).join(";\n")};\n`);
  }
  store.save(record);

  await using scratch = await openScratchDatabase(plan.cacheFolder, "extract");
  const source = await progress.step(`Generate ${formatCount(plan.spec.rows)} enrolments`, () =>
    generateSource(scratch.duck, plan.spec, signal),
  );
  const { superSellers, shardKeys, groups } = source;
  Object.assign(record.data, { superSellers, shardKeys });
  for (const task of record.tasks) task.rows = groups.find(({ name }) => name === task.name)?.rows ?? null;
  store.save(record);

  // In turn: each server's cache and the client's cores are its own.
  for (const { server, target } of servers) await measureServer(server, target, source, run);
}

/** However it ends, the servers are stopped and the record is saved. */
export function runExtraction(
  plan: ExtractionPlan,
  environment: RunEnvironment,
): Promise<{ record: ExtractionRecord; error?: unknown }> {
  return runAndRecord(newExtraction(plan), environment, plan.cacheFolder, (run) => measureAll({ ...run, plan }));
}
