import { expect, test } from "vitest";
import { figuresOnly } from "../../src/report/figures-only.ts";
import { publishedAnalysis } from "./html-runs.ts";

test("tables that a failed run never copied are still counted", () => {
  const analysis = publishedAnalysis((record) => Object.assign(record.dataset, { synthetic: false, tables: [] }));
  expect(figuresOnly(analysis).record.dataset.description).toBe("3 tables of own data");
});
