// What the tests of the report's page share. A test file that imports it is skipped with no browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import {
  USUAL_VIEWPORT,
  browserMissing,
  launch,
  loadReport,
  makeReport,
  newTab,
  ready,
} from "./browser.mjs";
import { output, parseCsv, scratchDir, spansOf, summaryOf } from "./support.mjs";

const SKIPPED = 77;
if (browserMissing) {
  console.log(browserMissing);
  process.exit(SKIPPED);
}

export const folder = scratchDir();
export const browser = await launch();
after(() => browser.close());

export const LAPTOP = { viewport: { width: 1280, height: 720 } };

/** An object whose members are each made when they are first read, since most tests read one. */
function lazy(makers) {
  const object = {};
  for (const [key, make] of Object.entries(makers)) {
    let value;
    Object.defineProperty(object, key, { get: () => (value ??= make()) });
  }
  return object;
}

/** The command's report of some inputs, with its spans and its summary. */
export function reported(name, args, options) {
  const path = join(folder, `${name}.html`);
  return lazy({
    path: () => (output(["-o", path, ...args], options), path),
    spans: () => spansOf(args, options),
    summary: () => summaryOf(args, options),
  });
}

/** A made-up report, with its spans as the CSV has them. */
export function made(shape, count, lanes) {
  const make = (format) =>
    makeReport(join(folder, `${shape}-${count}-${lanes}.${format}`), shape, count, lanes, format);
  return lazy({
    path: () => make("html"),
    spans: () => parseCsv(readFileSync(make("csv"), "utf8")),
  });
}

/** The tests of a file take turns in one tab. One that fails may leave keys down, so its tab goes. */
let freeTab = null;

/** A test on a report's page, which must log no error and request nothing. */
export function pageTest(name, report, body, { viewport = USUAL_VIEWPORT } = {}) {
  test(name, async () => {
    const page = freeTab ?? (await newTab(browser));
    freeTab = null;
    if (viewport.width !== page.viewportSize().width) await page.setViewportSize(viewport);
    await page.mouse.move(0, 0);
    await body(await loadReport(page, report.path));
    assert.deepEqual(page.problems, []);
    freeTab = page;
  });
}

/** Presses a key and lets go within one frame. A held key moves the view for as long as it is down. */
export async function tap(page, code) {
  await page.evaluate((code) => {
    for (const type of ["keydown", "keyup"])
      document.activeElement.dispatchEvent(
        new KeyboardEvent(type, { code, bubbles: true, cancelable: true }),
      );
  }, code);
  await ready(page);
}

export async function go(page, fragment) {
  await page.evaluate((hash) => (location.hash = hash), fragment);
  await ready(page);
}

/** What the fragment says, once the page has settled. */
export async function viewOf(page) {
  await ready(page);
  const values = Object.fromEntries(
    new URLSearchParams(await page.evaluate(() => location.hash.slice(1))),
  );
  return { ...values, from: +values.from, to: +values.to, width: values.to - values.from };
}

export function around({ spans }, span) {
  const [from, to] = [span.start_ns, span.end_ns].map((ns) => Number(ns - spans[0].start_ns));
  return `from=${2 * from - to}&to=${2 * to - from}`;
}

const shownTimes = (page) =>
  page.$$eval("#details [data-column]", (cells) =>
    cells.map((cell) => [cell.dataset.column, cell.textContent]),
  );

export async function assertTimesOf(page, span) {
  const times = await shownTimes(page);
  const expected = { ...span, duration_ns: span.end_ns - span.start_ns };
  assert.ok(times.length >= 3);
  assert.deepEqual(
    times,
    times.map(([column]) => [column, String(expected[column])]),
  );
}

export async function tab(page, name, list = "#tabs") {
  await page.locator(list).getByRole("tab", { name, exact: true }).click();
  await ready(page);
}

export const column = (page, number) =>
  page.locator(`#panel-body td:nth-child(${number})`).allTextContents();
export const laneTitles = (page) => page.locator(".band .title").allTextContents();

export async function table(page, name) {
  if (await page.isHidden("#table-list")) await tab(page, "Tables");
  await tab(page, name, "#table-list");
}

/** The point on the picture at a time, and level with an element. */
export async function pointAt(page, ns, locator) {
  const { from, width } = await viewOf(page);
  const [picture, row] = [
    await page.locator("#picture").boundingBox(),
    await locator.boundingBox(),
  ];
  return [picture.x + ((ns - from) / width) * picture.width, row.y + row.height / 2];
}

