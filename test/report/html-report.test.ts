import { readFileSync } from "node:fs";
import { join } from "node:path";
import { instance } from "@viz-js/viz";
import { parseHTML } from "linkedom/worker";
import { describe, expect, test, vi } from "vitest";
import { paybacks } from "../../src/analysis/payback.ts";
import { unknownFacts } from "../../src/engines/facts.ts";
import { conclusion } from "../../src/report/conclusion.ts";
import { drawGraph } from "../../src/report/html/graph.ts";
import { html } from "../../src/report/html/markup.ts";
import { planGraph, stepsOf } from "../../src/report/run/plan-drawing.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";
import { pageOf, publishedAnalysis } from "./html-runs.ts";

vi.mock("@viz-js/viz", { spy: true });

const UNDRAWN = "could not be drawn";
const parsed = (page) => parseHTML(String(page)).document;
const all = (node, selector) => [...node.querySelectorAll(selector)];
const texts = (node, selector) => all(node, selector).map(({ textContent }) => textContent);
const figures = (document, title) => all(document, "figure").filter((each) => texts(each, "figcaption b")[0] === title);

test("values are text unless they are markup, and zero is a value", () => {
  const page = html`<p title="${`"'`}">${["<&>", html`<br>`, 0, false, null, undefined]}</p>`;
  expect(String(page)).toBe(`<p title="&#34;&#39;">&#60;&#38;&#62;<br>0</p>`);
});

test("a real run shows its conclusion, every sample, and the bytes of each shuffle", async () => {
  const analysis = publishedAnalysis();
  const page = await pageOf(analysis);
  const document = parsed(page);
  expect(page).not.toContain(UNDRAWN);
  expect(texts(document, ".conclusion")).toEqual([conclusion(analysis.targets[0]).join(" ")]);
  expect(all(document, ".samples circle")).toHaveLength(analysis.record.cells.flatMap(({ samples }) => samples).length);

  const shuffles = (layouts) =>
    all(figures(document, layouts)[0], ".shuffle").map((box) => box.querySelector("text").textContent);
  expect(shuffles("unbucketed")).toEqual(Array(2).fill(expect.stringMatching(/^hash shuffle [\d.]+ MB$/)));
  expect(texts(document, ".plans figcaption").join()).toMatch(/colocated.* shuffles 0 B/);
  expect(texts(document, "pre").join()).toMatch(/CLUSTERED BY.*FROM store_sales.*layoutbench run return-rate/s);
});

test("an unknown figure is a word without a bar", async () => {
  const analysis = publishedAnalysis();
  analysis.targets[0].layouts[0].cells[0].facts = unknownFacts("No plan was collected.");
  const [chart] = figures(parsed(await pageOf(analysis)), "Rows scanned");
  expect(texts(chart, "text")).toContain("unknown");
  const [tracks, bars] = all(chart, "[aria-label=rule]");
  expect([tracks.children.length, bars.children.length]).toEqual([4, 4]);
});

test("without details, the page quotes no SQL, schema, message or description", async () => {
  const analysis = publishedAnalysis((record) => {
    const { scenario, targets, variants, tasks, cells, dataset } = record;
    Object.assign(record, { state: "failed", failure: "SECRET", command: ["SECRET"] });
    Object.assign(dataset, { synthetic: false, description: "SECRET" });
    Object.assign(targets[0], { failure: "SECRET", notes: ["SECRET"], bucketSlots: 99 });
    for (const each of [scenario, ...scenario.queries, ...scenario.layouts]) each.description = "SECRET";
    scenario.layouts[1].settings = { spark: { path: "SECRET" } };
    Object.assign(variants[1], { notes: ["SECRET"], adaptations: ["SECRET"], settings: { path: "SECRET" } });
    tasks[0].notes = ["SECRET"];
    Object.assign(cells.at(-1), { status: "wrong-answer", reason: "SECRET" });
    cells[0].probeFailure = "SECRET";
  });
  analysis.targets[0].layouts[1].cells[0].diagnoses = [{ cause: "cast", text: "SECRET" }];
  const revealing = ["SECRET", "store_sales", "ss_item_sk", "SELECT\n", "CREATE", 'class="plan"'];
  const [full, bare] = [await pageOf(analysis), await pageOf(analysis, false)];
  expect(revealing.filter((text) => full.includes(text))).toEqual(revealing);
  expect(revealing.filter((text) => bare.includes(text))).toEqual([]);
  for (const kept of ["wrong-answer", "return-rate-year", "Cause: cast.", "has 13 buckets"])
    expect(bare).toContain(kept);
  const times = (page) => figures(parsed(page), "Every sample").map(String);
  expect(times(bare)).toEqual(times(full));
});

