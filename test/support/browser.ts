import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll } from "vitest";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 700 };

let launched;
afterAll(async () => (await launched)?.close());

function chromiumOnPath() {
  const found = process.env.PATH.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error("The browser tests need chromium on the PATH.");
  return found;
}

/**
 * Opens a file in Chromium; `options` are Playwright's, such as `viewport`, `colorScheme` and `javaScriptEnabled`.
 * `errors` and `requests` fill as the page is used. Going to a local page is no request, and nothing else is let out.
 */
export async function openPage(file, options = {}) {
  launched ??= chromium.launch({ executablePath: chromiumOnPath(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await (await launched).newPage({ offline: true, ...options });
  const [errors, requests] = [[], []];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => {
    if (!(request.isNavigationRequest() && request.url().startsWith("file:"))) requests.push(request.url());
  });
  await page.goto(pathToFileURL(file).href);
  return { page, errors, requests };
}

/** By how many pixels the page is wider than its window. */
export const sidewaysScroll = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

/** The first words of each table that is wider than its box. */
export const scrollingTables = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll(".scroll:has(table)")]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => box.textContent.slice(0, 60)),
  );

/** Chart labels that are cut off or that overlap, and axes with fewer than two labels. */
export const chartFaults = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("svg.chart")].flatMap((svg) => {
      const frame = svg.getBoundingClientRect();
      const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
      // A text's box has a few pixels of air above and below its letters.
      const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
      const cut = labels.filter(([, box]) => box.left < frame.left || box.right > frame.right);
      const covered = labels.filter(([, box], index) =>
        labels.slice(index + 1).some(([, other]) => overlap(box, other)),
      );
      const bare = [...svg.querySelectorAll("[aria-label$='tick label']")].filter((axis) => axis.children.length < 2);
      return [
        ...cut.map(([text]) => `cut: ${text}`),
        ...covered.map(([text]) => `covered: ${text}`),
        ...bare.map((axis) => `one tick: ${axis.textContent}`),
      ];
    }),
  );
