import { describe, expect, test } from "vitest";
import { verificationWarning } from "../../../src/advisor/report/verification-section.ts";
import { adviceScenario } from "../../../src/advisor/verification/advice-scenario.ts";
import { compareWithRun } from "../../../src/advisor/verification/compare-with-run.ts";
import { withOptimiser } from "../../../src/advisor/verification/what-if.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { loadScenario } from "../../../src/scenario/load-scenario.ts";
import { fakeEngine } from "../../support/fake-engine.ts";
import {
  choiceOf,
  dataset,
  options,
  recommend,
  shuffle,
  tables,
  traced,
  whatIfRequest,
  writeScenario,
} from "./support.ts";

const byReason = recommend("reason", ["r_reason_sk"], ["q"]);
const REASONS = "SELECT r_reason_sk FROM reason";

describe("adviceScenario", () => {
  test("loads as it is, with odd names, today's layout and the rivals, and without what could not pass", async () => {
    const queries = [
      traced("a: #1/..", "SELECT nvl(r_reason_desc, ': # -'), only_the_engine_knows FROM reason, store", { runs: 7 }),
      traced("13", REASONS, { writes: true }),
      traced("dice", "SELECT rand() FROM reason"),
      traced("blank", "SELECT {{x}} FROM reason"),
      traced("two", `${REASONS}; DROP TABLE reason`),
      traced("java", "SELECT reflect('java.lang.System', 'gc') FROM reason"),
    ];
    const today = { hash: ["s_store_sk"], buckets: 2000, replicas: 3 };
    const known = tables.map((table) => (table.name === "store" ? { ...table, current: today } : table));
    const choice = choiceOf(queries, [byReason], {
      settings: { "spark.sql.cbo.enabled": true },
      alternatives: { "first-column": { store: { hash: ["s_store_id"], buckets: 3, replicas: 1 } } },
    });
    const advice = adviceScenario({ choice, queries, tables: known, dataset, engine: spark, rivals: true });
    const { scenario } = await loadScenario(writeScenario(advice), options);

    expect(advice.leftOut.map(({ name }) => name)).toEqual(["blank", "two", "java"]);
    expect(scenario.description).toMatch(/leaves out 3 .* only the SELECT .* store are cut to 1024/);
    expect(scenario.queries).toMatchObject([
      { name: "a: #1/..", sql: queries[0].plan.select, description: "7 runs in the workload." },
      { name: "13", description: expect.stringContaining("only its SELECT") },
      { name: "dice" },
    ]);
    const keyOf = ({ tables }, table) => tables.find(({ name }) => name === table).hash?.join();
    expect(scenario.layouts.map((l) => [l.name, keyOf(l, "reason"), keyOf(l, "store"), l.settings.spark])).toEqual([
      ["current", undefined, "s_store_sk", undefined],
      ["advised", "r_reason_sk", "s_store_sk", choice.settings],
      ["first-column", undefined, "s_store_id", choice.settings],
    ]);
  });

  test("describes a spiked query by the runs that counted", () => {
    const queries = [traced("q", REASONS, { runs: 5000 })];
    const choice = choiceOf([traced("q", REASONS, { runs: 30 })], []);
    const { yaml } = adviceScenario({ choice, queries, tables, dataset, engine: spark });
    expect(yaml).toContain("description: 30 runs in the workload, without its spikes.");
  });

  test("past a scenario's limit, keeps the queries that take longest", () => {
    const queries = Array.from({ length: 502 }, (_, index) => traced(`q${index}`, REASONS, { runs: index + 1 }));
    const advice = adviceScenario({ choice: choiceOf(queries, []), queries, tables, dataset, engine: spark });
    expect([advice.queries.length, advice.leftOut.map(({ name }) => name)]).toEqual([500, ["q1", "q0"]]);
  });
});

describe("whatIf", () => {
  const queries = [traced("q", REASONS), traced("unaffected", "SELECT 1 FROM store")];
  const requestFor = ({ engine }) =>
    whatIfRequest(
      {
        label: "fake",
        engine: { ...engine, bucketing: spark.bucketing },
        request: { nodes: 1, cacheFolder: options.cacheFolder, env: {} },
        room: { freeDiskBytes: null, memoryBytes: null },
      },
      queries,
    );

  test("an unreadable plan is unknown, no query is run, and one engine serves every question", async () => {
    const fake = fakeEngine();
    await withOptimiser(requestFor(fake), async (ask) => {
      await ask(choiceOf(queries, [byReason]));
      expect(await ask(choiceOf(queries, [byReason]))).toMatchObject({ keys: [{ verdict: "unknown" }] });
    });
    const once = ["load", "summary", "explain"];
    expect([fake.state.calls.map(({ kind }) => kind), fake.state.stops]).toEqual([[...once, ...once], 1]);
  });

  test("a failed load still stops the engine", async () => {
    const fake = fakeEngine({ onLoad: (source) => ({ ...source, files: [...source.files, ...source.files] }) });
    const asking = withOptimiser(requestFor(fake), (ask) => ask(choiceOf(queries, [byReason])));
    await expect(asking).rejects.toThrow("The load changed reason");
    expect(fake.state.stops).toBe(1);
  });
});