/** The colours of a rectangle of the picture, row by row, as #rrggbb. `y` is on the page. */
export const pixelsOf = (page, { x = 0, y, width, height = 1 }) =>
  page.$eval(
    "#picture",
    (picture, [x, y, width, height]) => {
      const pen = new OffscreenCanvas(width ?? picture.width, height).getContext("2d");
      pen.drawImage(picture, -x, Math.round(picture.getBoundingClientRect().y - y));
      const { data } = pen.getImageData(0, 0, pen.canvas.width, height);
      const hex = (at) =>
        `#${((1 << 24) | (data[at] << 16) | (data[at + 1] << 8) | data[at + 2]).toString(16).slice(1)}`;
      return Array.from({ length: data.length / 4 }, (_, i) => hex(4 * i));
    },
    [x, y, width, height],
  );

/** Whether the middle of an element is within the lanes' window. */
export const isInSight = (locator) =>
  locator.evaluateAll(([element]) => {
    const { top, bottom } = document.getElementById("lanes").getBoundingClientRect();
    const box = element?.getBoundingClientRect();
    return Boolean(box) && box.y + box.height / 2 > top && box.y + box.height / 2 < bottom;
  });

/** All that is on the screen: its text, where things are, and the pixels of the canvases. */
const screenOf = (page) =>
  page.evaluate(() => ({
    text: document.body.innerText.split("\n").sort(),
    query: document.getElementById("search").value,
    theme: document.documentElement.dataset.theme,
    places: [...document.querySelectorAll(".band, .vis-item, tr, .current, [aria-selected=true]")]
      .map((element) => `${element.textContent} ${Math.round(element.getBoundingClientRect().y)}`)
      .sort(),
    canvases: [...document.querySelectorAll("#timeline canvas")]
      .filter((canvas) => canvas.checkVisibility())
      .map((canvas) => canvas.toDataURL()),
  }));

let otherTab = null;

export async function assertLinkShowsTheSame(page, { path }) {
  await page.mouse.move(0, 0);
  await ready(page);
  const seen = await screenOf(page);
  const other = (otherTab ??= await newTab(browser, { viewport: page.viewportSize() }));
  await loadReport(other, path, new URL(page.url()).hash);
  assert.deepEqual(await screenOf(other), seen);
  assert.deepEqual(other.problems, []);
}

/** Two kernels whose names differ only in their middle, and one that extends the first's name. */
const templated = (functor) =>
  `void at::native::vectorized_elementwise_kernel<4, at::native::detail::Wrapper<float, float, float>, at::native::${functor}<float, 1, 2, 3>, std::array<char*, 3ul> >(int, at::native::Loader<float, 2ul>, std::array<char*, 3ul>)`;
export const KERNELS = [
  templated("AddFunctor"),
  templated("MulFunctor"),
  `${templated("AddFunctor")} [clone]`,
];

/**
 * A unitrace dump of a job in lockstep. In each of 20 steps every rank copies, runs gemm and the
 * KERNELS, and then waits in an allreduce for the `slow` rank, whose gemm takes half as long again.
 */
export function jobOf(rankCount, slow) {
  const events = Array.from({ length: rankCount }, (_, rank) => {
    const [pid, device] = [7000 + rank, 4294967295 - rank];
    const name = (what, id, text) => ({
      ph: "M",
      name: `${what}_name`,
      pid: id,
      tid: id,
      args: { name: text },
    });
    const own = [
      name("process", pid, `RANK ${rank} HOST<lab>`),
      name("process", device, `RANK ${rank} DEVICE<lab>[Modelled GPU] 0:${rank}:0:0 #${rank}.0`),
      name("thread", device, `Thread ${pid} L0 Compute Engine<0,0>`),
    ];
    for (let step = 0, id = 0; step < 20; step++) {
      const gemmUs = rank === slow ? 600 : 400;
      const commands = [
        ["zeCommandListAppendMemoryCopy(H2D)[4096]", 20],
        ["gemm", gemmUs],
        ...KERNELS.map((kernel, i) => [kernel, 50 + i + step]),
        ["allreduce", 650 - gemmUs],
      ];
      let ts = 1e6 + 1200 * step + (rank === rankCount - 3 && step === 19 ? 150 : 0);
      for (const [text, dur] of commands) {
        own.push({
          ph: "X",
          pid,
          tid: pid,
          name: "zeCommandListAppendLaunchKernel",
          cat: "cpu_op",
          ts: ts - 10,
          dur: 5,
          id: 0,
        });
        own.push({
          ph: "X",
          pid: device,
          tid: device,
          name: text,
          cat: "gpu_op",
          ts,
          dur,
          args: { id: String(++id) },
        });
        ts += dur;
      }
    }
    return own;
  });
  return JSON.stringify({ traceEvents: events.flat() }).replaceAll("},{", "},\n{");
}
