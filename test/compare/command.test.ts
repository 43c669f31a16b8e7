import { beforeAll, expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";

const run = async (onQuery, queries) =>
  (await runOnFake(fakeEngine({ onQuery }), fakeScenario(2, queries), { rounds: 6 })).folder;
const onB = (change) => (call) => call.layout === "b" && Object.assign(call, change);
const gate = (...args) => cli(["compare", ...args, "--fail-on-regression"]);

let before, again, slower;
beforeAll(async () => {
  [before, again, slower] = [await run(), await run(), await run(onB({ ms: 300 }))];
});

test("a repeat passes, with no change of plan or settings and no local path", async () => {
  const { code, stdout } = await gate(before, again);
  expect(code).toBe(0);
  expect(stdout).toContain("run (old) → run (new)\nNo regression found, but not shown safe.");
  expect(stdout).not.toMatch(/Changes (in|by)|Plan of|layoutbench test-/);
});

test("a slowdown fails only the gate, and only past the threshold", async () => {
  expect((await cli(["compare", before, slower])).code).toBe(0);
  expect((await gate(before, slower, "--threshold", "250%")).code).toBe(0);
  const { code, stdout } = await gate(before, slower, "--markdown");
  expect(code).toBe(1);
  expect(stdout).toMatch(/\| b \| 100 ms → 300 ms \| 6 \| 3\.00× \(\S+\) \| regression \(slower\) \|/);
});

test("a 30% slowdown that noise could explain exits with 3, and names the command that settles it", async () => {
  const later = await run(onB({ ms: 130 }));
  const { code, stdout, stderr } = await gate(before, later, "--threshold", "7");
  expect(code).toBe(3);
  expect(stdout).toMatch(/Undecided: .*1\.30× \(\S+\) +undecided/s);
  expect(stdout).not.toContain(later);
  expect(stderr).toContain(`--rounds 12 --out '${later}-repeat-'$n; done; layoutbench compare '${before}'`);
  expect(stderr).toContain(`'${later}-repeat-5' --fail-on-regression --threshold 7 --calibrate '${later}-repeat-1'`);
  expect((await cli(["compare", before, later])).code).toBe(0);
});

test("JSON says where the allowance came from", async () => {
  const { stdout } = await gate(before, slower, "--json", "--calibrate", before, again);
  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "regression",
    allowance: { source: "calibration", runToRun: 0 },
    engines: [{ cells: [{ outcome: "safe" }, { regressions: ["slower"] }] }],
  });
});

test("a wrong answer fails the gate", async () => {
  const { code, stdout } = await gate(before, await run(onB({ rows: [] })));
  expect(code).toBe(1);
  expect(stdout).toContain("regression (newly wrong)");
});

test("bad input is exit code 2, with the cause", async () => {
  const other = await run(undefined, { q: { sql: "SELECT r_reason_sk FROM reason" } });
  for (const [args, message] of [
    [[other], "The text of query q differs"],
    [[`${again}-missing`], "does not exist"],
    [[again, "--threshold", "-5"], "Give a percentage"],
  ]) {
    expect(await gate(before, ...args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
  const { code, stdout } = await gate(before, again, "--json", "--markdown");
  expect([code, JSON.parse(stdout).error.message]).toEqual([2, expect.stringContaining("cannot be used with")]);
});
