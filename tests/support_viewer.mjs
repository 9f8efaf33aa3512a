// What the tests of the report's page share. A test file that imports it is skipped with no browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test, { after } from "node:test";
import { browserMissing, launch, makeReport, openReport, ready } from "./browser.mjs";
import { output, parseCsv, scratchDir, spansOf, summaryOf } from "./support.mjs";

const SKIPPED = 77;
if (browserMissing) {
  console.log(browserMissing);
  process.exit(SKIPPED);
}

export const folder = scratchDir();
export const browser = await launch();
after(() => browser.close());

/** The command's report of some inputs, with its spans and its summary. */
export function reported(name, args, options) {
  const path = join(folder, `${name}.html`);
  output(["-o", path, ...args], options);
  return { path, spans: spansOf(args, options), summary: summaryOf(args, options) };
}

/** A made-up report, with its spans as the CSV has them. */
export function made(shape, count, lanes) {
  const [path, csv] = ["html", "csv"].map((format) =>
    makeReport(join(folder, `${shape}-${lanes}.${format}`), shape, count, lanes, format),
  );
  return { path, spans: parseCsv(readFileSync(csv, "utf8")) };
}

/** A test on a report's page, which must log no error and request nothing. */
export function pageTest(name, { path }, body, options) {
  test(name, async () => {
    const page = await openReport(browser, path, options);
    page.setDefaultTimeout(10000);
    await body(page);
    assert.deepEqual(page.problems, []);
    await page.close();
  });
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

export const tab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
export const column = (page, number) =>
  page.locator(`#panel-body td:nth-child(${number})`).allTextContents();
export const laneTitles = (page) => page.locator(".band .title").allTextContents();

export async function table(page, name) {
  await tab(page, "Tables");
  await page.locator("#table-list").getByRole("tab", { name, exact: true }).click();
  await ready(page);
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
export async function isInSight(page, locator) {
  const lanes = await page.locator("#lanes").boundingBox();
  const box = (await locator.count()) > 0 && (await locator.first().boundingBox());
  return (
    Boolean(box) &&
    box.y + box.height / 2 > lanes.y &&
    box.y + box.height / 2 < lanes.y + lanes.height
  );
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
