// What the browser tests and the page's benchmark share: Chromium, and ways to drive a report.
import assert from "node:assert/strict";
import { closeSync, existsSync, openSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildDir, spawn } from "./support.mjs";

export const onPath = (...names) =>
  process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

const executablePath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser");
const playwright = await import("playwright-core").catch(() => null);

/** Why no browser can be driven here, such as in a release tarball; or false. */
export const browserMissing =
  (!playwright && "playwright-core is not installed: run npm ci") ||
  (!executablePath && "there is no chromium on PATH, and CHROMIUM is not set");

export const launch = () =>
  playwright.chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-smooth-scrolling"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });

/** Runs bench/make_report with its output going to `path`. */
export function makeReport(path, ...args) {
  const file = openSync(path, "w");
  const { status, stderr } = spawn(join(buildDir, "bench/make_report"), args.map(String), {
    stdio: ["ignore", file, "pipe"],
  });
  closeSync(file);
  assert.equal(status, 0, stderr);
  return path;
}

export const ready = (page) =>
  page.waitForFunction(() => document.documentElement.dataset.state !== "busy");

/** Only ends a test that hangs. No test may count on anything taking less. */
const PATIENCE_MS = 180000;
export const USUAL_VIEWPORT = { width: 1366, height: 768 };

/** A blank tab that is offline. Making one costs far more than loading a report in it. */
export async function newTab(browser, options = {}) {
  const page = await browser.newPage({ viewport: USUAL_VIEWPORT, offline: true, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on("console", (message) => page.problems.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(page.reportUrl) || page.problems.push(request.url()),
  );
  return Object.assign(page, { problems: [] });
}

/** Loads a report afresh. `page.problems` gathers its errors, and its requests for other files. */
export async function loadReport(page, path, fragment = "") {
  // A change of the fragment alone would load nothing.
  if (page.url().startsWith(pathToFileURL(path).href)) await page.goto("about:blank");
  page.reportUrl = pathToFileURL(path).href;
  await page.goto(page.reportUrl + fragment);
  await ready(page);
  return page;
}

export const openReport = async (browser, path, { fragment, ...options } = {}) =>
  loadReport(await newTab(browser, options), path, fragment);
