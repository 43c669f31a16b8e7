import { describe, expect, test } from "vitest";
import { chooseLayout } from "../../../src/advisor/choice/choose-layout.ts";
import { contextOf } from "../../../src/advisor/choice/context.ts";
import { placementsOf, workloadMs } from "../../../src/advisor/choice/forecast.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";
import { starrocks } from "../../../src/engines/starrocks/starrocks-engine.ts";
import { reportingQueries, reportingSource } from "../reporting-workload.ts";
import { statedTables } from "../stated-tables.ts";
import { asAdvised, keysOf, moved, rejectionOf, requestFor, taken } from "./support.ts";

const DISTINCT = { day: 2000, item: 1e6, ticket: 1e8, buyer: 5e7, store: 100, coupon: 1e6, paid: 1e7 };
const table = (name, rows, more = {}) => ({
  name,
  rows,
  storedBytes: rows * 20,
  columns: Object.keys(DISTINCT).map((name) => ({ name, type: name === "paid" ? "DOUBLE" : "BIGINT" })),
  statistics: Object.fromEntries(
    Object.entries(DISTINCT).map(([name, distinct]) => [
      name,
      { distinct: Math.min(distinct, rows), nullShare: name === "coupon" ? 0.9 : 0, range: [0, distinct] },
    ]),
  ),
  ...more,
});
const shop = ({ sales, backs } = {}) =>
  statedTables([table("sales", 1e9, sales), table("backs", 4e8, backs), table("copy", 1e9), table("tiny", 1e4)]);
const hashed = (hash, buckets, more = {}) => ({ current: { hash, buckets, replicas: 1, ...more } });
const choose = async (statements, tables = shop(), more = {}) =>
  chooseLayout(await requestFor(statements, tables, more));

const LINES = "SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.item = b.item AND s.ticket = b.ticket";
const by = (key, from = "sales") => `SELECT sum(paid) OVER (PARTITION BY ${key}) FROM ${from}`;
const often = (sql, runs) => ({ sql, runs });

test("on Doris, a table gets enough buckets for a bucket-shuffle join, and a partner with too few gains nothing", async () => {
  const withPartnerOf = (buckets, engine) =>
    choose([LINES], shop({ backs: { ...hashed(["day"], buckets), fixed: "It stays." } }), {
      engine,
      cluster: { nodes: 4, cores: 256 },
    });
  const [raised] = (await withPartnerOf(128, doris)).recommendations;
  expect(raised).toMatchObject({ table: "sales", buckets: 104 });
  expect(raised.reasons.join()).toContain("a bucket-shuffle join needs at least 103");
  expect(keysOf(await withPartnerOf(102, doris))).toEqual({});
  expect((await withPartnerOf(102, starrocks)).recommendations).toMatchObject([{ table: "sales", buckets: 4 }]);
});

describe.each([spark, starrocks, doris])("on $name", (engine) => {
  test("joined tables share a key and a count, and the advice then stands", async () => {
    const statements = [LINES, by("item")];
    const choice = await choose(statements, shop(), { engine });
    expect(keysOf(choice)).toEqual({ sales: "item", backs: "item" });
    const [sales, backs] = choice.recommendations.map(({ arrangement }) => arrangement);
    expect(backs).toEqual(sales);
    expect(sales.colocate).toBe(engine.bucketing.planner.groupForJoins ? "by_item" : undefined);
    expect(choice.settings).toEqual(engine.bucketing.advice.movement.subsetSettings);
    expect(moved(choice.forecasts, "after")).toBe(0);
    expect(choice.recommendations[0]).toMatchObject({ rewriteBytes: 2e10, maxOverMean: null });
    expect(choice.recommendations.map(({ helps }) => helps.toSorted())).toEqual([["q0", "q1"], ["q0"]]);
    expect(choice.recommendations[0].reasons.join()).toContain("Skew is unchecked");
    expect(choice.recommendations[0].reasons.join()).toMatch(/The (small|large)-bucket rule gives/);
    expect(keysOf(await choose(statements, asAdvised(shop(), choice), { engine }))).toEqual({});
  });

  test("a table adopts the column order, count and group of a partner that stays", async () => {
    const colocate = engine.bucketing.planner.groupForJoins ? "old" : undefined;
    const choice = await choose([LINES], shop({ sales: hashed(["ticket", "item"], 40, { colocate }) }), { engine });
    expect(keysOf(choice)).toEqual({ backs: "ticket,item" });
    expect(choice.recommendations[0].arrangement).toEqual(expect.objectContaining({ buckets: 40 }));
    expect(choice.recommendations[0].arrangement.colocate).toBe(colocate);
  });
});

