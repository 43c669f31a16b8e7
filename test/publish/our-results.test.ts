import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";

test.each([
  ["README.md", ["return-rate-sweep"]],
  ["docs/engines/starrocks-and-doris.md", ["return-rate-two-engines"]],
  [
    "docs/spark-results.md",
    ["return-rate-sweep-spark", "return-rate-scale-10", "return-rate-two-versions", "line-join", "skew"],
  ],
  [
    "docs/choosing-a-layout.md",
    ["line-join-network", "line-join-sweep", "hash-vs-random", "skew-starrocks", "bucket-count", "sort-order"],
  ],
  ["docs/engines/postgres.md", ["line-join-postgres", "return-rate-postgres"]],
  ["docs/extraction.md", ["extraction"]],
])("the tables in %s are those of the stored runs (npm run results)", async (file, runs) => {
  const { code, stdout, stderr } = await cli([
    "publish",
    ...runs.map((run) => `results/${run}`),
    "--readme",
    file,
    "--check",
  ]);
  expect(code, stdout + stderr).toBe(0);
});