test("compareWithRun weighs by runs, and totals only what every layout measured", () => {
  const rounds = [1, 2, 3, 4, 5, 6, 7, 8];
  const timed = (ms) => ({
    medianMs: ms || null,
    series: new Map(ms ? rounds.map((round) => [round, ms + round / 1e3]) : []),
  });
  const layout = (name, figures, loaded = true) => ({
    name,
    variant: { tables: loaded ? [] : null },
    cells: Object.entries(figures).map(([query, [shuffleBytes, broadcastBytes, status = "ok"]]) => ({
      layout: name,
      query,
      status,
      facts: { shuffleBytes, broadcastBytes, gaps: [] },
      expectation: {},
      ...timed(status === "ok" && (name === "advised" ? ({ often: 5, once: 40 }[query] ?? 20) : 20)),
    })),
  });
  const layouts = [
    layout("current", { often: [500, 100], once: [2000, 0], blind: [70, 0], wrong: [9, 9] }),
    layout("advised", { often: [0, 100], once: [1000, 0], blind: [0, 0], wrong: [0, 0, "wrong-answer"] }),
    layout("rival", { often: [300, 0], once: [1000, 0], blind: [70, null], wrong: [9, 9] }),
    layout("unloaded", {}, false),
  ];
  const analysis = {
    record: { state: "complete", dataset: {}, cells: [], method: { rounds: 8 }, scenario: { layouts: [] } },
    targets: [{ target: { id: "fake" }, layouts, ranking: [] }],
  };
  const names = ["often", "once", "blind", "wrong", "absent"];
  const choice = choiceOf(
    names.map((name) => traced(name, "", { runs: name === "often" ? 10 : 1 })),
    [],
  );
  choice.forecasts[0].after.push(shuffle(5000, "write"));

  const proof = compareWithRun(JSON.parse(JSON.stringify(choice)), analysis);
  expect(proof.total).toEqual({
    queries: ["often", "once"],
    predicted: { current: 11_000, advised: 1100, saved: 9900, factor: 10 },
    measured: { current: 8000, advised: 2000, saved: 6000, factor: 4 },
    predictedOverMeasured: 1.65,
    layouts: [
      { name: "current", bytes: 8000, factor: 1, time: null },
      { name: "advised", bytes: 2000, factor: 4, time: null },
      { name: "rival", bytes: 4000, factor: 2, time: null },
    ],
  });
  expect(proof.time.layouts).toMatchObject([
    { name: "current", ms: 240, advisedOverThis: { verdict: "faster", ratio: expect.closeTo(110 / 240) } },
    { name: "advised", ms: 110, advisedOverThis: null },
    { name: "rival", ms: 240 },
  ]);
  expect(proof.state).toBe("failed");
  expect(proof.leftOut).toEqual([
    { name: "blind", reason: "Under rival, its broadcast bytes are unknown." },
    { name: "wrong", reason: "Under advised: wrong-answer." },
    { name: "absent", reason: "It is not in the run." },
  ]);
  expect(proof.shuffleOnly.queries).toEqual(["often", "once", "blind"]);
  expect(proof.notes).toEqual(["unloaded was not loaded, so it has no total."]);
});

test.each([
  ["error", "error", "the advice is not the cause"],
  ["timeout", "ok", "the advice is not the cause"],
  ["ok", "error", "Do not apply"],
  ["timeout", "error", "Do not apply"],
  ["wrong-answer", "wrong-answer", "Do not apply"],
])("a query that is %s today and %s as advised: %s", (current, advised, expected) => {
  const layouts = Object.entries({ current, advised }).map(([name, other]) => ({
    name,
    variant: { tables: [] },
    cells: Object.entries({ sound: "ok", other }).map(([query, status]) => ({
      layout: name,
      query,
      status,
      facts: { shuffleBytes: 0, broadcastBytes: 0, gaps: [] },
      expectation: {},
    })),
  }));
  const record = { state: "complete", dataset: {}, cells: [], method: { rounds: 0 } };
  const analysis = { record, targets: [{ target: { id: "fake" }, layouts, ranking: [] }] };
  const verification = compareWithRun(choiceOf([traced("sound", ""), traced("other", "")], []), analysis);
  expect(verificationWarning(verification)).toContain(expected);
});
