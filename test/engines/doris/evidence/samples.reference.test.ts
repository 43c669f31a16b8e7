import { describe, expect, test } from "vitest";
import { inspect, readEvidence } from "../../../../src/engines/doris/evidence/index.ts";
import { readProfile } from "../../../../src/engines/doris/evidence/profile.ts";
import { operatorsOf } from "../../../../src/engines/facts.ts";
import { about, NO_TOTALS, neverMisleads, pick, sample } from "../../mpp/evidence/support.ts";

const { plans, profiles } = JSON.parse(sample("doris", "expected.json"));

const STRATEGIES = {
  COLOCATE: "colocate",
  colocated: "colocate",
  BUCKET_SHUFFLE: "bucket-shuffle",
  bucketShuffle: "bucket-shuffle",
  PARTITIONED: "shuffle",
  BROADCAST: "broadcast",
  broadcast: "broadcast",
};
const PHASES = {
  "update serialize": "partial",
  LOCAL: "partial",
  "merge finalize": "final",
  GLOBAL: "final",
  "update finalize": "complete",
};
const kindOf = (label) => (label === "bucketShuffle" ? "bucket" : label);
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

describe.each(Object.entries(plans))("%s", (name, label) => {
  const { facts } = inspect(sample("doris", name));

  test("joins", () => {
    expect(pick(facts, "join", "type", "strategy")).toEqual(
      label.joins.map(({ type, strategy }) => [type.replace("_JOIN", "").toLowerCase(), STRATEGIES[strategy]]),
    );
    for (const { keys } of operatorsOf(facts, "join")) expect(keys.flat().join()).toMatch(/^[\w.]+(,[\w.]+)+$/);
    expect(pick(facts, "aggregate", "phase").flat()).toEqual(
      label.aggregations.map((each) => PHASES[each.phase ?? each]),
    );
  });

  if (label.format === "fragments")
    test("fragments, exchanges and scans", () => {
      expect(facts.complete).toBe(true);
      expect(facts.stages).toHaveLength(label.fragments);
      expect(sorted(pick(facts, "exchange", "id", "distribution"))).toEqual(
        sorted(label.exchanges.map(({ id, kind }) => [`${id}`, kindOf(kind)])),
      );
      expect(operatorsOf(facts, "scan")).toMatchObject(label.scans);
      expect(facts.shuffleBytes).toBe(label.exchanges.some(({ kind }) => kind !== "broadcast") ? null : 0);
    });

  if (label.format === "shape")
    test("printed exchanges and tables", () => {
      const printed = operatorsOf(facts, "exchange").filter((each) => each.name === "PhysicalDistribute");
      expect(printed.map(({ distribution }) => distribution)).toEqual(
        label.distributes.map((spec) => spec.replace("DistributionSpec", "").toLowerCase()),
      );
      expect(pick(facts, "scan", "table").flat()).toEqual(label.tables);
    });
});

describe.each(Object.entries(profiles))("%s", (name, label) => {
  const text = sample("doris", name);
  const { facts, version, totalMs } = inspect(text);
  // The labels sum what is printed, even where that is a part of the work and so no total.
  const printed = readProfile(text);
  const final = label.taskState === "OK";

  test("totals", () => {
    expect({ version, totalMs }).toEqual({ version: label.version, totalMs: label.totalMs });
    if (!final) return expect(facts).toMatchObject(NO_TOTALS);
    expect(facts).toMatchObject({
      complete: label.hasDetail,
      networkBytes: about(label.networkBytes),
      rowsScanned: label.rowsScanned,
    });
  });

  test("exchanges", () => {
    const exchanges = operatorsOf(printed, "exchange").toSorted((a, b) => a.id - b.id);
    expect(exchanges).toMatchObject(
      label.exchanges.map(({ id, kind, rowsIntoSink, bytesSent = null, localBytesSent }) => ({
        id: `${id}`,
        ...(kind && { distribution: kindOf(kind) }),
        rows: rowsIntoSink,
        networkBytes: about(bytesSent),
        bytes: about(bytesSent && bytesSent + localBytesSent),
        inputs: [expect.any(String)],
      })),
    );
  });

  test("joins and scans", () => {
    const joins = new Map(operatorsOf(facts, "join").map((join) => [Number(join.id), join]));
    expect([...joins.keys()].sort()).toEqual(label.joins.map(({ id }) => id).sort());
    for (const { id, printed: line } of label.joins) {
      const [, type, mode] = /^(.*) JOIN\((\w*)/.exec(line ?? "") ?? [];
      expect(joins.get(id).inputs).toHaveLength(2);
      if (line)
        expect(joins.get(id)).toMatchObject({ type: type.toLowerCase(), strategy: STRATEGIES[mode] ?? "other" });
    }
    expect(sorted(pick(printed, "scan", "table", "rows", "partitions", "tablets"))).toEqual(
      sorted(label.scans.map(({ table, scanRows, partitions, tablets }) => [table, scanRows, partitions, tablets])),
    );
  });

  if (final) neverMisleads(readEvidence, () => ({ profile: text }), text.length > 1e6 ? 15 : 100);
});
