import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { runSucceeded } from "../../src/analysis/analyse-run.ts";
import { conclusion } from "../../src/report/conclusion.ts";
import { figuresOnly } from "../../src/report/figures-only.ts";
import { terminalReport } from "../../src/report/run/run-document.ts";
import { readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";

afterEach(() => vi.useRealTimers());

test("a query with no single answer is timed and ranked, and is called unchecked wherever it is shown", async () => {
  const queries = { drawn: { sql: "SELECT r_reason_sk, random() FROM reason" } };
  const { record, analysis, folder } = await runOnFake(fakeEngine(), fakeScenario(2, queries), { rounds: 2 });
  expect(record.cells.map(({ status, samples }) => `${status} ${samples.length}`)).toEqual([
    "unchecked 2",
    "unchecked 2",
  ]);
  expect(readResults(folder)[1]).toMatchObject({
    status: "unchecked",
    median_ms: "100",
    reason: "The query has no single answer, because of random(). Everything except column 2 was checked.",
  });
  expect(conclusion(analysis.targets[0])).toContain("The answers to drawn could not be checked in full.");
  expect(terminalReport(analysis)).toContain("baseline, unchecked");
  expect([analysis.targets[0].ranking.length, runSucceeded(analysis)]).toEqual([2, true]);
});

test("against the baseline, the rows at a LIMIT and a hidden order are checked on the engine", async () => {
  const against = (sql, wrong) => ({ reference: "baseline", sql, variants: [{ layout: "b", sql: wrong }] });
  const queries = {
    total: against("SELECT count(*) FROM reason LIMIT 1", "SELECT 0"),
    order: against(
      "SELECT r_reason_id FROM reason ORDER BY r_reason_sk",
      "SELECT r_reason_id FROM reason ORDER BY -r_reason_sk",
    ),
    any: against("SELECT r_reason_sk FROM reason LIMIT 1", "SELECT max(r_reason_sk) FROM reason"),
  };
  const { record } = await runOnFake(fakeEngine(), fakeScenario(2, queries), { rounds: 0 });
  expect(record.cells.map(({ status }) => status)).toEqual(["ok", "ok", "ok", "wrong-answer", "wrong-answer", "ok"]);
});

test("an answer that was compared with nothing is not ok", async () => {
  const queries = { q: { reference: "baseline", sql: "SELECT count(*) FROM reason" } };
  const { record } = await runOnFake(fakeEngine(), fakeScenario(1, queries), { rounds: 0 });
  expect(record.cells[0]).toMatchObject({ status: "unchecked", reason: expect.stringContaining("no other") });
});

test("the clock stands at the run's start, also after a resume, and the reports show what was sent", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2022-05-06T23:59:59Z") });
  const definition = fakeScenario(2, {
    q: { sql: "SELECT current_date, count(*) FROM reason" },
    quoted: { sql: "SELECT count(`r_reason_sk`) FROM reason" },
  });
  const interruption = new AbortController();
  const stopping = fakeEngine({ onQuery: (_, state) => state.calls.length > 27 && interruption.abort() });
  const first = await runOnFake(stopping, definition, { rounds: 4, signal: interruption.signal });
  expect(first.record.state).toBe("interrupted");

  vi.setSystemTime(new Date("2022-05-08T10:00:00Z"));
  const fake = fakeEngine();
  const { record, analysis, folder } = await runOnFake(fake, definition, { rounds: 4, resume: first.folder });
  const sql = "SELECT CAST('2022-05-06' AS DATE), count(*) FROM reason";
  expect(fake.state.calls.map((call) => call.sql)).toContain(sql);
  expect(record.cells.map(({ status }) => status)).toEqual(Array(4).fill("ok"));
  expect(record.tasks.map(({ sent }) => sent)).toEqual([[{ target: "fake0", layouts: ["a", "b"], sql }], undefined]);
  expect(readFileSync(join(folder, "report.md"), "utf8")).toContain(`As sent to fake0:\n\n\`\`\`sql\n${sql}`);
  expect(readFileSync(join(folder, "report.html"), "utf8")).toContain("As sent to fake0:");
  expect(JSON.stringify(figuresOnly(analysis))).not.toContain("FROM reason");
});
