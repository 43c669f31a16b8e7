import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EngineFailure } from "../../../src/common/errors.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { Timeout, withTimeout } from "../../../src/run/stopwatch.ts";
import { startStandIn } from "../../stand-ins/cluster.ts";
import { FEATURES, requestAt, signal, sourceOf, started } from "./support.ts";

const source =
  await sourceOf(`SELECT (range / 2)::DOUBLE AS ratio, range AS id, 'n' || range AS name, (range % 20)::INTEGER AS day,
  TIMESTAMP '2023-12-01' + to_days(range::INTEGER) AS moment, range::DECIMAL(9,2) AS price FROM range(100)`);
const NO_TRAPS = { lostReplies: 0, publishTimeouts: 0, reportMs: 0, unstableMs: 0, profileMs: 0 };

describe.each([
  [starrocks, "3.3.14", []],
  [doris, "2.1.11", ["growing", "keyedAndSorted"]],
  [doris, "4.1.3", ["growing"]],
])("%#: on one cluster", (engine, version, skipped) => {
  let standIn;
  let run;
  beforeAll(async () => {
    standIn = await startStandIn(engine.name, { version, traps: NO_TRAPS });
    run = await started(engine, requestAt(standIn.url));
  });
  afterAll(async () => {
    await run.cluster.stop();
    standIn[Symbol.dispose]();
  });

  test(`${engine.name} ${version} takes the layout features, and keeps the source's columns`, async () => {
    for (const [name, features] of Object.entries(FEATURES).filter(([name]) => !skipped.includes(name))) {
      const { session } = await run.load(source, features);
      expect(await session.query("SELECT * FROM t WHERE id = 3", signal), name).toEqual([
        ["1.5", "3", "n3", "3", "2023-12-04 00:00:00", "3.00"],
      ]);
    }
  });

  test("a setting that the version lacks is a note if it is ours, and an error if it is the layout's", async () => {
    const { session } = await run.load(source, {}, { query_timeout: 77 });
    expect(session.settings).toMatchObject({
      query_timeout: "77",
      enable_query_cache: "false",
      enable_profile: "false",
    });
    const hasLazyTopN = engine === doris && version.startsWith("4");
    expect(session.settings.topn_lazy_materialization_threshold).toBe(hasLazyTopN ? "-1" : undefined);
    const lacking = engine === doris ? "enable_condition_cache" : "enable_plan_advisor";
    expect(session.notes).toEqual(/^[23]/.test(version) ? [expect.stringContaining(lacking)] : []);
    await expect(run.load(source, {}, { no_such: 1 })).rejects.toThrow(/refused the setting no_such/);
  });
});