test("a hundred queries: the parts add up, and no rule of thumb is quicker", async () => {
  const request = await requestFor(reportingQueries, reportingSource);
  const context = contextOf(request);
  const { exact, forecasts, recommendations, alternatives } = await chooseLayout(request);
  const parts = recommendations.reduce((sum, each) => sum + each.savedBytes - each.writeBytes, 0);
  expect(exact).toBe(true);
  expect(parts / (moved(forecasts, "before") - moved(forecasts, "after"))).toBeCloseTo(1, 9);
  for (const baseline of Object.values(alternatives)) {
    expect(taken(forecasts, "after")).toBeLessThan(workloadMs(context.queries, placementsOf(baseline, context)));
  }
  const savedMs = recommendations.reduce((sum, each) => sum + each.savedMs, 0);
  expect(savedMs / (taken(forecasts, "before") - taken(forecasts, "after"))).toBeCloseTo(1, 9);
  expect(keysOf({ recommendations }).addresses).toBeUndefined();
});

test("past the time limit it gives the best found, and says so", async () => {
  let time = 0;
  const now = () => (time += 9);
  const { exact, forecasts, notes } = await choose(reportingQueries.slice(0, 20), reportingSource, {
    timeLimitMs: 5,
    now,
  });
  expect(exact).toBe(false);
  expect(moved(forecasts, "after")).toBeLessThan(moved(forecasts, "before"));
  expect(notes.join()).toContain("there may be a better one");
});

describe("competing keys", () => {
  test("a narrow lead is a close call, with a runner-up", async () => {
    const choice = await choose([often(by("item"), 6), often(by("buyer"), 5)]);
    expect(keysOf(choice)).toEqual({ sales: "item" });
    expect(choice.recommendations[0].reasons.join()).toContain("close call: with (buyer)");
    expect(choice.alternatives["runner-up"].sales.hash).toEqual(["buyer"]);
    expect(rejectionOf(choice, "sales", "buyer").cause).toBe("outweighed");
  });

  test("a tie, and a gain too small to matter, keep today's layout", async () => {
    const choice = await choose([by("item"), by("buyer"), by("item", "tiny")], shop({ sales: hashed(["buyer"], 383) }));
    expect(keysOf(choice)).toEqual({});
    expect(rejectionOf(choice, "tiny", "item").reason).toContain("which is too little");
  });
});

test.each([
  ["store", "few-values", "It has 100 distinct values", [by("store")]],
  ["coupon", "nulls", "NULL in 90% of the rows", [by("coupon")]],
  ["paid", "engine", "paid is DOUBLE", [by("paid")]],
  ["buyer", "engine", "can only be hashed on those columns", [by("buyer")], { keyMustBeWithin: ["item", "ticket"] }],
  ["item", "unproven", "could not be measured", [by("item, day"), by("item, buyer")]],
])("%s is refused as %s", async (key, cause, words, statements, sales = {}) => {
  const choice = await choose(statements, shop({ sales }));
  expect(keysOf(choice).sales).not.toBe(key);
  expect(rejectionOf(choice, "sales", key)).toMatchObject({ cause, reason: expect.stringContaining(words) });
});

test.each([
  ["item", "broadcast", "spark broadcasts the other side", "tiny t ON s.item = t.item"],
  [
    "item",
    "cast",
    "Store both sides' columns as one type",
    "backs b ON CAST(s.item AS VARCHAR) = CAST(b.item AS VARCHAR)",
  ],
  ["ticket", "not-in", "Use NOT EXISTS", "tiny t ON s.day = t.day WHERE s.ticket NOT IN (SELECT ticket FROM backs)"],
  ["item", "computed", "Store that value as a column", "backs b ON coalesce(s.item, 0) = b.item"],
])("the join key %s is listed as %s", async (key, cause, words, join) => {
  const choice = await choose([`SELECT s.paid FROM sales s JOIN ${join}`]);
  expect(keysOf(choice).sales).toBeUndefined();
  expect(rejectionOf(choice, "sales", key)).toMatchObject({ cause, reason: expect.stringContaining(words) });
});

