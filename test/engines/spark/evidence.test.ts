import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { operatorsOf } from "../../../src/engines/facts.ts";
import { spark } from "../../../src/engines/spark/spark-engine.ts";

/** Probes of Spark 4.1.2, on the tables in harness.ts. */
function fixture(name) {
  const read = (file) => [file, readFileSync(new URL(`fixtures/${name}/${file}`, import.meta.url), "utf8")];
  return Object.fromEntries(["plan.txt", "profile.json"].map(read));
}
const factsOf = (name) => spark.readEvidence(fixture(name));

function withProfile(name, change) {
  const evidence = fixture(name);
  const profile = JSON.parse(evidence["profile.json"]);
  change(profile);
  return spark.readEvidence({ ...evidence, "profile.json": JSON.stringify(profile) });
}

test("a shuffle counts although its result is then broadcast", () => {
  const facts = factsOf("unbucketed");
  expect(facts).toMatchObject({ shuffleBytes: 14574 + 15106, shuffleRows: 1000, rowsScanned: 22600, complete: true });
  expect(operatorsOf(facts, "join").map(({ strategy }) => strategy)).toEqual(["broadcast", "broadcast"]);
  expect(operatorsOf(facts, "aggregate").map(({ phase }) => phase)).toEqual(["final", "final", "partial", "partial"]);
});

test("whole evidence has no gaps", () => {
  expect(factsOf("unbucketed").gaps).toEqual([]);
});

test("tells joins on stored buckets apart", () => {
  const facts = factsOf("bucket-shuffle");
  expect(operatorsOf(facts, "join")).toMatchObject([
    { strategy: "bucket-shuffle", type: "inner", keys: [["item", "item"]] },
    { strategy: "colocate" },
  ]);
  expect(operatorsOf(facts, "exchange")).toMatchObject([{ distribution: "bucket", keys: ["item"], bytes: 6461 }]);
  expect(operatorsOf(facts, "scan")).toMatchObject([
    { table: "item", tablets: null, partitions: null, rows: 500 },
    { table: "returns", tablets: [13, 13], rows: 2100 },
    { table: "sales", tablets: [13, 13], partitions: [4, 4], rows: 4900 },
  ]);
  expect(facts).toMatchObject({ shuffleBytes: 6461, rowsScanned: 7500, tasks: 14 });
});

test("counts a reused exchange once, a subquery's too, and no gather", () => {
  const facts = factsOf("reused");
  expect(facts).toMatchObject({ shuffleBytes: 9957 + 4983 + 43006, rowsScanned: 22100, complete: true });
  expect(facts.operators.filter(({ inputs }) => inputs.includes("6"))).toHaveLength(2);
  expect(operatorsOf(facts, "join")).toMatchObject([
    { strategy: "shuffle", keys: [["(ticket % 100)", "(_groupingexpression + 1)"]] },
  ]);
  const ids = facts.operators.map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(facts.operators.flatMap(({ inputs }) => inputs)));
});

test("a range sort is measured but is no shuffle", () => {
  const facts = factsOf("sorted");
  expect(operatorsOf(facts, "exchange")).toMatchObject([
    { distribution: "range", bytes: 13219 },
    { distribution: "hash", bytes: 12085 },
  ]);
  expect(facts.shuffleBytes).toBe(12085);
});

test("work that was dropped from the final plan is not reported as none", () => {
  const facts = factsOf("empty-side");
  expect(facts).toMatchObject({ shuffleBytes: null, rowsScanned: 22100, complete: false });
  expect(facts.gaps[0]).toMatch(/not in the final plan/);
});

test("skipped stages may have been evicted, but not one that ran", () => {
  const keep = (wanted) => (profile) => Object.assign(profile, { stages: profile.stages.filter(wanted) });
  expect(
    withProfile(
      "reused",
      keep(({ status }) => status !== "SKIPPED"),
    ),
  ).toEqual(factsOf("reused"));
  const lost = withProfile(
    "reused",
    keep(({ shuffleWriteBytes }) => shuffleWriteBytes !== 9957),
  );
  expect(lost).toMatchObject({ shuffleBytes: null, rowsScanned: null, tasks: null, complete: false });
  expect(operatorsOf(lost, "join")).toHaveLength(1);
});

test("a profile without jobs or metrics gives no zero", () => {
  expect(withProfile("unbucketed", (profile) => profile.jobs.splice(0)).shuffleBytes).toBeNull();
  expect(withProfile("unbucketed", ({ execution }) => execution.nodes.splice(0)).shuffleBytes).toBeNull();
  expect(spark.readEvidence({})).toMatchObject({ operators: [], shuffleBytes: null, complete: false });
});

test("with any piece cut out, a total is right or unknown", () => {
  const whole = factsOf("reused");
  const property = fc.property(
    fc.constantFrom("plan.txt", "profile.json"),
    fc.integer({ min: 0, max: 20_000 }),
    fc.integer({ min: 20, max: 20_000 }),
    (file, start, length) => {
      const evidence = fixture("reused");
      evidence[file] = evidence[file].slice(0, start) + evidence[file].slice(start + length);
      const facts = spark.readEvidence(evidence);
      expect([whole.shuffleBytes, null]).toContain(facts.shuffleBytes);
      expect([whole.rowsScanned, null]).toContain(facts.rowsScanned);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
