// What the search box, the keys and the pointer do on the report's page.
import assert from "node:assert/strict";
import { CHUNK } from "../reports/viewer/jobs.js";
import { loadReport, ready } from "./browser.mjs";
import {
  KERNELS,
  around,
  go,
  isInSight,
  jobOf,
  made,
  pageTest,
  pointAt,
  reported,
  tab,
  table,
  tap,
  viewOf,
} from "./support_viewer.mjs";

const job = reported("job", [], { input: jobOf(12, 5) });
const commands = made("commands", 3000, 2);
const frames = made("frames", 1100, 1);

/** Eight calls that overlap without nesting, which is more than there are rows for. */
const stacked = reported("stacked", [], {
  input: JSON.stringify(
    Array.from({ length: 8 }, (_, i) => ({
      ph: "X",
      pid: 1,
      tid: 1,
      name: `call_${i}`,
      ts: 10 * i,
      dur: 1000 - 20 * i,
    })),
  ),
});

async function found(page, query) {
  await go(page, String(new URLSearchParams({ q: query })));
  return parseInt((await page.textContent("#match-count")).replaceAll(",", ""));
}

const focused = (page) =>
  page.evaluate(
    () => `${document.activeElement.tagName} ${document.activeElement.textContent.slice(0, 24)}`,
  );

pageTest(
  "a search takes a pasted name, a rank, an exact name and any number of words",
  job,
  async (page) => {
    const steps = 20 * 12;
    assert.equal(await found(page, KERNELS[0]), steps);
    assert.equal(await found(page, KERNELS[1].slice(0, -1)), steps);
    assert.equal(await found(page, `${"void ".repeat(40)} mulfunctor`), steps);
    assert.equal(await found(page, "rank 1 gemm"), 20);
    assert.equal(await found(page, "gemm rank 99"), 0);
    assert.equal(await found(page, "gem"), steps);
    assert.equal(await found(page, '"gem"'), 0);
    assert.equal(await found(page, '"GEMM" pid 7011'), 20);
  },
);

pageTest("a search finds a quality", commands, async (page) => {
  assert.equal(await found(page, "recovered"), 3);
});

pageTest("a search finds the text of an argument", frames, async (page) => {
  assert.deepEqual([await found(page, "shadows"), await found(page, "shadows cave")], [100, 1]);
});

pageTest("N goes from a command's row to its next instance", commands, async (page) => {
  const runs = commands.spans
    .filter(({ name }) => name === "stencil_39")
    .sort((a, b) => Number(a.start_ns - b.start_ns))
    .map((span) => String(commands.spans.indexOf(span)));
  await go(page, "q=stencil_1");
  await table(page, "Device commands");
  await page.locator("td").getByText("stencil_39").click();
  const slowest = runs.indexOf((await viewOf(page)).span);
  await page.keyboard.press("n");
  assert.equal((await viewOf(page)).span, runs[(slowest + 1) % runs.length]);
  await page.keyboard.press("Shift+N");
  assert.equal((await viewOf(page)).span, runs[slowest]);
});

pageTest("Esc in the search box clears it, and N steps on after Enter", commands, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("stencil_17");
  await page.keyboard.press("Enter");
  await page.keyboard.press("n");
  await ready(page);
  assert.equal(await page.inputValue("#search"), "stencil_17");
  assert.match(await page.textContent("#match-count"), /^2 of/);
  await page.keyboard.press("/");
  await page.keyboard.press("Escape");
  assert.equal((await viewOf(page)).q, undefined);
  assert.deepEqual(
    [await page.inputValue("#search"), await page.textContent("#match-count")],
    ["", ""],
  );
});

pageTest(
  "a double click zooms to the span that is pointed at, not to one beneath",
  stacked,
  async (page) => {
    await page
      .locator(".vis-item")
      .getByText("call_5")
      .dblclick({ position: { x: 300, y: 5 }, force: true });
    assert.equal(stacked.spans[(await viewOf(page)).span].name, "call_5");
  },
);