test("a key that is of use only with a partner's says so", async () => {
  const join = "SELECT b.paid FROM sales s JOIN backs b ON s.buyer = b.buyer";
  const choice = await choose([join, often(by("item"), 9)], shop(), { engine: starrocks });
  expect(rejectionOf(choice, "backs", "buyer").reason).toContain("nothing without the matching key of sales (buyer)");
});

test("a rule of thumb that is estimated to be quicker is said to take a refused key", async () => {
  const { notes } = await choose(["SELECT s.paid, b.paid FROM sales s JOIN backs b ON s.coupon = b.coupon"]);
  expect(notes).toEqual([
    expect.stringMatching(/^The most-joined .* hashes sales \(coupon\) and backs \(coupon\): see the rejected keys/),
  ]);
});

test("lookups keep their key while they outweigh a shuffle, and are named when they lose it", async () => {
  const lookup = (where, runs) => often(`SELECT paid FROM sales WHERE ${where}`, runs);
  const tables = shop({ sales: hashed(["ticket"], 16, { sort: ["ticket"] }) });
  const withLookups = (runs) =>
    choose([by("item"), lookup("ticket = 7", runs), lookup("ticket = 7 AND item = 1", 1)], tables, {
      engine: starrocks,
    });
  expect(keysOf(await withLookups(1e6))).toEqual({});
  const choice = await withLookups(9);
  expect(choice.recommendations[0]).toMatchObject({ key: ["item"], lostLookups: [{ name: "q1", runs: 9 }] });
  expect(rejectionOf(choice, "sales", "ticket").reason).toMatch(/^It is the current key, but/);
});

test("a saving that a join hint may undo gets a note", async () => {
  const hinted = [LINES.replace("SELECT", "SELECT /*+ BROADCAST(b) */"), LINES.replace("JOIN", "JOIN [shuffle]")];
  const { notes } = await choose([...hinted, LINES.replace("SELECT", "SELECT /*+ SET_VAR(a = 1) */")]);
  expect(notes).toEqual([expect.stringContaining("of q0 and q1 are estimated without join hints")]);
});

test("a table of a few rows is not told to widen its key", async () => {
  const { reason } = rejectionOf(await choose([by("item", "toy")], statedTables([table("toy", 9)])), "toy", "item");
  expect(reason).toMatch(/Advise on more rows\.$/);
});

test("a fault in today's key gets a warning", async () => {
  const { warnings } = await choose([by("item")], shop({ sales: hashed(["store"], 16) }));
  expect(warnings).toMatchObject([{ table: "sales", kind: "skew", fixed: true }]);
});

test("a key that the optimiser left unused is refused, and the rest is solved again", async () => {
  const unused = [{ table: "sales", columns: ["item"], reason: "Not used." }];
  const choice = await choose([often(by("item"), 9), by("buyer")], shop(), { unused });
  expect(keysOf(choice)).toEqual({ sales: "buyer" });
  expect(choice.rejected).toEqual([{ table: "sales", key: ["item"], cause: "unused", reason: "Not used." }]);
});

describe("writes", () => {
  const COMPUTED = "INSERT INTO copy SELECT day, item + 1, ticket, buyer, store, coupon, paid FROM sales";

  test("are set against the saving", async () => {
    const rare = await choose([COMPUTED, often(by("item", "copy"), 20)]);
    const [{ savedBytes, writeBytes }] = rare.recommendations;
    expect(writeBytes).toBe(moved(rare.forecasts, "after"));
    expect([writeBytes > 0, savedBytes]).toEqual([true, moved(rare.forecasts, "before")]);
    const frequent = await choose([often(COMPUTED, 20), by("item", "copy")]);
    expect([keysOf(frequent), rejectionOf(frequent, "copy", "item").cause]).toEqual([{}, "writes"]);
  });

  test("cost nothing along a chain of tables with one key", async () => {
    const engine = {
      ...spark,
      bucketing: {
        ...spark.bucketing,
        advice: { movement: { ...spark.bucketing.advice.movement, forwardsWrites: true } },
      },
    };
    const chain = ["INSERT INTO backs SELECT * FROM sales", "INSERT INTO copy SELECT * FROM backs"];
    const statements = [...chain.map((sql) => often(sql, 20)), ...["sales", "backs", "copy"].map((t) => by("item", t))];
    const choice = await choose(statements, shop(), { engine });
    expect(keysOf(choice)).toEqual({ sales: "item", backs: "item", copy: "item" });
    expect(moved(choice.forecasts, "after")).toBe(0);
  });
});

