import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toCsv } from "../../src/common/csv.ts";
import { scrubber } from "../../src/common/scrub.ts";
import { fileName } from "../../src/record/run-folder.ts";
import { codeBlock, escapeMarkdown, markdownText } from "../../src/report/markdown.ts";
import { terminalReport } from "../../src/report/run/run-document.ts";
import { readResults } from "../support/cli.ts";
import { fakeEngine, fakeScenario, REASONS, runOnFake } from "../support/fake-engine.ts";

test("odd names stay text in every report and stay inside the run folder", async () => {
  const { a, b } = fakeScenario(2).layouts;
  const definition = { queries: { "../../up": { sql: REASONS } }, layouts: { "=1+1": a, "<b>|\u001b[2J": b } };
  const { folder, analysis } = await runOnFake(fakeEngine(), definition, { rounds: 1 });
  expect(readResults(folder)[0].layout).toBe("'=1+1");
  expect(readFileSync(join(folder, "report.md"), "utf8")).toContain("| \\<b\\>\\|");
  expect(terminalReport(analysis)).not.toContain("\u001b");
  expect(readdirSync(join(folder, "answers"))).toEqual([`${fileName("../../up")}.csv`]);
});

test("CSV keeps NULL, empty text and negative numbers apart from formulas", () => {
  expect(toCsv([[null, "", "-1.5", "-x", "@a", 'a,"b', 0]])).toBe(`,"",-1.5,'-x,'@a,"a,""b",0\n`);
});

test("Markdown is escaped only where it would be read as markup", () => {
  expect(["ss_item_sk", "_a_", "[x](y)", "1. a", "a\nb"].map(escapeMarkdown)).toEqual([
    "ss_item_sk",
    "\\_a\\_",
    "\\[x\\](y)",
    "1\\. a",
    "a b",
  ]);
  expect(codeBlock("```", "sql")).toBe("````sql\n```\n````");
});

test("a code span cannot carry a README's marker", () => {
  expect(markdownText({ kind: "text", text: "a ` <!-- layoutbench:end --> `" })).not.toContain(" <!-- layoutbench");
});

test("names that differ get different files", () => {
  expect(new Set(["a b", "a/b", "a_b", "..", "販売", "返品"].map(fileName)).size).toBe(6);
  expect(fileName("return-rate")).toBe("return-rate");
});

test("private text is removed in every spelling, but not from inside words", () => {
  const scrub = scrubber(
    new Map([
      ["/home/a b", "<home>"],
      ["/home/a b/cache", "<cache>"],
      ["ss", "<host>"],
    ]),
  );
  expect(scrub("file:/home/a%20b/cache/x /home/a b ss:80 ss_item_sk")).toBe(
    "file:<cache>/x <home> <host>:80 ss_item_sk",
  );
});
