import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { checksFor, judgeExpectation } from "../../../src/analysis/expectation.ts";
import { storedTable } from "../../../src/analysis/explain-query.ts";
import { diagnose } from "../../../src/analysis/why-not/diagnose.ts";
import { doris } from "../../../src/engines/doris/doris-engine.ts";
import { readLoadReply } from "../../../src/engines/mpp/load-reply.ts";
import { isGroupStable, parseBackEnd, parseTablet } from "../../../src/engines/mpp/show.ts";
import { loadScenario } from "../../../src/scenario/load-scenario.ts";
import { findScenario } from "../../../src/scenario/shipped.ts";
import { COLOCATION_CAUSES, COMMON_CAUSES } from "../../analysis/pitfalls.ts";
import { tempFolder } from "../../support/folders.ts";
import { pick } from "../mpp/evidence/support.ts";
import { recordedPlans } from "./recordings.ts";

const pathOf = (name) => join(import.meta.dirname, "recorded", name);
const read = (name) => readFileSync(pathOf(name), "utf8");
const rowsOf = (name) => parse(read(name), { columns: true, delimiter: "\t", quote: false });
const plansOf = (scenario) => recordedPlans(pathOf(`plans/${scenario}`));

function observe({ plans, tables, settings }, cores) {
  const facts = doris.readEvidence({ "plan.txt": plans[cores] });
  const circumstances = { tables: tables.flatMap(storedTable), settings, rules: doris.bucketing.planner };
  return { facts, diagnoses: diagnose(facts, circumstances), engineShuffles: true, clusterPlan: true };
}

const causesByLayout = (scenario, query, cores) =>
  Object.fromEntries(
    plansOf(scenario)
      .filter((each) => each.query === query)
      .map((each) => [each.layout, [...new Set(observe(each, cores).diagnoses.map(({ cause }) => cause))].join()]),
  );

test.each(["bucket-count", "hash-vs-random", "line-join", "pitfalls", "return-rate", "skew"])(
  "the plans of %s meet its expectations, on small and on large BEs",
  async (name) => {
    const { scenario } = await loadScenario(findScenario(name), { scale: 1, seed: 42, cacheFolder: tempFolder() });
    const outcomes = plansOf(name).flatMap((recorded) => {
      const layout = scenario.layouts.find((each) => each.name === recorded.layout);
      const expectation = layout.expect.find(({ query }) => query === recorded.query);
      // The other checks need rows.
      const { shuffle, join, cause } = checksFor(expectation, "doris");
      return [2, 16].map((cores) => {
        const { outcome, details } = judgeExpectation({ shuffle, join, cause }, observe(recorded, cores));
        expect(details, `${recorded.layout}, ${recorded.query}, ${cores} cores`).toEqual([]);
        return outcome;
      });
    });
    expect(outcomes).toContain("met");
  },
);

describe("causes", () => {
  test("pitfalls names each mistake, and no other", () => {
    expect(causesByLayout("pitfalls", "returned-lines", 2)).toEqual({
      ...COMMON_CAUSES,
      ...COLOCATION_CAUSES,
      "too-few-buckets": "not-hashed,too-few-buckets",
    });
  });

  test("3 BEs of 16 cores need 20 buckets on both sides for a bucket-shuffle join", () => {
    const alike = {
      unstable: "unstable-group",
      empty: "empty-table",
      enough: "not-hashed",
      "switched-off": "not-hashed,setting",
    };
    expect(causesByLayout("causes", "joined", 2)).toEqual({
      ...alike,
      "other-side-few": "not-hashed",
      "few-and-broadcast": "no-group",
    });
    expect(causesByLayout("causes", "joined", 16)).toEqual({
      ...alike,
      "other-side-few": "not-hashed,too-few-buckets",
      "few-and-broadcast": "broadcast,no-group",
    });
    const few = plansOf("causes").find(({ layout }) => layout === "other-side-few");
    expect(observe(few, 16).diagnoses[1].text).toContain("it reads 6 buckets of store_returns");
  });
});

describe("plans", () => {
  test("aliases are traced to their columns, and an aggregate within buckets has one phase", () => {
    const { facts } = doris.inspect(read("plans/return-rate/bucketed/return-rate.2-cores.txt"));
    expect(pick(facts, "join", "keys").flat(2)).toEqual([
      ["i_item_sk", "ss_item_sk"],
      ["sr_item_sk", "ss_item_sk"],
    ]);
    expect(pick(facts, "aggregate", "phase").flat()).toEqual(["complete", "complete"]);
  });

  test.each([
    ["twice", ["gather", "hash", "hash", "hash"]],
    ["top", ["gather"]],
  ])("a shared CTE and columns fetched late are read whole: %s", (query, exchanges) => {
    const { facts } = doris.inspect(read(`plans/causes/plain/${query}.2-cores.txt`));
    expect([facts.complete, pick(facts, "exchange", "distribution").flat()]).toEqual([true, exchanges]);
  });
});

test.each([
  ["success", { outcome: "committed", rows: 2, filtered: 0, visible: true }],
  ["label-taken", { outcome: "committedEarlier" }],
  ["rejected-row", { outcome: "failed", errorUrl: expect.stringContaining("_load_error_log") }],
  ["wrong-password", { outcome: "failed", message: expect.stringContaining("Access denied") }],
])("Stream Load's reply: %s", (name, reply) => {
  expect(readLoadReply(read(`stream-load/${name}.txt`))).toMatchObject(reply);
});

test("SHOW BACKENDS", () => {
  const backEnds = rowsOf("show-backends.tsv").map(parseBackEnd);
  expect(backEnds.map(({ alive, httpPort, freeBytes }) => [alive, httpPort, freeBytes > 1e9])).toEqual(
    Array(3).fill([true, 8040, true]),
  );
});

test("SHOW TABLETS of 1,000 rows in five buckets", () => {
  const tablets = rowsOf("show-tablets.tsv").map(parseTablet);
  expect(tablets.map(({ rows }) => rows)).toEqual([196, 182, 208, 196, 218]);
  expect(tablets[0]).toMatchObject({ bytes: 527, versions: 2 });
  expect(new Set(tablets.map(({ node }) => node)).size).toBe(3);
});

test("a colocation group is found behind its database's name", () => {
  const rows = rowsOf("colocation-groups.tsv");
  const [database, group] = rows.at(-1).GroupName.split(".");
  expect([isGroupStable(rows, group), isGroupStable(rows, `${database}_g2`)]).toEqual([true, false]);
});