describe("a log", () => {
  const logged = (key, measured, runs = 1) => ({ sql: by(key), measured, runs });

  test("has its measured bytes outweigh the estimate", async () => {
    const choice = await choose([logged("item", 3e6, 5), logged("buyer", 3e9)]);
    expect(keysOf(choice)).toEqual({ sales: "buyer" });
    // A quarter of the rows stay on their node, and the log does not count them.
    expect(choice.forecasts[1]).toMatchObject({ fromLog: true, before: [{ bytes: expect.closeTo(4e9, 0) }] });
  });

  test("with a measured 0 promises no saving, and still guards the key that earned it", async () => {
    const statements = [logged("item", 0, 9), logged("buyer", 3e9)];
    expect(keysOf(await choose(statements))).toEqual({ sales: "buyer" });
    expect(keysOf(await choose(statements, shop({ sales: hashed(["item"], 16) })))).toEqual({});
    expect(keysOf(await choose([logged("item", 0)]))).toEqual({ sales: "item" });
  });

  test("has a daily query count at its usual rate, spike or no spike", async () => {
    const days = [6, 7, 8, 9, 10].map((day) => `2025-01-${String(day).padStart(2, "0")}`);
    const daily = (key, counts) => ({
      sql: by(key),
      runs: counts.reduce((sum, runs) => sum + runs),
      days: new Map(counts.map((runs, at) => [days[at], { runs }])),
    });
    const steady = daily("item", [9, 9, 9, 9, 9]);
    const light = await choose([daily("buyer", [1, 1, 900, 1, 1]), steady], shop(), { days });
    const heavy = await choose([daily("buyer", [50, 50, 900, 50, 50]), steady], shop(), { days });
    expect([keysOf(light), keysOf(heavy)]).toEqual([{ sales: "item" }, { sales: "buyer" }]);
    expect([heavy.forecasts[0].runs, heavy.notes[0]]).toEqual([250, expect.stringContaining("900 times")]);
  });

  test("lets no query save more time than it took", async () => {
    const statements = [{ sql: by("item"), runs: 9, ms: 50 }, by("buyer")];
    const choice = await choose(statements);
    expect(keysOf(choice)).toEqual({ sales: "buyer" });
    expect(choice.forecasts[0].time.before).toBeLessThan(51);
  });

  test("has a one-off left out", async () => {
    const days = ["2025-01-06", "2025-01-07", "2025-01-08"];
    const once = { sql: by("buyer"), runs: 99, days: new Map([[days[1], { runs: 99 }]]) };
    const choice = await choose([once, by("item")], shop(), { days });
    expect([keysOf(choice), choice.unstable.map(({ name }) => name)]).toEqual([{ sales: "item" }, ["q0"]]);
  });
});

test("partitions, replicas and the primary key are kept, and every core has a bucket", async () => {
  const current = { replicas: 3, partition: { column: "day", bounds: [9] }, primaryKey: ["item", "day"] };
  const tables = shop({ sales: { current, partitions: 500 } });
  const [{ arrangement, reasons }] = (await choose([by("item")], tables)).recommendations;
  expect(arrangement).toEqual({ ...current, hash: ["item"], buckets: 16, sort: ["item"] });
  expect(reasons.join()).toContain("raised to 16");
});

test("a table that would grow says so", async () => {
  const [advice] = (await choose([by("item")], { ...shop(), sizeRatio: async () => 1.2 })).recommendations;
  expect(advice.sorts).toEqual([{ sort: ["item"], sizeRatio: 1.2 }]);
  expect(advice.reasons.join()).toContain("grows by 20%");
});

test("the naive baselines are weighted by runs, and colocated where they can be", async () => {
  const onBuyer = "SELECT s.paid FROM sales s JOIN backs b ON s.buyer = b.buyer";
  const { alternatives } = await choose([LINES, LINES, often(onBuyer, 3)], shop(), { engine: starrocks });
  expect(alternatives["first-column"]).toMatchObject({ sales: { hash: ["day"] }, backs: { hash: ["day"] } });
  expect(alternatives["most-joined"].sales).toMatchObject({ hash: ["buyer"], colocate: "by_buyer" });
  expect(alternatives["most-joined"].backs).toEqual(alternatives["most-joined"].sales);
});
