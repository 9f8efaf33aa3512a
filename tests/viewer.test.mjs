// Drives reports in Chromium, offline and from file://, as a reader would.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { loadReport, makeReport, openReport, ready } from "./browser.mjs";
import {
  around,
  assertTimesOf,
  browser,
  column,
  folder,
  go,
  laneTitles,
  made,
  pageTest,
  reported,
  tab,
  table,
  tap,
  viewOf,
} from "./support_viewer.mjs";

const requests = made("requests", 36000, 8);
const commands = made("commands", 3000, 2);
const extremes = made("extremes", 70, 1);
const log = made("log", 300, 3);
const ranks = made("commands", 6000, 400);

pageTest(
  "the first screen has the headline, the load and the whole trace",
  requests,
  async (page) => {
    assert.match(await page.textContent("#facts"), /traced · GPU [\d.]+% busy · 36,000 spans/);
    assert.match(await page.textContent("#summary"), /rcs0[\d.]+%[\d,]+ requests/);
    assert.deepEqual((await laneTitles(page)).slice(0, 3), ["GPU busy", "card0", "rcs0"]);
    assert.ok(await page.isVisible("#legend-outlier"));
    assert.ok((await page.locator(".vis-item").count()) < 5);
    await page.click("#by-context");
    assert.equal((await viewOf(page)).view, "contexts");
    assert.deepEqual((await laneTitles(page)).slice(1, 3), [
      "compositor · pid 4000",
      "Context 100",
    ]);
  },
);

pageTest(
  "the fragment moves the view, and a clicked span has the CSV's times",
  requests,
  async (page) => {
    const executes = requests.spans.filter(
      (span) => span.phase === "execute" && span.engine === "rcs0",
    );
    for (const span of [executes[0], executes.findLast(({ quality }) => quality === "estimated")]) {
      await go(page, around(requests, span));
      const item = page
        .locator(".vis-item.main")
        .getByText(`${span.process} #${span.id}`, { exact: true });
      const [box, picture] = [
        await item.boundingBox(),
        await page.locator("#picture").boundingBox(),
      ];
      assert.ok(
        Math.abs(box.x - picture.x - picture.width / 3) < 8,
        "it starts a third of the way in",
      );
      await item.click();
      assert.equal((await viewOf(page)).span, String(requests.spans.indexOf(span)));
      await assertTimesOf(page, span);
      assert.match(await page.textContent("#details"), new RegExp(`Quality${span.quality}`));
      assert.equal(await page.textContent(".vis-selected"), `${span.process} #${span.id}`);
    }
  },
);

pageTest(
  "a measured span is painted plain, and an estimated one hatched",
  requests,
  async (page) => {
    for (const [quality, shades] of [
      ["measured", 1],
      ["estimated", 2],
    ]) {
      const span = requests.spans.find((one) => one.phase === "execute" && one.quality === quality);
      await go(page, around(requests, span));
      const label = page
        .locator(".vis-item.main")
        .getByText(`${span.process} #${span.id}`, { exact: true });
      const pixels = await label.evaluate((element) => {
        const picture = document.getElementById("picture");
        const [box, frame] = [element, picture].map((each) => each.getBoundingClientRect());
        const pen = new OffscreenCanvas(32, 1).getContext("2d");
        pen.drawImage(picture, Math.round(frame.x - box.x), Math.round(frame.y - box.y) - 4);
        const { data } = pen.getImageData(0, 0, 32, 1);
        return [...new Set(new Uint32Array(data.buffer))];
      });
      assert.equal(pixels.filter((pixel) => pixel !== 0xffffffff).length, shades);
    }
  },
);

pageTest("a click in a dense stretch selects a span there", requests, async (page) => {
  const picture = await page.locator("#picture").boundingBox();
  const lane = await page.getByLabel("rcs0").boundingBox();
  await page.mouse.click(picture.x + picture.width / 2, lane.y + 10);
  const { span, width } = await viewOf(page);
  const { engine, phase, start_ns } = requests.spans[span];
  assert.deepEqual([engine, phase], ["rcs0", "execute"]);
  assert.ok(Math.abs(Number(start_ns - requests.spans[0].start_ns) / width - 0.5) < 0.01);
});

