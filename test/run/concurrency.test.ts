import { expect, test } from "vitest";
import { underLoad } from "../../src/analysis/under-load.ts";
import { terminalReport } from "../../src/report/run/run-document.ts";
import { readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";

test("an engine that serves one query at a time gets the rate of its service time", async () => {
  const fake = fakeEngine({ onQuery: (call) => Object.assign(call, { ms: call.layout === "a" ? 500 : 50 }) });
  const { record, folder, analysis } = await runOnFake(fake, fakeScenario(2), { rounds: 1, concurrency: 1 });
  expect(record.cells.map(({ bursts }) => bursts.length)).toEqual([4, 4]);
  expect(readResults(folder).map((row) => [row.clients, row.queries_per_second, row.p95_ms, row.p99_ms])).toEqual([
    ["1", "2", "", ""],
    ["1", "20", "50", "50"],
  ]);
  expect(terminalReport(analysis)).toContain("Under 1 client");
});

test("all clients are in flight together, and a wrong answer under load marks its cell", async () => {
  let [waiting, most] = [0, 0];
  let release;
  const allWaiting = new Promise((resolve) => (release = resolve));
  const fake = fakeEngine({
    async onQuery(call, state) {
      call.ms = 700;
      const underLoad = state.calls.some(({ kind }) => kind === "floor");
      if (!underLoad) return;
      most = Math.max(most, ++waiting);
      if (waiting === 3) release();
      await allWaiting;
      if (call.layout === "b") call.rows.pop();
      waiting--;
    },
  });
  const { folder } = await runOnFake(fake, fakeScenario(2), { rounds: 1, concurrency: 3 });
  expect(most).toBe(3);
  expect(readResults(folder).map(({ status, clients }) => [status, clients])).toEqual([
    ["ok", "3"],
    ["wrong-answer", ""],
  ]);
});

test("the rate is over all bursts, and tails are given only where samples lie beyond them", () => {
  const bursts = [
    { ms: 1000, latenciesMs: Array(19).fill(10) },
    { ms: 3000, latenciesMs: [10, 900] },
  ];
  expect(underLoad(bursts)).toMatchObject({
    queries: 21,
    perSecond: 5.25,
    medianMs: 10,
    p95Ms: 10,
    p99Ms: null,
    maxMs: 900,
  });
});

test("a query that fails under load gets a note and keeps its single-client times", async () => {
  const fake = fakeEngine({
    onQuery(call, state) {
      call.ms = 700;
      if (call.layout === "b" && state.calls.some(({ kind }) => kind === "floor")) throw new Error("out of memory");
    },
  });
  const { folder, record } = await runOnFake(fake, fakeScenario(2), { rounds: 1, concurrency: 1 });
  expect(readResults(folder)[1]).toMatchObject({ status: "ok", rounds: "1", queries_per_second: "" });
  expect(record.variants[1].notes).toEqual(["q has no figures under several clients, where it failed: out of memory"]);
});
