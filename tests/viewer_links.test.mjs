// Where the page leads: a link to the same screen, a row to its subject, an edge to its other end.
import assert from "node:assert/strict";
import { ready } from "./browser.mjs";
import { sample } from "./support.mjs";
import { jobFolder } from "./support_training.mjs";
import {
  assertLinkShowsTheSame,
  go,
  isInSight,
  jobOf,
  made,
  pageTest,
  reported,
  table,
  viewOf,
} from "./support_viewer.mjs";

const job = reported("job", [], { input: jobOf(16, 5) });
const frames = made("frames", 1100, 1);
const requests = made("requests", 360000, 40);

pageTest("a link opens the same screen in a new tab", requests, async (page) => {
  await go(page, "from=4000000&to=6000000");
  await page.click("#by-context");
  await page.click("#theme");
  await page.click("#expand");
  await ready(page);
  await page.mouse.move(700, 300);
  await page.mouse.wheel(0, 1234);
  await page.waitForFunction(() => /top=t/.test(location.hash));
  await page.locator(".band button.title").nth(2).click();
  await ready(page);
  await page.keyboard.press("/");
  await page.keyboard.type("context 110");
  await page.keyboard.press("Enter");
  await ready(page);
  const scrolled = (await viewOf(page)).top;
  await page.mouse.wheel(0, 37);
  await page.waitForFunction((top) => !location.hash.includes(`top=${top}`), scrolled);
  await page.keyboard.down("Shift");
  await page.mouse.move(600, 300);
  await page.mouse.down();
  await page.mouse.move(900, 300);
  await page.mouse.up();
  await page.keyboard.up("Shift");
  const { range, span, top, folds } = await viewOf(page);
  assert.ok(range && span && top !== "0" && folds.includes("all."), page.url());
  await assertLinkShowsTheSame(page, requests);

  await page.fill("#search", "encoder");
  await ready(page);
  await page.getByText("Later").click();
  await table(page, "Longest gaps");
  await page.getByRole("button", { name: "At", exact: true }).click();
  await page.getByText("Show more").click();
  await page.locator("tbody tr").nth(150).click();
  await page.getByText(/^\+\d+ more/).click();
  const handle = await page.locator("#resizer").boundingBox();
  await page.mouse.move(1200, handle.y + 4);
  await page.mouse.down();
  await page.mouse.move(1200, handle.y - 60);
  await page.mouse.up();
  await assertLinkShowsTheSame(page, requests);
});

pageTest(
  "a row of Longest gaps marks its gap on its own lane, among 16 ranks",
  job,
  async (page) => {
    const [{ at_ns, duration_ns, device }] = job.summary.idle_gaps;
    assert.match(device, /rank 13/);
    await table(page, "Longest gaps");
    await page.locator("tbody tr").first().click();
    const { from, to, range } = await viewOf(page);
    assert.equal(range, `${at_ns}.${at_ns + duration_ns}`);
    assert.ok(from < at_ns && to > at_ns + duration_ns && to - from < 3 * duration_ns);
    assert.ok(await isInSight(page.locator(".band.current")));
    const heading = await page.$eval(".band.current", (band) => {
      const above = [...document.querySelectorAll(".band.heading")].filter(
        (other) => other.getBoundingClientRect().y < band.getBoundingClientRect().y,
      );
      return above.at(-1).textContent;
    });
    assert.ok(heading.includes(device), heading);
  },
);

pageTest("a row of Idle causes leads to its longest gap", job, async (page) => {
  const { device } = job.summary.idle[0];
  const gap = job.summary.idle_gaps.find((own) => own.device === device);
  await table(page, "Idle causes");
  await page.locator("tbody tr").first().click();
  const { range, span } = await viewOf(page);
  const [from, to] = range.split(".").map(Number);
  assert.deepEqual([to - from, span], [gap.duration_ns, undefined]);
});

/** These hold totals of a whole recording, which have no place on the timeline. */
const PLACELESS = ["Inputs", "Metrics", "Raw counters", "Runs of lit"];

const FORMATS = {
  i915: ["kernel/desktop.txt"],
  "a game": ["kernel/game.txt"],
  xe: ["xe/jobs.txt"],
  "xe failures": ["xe/failures.txt"],
  PyTorch: ["trace_event/cuda.json"],
  onetrace: ["unitrace/onetrace.json"],
  "unitrace JSON": ["unitrace/ranks.json"],
  "unitrace text": ["unitrace/console.txt"],
  loader: ["loader/results.log"],
  lit: ["loader/lit.log"],
  Mesa: ["mesa/draws.csv"],
  OA: ["oa/tgl.record"],
};

