import { describe, expect, test } from "vitest";
import { leadersOf } from "../../src/analysis/analyse-run.ts";
import { extrapolate } from "../../src/analysis/extrapolate.ts";
import { tooSmall } from "../../src/analysis/fixed-cost.ts";
import { project } from "../../src/analysis/projection.ts";
import { winnerChanges } from "../../src/analysis/sweep.ts";
import { conclusion } from "../../src/report/conclusion.ts";
import { projectionSection } from "../../src/report/sweep/projection.ts";
import { planChangeTexts, sweepConclusion } from "../../src/report/sweep/wording.ts";
import { terminalText } from "../../src/report/terminal.ts";
import { join, madeUpRun, planOf, SHUFFLED, scan, seededNormal } from "../compare/made-up.ts";
import { crossing, madeUpPoints } from "./made-up-sweep.ts";

const BROADCAST = join("broadcast", scan("sales"), scan("returns"));
const shuffledFrom = (from) => (layout, size) => planOf(layout === "a" && size >= from ? SHUFFLED : BROADCAST);
const figureOf = ({ figures }, layout, metric = "medianMs") =>
  figures.find((figure) => figure.layout === layout && figure.metric === metric);

describe("how the verdict changes", () => {
  test("the winner changes between the sizes at which it is clear, not at a tie between them", () => {
    const points = madeUpPoints([1, 2, 10], { ms: crossing });
    expect(winnerChanges(points).changes).toEqual([{ between: [1, 10], before: ["a"], after: ["b"] }]);
    expect(sweepConclusion("scale", points).slice(0, 4)).toEqual([
      "The fastest layout changes between scale 1 and 10.",
      "At scale 1: a, the baseline, is fastest.",
      "At scale 2: a and b are tied, as no layout was shown to be faster than another.",
      "At scale 10: b is fastest.",
    ]);
  });

  test("a tie that resolves is no change of winner", () => {
    const [lead] = sweepConclusion("scale", madeUpPoints([2, 5, 10], { ms: crossing }));
    expect(lead).toBe("No layout beats b at any scale that was measured.");
  });

  test("a plan that changes is named with its sizes, and an unknown plan is no change", () => {
    const facts = (layout, size) => (size === 0.02 ? {} : shuffledFrom(0.1)(layout, size));
    expect(planChangeTexts("sample", madeUpPoints([0.01, 0.02, 0.03, 0.1], { ms: crossing, facts }))).toEqual([
      "a: between sample 3% and 10%, the joins go from (broadcast) to (shuffle).",
    ]);
  });
});

describe("the projection", () => {
  test("separates the fixed cost, and names a winner that no measured size shows", () => {
    const ms = (layout, size, round) => crossing(layout, size / 1.6, round);
    const points = madeUpPoints([0.3, 1, 3], { ms, storedBytes: (size) => 1e6 + 5e6 * size });
    expect(points.map(leadersOf).every((leaders) => leaders.includes("a"))).toBe(true);
    const projection = project(points, 30);
    const { value, fixed } = figureOf(projection, "b").estimate;
    expect([Math.round(value / 1.0055), Math.round(fixed / 1.0055)]).toEqual([1338, 400]);
    expect(figureOf(projection, "b", "storedBytes").estimate.value).toBeCloseTo(151e6, -1);
    expect(projection.contenders).toEqual(["b"]);
  });

  test("takes nothing from the size that is held back, or from a larger one", () => {
    const ms = (layout, size, round) => crossing(layout, size, round) * (size >= 10 ? 7 : 1);
    const held = figureOf(project(madeUpPoints([1, 3, 10, 30], { ms }), 10), "a");
    expect(held.estimate).toEqual(figureOf(project(madeUpPoints([1, 3], { ms }), 10), "a").estimate);
    expect(held.measured).toBeGreaterThan(7 * 2100);
  });

  test.each([
    [[1, 3], 100, {}, /over 10 times the largest size that was measured\. Measure scale 10 next/],
    [[1, 1.5], 10, {}, /two smaller sizes.* Measure scale 4\.5 next/],
    [[1, 3], 2, {}, /two smaller sizes/],
    [[0.3, 1, 3], 20, { facts: shuffledFrom(3) }, /a: The plan is still changing.* Measure scale 9 next/],
    [[1, 3], 20, { storedBytes: (size) => size * 1e9, memoryBytes: 8e9 }, /no longer fit in memory/],
  ])("from %j to %d it declines, and names no winner", (sizes, size, options, reason) => {
    const projection = project(madeUpPoints(sizes, { ms: crossing, ...options }), size);
    expect([projection.contenders, figureOf(projection, "a")?.estimate ?? null]).toEqual([null, null]);
    expect(terminalText(projectionSection("scale", projection)).replace(/\s+/g, " ")).toMatch(reason);
  });

  test("leaves out the sizes that had another plan", () => {
    const ms = (layout, size, round) => crossing(layout, size, round) * (size < 1 ? 5 : 1);
    const projection = project(madeUpPoints([0.3, 1, 3], { ms, facts: shuffledFrom(1) }), 10);
    expect(figureOf(projection, "a").estimate.value / 1.0055).toBeCloseTo(2100, -1);
  });

  test("an unknown figure is not projected, and one that is always zero stays so", () => {
    const facts = (layout) => ({ shuffleBytes: layout === "a" ? null : 0 });
    const projection = project(madeUpPoints([1, 3], { ms: crossing, facts }), 10);
    expect(figureOf(projection, "a", "shuffleBytes")).toBeUndefined();
    expect(figureOf(projection, "b", "shuffleBytes").estimate).toEqual({ value: 0, low: 0, high: 0, fixed: 0 });
  });

  test("a shuffle that has grown with the data may level off, or grow with its square", () => {
    const points = madeUpPoints([1, 3], { ms: crossing, facts: (_, size) => ({ shuffleBytes: 1e6 * size }) });
    const { low, value, high } = figureOf(project(points, 9), "a", "shuffleBytes").estimate;
    expect([low, value, high].map((bytes) => Math.round(bytes / 1e6))).toEqual([3, 9, 27]);
  });

  test("of a query whose keys vary, only the time is projected", () => {
    const edit = ({ tasks }) => Object.assign(tasks[0], { draw: { item: 1 } });
    const points = madeUpPoints([1, 3], { ms: crossing, facts: () => ({ rowsScanned: 5 }), edit });
    expect(project(points, 10).figures.map(({ metric }) => metric)).toEqual(["medianMs", "medianMs"]);
  });

  test("in simulated sweeps with noise and bent growth, it covers 80% of the times and names no wrong winner", () => {
    const normal = seededNormal(1);
    const layouts = [..."abc"];
    const tally = { cells: 0, covered: 0, named: 0, wrong: 0 };
    for (let trial = 0; trial < 40; trial++) {
      const around = (value, spread) => value * Math.exp(spread * normal());
      const exponent = 1 + 0.12 * normal();
      const costs = new Map(
        layouts.map((name) => [name, [around(200, 0.4), around(70, 0.6), exponent + 0.04 * normal()]]),
      );
      const points = [0.3, 1, 3, 10].flatMap((size) => {
        const machine = around(1, 0.08);
        const load = new Map(layouts.map((name) => [name, around(machine, 0.04)]));
        const ms = (layout) => {
          const [fixed, growing, power] = costs.get(layout);
          return around((fixed + growing * size ** power) * load.get(layout), 0.15);
        };
        return madeUpPoints([size], { layouts, ms, control: () => around(10 * machine, 0.05) });
      });
      const { figures, contenders } = project(points, 10);
      tally.cells += figures.length;
      tally.covered += figures.filter(
        ({ estimate, measured }) => estimate.low <= measured && measured <= estimate.high,
      ).length;
      tally.named += Number(contenders.length < layouts.length);
      tally.wrong += Number(!leadersOf(points[3]).some((name) => contenders.includes(name)));
    }
    expect(tally.covered / tally.cells).toBeGreaterThan(0.8);
    expect(tally.named).toBeGreaterThan(15);
    expect(tally.wrong).toBe(0);
  });
});

