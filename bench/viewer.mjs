// Times the report in headless Chromium: node bench/viewer.mjs [REPORT.html...]
// With no files it makes its own, for which `make bench/make_report` must have been run.
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { launch, makeReport, openReport } from "../tests/browser.mjs";
import { scratchDir } from "../tests/support.mjs";

const SHAPES = [
  ["requests", 1e6, 16],
  ["commands", 1e6, 4],
  ["requests", 1e7, 16],
  ["commands", 1e7, 512],
  ["log", 1e6, 20],
  ["counters", 5e5, 6],
];

/** Runs in the page. A step lasts until the page is ready and the browser has painted it. */
async function timeSteps() {
  const { dataset } = document.documentElement;
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  async function timed(action) {
    const start = performance.now();
    action();
    do await painted();
    while (dataset.state !== "ready");
    return performance.now() - start;
  }
  await painted();
  const openMs = performance.now();
  await timed(() => document.getElementById("zoom-in").click());
  const [from, to] = location.hash.match(/-?\d+/g).map(Number);
  const length = from + to;
  const views = [];
  for (let width = length, step = 0; width >= 100; width /= 1.5, step++) {
    const start = Math.round(((step * 0.618) % 1) * (length - width));
    views.push(
      await timed(() => (location.hash = `from=${start}&to=${Math.round(start + width)}`)),
    );
  }
  await timed(() => (location.hash = `from=0&to=${length}`));
  const scrolls = [];
  // The address is rewritten only a few times a second, so a scroll lasts until it is painted.
  for (let step = 0; step < 20; step++) {
    const start = performance.now();
    document.getElementById("lanes").scrollTop += 100;
    await painted();
    scrolls.push(performance.now() - start);
  }
  // The longest that the page goes without answering, while it works through every span.
  let stallMs = 0;
  for (const hash of ["raw=1", "q=e"]) {
    let last = performance.now();
    location.hash = hash;
    do {
      await new Promise((done) => setTimeout(done));
      stallMs = Math.max(stallMs, performance.now() - last);
      last = performance.now();
    } while (dataset.state !== "ready");
  }
  return { openMs, views, scrolls, stallMs };
}

function spread(times) {
  times.sort((a, b) => a - b);
  return `${times[times.length >> 1].toFixed(0)} / ${times.at(-1).toFixed(0)}`;
}

async function measure(name, path) {
  const browser = await launch();
  const page = await openReport(browser, path, { viewport: { width: 1920, height: 1080 } });
  const { openMs, views, scrolls, stallMs } = await page.evaluate(timeSteps);
  await browser.close();
  if (page.problems.length) throw new Error(page.problems.join("\n"));
  const megabytes = (statSync(path).size / 1e6).toFixed(2);
  console.log(
    `| ${[name, megabytes, openMs.toFixed(0), spread(views), spread(scrolls), stallMs.toFixed(0)].join(" | ")} |`,
  );
}

console.log(
  "| Report | MB | Open, ms | New view, median / worst ms | Scroll, median / worst ms | Longest stall, ms |",
);
console.log("|---|--:|--:|--:|--:|--:|");
const paths = process.argv.slice(2);
for (const path of paths) await measure(basename(path), path);
for (const [shape, count, lanes] of paths.length ? [] : SHAPES) {
  const path = makeReport(join(scratchDir(), "report.html"), shape, count, lanes, "html");
  await measure(`${shape}, ${count.toLocaleString("en")} on ${lanes} lanes`, path);
}