const INPUTS = [
  ...Object.entries(FORMATS).map(([format, names]) => [format, names.map(sample)]),
  ["a training job", [jobFolder({ ranks: 3, steps: 4, updates: 20 })]],
];
/** These must be among the tables that are tried. */
const EXPECTED = {
  "a game": ["Verdict", "Critical path", "Pace", "Threads", "Displays", "Late frames"],
  "a training job": [
    "Verdict",
    "Critical path",
    "Steps",
    "Collectives",
    "Pace",
    "Device time by operator",
    "Kernels, in all launch shapes",
  ],
};

/** Runs in the page, since a click by the pointer costs several frames. */
function chooseFirstRow() {
  const [all, leading] = ["tr", "tr[tabindex]"].map((row) =>
    document.querySelectorAll(`tbody ${row}`),
  );
  leading[0]?.click();
  return { rowCount: all.length, leading: leading.length };
}

function hasOutline(canvas) {
  const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).includes(0xff30221b);
}

for (const [format, inputs] of INPUTS) {
  const report = reported(format, inputs);
  pageTest(
    `a row of every table of ${format} puts its subject on the screen`,
    report,
    async (page) => {
      const tables = await page.$$eval("#table-list button", (all) =>
        all.map(({ value, textContent }) => ({ key: value, title: textContent })),
      );
      const placed = tables.filter(({ title }) => !PLACELESS.includes(title));
      const untried = EXPECTED[format]?.filter(
        (title) => !placed.some((own) => own.title === title),
      );
      assert.ok(placed.length > 0 && !untried?.length, String(untried));
      for (const { key, title } of placed) {
        await go(page, `from=-2&to=-1&table=${key}`);
        const { rowCount, leading } = await page.evaluate(chooseFirstRow);
        // A failure that hit no job, or a test that logged no call, has no place either.
        assert.ok(leading >= (EXPECTED[format] ? rowCount : 1), `rows of ${title} lead nowhere`);
        const { from, to, span, lane, range } = await viewOf(page);
        assert.ok(span || lane || range, `${title} leads nowhere`);
        assert.ok(to > 0, title);
        if (range)
          assert.ok(
            range.split(".").every((ns) => from <= ns && ns <= to),
            title,
          );
        if (lane) assert.ok(await isInSight(page.locator(".band.current")), title);
        if (span)
          assert.ok(
            await page.$eval("#overlay", hasOutline),
            `${title}: the selection is out of sight`,
          );
      }
    },
  );
}

pageTest("Selection follows edges both ways, and Back returns", frames, async (page) => {
  const relatives = async () =>
    (await ready(page)) && (await page.innerText("#relatives")).replace(/\s+/g, " ");
  await go(page, "from=16000000&to=26000000&span=17");
  assert.equal(
    await relatives(),
    "Submitted by vkQueueSubmit Depended on game #3 inferred " +
      "Ran ahead on the engine encoder #3 for 700 µs Preempted by compositor #3 for 300 µs",
  );
  await page.getByRole("button", { name: "vkQueueSubmit" }).click();
  assert.equal(await relatives(), "Submitted game #3 game #4");
  await page.getByRole("button", { name: "game #3" }).click();
  assert.equal(await relatives(), "Submitted by vkQueueSubmit Needed by game #4 inferred");
  await page.getByRole("button", { name: "Back" }).click();
  await page.getByText("Submitted", { exact: true }).waitFor();
  await page.goBack();
  const { from, to, span } = await viewOf(page);
  assert.deepEqual([from, to, span], [16000000, 26000000, "17"]);
  assert.equal(await page.getByRole("button", { name: "Back" }).count(), 0);
});

pageTest(
  "Selection names its clocks, totals a preempted request and lists arguments",
  frames,
  async (page) => {
    await go(page, "span=17");
    const text = (await page.innerText("#details")).replace(/\s+/g, " ");
    assert.match(text, /Duration 1\.80 ms exactly 1800000 ns Start in the trace 18\.866 000 ms/);
    assert.match(text, /On the input's clock 18866000 ns to 20666000 ns/);
    assert.match(text, /execute, in 2 parts 3\.50 ms first to last 5\.00 ms/);
    assert.match(text, /pass shadows heap 0xfffffffffffff001 frame 0 scale 0\.25 scene field/);
  },
);
