import { expect, test } from "vitest";
import { compareFolders } from "../../src/compare/compare-folders.ts";
import { method } from "../../src/compare/wording.ts";
import { tempFolder } from "../support/folders.ts";
import { madeUpRun } from "./made-up.ts";

/** A stored sweep, from the options of the run at each scale. */
function sweep(runs) {
  const points = Object.keys(runs).map((scale) => ({ value: Number(scale), folder: scale }));
  const index = { formatVersion: 1, toolVersion: "0", command: [], kind: "sweep", axis: "scale", points };
  const files = Object.entries(runs).map(([scale, run]) => [
    `${scale}/run.json`,
    JSON.stringify(madeUpRun(run).record),
  ]);
  return tempFolder({ "run.json": JSON.stringify(index), ...Object.fromEntries(files) });
}

const status = (status) => (record) => Object.assign(record.cells[1], { status, reason: "Because." });
const withAddedScale = (edit) =>
  compareFolders(sweep({ 1: {}, 3: {} }), sweep({ 1: {}, 3: {}, 10: { edit } }), { threshold: 9 }).comparison;

test.each([
  [status("wrong-answer"), /^At scale 10: b on q \(e\) is only in .* wrong-answer\. Because\.$/],
  [status("timeout"), /^At scale 10: .* timeout/],
  [(record) => Object.assign(record, { state: "interrupted" }), /^At scale 10: .* its results are partial/],
])("a fault at a size that only the new run has fails the gate: %#", (edit, message) => {
  const failures = [expect.stringMatching(message)];
  expect(withAddedScale(edit)).toMatchObject({ passesGate: false, outcome: "not shown safe", failures });
});

test.each([
  ["ok", "safe"],
  ["unchecked", "not shown safe"],
])("an added size with the status %s passes, as %s", (value, outcome) => {
  const comparison = withAddedScale(status(value));
  expect(comparison).toMatchObject({ passesGate: true, outcome });
  expect(comparison.flags.join()).toContain("but not compared: scale 10.");
});

test("each size has its own allowance, which is given where they differ", () => {
  const methodOf = (runs) => method(compareFolders(sweep(runs), sweep(runs)).comparison).join(" ");
  expect(methodOf({ 1: {}, 3: { control: () => 10 } })).toMatch(
    /At scale 1: Noise [^.]* of 10%.*At scale 3: Noise [^.]* of 3%/,
  );
  expect(methodOf({ 1: {}, 3: {} }).match(/(At scale \d: )?Noise between/g)).toEqual(["Noise between"]);
});
