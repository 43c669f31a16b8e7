import { join } from "node:path";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import { writeReports } from "../../src/report/write-reports.ts";
import { runScenario } from "../../src/run/run-scenario.ts";
import { loadScenario } from "../../src/scenario/load-scenario.ts";
import { testCache } from "./cli.ts";
import { tempFolder } from "./folders.ts";
import { silentProgress } from "./progress.ts";

function kindOf(sql, layout) {
  if (layout === "small") return "fixed-cost";
  if (sql === "SELECT 1") return "floor";
  return sql.includes(" AS c0") ? "summary" : "query";
}

/**
 * An engine on a fake clock. DuckDB holds its rows; `onQuery` may change an answer, throw, hang or set the time taken.
 * A layout is known by its `threads` setting, which `fakeScenario` numbers from 1.
 */
export function fakeEngine({
  onQuery = () => {},
  onFewRows = () => {},
  onLoad = (source) => source,
  onIdle = undefined,
  defaults = {},
  version = undefined,
} = {}) {
  const state = { time: 0, calls: [], stops: 0, death: new AbortController() };
  const engine = {
    ...duckdb,
    async start(request, context) {
      const cluster = await duckdb.start(request, context);
      return {
        ...cluster,
        version: version ?? cluster.version,
        failure: state.death.signal,
        async open(design, signal) {
          const session = await cluster.open(design, signal);
          const layout = /(warm|small)$/.exec(design.database)?.[1] ?? "abcdefgh"[design.settings.threads - 1];
          const [query, load, probe] = [session.query, session.load, session.probe].map((method) =>
            method.bind(session),
          );
          session.load = (table, source, signal) => {
            state.calls.push({ kind: "load", layout });
            return load(table, onLoad(source, layout), signal);
          };
          // A probe asks for its own plan, which is no call of the run's.
          let probing = false;
          session.probe = (sql, signal) => {
            state.calls.push({ kind: "probe", layout });
            probing = true;
            return probe(sql, signal).finally(() => (probing = false));
          };
          const explain = session.explain.bind(session);
          session.explain = (sql, signal) => {
            if (!probing) state.calls.push({ kind: "explain", layout });
            return explain(sql, signal);
          };
          const watched = (query) => async (sql, signal) => {
            const kind = kindOf(sql, layout);
            const call = {
              kind,
              layout,
              sql,
              signal,
              ms: ["floor", "fixed-cost"].includes(kind) ? 20 : 100,
              rows: await query(sql, signal),
            };
            state.calls.push(call);
            if (kind === "query") await onQuery(call, state);
            if (kind === "fixed-cost") onFewRows(call);
            state.time += call.ms;
            return call.rows;
          };
          const addClient = session.addClient.bind(session);
          session.query = watched(query);
          session.addClient = async () => ({ query: watched((await addClient()).query) });
          session.defaults = defaults;
          session.idle = onIdle;
          return session;
        },
        async stop() {
          state.stops++;
          await cluster.stop();
        },
      };
    },
  };
  return { engine, state };
}

export const REASONS = "SELECT r_reason_sk, r_reason_id FROM reason ORDER BY r_reason_sk";

export function fakeScenario(layouts = 3, queries = { q: { sql: REASONS } }) {
  const entries = [..."abcdefgh".slice(0, layouts)].map((name, index) => [
    name,
    { settings: { duckdb: { threads: index + 1 } } },
  ]);
  return { queries, layouts: Object.fromEntries(entries) };
}

export async function runOnFake(
  fakes,
  definition,
  {
    rounds = 12,
    concurrency = null,
    interleaved = false,
    resume = undefined,
    timeoutMs = 10_000,
    linkBitsPerSecond = undefined,
    signal = new AbortController().signal,
  } = {},
) {
  const folder = tempFolder({ "fake.yaml": JSON.stringify(definition) });
  const loaded = await loadScenario(join(folder, "fake.yaml"), { scale: 0.01, seed: 1, cacheFolder: testCache });
  const store = resume ? RunFolder.open(resume) : RunFolder.create(join(folder, "run"));
  const request = { nodes: 1, cacheFolder: testCache, env: {} };
  const targets = [fakes]
    .flat()
    .map(({ engine }, index) => ({ label: `fake${index}`, engine, request, settings: {}, room: { memoryBytes: 1 } }));
  const { record } = await runScenario(
    {
      ...loaded,
      targets,
      method: { rounds, warmupRounds: rounds && 3, concurrency, interleaved, seed: 1, timeoutMs, linkBitsPerSecond },
      command: [],
      cacheFolder: testCache,
    },
    {
      store,
      progress: silentProgress,
      earlier: resume && store.readRecord(),
      signal,
      now: () => [fakes].flat().reduce((time, { state }) => time + state.time, 0),
    },
  );
  return { record, folder: store.path, analysis: await writeReports(store) };
}
