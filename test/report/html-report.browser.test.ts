import { join } from "node:path";
import { expect, test } from "vitest";
import { chartFaults, DESKTOP, openPage, PHONE, scrollingTables, sidewaysScroll } from "../support/browser.ts";
import { tempFolder } from "../support/folders.ts";
import { growTo, pageOf, publishedAnalysis, renameLayout } from "./html-runs.ts";

const SCRIPT = "<script>document.title='ran'</script>";
const ODD_NAMES = {
  partitioned: "<script>",
  bucketed: SCRIPT,
  colocated: '"><img src=x>',
  "colocated-partitioned": "W".repeat(300),
};

const EDITS = {
  "a real run": () => {},
  "odd names": (record) => {
    for (const [from, to] of Object.entries(ODD_NAMES)) renameLayout(record, from, to);
    record.scenario.name = `</title>${SCRIPT}${"x".repeat(200)}`;
  },
  "100 layouts": (record) => growTo(record, 100),
  "a partial run": (record) => {
    record.state = "interrupted";
    for (const cell of record.cells) Object.assign(cell, { samples: cell.samples.slice(0, 1), evidence: {} });
    Object.assign(record.cells[0], { status: "error", reason: "x".repeat(500) });
  },
};

async function open(run, options) {
  const folder = tempFolder({ "report.html": await pageOf(publishedAnalysis(EDITS[run])) });
  return openPage(join(folder, "report.html"), options);
}

test.each(Object.keys(EDITS))("%s: no error, no request, and no sideways scroll on a phone", async (run) => {
  const { page, errors, requests } = await open(run, { viewport: PHONE });
  await page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
  expect(await page.locator("svg.chart").count()).toBeGreaterThan(0);
  expect(await page.getByText("could not be drawn").count()).toBe(0);
  expect({ errors, requests, scroll: await sidewaysScroll(page) }).toEqual({ errors: [], requests: [], scroll: 0 });
});

test("a layout named <script> is only text, in tables and in charts", async () => {
  const { page } = await open("odd names");
  expect(await page.locator("main script, img").count()).toBe(0);
  expect(await page.locator("td").allTextContents()).toEqual(expect.arrayContaining(Object.values(ODD_NAMES)));
  expect(await page.locator("svg text").allTextContents()).toContain("<script>");
  expect(await page.title()).toContain(`</title>${SCRIPT}`);
});

test("without JavaScript, a folded part opens on a click, and in print by itself", async () => {
  const { page } = await open("a real run", { javaScriptEnabled: false });
  const [sql, ddl] = ["WITH sold AS", "CLUSTERED BY"].map((text) => page.locator("pre", { hasText: text }).first());
  expect([await sql.isVisible(), await ddl.isVisible()]).toEqual([false, false]);
  await page.locator("#run summary").first().click();
  expect([await sql.isVisible(), await ddl.isVisible()]).toEqual([true, false]);
  await page.emulateMedia({ media: "print" });
  expect(await ddl.evaluate((pre) => pre.checkVisibility())).toBe(true);
});

test("on a wide screen, tables fit and compared plans stand side by side; on a phone, chart labels are whole", async () => {
  const { page } = await open("a real run", { viewport: DESKTOP });
  expect(await scrollingTables(page)).toEqual([]);
  const [first, second] = await Promise.all([0, 1].map((at) => page.locator(".plans figure").nth(at).boundingBox()));
  expect(second.y).toBe(first.y);
  await page.setViewportSize(PHONE);
  expect(await chartFaults(page)).toEqual([]);
});

test("the button copies the DDL and nothing else", async () => {
  const { page } = await open("a real run", { permissions: ["clipboard-read"] });
  await page.locator("#ddl-and-settings summary").first().click();
  const block = page.locator("#ddl-and-settings .code").first();
  await block.getByRole("button", { name: "Copy" }).click();
  expect(await block.getByRole("button").textContent()).toBe("Copied");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(await block.locator("pre").textContent());
});

test("in dark mode, charts and plans are written light on dark", async () => {
  const { page } = await open("a real run", { colorScheme: "dark" });
  const red = (selector, property) =>
    page
      .locator(selector)
      .first()
      .evaluate((node, property) => Number(/\d+/.exec(getComputedStyle(node)[property])), property);
  expect(await red("body", "backgroundColor")).toBeLessThan(50);
  expect(await red(".plan .node path", "fill")).toBeLessThan(80);
  expect(await red(".plan text", "fill")).toBeGreaterThan(150);
  expect(await red(".chart text", "fill")).toBeGreaterThan(150);
});