pageTest("keys, the wheel and dragging move the view", requests, async (page) => {
  await go(page, "from=400000000&to=500000000");
  let last = await viewOf(page);
  async function moves(action, check) {
    await action();
    await page.waitForFunction((from) => !location.hash.includes(`from=${from}&`), last.from);
    const view = await viewOf(page);
    assert.ok(check(view.width / last.width, (view.from - last.from) / last.width), String(action));
    last = view;
  }
  await page.mouse.move(800, 300);
  await moves(
    () => tap(page, "KeyW"),
    (scale) => scale < 0.9,
  );
  await moves(
    () => tap(page, "KeyS"),
    (scale) => scale > 1.1,
  );
  await moves(
    () => tap(page, "KeyD"),
    (scale, shift) => scale > 0.99 && shift > 0.05,
  );
  await moves(
    () => tap(page, "KeyA"),
    (scale, shift) => scale > 0.99 && shift < -0.05,
  );
  // A key that is held goes on moving the view.
  await page.keyboard.down("d");
  await page.waitForFunction(
    ({ from, width }) => /from=(\d+)/.exec(location.hash)[1] > from + 0.3 * width,
    last,
  );
  await page.keyboard.up("d");
  await go(page, `from=${last.from}&to=${last.to}`);
  await page.keyboard.down("Control");
  await moves(
    () => page.mouse.wheel(0, -200),
    (scale) => scale < 0.7,
  );
  await page.keyboard.up("Control");
  await page.mouse.down();
  await moves(
    () => page.mouse.move(500, 300, { steps: 4 }),
    (_, shift) => shift > 0.2 && shift < 0.3,
  );
  await page.mouse.up();
  assert.equal((await viewOf(page)).span, undefined);
  await page.keyboard.press("?");
  assert.match(await page.innerText("#help"), /Zoom in and out/);
});

pageTest("no script sees the old view ready under a new fragment", requests, async (page) => {
  const seen = await page.evaluate(() => {
    location.hash = "from=1000&to=1010";
    return [document.documentElement.dataset.state, document.getElementById("axis").textContent];
  });
  assert.ok(seen[0] === "busy" || seen[1].includes("1005 ns"), String(seen));
  await go(
    page,
    "from=nonsense&to=&span=1e99&hide=<b>&lane=t-1&mark=7&range=5.&top=busy.1e99&folds=t4-processes&view=x&tab=x&row=a.b&more=x",
  );
  assert.match(await page.textContent("#axis"), /^0/);
});

pageTest("search steps through its matches in time order", commands, async (page) => {
  const matches = commands.spans
    .filter(({ name }) => name === "stencil_17")
    .sort((a, b) => Number(a.start_ns - b.start_ns));
  await page.keyboard.press("/");
  await page.keyboard.type("STENCIL_17");
  for (const [key, position] of [
    ["Enter", 0],
    ["Enter", 1],
    ["Shift+Enter", 0],
  ]) {
    await page.keyboard.press(key);
    assert.equal((await viewOf(page)).span, String(commands.spans.indexOf(matches[position])));
    assert.equal(await page.textContent("#match-count"), `${position + 1} of ${matches.length}`);
  }
  for (const [query, count] of [
    ["%23432", 2],
    ["compute+%23432", 2],
    ["4001", 1500],
    ["nothing", 0],
  ]) {
    await go(page, `q=${query}`);
    await page.getByText(`${count.toLocaleString("en")} found`, { exact: true }).waitFor();
  }
});

pageTest("a finding leads to its spans, and those to their calls", commands, async (page) => {
  await page.getByText("Show on the timeline").click();
  const index = Number((await viewOf(page)).span);
  assert.equal(commands.spans[index].quality, "recovered");
  assert.equal(await page.textContent("#match-count"), "1 of 3");
  await tab(page, "Selection");
  for (const [role, step] of [
    ["Submitted by", -1],
    ["Waited for by", 1],
  ]) {
    await go(page, `span=${index + 3}`);
    await page.click(`dt:text("${role}") + dd button`);
    await ready(page);
    await assertTimesOf(page, commands.spans[index + 3 + step]);
  }
});

pageTest("the switches show recorded times and hide phases", commands, async (page) => {
  await go(page, "from=300000000000&to=301000000000");
  assert.equal(await page.locator(".vis-item").count(), 0);
  await page.click("#raw");
  assert.equal((await viewOf(page)).raw, "1");
  assert.equal(await page.locator(".vis-item").count(), 3);
  await page.getByRole("button", { name: "execute" }).click();
  assert.equal((await viewOf(page)).hide, "execute");
  assert.equal(await page.locator(".vis-item").count(), 0);
});

pageTest("a table sorts, and a row leads to its slowest instance", commands, async (page) => {
  await table(page, "Device commands");
  await page.getByRole("button", { name: "Name" }).click();
  assert.deepEqual((await column(page, 1)).slice(0, 3), ["stencil_0", "stencil_1", "stencil_2"]);
  const runs = commands.spans.filter(({ name }) => name === "stencil_2");
  const bars = await page.$$eval("tr:nth-child(3) .histogram [title]", (all) =>
    all.map((bar) => bar.title),
  );
  assert.equal(
    bars.reduce((sum, title) => sum + Number(/: (\d+)/.exec(title)[1]), 0),
    runs.length,
  );
  await page.getByText("stencil_2", { exact: true }).last().click();
  const length = ({ start_ns, end_ns }) => Number(end_ns - start_ns);
  assert.equal(length(commands.spans[(await viewOf(page)).span]), Math.max(...runs.map(length)));
});

