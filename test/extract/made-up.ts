import { vi } from "vitest";
import { dbms as mariadb } from "../../src/engines/mariadb/dbms.ts";
import { ChecksumSink } from "../../src/extract/data/checksum.ts";
import { GROUPS } from "../../src/extract/data/groups.ts";
import { pickGroups, pickStrategies } from "../../src/extract/plan.ts";
import { writeExtractionReports } from "../../src/extract/report/write.ts";
import { runExtraction } from "../../src/extract/run-extraction.ts";
import { RunFolder } from "../../src/record/run-folder.ts";
import { tempFolder } from "../support/folders.ts";
import { silentProgress } from "../support/progress.ts";

const ROWS = Array.from({ length: 100 }, (_, id) => [String(id)]);

function madeUpSource(duck) {
  const sink = new ChecksumSink();
  sink.add(ROWS);
  const groups = GROUPS.map(({ name }) => ({ name, rows: 100, expected: { item: sink.tally, custom: sink.tally } }));
  const shardKeys = [
    { key: "seller", rowsPerTable: [1500, 500], tablesTouched: { seller: 1 }, meanTablesTouched: { seller: 1 } },
  ];
  return { duck, groups, shardKeys, superSellers: [{ id: "6", rows: 700 }] };
}

vi.mock("../../src/extract/data/source.ts", () => ({ generateSource: async (duck) => madeUpSource(duck) }));
vi.mock("../../src/extract/data/load.ts", async (original) => ({ ...(await original()), loadSource: async () => {} }));

const MS = { "full-scan": 400, horizontal: 500, vertical: 800, "dimension-reduction": 200, "plain-select": 100 };

/**
 * A whole run on a pretended server and clock. `fetch` is told of each call, and may give other `rows` or `ms`; call 1
 * is the check, and call 2 the first round.
 */
export async function madeUpRun({ fetch = () => {}, rounds = 10, groups = ["promotion", "seller"], ...more } = {}) {
  const [interrupt, death] = [new AbortController(), new AbortController()];
  const server = { stopped: 0, reachable: true, kill: (error) => death.abort(error), connections: [] };
  async function connect() {
    if (!server.reachable) throw new Error("db.internal refused the connection.");
    server.connections.push({ closed: false, close() {}, async limitQueries() {}, [Symbol.dispose]() {} });
    return server.connections.at(-1);
  }
  const start = async () => ({
    product: "MariaDB",
    version: "1.0",
    topology: "one pretended server",
    notes: more.notes ?? [],
    privateText: new Map([["db.internal", "<host>"]]),
    failure: death.signal,
    coordinator: { connect, protocol: { sql: {} }, ask: async () => [], async createDatabase() {} },
    stop: async () => server.stopped++,
  });

  let clock = 0;
  const calls = {};
  const strategies = pickStrategies().map((strategy) => ({
    ...strategy,
    async fetch({ name: group }, sink, { signal }) {
      const key = `${strategy.name} ${group}`;
      calls[key] = (calls[key] ?? 0) + 1;
      const call = { strategy: strategy.name, group, call: calls[key], rows: ROWS, ms: MS[strategy.name] };
      const { rows, ms } = { ...call, ...(await fetch({ ...call, server, interrupt, signal })) };
      signal.throwIfAborted();
      sink.add(rows);
      clock += ms * (1 + call.call / 1000);
      const slowestStatementMs = call.call === 1 ? 999 : 7;
      return { statements: 12, tasks: 5, emptyTasks: 2, largestTaskRows: 60, slowestStatementMs, retries: 0 };
    },
  }));

  const store = RunFolder.create(tempFolder());
  const engine = { ...mariadb, start };
  const { record } = await runExtraction(
    {
      spec: { rows: more.rows ?? 2000, seed: 1 },
      tuning: { workers: 1, batchSize: 10, taskSize: 10 },
      strategies,
      groups: pickGroups().filter(({ name }) => [...groups, "huge-ids"].includes(name)),
      servers: [{ label: "mariadb", engine, request: {}, room: { memoryBytes: null } }],
      method: {
        rounds,
        warmupRounds: 0,
        concurrency: null,
        interleaved: false,
        seed: 1,
        timeoutMs: more.timeoutMs ?? 9e4,
      },
      command: ["extract", "--rows", "2000"],
      cacheFolder: tempFolder(),
    },
    { store, progress: silentProgress, signal: interrupt.signal, now: () => clock },
  );
  return { record, server, folder: store.path, analysis: await writeExtractionReports(store, store.readAnyRecord()) };
}
