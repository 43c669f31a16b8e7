import { describe, expect, test } from "vitest";
import { InputError } from "../../src/common/errors.ts";
import { compareRuns } from "../../src/compare/compare-runs.ts";
import { comparisonSection } from "../../src/compare/document.ts";
import { markdownText } from "../../src/report/markdown.ts";
import { terminalText } from "../../src/report/terminal.ts";
import { COLOCATED, madeUpRun, planOf, SHUFFLED } from "./made-up.ts";

const compare = (before, after, options) => compareRuns(madeUpRun(before), madeUpRun(after), options);
const first = (comparison) => comparison.engines[0].cells[0];
const text = (comparison) => terminalText(comparisonSection(comparison)).replace(/\s+/g, " ");
const times = (factor) => ({ ms: (_, round) => factor * (100 + round / 10) });
const setting = (pick, values) => ({ edit: (record) => Object.assign(pick(record), values) });
const dataset = (values) => setting(({ dataset }) => dataset, values);
const query = (values) => setting(({ scenario }) => scenario.queries[0], values);
const target = (values) => setting(({ targets }) => targets[0], values);
const status = (status) => setting(({ cells }) => cells[0], { status, reason: "Because." });

describe("refusals", () => {
  test.each([
    [dataset({ scale: 10 }), "The scale differs: 1 and 10."],
    [dataset({ fingerprint: "g" }), "The data differs: its fingerprints are f and g."],
    [dataset({ fingerprint: "g", description: "other rows" }), "The data differs: rows and other rows."],
    [query({ sql: "SELECT k\nFROM u" }), 'query q differs at line 2: "FROM t" and "FROM u".'],
    [query({ sql: "SELECT k\nFROM t\nLIMIT 1" }), 'line 3: nothing and "LIMIT 1".'],
    [query({ parameters: { n: "1" } }), 'The parameter n of query q differs: 1 and "1".'],
    [query({ variants: [{ layout: "b", sql: "SELECT 2" }] }), "The text of query q for b is in one run only."],
    [{ layouts: ["x"] }, "timed no layout and query"],
    [{ engines: ["x", "y"] }, "--old-engine and --new-engine"],
  ])("name the difference: %#", (after, message) => {
    expect(() => compare({}, after)).toThrow(InputError);
    expect(() => compare({}, after)).toThrow(message);
  });

  test("line endings, and a variant for an engine that did not run, are no difference", () => {
    const after = query({ sql: "SELECT k\r\nFROM t\r\n", variants: [{ engine: "other", sql: "SELECT 2" }] });
    expect(compare({}, after).flags).toEqual([]);
  });
});

describe("time", () => {
  test("equal times pass the gate, and read as not shown safe", () => {
    const comparison = compare({}, {});
    expect(comparison).toMatchObject({ passesGate: true, outcome: "not shown safe" });
    expect(text(comparison)).toMatch(/1\.00× \(\S+\) not shown safe/);
    expect(text(comparison)).toContain("the default");
    expect(text(comparison)).not.toMatch(/no change|inconclusive/i);
  });

  test.each([
    [3, 0.05, "regression"],
    [1.3, 0.05, "undecided"],
    [1.2, 0.05, "undecided"],
    [1.19, 0.05, "not shown safe"],
    [1.3, 0.35, "not shown safe"],
    [3, 2.05, "not shown safe"],
    [3, 5, "safe"],
    [0.4, 0, "safe"],
  ])("%f times as long under a threshold of %f is: %s", (factor, threshold, outcome) => {
    const comparison = compare({}, times(factor), { threshold });
    expect(first(comparison).time.ratio).toBeCloseTo(factor);
    expect(comparison).toMatchObject({ outcome, passesGate: outcome.endsWith("safe") });
  });

  test("too few rounds for the gate to fail are flagged", () => {
    expect(compare({ rounds: 3 }, { rounds: 3, ...times(9) })).toMatchObject({
      outcome: "undecided",
      flags: [expect.stringMatching(/too few rounds/)],
    });
  });

  test.each([
    [1.15, 1, 1.15, "regression"],
    [1.1, 1.1, 1, "not shown safe"],
    [1.5, 1.5, 1, "undecided"],
    [3, 1.5, 2, "regression"],
    [1, 0.8, 1.25, "undecided"],
  ])("%f times as long on a machine %f times as slow is %f, and: %s", (factor, machine, ratio, outcome) => {
    const comparison = compare({ control: () => 10 }, { control: () => 10 * machine, ...times(factor) });
    expect(comparison).toMatchObject({ outcome, allowance: { source: "control" } });
    expect(first(comparison).time.ratio).toBeCloseTo(ratio);
    expect(text(comparison)).toContain(`measures the machine's speed) took ${machine.toFixed(2)}× its old time`);
  });

  test.each([
    ["was stored without one", { control: undefined }],
    ["timed other work", setting(({ targets }) => targets[0].control, { workload: "other" })],
    ["ran on other hardware", setting(({ hardware }) => hardware, { cores: 8 })],
  ])("the control workload is not used when a run %s", (_, before) => {
    const comparison = compare({ control: () => 10, ...before }, { control: () => 30, ...times(3) });
    expect(comparison).toMatchObject({ outcome: "regression", allowance: { source: "default" } });
    expect(first(comparison).time.ratio).toBeCloseTo(3);
  });

  test("twins get one verdict, and one that alone is much slower leaves the gate undecided", () => {
    const twins = { physical: { b: "a" }, control: () => 10 };
    const comparison = compare(twins, {
      ...twins,
      ms: (layout, round) => (layout === "b" ? 1.3 : 1) * (100 + round / 10),
    });
    const [a, b] = comparison.engines[0].cells;
    expect([a.outcome, b.outcome, a.time]).toEqual(["undecided", "undecided", b.time]);
    expect(text(comparison)).toContain("undecided (up to 1.30×)");
  });

  test("two engines of one run are paired if they shared their rounds", () => {
    const ms = (_, round, engine) => 100 * 1.2 ** round * (engine === "y" ? 1.1 : 1);
    const gate = (interleaved, calibration) => {
      const run = madeUpRun({ engines: ["x", "y"], ms, interleaved });
      return compareRuns(run, run, { oldEngine: "x", newEngine: "y", calibration });
    };
    expect(gate(true)).toMatchObject({ outcome: "regression", allowance: { source: "paired" } });
    expect(gate(false)).toMatchObject({ outcome: "not shown safe", allowance: { source: "default" } });
    expect(() => gate(true, [madeUpRun(), madeUpRun()])).toThrow("Leave out --calibrate");
  });
});