pageTest(
  "the selection stays in sight when the recorded times push it away",
  commands,
  async (page) => {
    const recovered = commands.spans.findLast(({ quality }) => quality === "recovered");
    const lanes = made("requests", 9000, 60);
    const split = lanes.spans.findLastIndex(
      (span) => span.context === "159" && span.quality === "split",
    );
    for (const [{ path }, fragment] of [
      [commands, `${around(commands, recovered)}&span=${commands.spans.indexOf(recovered)}`],
      [
        lanes,
        `${around(lanes, lanes.spans[split])}&span=${split}&view=contexts&folds=contexts.all`,
      ],
    ]) {
      await loadReport(page, path, `#${fragment}`);
      for (let times = 0; times < 3; times++) {
        await ready(page);
        assert.ok(await isInSight(page.locator(".vis-selected")), `${fragment} ${times}`);
        await page.click("#raw");
      }
    }
  },
);

pageTest("Enter keeps the focus, and a table keeps its place", commands, async (page) => {
  await table(page, "Device commands");
  await page.locator("tbody tr").nth(29).focus();
  await page.keyboard.press("ArrowDown");
  const row = await focused(page);
  await page.keyboard.press("Enter");
  await ready(page);
  assert.equal(await focused(page), row);
  const scrollTop = () => page.$eval("#panel-body", (body) => body.scrollTop);
  const before = await scrollTop();

  await tab(page, "Selection");
  await page.locator('dt:text("Submitted by") + dd button').focus();
  await page.keyboard.press("Enter");
  await ready(page);
  assert.ok(await page.$eval("#panel-body", (body) => body.contains(document.activeElement)));

  await tab(page, "Tables");
  await ready(page);
  assert.ok(before > 300);
  assert.equal(await scrollTop(), before);
  assert.equal(`TR ${(await page.textContent("tr.current")).slice(0, 24)}`, row);

  const title = page.getByRole("button", { name: "GPU 1", exact: true });
  await title.focus();
  for (const isOpen of ["false", "true"]) {
    await page.keyboard.press("Enter");
    await ready(page);
    assert.deepEqual(
      [await focused(page), await title.getAttribute("aria-expanded")],
      ["BUTTON GPU 1", isOpen],
    );
  }
});

pageTest("W zooms about the selection once the pointer has left", frames, async (page) => {
  await go(page, "from=0&to=1000000000&span=105");
  await page.mouse.move(1300, 300);
  await page.mouse.move(1300, 10);
  for (let taps = 0; taps < 15; taps++) await tap(page, "KeyW");
  const { from, to, width } = await viewOf(page);
  const { start_ns, end_ns } = frames.spans[105];
  assert.ok(width < 2e7 && from < end_ns && start_ns < to);
});

pageTest("the tooltip follows what moves under a still pointer", frames, async (page) => {
  await go(page, "from=16000000&to=26000000");
  await page.mouse.move(
    ...(await pointAt(page, 18300000, page.locator(".vis-item").getByText("encoder #3"))),
  );
  assert.match(await page.innerText("#tip"), /^encoder #3/);
  await tap(page, "KeyD");
  assert.doesNotMatch(await page.innerText("#tip"), /^encoder/);
});

pageTest("the arrow keys pan, and on a tab move to the next", frames, async (page) => {
  await go(page, "from=16000000&to=26000000");
  await tap(page, "ArrowRight");
  const { from, width } = await viewOf(page);
  assert.ok(from >= 17000000 && Math.abs(width - 10000000) < 2);
  assert.equal(await page.locator("#tabs button").count(), 5);
  await tab(page, "Summary");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(
    [await focused(page), (await viewOf(page)).tab, (await viewOf(page)).from],
    ["BUTTON Tables", "tables", from],
  );
});

const million = made("requests", 4 * CHUNK, 16);

pageTest("a search and the recorded times are worked out in slices", million, async (page) => {
  // With a clock that races, every slice ends at its first pause, however fast the machine is.
  const statesAfter = (fragment) =>
    page.evaluate(async (hash) => {
      const now = performance.now.bind(performance);
      const seen = [];
      let skew = 0;
      performance.now = () => now() + (skew += 20);
      location.hash = hash;
      for (let turn = 0; turn < 3; turn++) {
        await new Promise((done) => setTimeout(done));
        seen.push(
          `${document.getElementById("match-count").textContent} ${document.getElementById("raw").ariaBusy}`,
        );
      }
      delete performance.now;
      return [...new Set(seen)];
    }, fragment);
  assert.deepEqual(await statesAfter("q=e"), ["Searching… false"]);
  await ready(page);
  assert.match(await page.textContent("#match-count"), /^[\d,]{7,} found/);
  assert.deepEqual(await statesAfter("raw=1"), [" true"]);
  await ready(page);
  assert.equal(await page.getAttribute("#raw", "aria-busy"), "false");
});
