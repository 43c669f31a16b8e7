import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll } from "vitest";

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