test.each([
  [1000, 1100, []],
  [1000, 1101, ["more shuffle"]],
  [0, 1, ["more shuffle"]],
  [0, 0, []],
  [1000, 0, []],
  [null, 1000, []],
  [0, null, []],
])("shuffle from %s to %s bytes gives %j", (before, after, regressions) => {
  const comparison = compare({ facts: { shuffleBytes: before } }, { facts: { shuffleBytes: after } });
  expect(first(comparison).regressions).toEqual(regressions);
  expect(text(comparison).includes("Shuffle bytes are unknown")).toBe(before === null || after === null);
});

test.each([
  [1100, []],
  [1101, ["more shuffle"]],
])("from 1000 to %s rows to the coordinator gives %j", (after, regressions) => {
  const pulling = (coordinatorRows) => ({ facts: { shuffleBytes: null, coordinatorRows } });
  const comparison = compare(pulling(1000), pulling(after));
  expect([first(comparison).regressions, comparison.passesGate]).toEqual([regressions, regressions.length === 0]);
  expect(text(comparison)).not.toContain("Shuffle bytes are unknown");
});

test("a shuffle that appears in the plan counts without its bytes, and is named", () => {
  const comparison = compare({ facts: planOf(COLOCATED) }, { facts: planOf(SHUFFLED) });
  expect(first(comparison).regressions).toEqual(["more shuffle"]);
  expect(text(comparison)).toContain(
    "a on q: Joins: colocate → shuffle. Appeared: hash exchange on j over returns; hash exchange on k over sales.",
  );
});

test.each([
  ["ok", "wrong-answer", ["newly wrong"]],
  ["error", "wrong-answer", ["newly wrong"]],
  ["ok", "timeout", ["newly failing"]],
  [null, "error", ["newly failing"]],
  ["ok", "unsupported", ["no longer timed"]],
  ["ok", null, ["no longer timed"]],
  ["timeout", "error", []],
  ["wrong-answer", "wrong-answer", []],
  ["error", "ok", []],
])("a query that goes from %s to %s gives %j, and is never safe", (before, after, regressions) => {
  const cell = first(compare(status(before), status(after), { threshold: 9 }));
  expect(cell).toMatchObject({ regressions, outcome: regressions.length > 0 ? "regression" : "not shown safe" });
});

test.each(["running", "interrupted", "failed"])("a new run that is %s fails the gate, however fast", (state) => {
  const comparison = compare({}, { ...times(0.1), ...setting((record) => record, { state }) });
  expect(comparison).toMatchObject({ passesGate: false, outcome: "not shown safe" });
  expect(first(comparison).outcome).toBe("not shown safe");
  expect(text(comparison)).toContain("its results are partial");
});

test("what is on one side only is flagged, and fails the gate only if it is broken", () => {
  const comparison = compare({}, { layouts: ["a", "c"], ...times(0.1) });
  expect(comparison).toMatchObject({ passesGate: true, outcome: "not shown safe" });
  expect(comparison.flags.join()).toMatch(/not shown safe: layout b.*not compared: layout c/);
  expect(compare({}, { layouts: ["c", "a", "b"], ...status("wrong-answer") }).passesGate).toBe(false);
});

