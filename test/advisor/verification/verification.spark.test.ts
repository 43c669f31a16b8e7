import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { adviceScenario } from "../../../src/advisor/verification/advice-scenario.ts";
import { compareWithRun } from "../../../src/advisor/verification/compare-with-run.ts";
import { withOptimiser } from "../../../src/advisor/verification/what-if.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { RunFolder } from "../../../src/record/run-folder.ts";
import { writeReports } from "../../../src/report/write-reports.ts";
import { runScenario } from "../../../src/run/run-scenario.ts";
import { loadScenario } from "../../../src/scenario/load-scenario.ts";
import { context, never, request } from "../../engines/spark/harness.ts";
import { tempFolder } from "../../support/folders.ts";
import { silentProgress } from "../../support/progress.ts";
import { choiceOf, dataset, options, recommend, tables, traced, whatIfRequest, writeScenario } from "./support.ts";

let cluster;
let target;

beforeAll(async () => {
  cluster = await spark.start(request(), context());
  const engine = { ...spark, start: async () => ({ ...cluster, stop: async () => {} }) };
  target = { label: "spark", engine, request: request(), settings: {}, room: await spark.check(request()) };
});
afterAll(() => cluster?.stop());

const TICKETS = "SELECT sr_ticket_number, count(*) n FROM store_returns GROUP BY 1";
const queries = [
  traced("tickets", `SELECT max(n) FROM (${TICKETS}) t`, { runs: 10 }),
  traced("scalar", `SELECT count(*) FROM reason WHERE r_reason_sk < (SELECT max(n) FROM (${TICKETS}) t)`),
  traced("reasons", "SELECT count(*) FROM store_returns JOIN reason ON sr_reason_sk = r_reason_sk"),
  traced("foreign", "SELECT no_such_function(sr_item_sk) FROM store_returns"),
];
const byTicket = recommend("store_returns", ["sr_ticket_number"], ["tickets", "scalar"]);

test("what-if tells keys that are used from one that is broadcast, cast or in an unreadable plan", async () => {
  const asked = [
    ...queries,
    traced("ranked", "SELECT rank() OVER (PARTITION BY sr_ticket_number ORDER BY sr_item_sk) FROM store_returns"),
    traced("distinct", "SELECT count(DISTINCT sr_ticket_number), sum(sr_item_sk) FROM store_returns"),
    traced(
      "merged",
      "SELECT /*+ MERGE(a) */ a.sr_item_sk FROM store_returns a JOIN store_returns b USING (sr_ticket_number)",
    ),
    traced("cast", "SELECT CAST(sr_item_sk AS STRING), count(*) FROM store_returns GROUP BY 1"),
  ];
  const [first, again] = await withOptimiser(whatIfRequest(target, asked), async (ask) => [
    await ask(choiceOf(asked, [byTicket, recommend("reason", ["r_reason_sk"], ["reasons"])])),
    await ask(
      choiceOf(asked, [
        recommend("store_returns", ["sr_item_sk"], ["cast"]),
        recommend("reason", ["r_reason_sk"], ["reasons", "absent"]),
      ]),
    ),
  ]);

  expect(first.keys).toMatchObject([
    { verdict: "used", usedBy: ["tickets", "scalar", "ranked", "distinct", "merged"] },
    { verdict: "unused", columns: ["r_reason_sk"], reason: expect.stringContaining("broadcasts reason") },
  ]);
  expect(again.keys).toMatchObject([
    { verdict: "unused", reason: expect.stringContaining("cast(sr_item_sk as string)") },
    { verdict: "unknown" },
  ]);
});

test("the scenario runs untimed, and gives shuffles and broadcasts beside the prediction", async () => {
  const choice = choiceOf(queries, [byTicket]);
  const path = writeScenario(adviceScenario({ choice, queries, tables, dataset, engine: spark }));
  const store = RunFolder.create(join(tempFolder(), "run"));
  const method = { rounds: 0, warmupRounds: 0, concurrency: null, interleaved: false, seed: 1, timeoutMs: 120_000 };
  await runScenario(
    { ...(await loadScenario(path, options)), ...options, targets: [target], method, command: [] },
    { store, progress: silentProgress, signal: never },
  );
  const proof = compareWithRun(choice, await writeReports(store));
  const [tickets, scalar, reasons] = proof.queries.map(({ measured }) => measured);

  expect(tickets.current.shuffle).toBeGreaterThan(1000);
  expect(tickets.advised).toEqual({ shuffle: 0, broadcast: 0, total: 0 });
  expect(scalar.current).toEqual(tickets.current);
  // The hash table takes a megabyte, and a scan's configuration over 30 kB.
  expect(reasons.current.broadcast).toBeGreaterThan(100);
  expect(reasons.current.broadcast).toBeLessThan(5000);
  expect(proof.total.measured.saved).toBe(11 * tickets.current.shuffle);
  expect(proof.leftOut).toEqual([{ name: "foreign", reason: expect.stringContaining("no_such_function") }]);
});