pageTest("a dragged range has its length and its load", commands, async (page) => {
  await go(page, around(commands, commands.spans[301]));
  const { x, y, width } = await page.locator("#axis").boundingBox();
  await page.mouse.move(x + 0.4 * width, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 0.6 * width, y + 5);
  await page.mouse.up();
  await page.getByRole("row", { name: /compute GPU 0 .* 100\.00%/ }).waitFor();
  const expected = (await viewOf(page)).width / 5000;
  assert.ok(Math.abs(parseFloat(await page.textContent(".measure")) / expected - 1) < 0.02);
});

pageTest("of hundreds of lanes, only those in view are in the page", ranks, async (page) => {
  await go(page, "view=engines");
  assert.ok((await laneTitles(page)).length < 30);
  await page.getByRole("button", { name: "GPU 0", exact: true }).click();
  await ready(page);
  assert.deepEqual((await laneTitles(page)).slice(1, 3), ["GPU 0", "GPU 1"]);
  await page.mouse.wheel(0, 100000);
  await page.getByText("Rank 399 ·").waitFor();
  await go(page, "view=engines&span=3001");
  assert.ok((await laneTitles(page)).includes("GPU 200"));
});

pageTest("details have every digit, also of values beyond 2^63", extremes, async (page) => {
  await tab(page, "Selection");
  const huge = extremes.spans.findIndex((span) => span.raw_duration_ns > 2n ** 63n);
  for (const index of [0, 1, huge]) {
    await go(page, `span=${index}&raw=${index % 2}`);
    await assertTimesOf(page, extremes.spans[index]);
  }
});

pageTest("a log's marks, pauses and simultaneous calls can be reached", log, async (page) => {
  assert.ok(await page.isHidden("#views"));
  await page.getByText("Show on the timeline").click();
  const { from, to } = await viewOf(page);
  assert.ok(from < 120009e6 && 120009e6 < to && to - from < 50e6);
  assert.ok(await page.getByText("call_94", { exact: true }).last().isVisible());
  await page.fill("#search", "call_98 4002");
  await page.keyboard.press("Enter");
  await page.locator(".vis-selected").getByText("call_98").waitFor();
  await table(page, "Pauses");
  await page.getByRole("row", { name: /^61\./ }).click();
  await page.waitForFunction(() => location.hash.includes("from=51000000000&to=111000000000"));
});

pageTest("markup in a trace stays text", extremes, async (page) => {
  const { name } = extremes.spans[0];
  assert.match(name, /<\/script>.*<img.* onerror=/);
  await go(page, "span=0&view=contexts");
  await page.mouse.move(700, 290);
  for (const title of ["Selection", "List", "Device commands", "Contexts", "Summary"]) {
    await (/commands|Contexts/.test(title) ? table : tab)(page, title);
    await ready(page);
    assert.ok((await page.textContent("#panel-body")).includes(name.slice(0, 15)), title);
    assert.equal(await page.locator("img, body script").count(), 0);
  }
  assert.equal(await page.textContent("#title"), name);
  assert.ok((await page.locator(".vis-item").first().textContent()).startsWith(name.slice(0, 30)));
  assert.ok((await laneTitles(page)).includes(name));
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

test("a page can take the viewer from a script beside it", async () => {
  makeReport(join(folder, "viewer.js"), "viewer");
  const path = makeReport(join(folder, "linked.html"), "counters", 1000, 2, "html", "viewer.js");
  const page = await openReport(browser, path, { colorScheme: "dark" });
  assert.deepEqual(await laneTitles(page), ["Counters (2)", "Counter 0", "Counter 1"]);
  assert.equal(await page.getAttribute("html", "data-theme"), "dark");
  assert.deepEqual(
    page.problems.filter((problem) => !problem.endsWith("/viewer.js")),
    [],
  );
});

pageTest("a file that was cut says so", commands, async (page) => {
  const path = join(folder, "cut.html");
  writeFileSync(path, readFileSync(requests.path).subarray(0, -20000));
  await loadReport(page, path);
  assert.match(await page.innerText("body"), /cut short/);
  assert.match(String(page.problems.splice(0)), /cut short/);
});

const event = (time, name, seqno) =>
  `app 7 [000] 10.${time}: i915:i915_request_${name}: dev=0, engine=0:0, ctx=5, seqno=${seqno}\n`;
const zoomed = reported("zoomed", ["-z", "1"], {
  input: [1, 2]
    .flatMap((n) => ["add", "submit", "in", "out"].map((name, i) => event(`${n}00${i}00`, name, n)))
    .join(""),
});

pageTest("the command's -z sets the first view", zoomed, async (page) => {
  assert.deepEqual(await page.locator(".vis-item.main").allTextContents(), ["app #1"]);
});
