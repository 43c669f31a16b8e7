import { expect, test } from "vitest";
import { acrossTargets } from "../../src/analysis/across-targets.ts";
import { EngineFailure } from "../../src/common/errors.ts";
import { requestsFor } from "../../src/engines/choose-engine.ts";
import { duckdb } from "../../src/engines/duckdb/duckdb-engine.ts";
import { enginesConclusion, enginesNotes, enginesTables } from "../../src/report/across-engines.ts";
import { fitTogether } from "../../src/run/fit-together.ts";
import { designOn } from "../../src/run/layout-design.ts";
import { readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";

/** Two versions; the second takes `factor` times as long on layout b. */
function twoVersions(factor, log = []) {
  return [0, 1].map((version) =>
    fakeEngine({
      defaults: {
        shared: "1",
        changed: String(version),
        path: `/private/${version}`,
        ...(version && { added: "true" }),
      },
      onQuery(call) {
        log.push(`${version}${call.layout}`);
        call.ms = (100 + (log.length % 3)) * (version && call.layout === "b" ? factor : 1);
      },
    }),
  );
}
const verdicts = (analysis) => acrossTargets(analysis).map(({ overFirst }) => overFirst?.verdict);

test("engines that are up together share every round, and are compared by round", async () => {
  const log = [];
  const { analysis } = await runOnFake(twoVersions(1.1, log), fakeScenario(2), { interleaved: true });
  const timed = log.slice(-48);
  for (let round = 0; round < 12; round++)
    expect(timed.slice(4 * round, 4 * round + 4).sort()).toEqual(["0a", "0b", "1a", "1b"]);
  expect(verdicts(analysis)).toEqual([undefined, undefined, "same", "slower"]);
  expect(enginesConclusion(analysis)).toEqual([
    "Of 2 comparisons with fake0 (each of one layout on one query), fake1 is slower in 1 and the same within 5% in 1.",
  ]);
  expect(enginesTables(analysis).at(-1)).toMatchObject({
    title: "Defaults that differ",
    rows: [["changed", "0", "1"]],
  });
});

test("engines that ran in turn get the unpaired test, which a small gap does not pass", async () => {
  const small = (await runOnFake(twoVersions(1.06), fakeScenario(2))).analysis;
  const large = (await runOnFake(twoVersions(2), fakeScenario(2))).analysis;
  expect([verdicts(small)[3], verdicts(large)[3]]).toEqual(["inconclusive", "slower"]);
  expect(enginesNotes(large)[0]).toContain("ran in turn, so they are compared with an unpaired test");
});

test("one engine that dies mid-round, and one that never starts, do not end the third", async () => {
  const dying = fakeEngine({
    onQuery(call, state) {
      if (state.calls.length > 20) state.death.abort(new EngineFailure("killed"));
      call.signal.throwIfAborted();
    },
  });
  const stillborn = fakeEngine();
  stillborn.engine.start = () => Promise.reject(new Error("no image"));
  const { record, folder } = await runOnFake([dying, stillborn, fakeEngine()], fakeScenario(2), { interleaved: true });
  expect(record.targets.map(({ failure, done }) => [failure, done])).toEqual([
    ["killed", false],
    ["no image", false],
    [null, true],
  ]);
  expect(readResults(folder).map(({ rounds }) => rounds)).toEqual(["3", "3", "0", "0", "12", "12"]);
  expect(dying.state.stops).toBe(1);
});

test("a version that answers differently is wrong-answer", async () => {
  const { folder } = await runOnFake(
    [fakeEngine(), fakeEngine({ onQuery: (call) => call.rows.pop() })],
    fakeScenario(1),
    { rounds: 1 },
  );
  expect(readResults(folder).map(({ status }) => status)).toEqual(["ok", "wrong-answer"]);
});

test("settings after an engine's name make a target of their own, and win over the scenario's", () => {
  const [target] = requestsFor({ names: ["duckdb,threads=1,disabled_optimizers=a,b=c=d"], urls: [] }, {});
  expect(designOn(target, { database: "d", tables: [], settings: { threads: 8, other: 1 } }).settings).toEqual({
    threads: "1",
    other: 1,
    disabled_optimizers: "a",
    b: "c=d",
  });
  const labels = (names, urls) => requestsFor({ names, urls }, {}).map(({ label }) => label);
  expect(labels(["spark@4.0.1", "spark,a.b=x,y"], [])).toEqual(["spark@4.0.1", "spark,a.b=x,y"]);
  expect(labels(["doris", "doris,a=1"], ["mysql://h"])).toEqual(["doris", "doris,a=1"]);
  expect(labels([], ["doris://h", "starrocks://i"])).toEqual(["doris-url1", "starrocks-url2"]);
});

test("engines stay up together only when their heaps and tables fit", () => {
  const layouts = [{ tables: [{ name: "t", columns: [], replicas: 1, derived: [] }], settings: {} }];
  const dataset = { tables: [{ name: "t", bytes: 10 }], folder: "." };
  const target = (footprintBytes, url) => ({
    engine: duckdb,
    request: { url },
    room: { footprintBytes, memoryBytes: 100, freeDiskBytes: null },
  });
  const fits = (...targets) => fitTogether(targets, layouts, dataset);
  expect([fits(target(0)), fits(target(25), target(25)), fits(target(30), target(30))]).toEqual([false, true, false]);
  expect([fits(target(undefined), target(0)), fits(target(undefined), target(undefined, "url"))]).toEqual([
    false,
    true,
  ]);
});
