import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cellsOf, runSucceeded } from "../../src/analysis/analyse-run.ts";
import { EngineFailure } from "../../src/common/errors.ts";
import { conclusion } from "../../src/report/conclusion.ts";
import { terminalReport } from "../../src/report/run/run-document.ts";
import { schedule } from "../../src/run/schedule.ts";
import { readRecord, readResults, testCache } from "../support/cli.ts";
import { fakeEngine, fakeScenario, REASONS, runOnFake } from "../support/fake-engine.ts";

const statuses = (analysis) => cellsOf(analysis.targets[0]).map(({ status }) => status);
const queryCalls = (state) => state.calls.filter(({ kind }) => kind === "query");

test("the engine sees exactly the scheduled calls, and a sample is the time of its call alone", async () => {
  const fake = fakeEngine({ onQuery: (call) => Object.assign(call, { ms: { a: 100, b: 50, c: 200 }[call.layout] }) });
  const { record, analysis } = await runOnFake(fake, fakeScenario());
  const layouts = ["a", "b", "c"];
  expect(fake.state.calls.map(({ kind, layout }) => `${kind} ${layout}`)).toEqual([
    "load warm",
    ...layouts.flatMap((layout) => [`load ${layout}`, `summary ${layout}`]),
    "load small",
    ...[layouts, ...schedule(layouts, 3, ~1), ...schedule(layouts, 12, 1)].flat().map((layout) => `query ${layout}`),
    ...layouts.map((layout) => `probe ${layout}`),
    ...Array(5).fill("floor a"),
    ...Array(3).fill("fixed-cost small"),
  ]);
  expect(record.cells[1].samples).toEqual(Array.from({ length: 12 }, (_, index) => ({ round: index + 1, ms: 50 })));
  expect(conclusion(analysis.targets[0]).join(" ")).toMatch(
    /^b is fastest\. b takes 0\.50× the time of a \(95% interval 0\.50–0\.50\)\. It loads in/,
  );
  expect(runSucceeded(analysis)).toBe(true);
  expect(fake.state.stops).toBe(1);
});

test("a layout that drops one row is wrong-answer and unranked, however fast it is", async () => {
  const fake = fakeEngine({
    onQuery: (call) => call.layout === "b" && Object.assign(call, { ms: 1, rows: call.rows.toSpliced(1, 1) }),
  });
  const { analysis, folder } = await runOnFake(fake, fakeScenario());
  expect(statuses(analysis)).toEqual(["ok", "wrong-answer", "ok"]);
  expect(analysis.targets[0].ranking.map(({ name }) => name)).toEqual(["a", "c"]);
  expect(readResults(folder)[1]).toMatchObject({
    median_ms: "",
    verdict: "",
    reason: expect.stringMatching(/Row 2 is \(3, .*not \(2, /),
  });
  expect(runSucceeded(analysis)).toBe(false);
});

test("all layouts can be wrong together, and one wrong answer among the timed ones is enough", async () => {
  const all = await runOnFake(fakeEngine({ onQuery: (call) => call.rows.pop() }), fakeScenario(2));
  expect(statuses(all.analysis)).toEqual(["wrong-answer", "wrong-answer"]);
  expect(terminalReport(all.analysis)).toContain("q: No layout gave the right answer");
  const late = await runOnFake(
    fakeEngine({ onQuery: (call, state) => queryCalls(state).length === 20 && call.rows.pop() }),
    fakeScenario(2),
  );
  expect(statuses(late.analysis).sort()).toEqual(["ok", "wrong-answer"]);
  expect(terminalReport(late.analysis)).not.toContain("No layout gave");
});

test("a load that doubles rows is caught before any timing", async () => {
  const fake = fakeEngine({
    onLoad: (source, layout) => (layout === "b" ? { ...source, files: [...source.files, ...source.files] } : source),
  });
  const { record } = await runOnFake(fake, fakeScenario(2));
  expect(record.cells[1]).toMatchObject({
    status: "wrong-answer",
    samples: [],
    reason: expect.stringContaining("The load changed reason: the row count is"),
  });
});

test("a failed and a hanging query mark their own cells, and the rest goes on", async () => {
  // Time passes only for the query that hangs.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const fake = fakeEngine({
    onQuery({ layout, sql, signal }) {
      if (layout === "b" && sql === REASONS) throw new Error(`out of memory in ${testCache}/x`);
      if (layout === "c" && sql === REASONS) vi.advanceTimersByTime(1500);
      signal.throwIfAborted();
    },
  });
  const queries = { q: { sql: REASONS }, other: { sql: "SELECT count(*) FROM reason" } };
  const { record } = await runOnFake(fake, fakeScenario(3, queries), { timeoutMs: 1500 });
  expect(record.cells.map(({ status, samples }) => `${status} ${samples.length}`)).toEqual([
    "ok 12",
    "ok 12",
    "error 0",
    "ok 12",
    "timeout 0",
    "ok 12",
  ]);
  expect(record.cells[2].reason).toBe("out of memory in <cache>/x");
});

