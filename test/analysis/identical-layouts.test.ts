import fc from "fast-check";
import { expect, test } from "vitest";
import { acrossTargets } from "../../src/analysis/across-targets.ts";
import { cellsOf } from "../../src/analysis/analyse-run.ts";
import { paybacks } from "../../src/analysis/payback.ts";
import { conclusion } from "../../src/report/conclusion.ts";
import { targetNotes } from "../../src/report/notes.ts";
import { madeUpRun, seededNormal } from "../compare/made-up.ts";

/** The first layout is the baseline. */
const runOf = (times, physical) =>
  madeUpRun({ layouts: Object.keys(times), physical, ms: (layout, round) => times[layout] * (1 + round / 100) });
const verdicts = ({ targets }) => cellsOf(targets[0]).map(({ comparison }) => comparison?.verdict);
const leaders = ({ targets }) => targets[0].ranking.filter(({ leads }) => leads).map(({ name }) => name);

test("a layout that is physically the baseline is the same as it, whatever their times", () => {
  const run = runOf({ base: 100, twin: 162, slow: 400 }, { twin: "base" });
  const [target] = run.targets;
  expect(verdicts(run)).toEqual([undefined, "same", "slower"]);
  expect(cellsOf(target)[1]).toMatchObject({ medianMs: expect.closeTo(170.9, 1), comparison: { ratio: 1 } });
  expect(leaders(run)).toEqual(["base", "twin"]);
  expect(conclusion(target)[1]).toMatch(/^slow takes 3\.14× the time of base/);
  expect(targetNotes(target, run.record).join()).toContain("up to 62.0% here, is noise");
});

test("no layout is faster, slower or the same by less than the gap between identical layouts", () => {
  const times = { base: 100, a: 30, b: 48.6, fast: 70, slow: 150, equal: 100 };
  expect(verdicts(runOf(times, {}))).toEqual([undefined, "faster", "faster", "faster", "slower", "same"]);
  const run = runOf(times, { b: "a" });
  expect(verdicts(run)).toEqual([undefined, "faster", "faster", "inconclusive", "inconclusive", "inconclusive"]);
  expect(cellsOf(run.targets[0])[4].comparison).toMatchObject({
    interval: { low: expect.closeTo(1.5 / 1.62), high: expect.closeTo(1.5 * 1.62) },
    roundsNeeded: null,
  });
  expect([...paybacks(run.targets[0]).keys()]).toEqual(["a", "b"]);
});

test("a gap on one query holds for the others", () => {
  const edit = ({ tasks, cells, scenario }) => {
    scenario.queries.push({ ...scenario.queries[0], name: "r" });
    tasks.push({ ...tasks[0], name: "r" });
    const ms = { base: 100, twin: 100, rival: 75 };
    const repeat = (cell) => cell.samples.map(({ round }) => ({ round, ms: ms[cell.variant] }));
    cells.push(...cells.map((cell) => ({ ...cell, task: "r", samples: repeat(cell) })));
  };
  const ms = (layout) => (layout === "twin" ? 150 : 100);
  const run = madeUpRun({ layouts: ["base", "twin", "rival"], physical: { twin: "base" }, ms, edit });
  expect(verdicts(run).slice(-2)).toEqual(["inconclusive", "inconclusive"]);
  expect(leaders(run)).toHaveLength(3);
});

test("an identical layout with a wrong answer lends no times", () => {
  const edit = ({ cells }) => Object.assign(cells[2], { status: "wrong-answer" });
  const ms = (layout) => ({ base: 100, a: 80, b: 1 })[layout];
  const run = madeUpRun({ layouts: ["base", "a", "b"], physical: { b: "a" }, ms, edit });
  expect(verdicts(run)).toEqual([undefined, "faster", undefined]);
  expect(cellsOf(run.targets[0])[1].comparison.ratio).toBeCloseTo(0.8);
});

test("identical layouts have one verdict and one rank in any run, also between engines", () => {
  const layout = fc.record({
    design: fc.nat(2),
    ms: fc.tuple(fc.integer({ min: 50, max: 200 }), fc.integer({ min: 50, max: 200 })),
  });
  const property = fc.property(fc.array(layout, { minLength: 4, maxLength: 6 }), fc.nat(), (layouts, seed) => {
    const normal = seededNormal(seed);
    const run = madeUpRun({
      engines: ["0", "1"],
      interleaved: true,
      layouts: Object.keys(layouts),
      physical: layouts.map(({ design }) => `design ${design}`),
      ms: (name, _, engine) => layouts[name].ms[engine] * Math.exp(0.05 * normal()),
    });
    const [, target] = run.targets;
    const across = acrossTargets(run).filter((each) => each.target === target);
    const judged = (name) => ({
      verdict: cellsOf(target)[name].comparison?.verdict ?? "same",
      leads: target.ranking.find((ranked) => ranked.name === name).leads,
      overFirst: across[name].overFirst,
    });
    for (const { name, identicalTo } of target.layouts) {
      for (const twin of identicalTo) expect(judged(twin)).toEqual(judged(name));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
