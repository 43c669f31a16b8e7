import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { operatorsOf } from "../../../../src/engines/facts.ts";

const FIGURES = [
  "shuffleBytes",
  "shuffleRows",
  "networkBytes",
  "rowsScanned",
  "tasks",
  "cpuMs",
  "peakMemoryBytes",
  "spillBytes",
];

export const NO_TOTALS = { ...Object.fromEntries(FIGURES.map((figure) => [figure, null])), complete: false };

export const pick = (facts, kind, ...fields) =>
  operatorsOf(facts, kind).map((each) => fields.map((field) => each[field]));

/** A published plan or profile from the reference folder. */
export function sample(engine, name) {
  const folder = process.env.LAYOUTBENCH_REFERENCE_DIR;
  if (!folder) throw new Error("Set LAYOUTBENCH_REFERENCE_DIR to the folder that holds engines/samples.");
  const bytes = readFileSync(join(folder, "engines", "samples", engine, name));
  return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}

/** Bytes are printed rounded, so their labels hold to 0.1%. */
export const about = (value) =>
  value === null ? null : expect.toSatisfy((actual) => actual !== null && Math.abs(actual - value) <= value / 1000);

const evenly = fc.noBias(fc.integer({ min: 0, max: 999_999 })).map((n) => n / 1e6);

function onLine(text, share, change) {
  const lines = text.split("\n");
  const at = Math.floor(share * lines.length);
  return lines.toSpliced(at, 1, ...change(lines[at])).join("\n");
}

/** Damage that leaves a trace. A digit that turns into another leaves none. */
const damage = fc.oneof(
  evenly.map((share) => (text) => text.slice(0, Math.floor(share * text.length))),
  evenly.map((share) => (text) => text.slice(Math.floor(share * text.length))),
  evenly.map((share) => (text) => onLine(text, share, () => [])),
  fc.tuple(evenly, fc.string()).map(
    ([share, junk]) =>
      (text) =>
        onLine(text, share, () => [`?${junk}`]),
  ),
);

/** Whatever the damage, each total is the true one or unknown, and an unknown one has a reason. */
export function neverMisleads(readEvidence, load, numRuns = 200) {
  const settings = { seed: 20_261, numRuns };
  function holds(evidence, damaged) {
    const truth = readEvidence(evidence);
    fc.assert(
      fc.property(damage, (spoil) => {
        const facts = readEvidence({ ...evidence, [damaged]: spoil(evidence[damaged]) });
        for (const figure of FIGURES) expect([truth[figure], null], figure).toContain(facts[figure]);
        expect(facts.gaps.join()).not.toMatch(/could not be read/);
        if (!facts.complete) expect(facts.gaps).not.toEqual([]);
      }),
      settings,
    );
  }

  test("a damaged profile gives no wrong total", () => holds({ "profile.txt": load().profile }, "profile.txt"));
  if (!load().plan) return;
  const both = () => ({ "plan.txt": load().plan, "profile.txt": load().profile });
  test("nor does it beside its plan", () => holds(both(), "profile.txt"));
  test("nor does a damaged plan beside its profile", () => holds(both(), "plan.txt"));
  test("a damaged plan never hides its shuffle", () => holds({ "plan.txt": load().plan }, "plan.txt"));
  test("shuffled and spliced lines never crash it", () => {
    const lines = `${load().plan}\n${load().profile}`.split("\n");
    const run = fc
      .tuple(evenly, fc.nat(40))
      .map(([share, length]) => lines.slice(share * lines.length).slice(0, length));
    fc.assert(
      fc.property(fc.array(fc.oneof(run, fc.array(fc.string())), { maxLength: 20 }), (runs) => {
        const text = runs.flat().join("\n");
        const { gaps } = readEvidence({ "plan.txt": text, "profile.txt": text });
        expect(gaps.filter((gap) => /could not be read/.test(gap) && !/more than one/.test(gap))).toEqual([]);
      }),
      settings,
    );
  });
}
