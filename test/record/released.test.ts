import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RunFolder } from "../../src/record/run-folder.ts";
import { resultRows } from "../../src/report/result-rows.ts";
import { analyseFolder } from "../../src/report/stored-run.ts";

// As version 0.1.0 stored them, without their plans: one with concurrent clients, one with a list of bucket counts.
test.each([
  ["hash-vs-random", 9],
  ["bucket-count", 12],
])("the released record of %s opens whole", (name, timed) => {
  const path = join(import.meta.dirname, "fixtures", name);
  const analysis = analyseFolder(RunFolder.open(path));
  expect(analysis.record).toMatchObject(JSON.parse(readFileSync(join(path, "run.json"), "utf8")));
  expect(resultRows(analysis).filter(({ median_ms }) => median_ms > 0)).toHaveLength(timed);
});