test("an interrupted run keeps its samples, judges whole rounds only and cleans up", async () => {
  const interruption = new AbortController();
  // 3 checks, 9 to warm up, 7 whole rounds, and 2 calls of the next.
  const fake = fakeEngine({
    onQuery: (_, state) => queryCalls(state).length === 3 + 9 + 21 + 2 && interruption.abort(),
  });
  const { folder, analysis } = await runOnFake(fake, fakeScenario(), { signal: interruption.signal });
  expect(readRecord(folder).state).toBe("interrupted");
  expect(readResults(folder).map(({ rounds, rows_scanned }) => [rounds, rows_scanned])).toEqual(
    Array(3).fill(["7", ""]),
  );
  expect(terminalReport(analysis)).toMatch(/^fake on [^\n]*\nThis run was interrupted.*7 of 12 rounds/s);
  expect([fake.state.stops, readdirSync(join(testCache, "work"))]).toEqual([1, []]);
});

test("a dying engine keeps its finished rounds and does not end the next engine", async () => {
  const dying = fakeEngine({
    onQuery(call, state) {
      if (queryCalls(state).length > 2 + 6 + 8) state.death.abort(new EngineFailure("the worker was killed"));
      call.signal.throwIfAborted();
    },
  });
  const { record, analysis, folder } = await runOnFake([dying, fakeEngine()], fakeScenario(2));
  expect([record.state, ...record.targets.map(({ failure }) => failure)]).toEqual([
    "failed",
    "the worker was killed",
    null,
  ]);
  expect(readResults(folder).map(({ rounds }) => rounds)).toEqual(["4", "4", "12", "12"]);
  expect([runSucceeded(analysis), dying.state.stops]).toEqual([false, 1]);
});

test("a query that only the engine can run is checked against the baseline, and the report says so", async () => {
  const queries = {
    q: { sql: "SELECT engine_only(r_reason_sk) FROM reason", variants: [{ engine: "duckdb", sql: REASONS }] },
  };
  const { analysis, folder } = await runOnFake(
    fakeEngine({ onQuery: (call) => call.layout === "a" && call.rows.pop() }),
    { ...fakeScenario(), baseline: "b", queries },
  );
  expect(statuses(analysis)).toEqual(["wrong-answer", "ok", "ok"]);
  expect(readFileSync(join(folder, "report.md"), "utf8")).toMatch(
    /DuckDB could not run this query.*checked against the baseline's/s,
  );
});

test("an estimate that differs is unchecked, and a column with a like name is wrong", async () => {
  const queries = {
    estimate: { sql: "SELECT APPROX_COUNT_DISTINCT (r_reason_sk) FROM reason" },
    exact: { sql: "SELECT count(*) AS approx_rows FROM reason" },
  };
  const engine = fakeEngine({ onQuery: ({ rows }) => rows.splice(0, 1, ["1000"]) });
  const { analysis } = await runOnFake(engine, fakeScenario(2, queries), { rounds: 1 });
  const stored = analysis.record.cells.map(({ status }) => status);
  expect(stored).toEqual(["unchecked", "wrong-answer", "unchecked", "wrong-answer"]);
});

test("an empty answer is flagged, and a missed expectation fails the run", async () => {
  const definition = fakeScenario(2, {
    q: { sql: "SELECT * FROM reason WHERE r_reason_sk % 7 = 9" },
    all: { sql: REASONS },
  });
  definition.layouts.a.expect = { all: { maxScanned: 1 }, q: { shuffle: false } };
  definition.layouts.b.expect = { all: { maxScanned: 0.5 } };
  const { analysis, folder } = await runOnFake(fakeEngine(), definition, { rounds: 2 });
  expect(terminalReport(analysis)).toContain("q: The answer is empty");
  expect(terminalReport(analysis)).toContain("With 2 rounds no difference can be shown");
  expect(terminalReport(analysis)).toMatch(/The layouts take [\d.]+ [kM]B, more than the 1 B of memory/);
  expect(readResults(folder).map(({ expectation }) => expectation)).toEqual(["", "met", "", "missed"]);
  expect(runSucceeded(analysis)).toBe(false);
});

test("what a query leaves to do is done before the next begins, and is in no sample", async () => {
  let busy = false;
  const overlaps = [];
  const fake = fakeEngine({
    onQuery() {
      overlaps.push(busy);
      busy = true;
    },
    async onIdle() {
      fake.state.time += 1000;
      busy = false;
    },
  });
  const { record } = await runOnFake(fake, fakeScenario(2), { rounds: 2 });
  expect(new Set(overlaps)).toEqual(new Set([false]));
  expect(record.cells.flatMap(({ samples }) => samples.map(({ ms }) => ms))).toEqual([100, 100, 100, 100]);
});
