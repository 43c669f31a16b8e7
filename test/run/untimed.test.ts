import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSucceeded } from "../../src/analysis/analyse-run.ts";
import { evidenceKeeper, probingClient } from "../../src/run/collect-plans.ts";
import { cli, readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, runOnFake } from "../support/fake-engine.ts";
import { tempFolder } from "../support/folders.ts";

test("a run of no rounds warms and times nothing, and nothing made from it speaks of speed", async () => {
  const fake = fakeEngine();
  const { folder, analysis } = await runOnFake(fake, fakeScenario(2), { rounds: 0 });
  const callsOn = (name) => fake.state.calls.filter(({ layout }) => layout === name).map(({ kind }) => kind);
  expect([callsOn("warm"), callsOn("a")]).toEqual([[], ["load", "summary", "probe", "query"]]);
  expect(runSucceeded(analysis)).toBe(true);
  for (const row of readResults(folder)) {
    expect(row).toMatchObject({ status: "ok", verdict: "not timed", median_ms: "", ratio: "", load_ms: "" });
  }

  const out = tempFolder({ "README.md": "<!-- layoutbench:start -->\n<!-- layoutbench:end -->\n" });
  const published = await cli(["publish", folder, "--out", join(out, "site"), "--readme", join(out, "README.md")]);
  expect(published.code, published.stderr).toBe(0);
  const files = [
    join(folder, "report.md"),
    join(folder, "report.html"),
    join(out, "site/index.html"),
    join(out, "README.md"),
  ];
  const compared = await cli(["compare", folder, folder]);
  for (const text of [compared.stdout, ...files.map((file) => readFileSync(file, "utf8"))]) {
    expect(text).toContain("not timed");
    expect(text).not.toMatch(/is fastest|are tied|unranked|Safe:|[>\s]1×/);
  }
});

test("a probe that gives the answer is the only execution", async () => {
  const session = {
    probe: async (_sql, _signal, received) => received([["1"]]),
    query: () => Promise.reject(new Error("run twice")),
  };
  const client = probingClient(session, (probe) => probe());
  expect(await client.query("SELECT 1", new AbortController().signal)).toEqual([["1"]]);
});

test("--rounds 0 refuses --concurrency", async () => {
  const { code, stderr } = await cli(["run", "--engine", "duckdb", "--rounds", "0", "--concurrency", "2"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--rounds 0 times nothing")]);
});

test("a profile that stays partial is taken once more, and only the second is stored", async () => {
  const stored = [];
  const store = { write: (_file, text) => stored.push(text) };
  const keep = await evidenceKeeper({ managed: { scrub: String }, run: { store } });
  const probes = [{ "profile.txt": "partial", "profile-gap.txt": "late" }, { "profile.txt": "whole" }];
  const cell = { target: "doris", variant: "a", task: "q", evidence: {} };
  await keep(cell, async () => probes.shift());
  expect([stored, Object.keys(cell.evidence)]).toEqual([["whole"], ["profile.txt"]]);
});