test("a run that failed before its first sample still gets its page", async () => {
  const analysis = publishedAnalysis((record) => {
    record.state = "failed";
    record.targets[0].failure = "Out of memory.";
    for (const variant of record.variants) variant.tables = null;
    for (const cell of record.cells) Object.assign(cell, { status: null, samples: [], evidence: {} });
  });
  const document = parsed(await pageOf(analysis));
  expect(texts(document, ".warning").join()).toMatch(/results are partial.*Out of memory/s);
  expect(all(document, "figure")).toEqual([]);
});

test("when Graphviz fails, only the plans are lost", async () => {
  vi.mocked(instance).mockRejectedValueOnce(new Error("No memory."));
  const document = parsed(await pageOf(publishedAnalysis()));
  expect(texts(document, ".plans figure")[0]).toContain(UNDRAWN);
  expect(figures(document, "Every sample")[0].querySelector("svg")).not.toBeNull();
});

test("a run's folder holds the page, with several engines compared first", async () => {
  const { folder } = await runOnFake([fakeEngine(), fakeEngine()], fakeScenario(2), { rounds: 2, concurrency: 2 });
  const page = readFileSync(join(folder, "report.html"), "utf8");
  expect(page).not.toContain(UNDRAWN);
  expect(texts(parsed(page), "h2")[0]).toBe("All engines");
  expect(texts(parsed(page), "h3")).toContain("Under 2 clients");
  expect(figures(parsed(page), "Shuffle")).toEqual([]);
});

describe("plans", () => {
  const other = (id, ...inputs) => ({ kind: "other", id, name: id, inputs });

  test("operators with one input are folded, even in a loop", () => {
    const operators = [other("top", "union"), other("union", "filter", "loop"), other("filter", "values")];
    expect(stepsOf([...operators, other("values"), other("loop", "loop")])).toEqual([
      { role: "other", lines: ["union"], inputs: [1] },
      { role: "other", lines: ["values"], inputs: [] },
    ]);
  });

  test.each(["<script>", '"a" &amp; b', "\\N\\n\\", "販売 --> x"])("the name %s stays text", async (name) => {
    const drawing = drawGraph(await instance(), planGraph(stepsOf([other(name)])));
    expect(texts(parsed(drawing), "text")).toEqual([name]);
  });
});

describe("payback", () => {
  /** Each layout's times are by query; all but the baseline load in 3 s more than its 3 s. */
  function paybackOf(baseline, rival, noise = () => 1) {
    const { targets } = publishedAnalysis(({ cells, variants, tasks, scenario }) => {
      for (const { name, tables } of variants) {
        for (const table of tables) table.loadMs = (name === scenario.baseline ? 3000 : 6000) / tables.length;
      }
      for (const { variant, task, samples } of cells) {
        const query = tasks.findIndex(({ name }) => name === task);
        for (const sample of samples) {
          sample.ms = variant === scenario.baseline ? baseline[query] : rival[query] * noise(sample.round);
        }
      }
    });
    return paybacks(targets[0]).get("colocated");
  }

  test("it is the load over the average query's saving", () => {
    const payback = paybackOf([1000, 400], [500, 200]);
    expect(payback).toEqual({ savedMs: expect.closeTo(350), extraLoad: 9, wholeLoad: 18 });
  });

  test("a gain within the noise pays for nothing", () => {
    expect(paybackOf([1000, 400], [900, 360], (round) => (round % 2 ? 0.5 : 1.8))).toBeUndefined();
  });

  test("a gain on a short query does not hide a loss on a long one", () => {
    expect(paybackOf([1000, 100], [1200, 10])).toBeUndefined();
  });
});