test("other hardware, a changed layout, parallelism and settings are named", () => {
  const edit = ({ hardware, scenario, targets, variants }) => {
    hardware.cores = 8;
    scenario.layouts[1].tables[0].buckets = 13;
    Object.assign(targets[0], {
      nodes: 5,
      settings: { given: "on" },
      defaults: { shipped: "2", own: "x", added: "1" },
    });
    variants[0].settings = { own: "y" };
  };
  const before = { ...target({ defaults: { shipped: "1", given: "off", own: "x" } }), facts: { tasks: 4 } };
  const shown = text(compare(before, { edit, facts: { tasks: 26 } }));
  for (const part of [
    "The hardware differs",
    "The definition of b changed.",
    "t.buckets: none → 13 (in b)",
    "nodes: 3 → 5",
    "cores: 2 → 8",
    "4 → 26",
    "- given: off → on -",
    "own: x → y (in a)",
    "default of shipped: 1 → 2",
  ]) {
    expect(shown).toContain(part);
  }
  expect(shown).not.toContain("added");
});

test("engines are paired when alone, by id, or as picked", () => {
  const paired = (before, after, picks) =>
    compare({ engines: before }, { engines: after }, picks).engines.map((each) => `${each.old}/${each.new}`);
  expect(paired(["x"], ["y"])).toEqual(["x 1/y 1"]);
  expect(paired(["x", "y"], ["y", "x", "z"])).toEqual(["x 1/x 1", "y 1/y 1"]);
  expect(paired(["x", "y"], ["z"], { oldEngine: "y" })).toEqual(["y 1/z 1"]);
  expect(paired(["x", "y"], ["x", "y"], { oldEngine: "x", newEngine: "y" })).toEqual(["x 1/y 1"]);
  expect(() => paired(["x"], ["y"], { newEngine: "yy" })).toThrow('no engine "yy"');
  expect(compare({ engines: ["x", "y"] }, { engines: ["x"] }).flags.join()).toContain("not shown safe: engine y");
});

test("names stay text in Markdown", () => {
  const layouts = ["<script>|@all", "b"];
  const comparison = compare({ layouts, facts: planOf(COLOCATED) }, { layouts, facts: planOf(SHUFFLED) });
  const markdown = markdownText(comparisonSection(comparison));
  expect(markdown).toContain("| \\<script\\>\\|\\@all |");
  expect(markdown).not.toContain("<script>");
  expect(markdown.match(/```diff/g)).toHaveLength(1);
});

test("a cell whose answer went unchecked is neither ok nor safe", () => {
  const edit = ({ cells }) => Object.assign(cells[1], { status: "unchecked", reason: "It has no single answer." });
  const { engines, outcome, passesGate } = compareRuns(madeUpRun(), madeUpRun({ edit }), { threshold: 0.5 });
  const cells = engines[0].cells.map((cell) => [cell.old.status, cell.new.status, cell.outcome]);
  expect(cells).toEqual([
    ["ok", "ok", "safe"],
    ["ok", "unchecked", "not shown safe"],
  ]);
  expect([outcome, passesGate]).toEqual(["not shown safe", true]);
});

describe.each([
  ["an engine", { engines: ["x", "e"] }, "a on q (x)"],
  ["a layout", { layouts: ["c", "a", "b"] }, "c on q (e)"],
  ["a query", { queries: ["p", "q"] }, "a on p (e)"],
])("%s that only the new run has", (_, added, name) => {
  const withStatus = (value, picks) => compare({}, { ...added, ...status(value) }, { threshold: 9, ...picks });

  test.each(["wrong-answer", "error", "timeout"])("fails the gate with the status %s", (value) => {
    for (const picks of [{}, { oldEngine: "e" }]) {
      const { passesGate, outcome, failures } = withStatus(value, picks);
      expect([passesGate, outcome]).toEqual([false, "not shown safe"]);
      expect(failures).toEqual([expect.stringContaining(`${name} is only in run`)]);
      expect(failures[0]).toContain(`its status is ${value}. Because.`);
    }
  });

  test.each([
    ["ok", "safe"],
    ["unsupported", "safe"],
    ["unchecked", "not shown safe"],
  ])("passes with the status %s, as %s", (value, outcome) => {
    expect(withStatus(value)).toMatchObject({ passesGate: true, outcome });
  });
});

test("an engine that the user passed over does not fail the gate", () => {
  const after = { engines: ["x", "e"], ...status("wrong-answer") };
  expect(compare({}, after, { newEngine: "e" }).passesGate).toBe(true);
  expect(compare({ engines: ["x", "e"] }, after, { oldEngine: "e" }).passesGate).toBe(true);
});
