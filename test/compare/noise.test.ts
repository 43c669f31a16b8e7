import { describe, expect, test } from "vitest";
import { RUN_TO_RUN, RUN_TO_RUN_BEYOND_CONTROL } from "../../src/analysis/unpaired.ts";
import { calibrate } from "../../src/compare/calibrate.ts";
import { compareRuns } from "../../src/compare/compare-runs.ts";
import { madeUpRun, noisyRun, seededNormal } from "./made-up.ts";

function share(trials, seed, happens) {
  const normal = seededNormal(seed);
  return Array.from({ length: trials }, () => happens(normal)).filter(Boolean).length / trials;
}

const gate = (normal, noise, { slowdown, calibration } = {}) =>
  compareRuns(noisyRun(normal, noise), noisyRun(normal, { ...noise, slowdown }), { calibration });
const passes = (...args) => gate(...args).passesGate;
const isCleared = (...args) => gate(...args).outcome !== "regression";

describe("with a control workload", () => {
  const noise = { machine: 0.02, wholeRun: RUN_TO_RUN_BEYOND_CONTROL, sample: 0.05 };

  test("identical runs pass 19 times in 20", () => {
    expect(share(200, 6, (normal) => passes(normal, noise))).toBeGreaterThanOrEqual(0.95);
  });

  test("one query that slows by 20% is stopped nine times in ten, where runs shift by 2%", () => {
    const stopped = (normal) => !passes(normal, { ...noise, wholeRun: 0.02 }, { slowdown: { c: 1.2 } });
    expect(share(200, 7, stopped)).toBeGreaterThanOrEqual(0.9);
  });

  test("a machine whose speed swings widely is not taken for a regression", () => {
    expect(share(100, 8, (normal) => isCleared(normal, { ...noise, machine: 0.3 }))).toBeGreaterThanOrEqual(0.95);
  });

  test("calibration leaves out what the control workload explains", () => {
    const normal = seededNormal(9);
    const [before, after, ...calibration] = Array.from({ length: 22 }, () =>
      noisyRun(normal, { ...noise, machine: 0.3 }),
    );
    expect(compareRuns(before, after, { calibration }).allowance.measured).toBeLessThan(0.05);
    const { allowance, engines } = compareRuns(noisyRun(normal, {}), after, { calibration });
    expect(allowance.measured).toBeGreaterThan(0.2);
    expect(engines[0].machineRatio).toBeNull();
  });
});

describe("the default allowance", () => {
  test.each([{ wholeRun: RUN_TO_RUN }, { cell: RUN_TO_RUN }])(
    "finds no regression in runs that shift by %j",
    (noise) => {
      expect(share(200, 1, (normal) => isCleared(normal, noise))).toBeGreaterThanOrEqual(0.95);
    },
  );

  test("catches one query that doubles", () => {
    const caught = (normal) => !isCleared(normal, { wholeRun: RUN_TO_RUN }, { slowdown: { c: 2 } });
    expect(share(100, 2, caught)).toBeGreaterThanOrEqual(0.95);
  });

  test("is too narrow for a much noisier machine, where even two runs calibrate well enough", () => {
    const noise = { wholeRun: 4 * RUN_TO_RUN, cell: RUN_TO_RUN };
    const calibrated = (normal) =>
      isCleared(normal, noise, { calibration: [noisyRun(normal, noise), noisyRun(normal, noise)] });
    expect(share(50, 3, (normal) => isCleared(normal, noise))).toBeLessThan(0.9);
    expect(share(150, 4, calibrated)).toBeGreaterThanOrEqual(0.95);
  });
});

describe("calibration", () => {
  const many = (noise) => {
    const normal = seededNormal(5);
    return Array.from({ length: 100 }, () => noisyRun(normal, noise));
  };

  test("finds the shift, and does not take the samples' noise for it", () => {
    expect(calibrate(many({ wholeRun: 0.06, cell: 0.08 })).measured).toBeCloseTo(0.1, 1.7);
    expect(calibrate(many({ sample: 0.2 })).measured).toBeLessThan(0.025);
  });

  test("widens two runs by Student's t for one degree of freedom, however many cells they have", () => {
    const runs = [100, 102].map((ms) => madeUpRun({ layouts: [..."abcdef"], ms: () => ms }));
    const { measured, runToRun } = calibrate(runs);
    expect(measured).toBeCloseTo(Math.log(1.02) / Math.SQRT2, 6);
    expect(runToRun / measured).toBeCloseTo(12.706 / 1.96, 2);
  });

  test("lets a quiet machine show a small slowdown", () => {
    const [before, ...others] = [100, 100.2, 99.9, 100.1].map((ms) => madeUpRun({ ms: () => ms }));
    const after = madeUpRun({ ms: () => 107 });
    expect(compareRuns(before, after).passesGate).toBe(true);
    expect(compareRuns(before, after, { calibration: [before, ...others] })).toMatchObject({
      passesGate: false,
      allowance: { source: "calibration", cells: 2 },
      flags: [],
    });
  });

  test.each([
    [({ dataset }) => Object.assign(dataset, { scale: 2 }), "The scale differs"],
    [({ hardware }) => Object.assign(hardware, { cores: 4 }), "The hardware differs"],
    [({ targets }) => Object.assign(targets[0], { version: "2" }), "version: 1 → 2"],
    [({ variants }) => Object.assign(variants[1].settings, { s: "1" }), "s: not recorded → 1"],
    [({ scenario }) => Object.assign(scenario.layouts[0].tables[0], { buckets: 3 }), "t.buckets"],
    [({ scenario }) => scenario.layouts.pop(), "Only one has the layout b."],
    [(record) => Object.assign(record, { state: "interrupted" }), "is partial"],
  ])("refuses runs that are not identical: %#", (edit, message) => {
    expect(() => calibrate([madeUpRun(), madeUpRun({ edit })])).toThrow(message);
  });

  test("refuses one run, one run twice, and the run that is judged", () => {
    const [a, b] = [madeUpRun(), madeUpRun()];
    expect(() => calibrate([a])).toThrow("two or more");
    expect(() => calibrate([a, b, a])).toThrow("are one run");
    expect(() => compareRuns(a, b, { calibration: [a, b] })).toThrow("would count as noise");
  });

  test("from another set-up is flagged", () => {
    const calibration = [1, 2].map(() => madeUpRun({ layouts: ["z"] }));
    expect(compareRuns(madeUpRun(), madeUpRun(), { calibration }).flags.join()).toContain("their noise may differ too");
  });
});