describe("a single run of mostly fixed cost", () => {
  const run = (edit = () => {}) => {
    const { record } = madeUpRun();
    record.command = ["run", "made-up", "--scale", "1", "--engine", "spark"];
    edit(record);
    return [record, record.targets[0]];
  };
  const onFewRows = (fixedMs) => (record) => Object.assign(record.cells[0], { task: "q", fixedMs });
  const share = (medianMs, edit, cpuMs = null) =>
    tooSmall([{ query: "q", isBaseline: true, medianMs, facts: { cpuMs } }], ...run(edit))?.fixedShare;

  test("is told by the baseline's time on a few rows, or by SELECT 1", () => {
    expect([share(400, onFewRows(300)), share(400, onFewRows(150)), share(400)]).toEqual([0.75, undefined, undefined]);
    expect(share(40, (record) => (record.targets[0].floorMs = 30))).toBe(0.75);
  });

  test("is told by the time that its CPU work leaves unfilled only where that was not measured", () => {
    const limited = (record) => (record.method.linkBitsPerSecond = 1e8);
    const shares = [undefined, onFewRows(100), limited].map((edit) => share(300, edit, 150));
    expect(shares).toEqual([0.75, undefined, undefined]);
  });

  test("is not one that works for seconds on a few rows", () => {
    expect(share(5000, onFewRows(4900))).toBeUndefined();
  });

  test("is not one in which a layout saves most of the time", () => {
    const cells = [300, 100].map((medianMs) => ({ query: "q", isBaseline: medianMs === 300, medianMs }));
    expect(tooSmall(cells, ...run(onFewRows(290)))).toBeUndefined();
  });

  test("says so first, and gives the sweep command", () => {
    const [target] = madeUpRun({
      ms: (layout, round) => crossing(layout, 0, round),
      edit(record) {
        record.command = ["run", "made-up", "--scale", "0.1", "--engine", "spark"];
        record.targets[0].floorMs = 70;
      },
    }).targets;
    const sentences = conclusion(target);
    expect([...sentences.slice(0, 2), sentences.at(-1)]).toEqual([
      "This size cannot decide which layout suits larger tables: fixed costs, such as planning and scheduling, are about 70% of the baseline's time.",
      "a, the baseline, is fastest at this size.",
      "To see how the verdict changes with size, run `layoutbench run made-up --engine spark --scale 1,3,10`.",
    ]);
  });

  test("on a sample it proposes larger samples, and on whole tables nothing", () => {
    const sweep = (sample) =>
      tooSmall(
        [{ isBaseline: true, medianMs: 9, facts: { cpuMs: null } }],
        ...run(({ dataset, targets }) => {
          Object.assign(dataset, { scale: null, sample });
          targets[0].floorMs = 8;
        }),
      ).sweep;
    expect([sweep(0.2).slice(-2), sweep(undefined)]).toEqual([["--sample", "0.2,0.6,1"], []]);
  });
});

test("a figure that has jumped at the largest size is projected from there", () => {
  const seen = [
    { size: 0.3, value: 1.08, error: 0.05 },
    { size: 1, value: 3.74, error: 0.05 },
    { size: 3, value: 76.3, error: 0.05 },
  ];
  const { value, low } = extrapolate(seen, 10, { exponent: 1, noise: 0.05 });
  expect(value).toBeCloseTo((76.3 * 10) / 3);
  expect(low).toBeGreaterThan(0.85 * 76.3);
});
