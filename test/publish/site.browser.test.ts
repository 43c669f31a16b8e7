import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { chartFaults, openPage, PHONE, sidewaysScroll } from "../support/browser.ts";
import { cli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { addVersion, renameLayout, renameTarget, storedRun } from "./stored-runs.ts";

const ODD_SCENARIO = `</option>"><b>odd`;
const out = tempFolder();
const runs = [
  storedRun((record) => {
    renameLayout(record, "b", "<script>");
    addVersion(record, "1.10");
  }),
  storedRun((record) => Object.assign(record.dataset, { scale: 10, fingerprint: "larger" })),
  storedRun((record) => {
    record.scenario.name = ODD_SCENARIO;
    Object.assign(record.targets[0], { engine: "other", version: "7" });
    renameTarget(record, "other");
  }),
];
await cli(["publish", ...runs, "--out", out]);
const index = join(out, "index.html");

const matrixRows = async (page) =>
  (await page.locator("#matrix tbody tr:visible td:first-child").allInnerTexts()).map((text) =>
    text.replace(/\s+/g, " ").trim(),
  );

test("each filter narrows the page, with no error and no request", async () => {
  const { page, errors, requests } = await openPage(index);
  const choose = (name, value) => page.selectOption(`select[name=${name}]`, value);
  expect(await matrixRows(page)).toHaveLength(4);

  await choose("version", "1.10");
  expect(await matrixRows(page)).toEqual(["duckdb 1.10 scale 0.01"]);
  expect(await page.locator("#runs tbody tr:visible td:nth-child(2)").allInnerTexts()).toEqual([
    "1.10",
    "1.10",
    "1.10",
  ]);
  expect(await page.locator("#trends svg").isVisible()).toBe(true);

  await choose("scale", "10");
  expect(await page.locator("#no-match").isVisible()).toBe(true);
  await choose("version", "");
  expect(await matrixRows(page)).toEqual(["duckdb 1.0 scale 10"]);
  expect(await page.locator("#trends, #no-match").filter({ visible: true }).count()).toBe(0);

  await choose("scale", "");
  await choose("engine", "duckdb");
  expect(await matrixRows(page)).toHaveLength(3);
  await choose("engine", "");
  await choose("scenario", ODD_SCENARIO);
  await page.goto(await page.evaluate(() => location.href));
  expect(await matrixRows(page)).toEqual(["other 7 scale 0.01"]);
  expect([errors, requests]).toEqual([[], []]);
});

test("the filters follow Back, can be reset, and match nothing for an unknown value", async () => {
  const { page } = await openPage(index);
  const state = async () => [
    await page.evaluate(() => location.search),
    await page.inputValue("select[name=version]"),
    (await matrixRows(page)).length,
  ];
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.selectOption("select[name=version]", "1.10");
  expect(await state()).toEqual(["?version=1.10", "1.10", 1]);
  await page.goBack();
  await expect.poll(state).toEqual(["", "", 4]);

  await page.goto(`${page.url().split("#")[0]}?version=99`);
  expect(await state()).toEqual(["?version=99", "99", 0]);
  expect(await page.locator("#no-match").isVisible()).toBe(true);
  await page.getByRole("button", { name: "Reset" }).click();
  expect(await state()).toEqual(["", "", 4]);
});

test("without JavaScript everything shows but the filters", async () => {
  const { page } = await openPage(index, { javaScriptEnabled: false });
  expect(await matrixRows(page)).toHaveLength(4);
  expect(await page.locator("#trends svg").isVisible()).toBe(true);
  expect(await page.locator("form").isVisible()).toBe(false);
});

test("a layout named <script> is only text, in tables and in the chart", async () => {
  const { page } = await openPage(index);
  expect(await page.locator("#matrix th").allInnerTexts()).toContain("<script>");
  expect(await page.locator("#trends svg text").allTextContents()).toContain("<script>");
  expect(await page.locator("main script, main :not(figcaption) > b").count()).toBe(0);
});

test("every link resolves, and every page fits a phone with no error and no request", async () => {
  const pages = new Set([index]);
  for (const file of pages) {
    const { page, errors, requests } = await openPage(file, { viewport: PHONE });
    for (const href of await page.locator("a").evaluateAll((links) => links.map((link) => link.href))) {
      const [path, anchor] = [fileURLToPath(href), new URL(href).hash.slice(1)];
      expect(existsSync(path), href).toBe(true);
      if (anchor) expect(await page.locator(`[id="${anchor}"]`).count(), href).toBe(1);
      if (path.endsWith(".html")) pages.add(path);
    }
    expect([errors, requests, await sidewaysScroll(page)]).toEqual([[], [], 0]);
    expect(await chartFaults(page)).toEqual([]);
  }
  expect(pages.size).toBe(1 + runs.length);
});
