import { describe, expect, test } from "vitest";
import { operatorsOf, sumKnown } from "../../../../src/engines/facts.ts";
import { inspect, readEvidence } from "../../../../src/engines/starrocks/evidence/index.ts";
import { readProfile } from "../../../../src/engines/starrocks/evidence/profile.ts";
import { about, NO_TOTALS, neverMisleads, pick, sample } from "../../mpp/evidence/support.ts";

const { plans, profiles } = JSON.parse(sample("starrocks", "expected.json"));

const STRATEGIES = { bucketShuffle: "bucket-shuffle", shuffleBucket: "shuffle", nestLoop: "other" };
const KINDS = { shuffle: "hash", bucketShuffle: "bucket" };
const PHASES = { "update serialize": "partial", "merge finalize": "final", "update finalize": "complete" };

const joinOf = ({ planNodeId, strategy, joinOp, joinType }) => ({
  id: `${planNodeId}`,
  strategy: STRATEGIES[strategy] ?? strategy,
  type: (joinOp ?? joinType).slice(0, -5).replaceAll("_", " ").toLowerCase(),
  inputs: [expect.any(String), expect.any(String)],
});
const operator = ({ operators }, id) => operators.find((each) => each.id === `${id}`);

describe.each(Object.entries(plans))("%s", (name, label) => {
  const { facts } = inspect(sample("starrocks", name));

  test("fragments and exchanges", () => {
    expect(facts.complete).toBe(true);
    expect(facts.stages).toHaveLength(label.fragments);
    expect(Object.fromEntries(pick(facts, "exchange", "id", "distribution"))).toEqual(
      Object.fromEntries(label.exchanges.map(({ destId, kind }) => [destId, KINDS[kind] ?? kind])),
    );
    expect(facts.shuffleBytes).toBe(label.exchanges.some(({ kind }) => KINDS[kind]) ? null : 0);
  });

  test("joins, aggregates and scans", () => {
    expect(operatorsOf(facts, "join")).toMatchObject(label.joins.map(joinOf));
    expect(pick(facts, "aggregate", "id", "phase")).toEqual(
      label.aggregates.map(({ planNodeId, phase }) => [`${planNodeId}`, PHASES[phase]]),
    );
    expect(pick(facts, "scan", "id", "table", "partitions", "tablets")).toEqual(
      label.scans.map(({ planNodeId, table, partitions, tablets }) => [`${planNodeId}`, table, partitions, tablets]),
    );
    expect(facts.operators.flatMap(({ keys = [] }) => keys.flat()).join()).not.toMatch(/\d: |, (true|false)\]|; args/);
  });
});

describe.each(Object.entries(profiles))("%s", (name, label) => {
  const text = sample("starrocks", name);
  const { facts, version, totalMs } = inspect(text);
  // The labels sum what is printed, even where that is a part of the work and so no total.
  const printed = readProfile(text);

  test("totals", () => {
    expect({ version, totalMs }).toEqual({ version: label.version, totalMs: label.totalMs });
    expect(facts.stages).toHaveLength(label.fragments);
    expect(sumKnown(printed.fragments.map(({ cpuMs }) => cpuMs))).toEqual(about(label.pipelineActiveMs));
    if (!label.complete) return expect(facts).toMatchObject(NO_TOTALS);
    const { bytesSent = 0, bytesPassThrough = 0 } = label.byKind.shuffle ?? {};
    expect(facts).toMatchObject({
      complete: true,
      networkBytes: about(label.bytesSent),
      shuffleBytes: about(bytesSent + bytesPassThrough),
      shuffleRows: label.rowsShuffled,
      rowsScanned: label.rawRowsRead,
      cpuMs: about(label.pipelineActiveMs),
      peakMemoryBytes: about(label.peakMemoryPerNodeBytes),
      spillBytes: label.spillBytes,
    });
  });

  test("exchanges", () => {
    for (const { destId, kind } of label.exchanges) {
      const senders = label.exchanges.filter((each) => each.destId === destId);
      const sum = (field) => sumKnown(senders.map((each) => each[field]));
      expect(operator(printed, destId)).toMatchObject({
        distribution: KINDS[kind] ?? kind,
        rows: sum("rowsIn"),
        networkBytes: about(sum("bytesSent")),
        bytes: about(sum("bytesSent") + sum("bytesPassThrough")),
      });
    }
  });

  test("joins and scans", () => {
    expect(operatorsOf(facts, "join")).toHaveLength(label.joinNodesInTopology);
    for (const join of label.joins) expect(operator(facts, join.planNodeId)).toMatchObject(joinOf(join));
    for (const { planNodeId, table, rawRowsRead } of label.scans) {
      expect(operator(printed, planNodeId)).toMatchObject({ kind: "scan", table, rows: rawRowsRead });
    }
  });

  if (label.complete) neverMisleads(readEvidence, () => ({ profile: text }), 150);
});

test("a plan and a profile of one query join up", () => {
  const facts = readEvidence({
    "plan.txt": sample("starrocks", "plans/costs-3.5.14-shuffle-join-agg.txt"),
    "profile.txt": sample("starrocks", "profiles/3.5.14-3be-shuffle-join-agg.txt"),
  });
  expect(facts).toMatchObject({ complete: true, gaps: [], shuffleRows: 220_075 });
  expect(pick(facts, "scan", "table", "tablets", "rows")).toEqual([
    ["customers", [4, 4], 20_000],
    ["sales", [8, 8], 200_000],
  ]);
});
