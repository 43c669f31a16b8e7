import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { advise } from "../../src/advisor/advise.ts";
import { withOptimiser } from "../../src/advisor/verification/what-if.ts";
import { starrocks } from "../../src/engines/starrocks/starrocks-engine.ts";
import { readWorkload } from "../../src/workload/read-workload.ts";
import { tempFolder } from "../support/folders.ts";
import { silentProgress } from "../support/progress.ts";

vi.mock("../../src/advisor/verification/what-if.ts");

const KEYS = ["a", "b", "c", "d"];
const ranking = (key, index) =>
  `-- weight: ${100_000 * (KEYS.length - index)}\nSELECT n, rank() OVER (PARTITION BY ${key} ORDER BY n) FROM t;\n`;
const folder = tempFolder({
  "q.sql": KEYS.map(ranking).join(""),
  "data/t.csv": ["a,b,c,d,n", ...Array.from({ length: 3000 }, (_, row) => Array(5).fill(row).join())].join("\n"),
});

/** `uses` stands for the optimiser. */
async function advised(uses) {
  const asked = [];
  async function ask({ recommendations: [{ table, key: columns }] }) {
    asked.push(...columns);
    const verdict = uses(columns[0]) ? "used" : "unused";
    return { keys: [{ table, columns, verdict, reason: "It is broadcast." }], joins: new Map() };
  }
  vi.mocked(withOptimiser).mockImplementation((_, use) => use(ask));
  const work = { signal: new AbortController().signal, update() {} };
  const { choice, check } = await advise({
    ...work,
    workload: await readWorkload([join(folder, "q.sql")], work),
    source: { kind: "files", folder: join(folder, "data") },
    engine: starrocks,
    cluster: { nodes: 3, cores: 3 },
    payback: { withinDays: 30, workloadDays: 1, basis: "weights" },
    optimiser: { target: {}, async confirm() {} },
    timeLimitMs: 10_000,
    cacheFolder: join(folder, "cache"),
    progress: silentProgress,
  });
  return { asked, check, key: choice.recommendations[0].key, rejected: choice.rejected };
}

test("a key that the optimiser leaves unused gives way to the next, which is checked in turn", async () => {
  const { rejected, ...rest } = await advised((key) => key === "b");
  expect(rest).toMatchObject({
    asked: ["a", "b"],
    key: ["b"],
    check: { state: "checked", keys: [{ verdict: "used" }] },
  });
  expect(rejected).toContainEqual(expect.objectContaining({ key: ["a"], cause: "unused" }));
});

test("after three questions, the advice is given as unconfirmed", async () => {
  expect(await advised(() => false)).toMatchObject({
    asked: ["a", "b", "c"],
    key: ["d"],
    check: { keys: [{ verdict: "unknown" }] },
  });
});

test("an engine that fails costs the check, and not what was learnt", async () => {
  const failing = (key) => {
    if (key === "b") throw new Error("gone");
    return false;
  };
  expect(await advised(failing)).toMatchObject({ key: ["b"], check: { state: "failed" } });
});