describe.each([starrocks, doris])("$name", (engine) => {
  const running = async (traps, options) => {
    const standIn = await startStandIn(engine.name, { traps: { ...NO_TRAPS, ...traps }, ...options });
    const run = await started(engine, requestAt(standIn.url));
    const dispose = () => run.cluster.stop().finally(standIn[Symbol.dispose]);
    return { ...run, frontEnd: standIn.frontEnd, [Symbol.asyncDispose]: dispose };
  };

  test.each([false, true])("a lost reply does not double the rows (job status blank: %s)", async (blankJobStatus) => {
    await using run = await running({ lostReplies: 1, blankJobStatus });
    const { session } = await run.load(source);
    expect([await session.query("SELECT count(*) FROM t", signal), run.frontEnd.seen.repeatedLabels]).toEqual([
      [["100"]],
      1,
    ]);
  });

  test("a failure sent as HTTP 200 fails the load, with the reason and without the row", async () => {
    await using run = await running();
    const wrongType = {
      ...source,
      columns: source.columns.map((each) => (each.name === "name" ? { ...each, type: "INTEGER" } : each)),
    };
    await expect(run.load(wrongType)).rejects.toThrow(
      /too many filtered rows\. First rejected row: Error: .* column 'name'\.$/,
    );
    await expect(run.load(source, { replicas: 4 })).rejects.toThrow(/replication.num/);
  });

  test("a load that fails for memory goes in halves, and says so", async () => {
    await using run = await running({ memoryRows: 60 });
    const { session } = await run.load(source);
    expect(await session.query("SELECT count(*), count(DISTINCT id) FROM t", signal)).toEqual([["100", "100"]]);
    expect(session.notes).toEqual([expect.stringContaining("ran out of memory 1 time while loading t")]);
  });

  test("storage has every replica, and what changes after settling is reported", async () => {
    await using run = await running({ reportMs: 300 });
    const features = {
      hash: ["id"],
      buckets: 3,
      colocate: "g",
      replicas: 2,
      partition: { column: "day", bounds: [10] },
    };
    const { session, table, database } = await run.load(source, features);
    expect(await session.settle(signal)).toEqual([]);
    const stored = run.frontEnd.catalog.table(database, "t__stored");
    const { buckets, bucketRows, tablets, bytes, groupStable } = await session.storage(table, signal);
    expect(groupStable).toBe(true);
    expect(bucketRows).toEqual(
      [0, 1, 2].map((bucket) => stored.tablets[bucket].rows + stored.tablets[bucket + 3].rows),
    );
    expect([buckets, tablets.length, new Set(tablets.map(({ node }) => node)).size, bytes]).toEqual([3, 12, 3, 4000]);

    expect(await session.recheck(signal)).toEqual([]);
    stored.versions = 1;
    expect(await session.recheck(signal)).toEqual([expect.stringContaining("compacted")]);
    stored.tablets[0].nodes = stored.tablets[1].nodes;
    run.frontEnd.traps.unstableMs = Number.POSITIVE_INFINITY;
    expect(await session.recheck(signal)).toEqual([
      expect.stringContaining("moved"),
      expect.stringContaining("unstable"),
    ]);
  });

  test("without the privilege for them, sizes are unknown and the load stands", async () => {
    await using run = await running({ refuse: /^SHOW (PROC|TABLETS)|be_tablets/ });
    const { session, table } = await run.load(source, FEATURES.colocated);
    expect(await session.settle(signal)).toEqual(Array(3).fill(expect.stringContaining("Access denied")));
    expect(await session.storage(table, signal)).toMatchObject({ bytes: null, bucketRows: null, tablets: null });
  });

  test("no query is killed on another FE, and the session keeps its settings", async () => {
    await using run = await running({ otherFrontEnd: true });
    const { session } = await run.load(source, {}, { query_timeout: 77 });
    const endless = "SELECT sum((a.id * b.id + c.id * d.id + e.id * f.id) % 7) FROM t a, t b, t c, t d, t e, t f";
    await expect(withTimeout(200, signal, (each) => session.query(endless, each))).rejects.toThrow(Timeout);
    expect(await session.query("SELECT count(*) FROM t", signal)).toEqual([["100"]]);
    expect(run.frontEnd.statements.filter((sql) => sql.startsWith("KILL"))).toEqual([]);
    expect([...run.frontEnd.sessions.values()].at(-1).variables.query_timeout).toBe("77");
  });

  test("an FE that dies is an engine failure, and what is left on it is named", async () => {
    await using run = await running();
    const { session, database } = await run.load(source);
    run.frontEnd.close();
    await expect(session.query("SELECT count(*) FROM t", signal)).rejects.toThrow(EngineFailure);
    await run.cluster.stop();
    expect(run.notices).toEqual([expect.stringMatching(new RegExp(`${database}.*layoutbench clean`))]);
  });
});

test("a profile that cannot be had is a gap beside the plan", async () => {
  using standIn = await startStandIn("starrocks", { traps: { ...NO_TRAPS, refuse: /get_query_profile/ } });
  await using run = await started(starrocks, requestAt(standIn.url));
  const amounts = await sourceOf("SELECT 1 AS amount");
  const { session } = await run.load(amounts, { name: "facts" });
  const evidence = await session.probe("SELECT sum(amount) FROM facts", signal);
  expect(Object.keys(evidence)).toEqual(["plan.txt", "profile-gap.txt"]);
  expect(starrocks.readEvidence(evidence)).toMatchObject({
    complete: false,
    rowsScanned: null,
    gaps: [expect.stringContaining("Access denied")],
  });
});

test("uneven random buckets are reported", async () => {
  using standIn = await startStandIn("doris", { traps: NO_TRAPS });
  standIn.frontEnd.engine.randomRun = 1_000_000;
  await using run = await started(doris, requestAt(standIn.url));
  const { session } = await run.load(await sourceOf("FROM range(30000)"), { buckets: 3 });
  expect(await session.settle(signal)).toEqual([
    "The 3 random buckets of t are uneven: one holds 30000 of 30000 rows.",
  ]);
});
