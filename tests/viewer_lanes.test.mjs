// What the report's page draws: lanes, loads, ranks, plots, the legend and long names.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { PALETTE } from "../reports/viewer/colours.js";
import { ready } from "./browser.mjs";
import { buildDir, sample, spawn } from "./support.mjs";
import { dumpOf, kernel } from "./support_unitrace.mjs";
import {
  LAPTOP,
  assertLinkShowsTheSame,
  column,
  folder,
  go,
  jobOf,
  laneTitles,
  made,
  pageTest,
  pixelsOf,
  reported,
  table,
  viewOf,
} from "./support_viewer.mjs";

const frames = made("frames", 6600, 1);
const contexts = made("requests", 3000, 14);
const job = reported("job", [], { input: jobOf(64, 37) });

const bands = (page) =>
  page.$$eval(".band", (all) => all.map((band) => band.innerText.replace(/\s+/g, " ")));

pageTest("every kind of track gets a lane, with a child under its parent", frames, async (page) => {
  await page.click("#collapse");
  await ready(page);
  assert.deepEqual(await laneTitles(page), [
    ...["GPU busy", "card0", "rcs0", "bcs0", "CPUs", "CPU 0", "Displays", "pipe A"],
    ...["game · pid 4000", "Thread 100", "Markers"],
  ]);
  const left = async (title) =>
    (await page.locator(".band .title", { hasText: title }).boundingBox()).x;
  assert.ok((await left("Markers")) > (await left("Thread 100")));
});

pageTest("an engine's lane gives its load, and breaks it down by process", frames, async (page) => {
  await go(page, "from=16000000&to=26000000&span=17");
  await page.getByRole("button", { name: "28.80% busy, by process" }).click();
  await ready(page);
  assert.deepEqual(
    (await bands(page)).slice(2, 6).map((text) => text.replaceAll(" ", "")),
    ["rcs028.80%", "game21.00%", "encoder6.00%", "compositor1.80%"],
  );
  const top = async (locator) => (await locator.boundingBox()).y;
  const game = page.locator(".share").getByTitle("game");
  assert.ok(Math.abs((await top(page.locator(".vis-selected"))) - (await top(game))) < 5);
});

pageTest(
  "64 ranks fit one screen, on which the odd one is named",
  job,
  async (page) => {
    assert.ok(await page.$eval("#lanes", (lanes) => lanes.scrollHeight <= lanes.clientHeight));
    const { y, height } = await page.locator(".band.odd").boundingBox();
    const [first, below] = [await page.locator(".band.rank").first().boundingBox(), y + 2 * height];
    assert.equal(y - first.y, 37 * height);
    const isTinted = async (top) => !(await pixelsOf(page, { y: top + 2 })).includes("#ffffff");
    assert.deepEqual([await isTinted(y), await isTinted(below)], [true, false]);
    assert.deepEqual(await page.locator(".band.odd .title").allTextContents(), ["Rank 37"]);
    await page.getByText("Rank 37: 4.00 ms more in gemm than the median").click();
    await page.getByRole("button", { name: "Rank 37", exact: true }).click();
    await ready(page);
    assert.match((await bands(page)).join(), /Rank 37 [\d.]+% execute,call/);
  },
  LAPTOP,
);

const manyRanks = made("commands", 60000, 512);

pageTest("scrolling through ranks ends in what a link shows", manyRanks, async (page) => {
  await page.locator(".band.rank button.title").nth(3).click();
  for (const step of [130, 130, 900, -70, -700, -250]) {
    await page.$eval("#lanes", (lanes, by) => (lanes.scrollTop += by), step);
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await ready(page);
    await assertLinkShowsTheSame(page, manyRanks);
  }
});

pageTest(
  "the legend wraps, so that no name is squeezed",
  reported("long-names", [], {
    input: dumpOf(
      ..."abcdefghij"
        .split("")
        .map((letter, i) => kernel(i + 1, 100 * i, 50, `${letter.repeat(30)}_kernel`)),
    ),
  }),
  async (page) => {
    const parts = await page.$$eval("#legend-colours .cuttable > span", (all) =>
      all.map((part) => [part.scrollWidth - part.clientWidth, part.getBoundingClientRect().y]),
    );
    assert.ok(parts.length >= 16 && parts.every(([hidden]) => hidden <= 1));
    assert.ok(new Set(parts.map(([, y]) => y)).size > 1);
  },
  LAPTOP,
);

pageTest(
  "no rank is odd in an even job",
  reported("even", [], { input: jobOf(8, -1) }),
  async (page) => {
    assert.deepEqual(
      [await page.locator(".band.rank").count(), await page.locator(".odd").count()],
      [8, 0],
    );
  },
);

pageTest(
  "a range past the capture's ends has the capture's load, and the ends are marked",
  frames,
  async (page) => {
    await go(page, "from=-2000000000&to=12000000000&range=-2000000000.12000000000");
    assert.deepEqual((await column(page, 4)).slice(0, 2), ["28.80%", "3.00%"]);
    assert.match(await page.textContent("#range"), /loads are of the 10\.0 s that was captured/);
    const { y } = await page.locator(".band", { hasText: "bcs0" }).boundingBox();
    const row = await pixelsOf(page, { y: y + 2 });
    const white = [row.indexOf("#ffffff"), row.lastIndexOf("#ffffff")].map((x) =>
      Math.round((14 * x) / row.length),
    );
    assert.deepEqual(white, [2, 12]);
  },
);

pageTest("GPU busy is level on a 60 Hz workload", frames, async (page) => {
  const { y, height } = await page.locator(".band.plot").boundingBox();
  for (const to of [4e9, 9e9]) {
    await go(page, `from=1000000000&to=${to}`);
    const pixels = await pixelsOf(page, { y, width: 1000, height });
    const line = pixels.flatMap((pixel, i) => (pixel === "#7286a6" ? Math.floor(i / 1000) : []));
    assert.equal(line.length, 1000);
    assert.ok(line.at(-1) - line[0] <= 1, `${to}`);
  }
});

pageTest(
  "a colour in the legend belongs to its context alone, and the rest can be listed",
  contexts,
  async (page) => {
    const entries = (selector) =>
      page.$$eval(`${selector} .entry`, (all) =>
        all.map((entry) => [entry.textContent, entry.firstChild.style.background]),
      );
    const named = (await entries("#legend-colours >")).slice(0, 8);
    await page.getByText("+6 more").click();
    const all = await entries("#legend-list");
    assert.equal(new Set(all.map(([title]) => title)).size, 14);
    for (const entry of named)
      assert.deepEqual(
        all.filter(([, colour]) => colour === entry[1]),
        [entry],
      );
    for (const index of [0, 7, 13]) {
      await page.locator("#legend-list button").nth(index).click();
      const { process, context } = contexts.spans[(await viewOf(page)).span];
      assert.equal(`${process} · ${context}`, all[index][0]);
      const { x, y } = await page.locator(".vis-selected").boundingBox();
      const picture = await page.locator("#picture").boundingBox();
      const painted = await pixelsOf(page, {
        x: Math.round(x - picture.x) + 4,
        y: y + 4,
        width: 8,
      });
      const rgb = (hex) =>
        `rgb(${[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)).join(", ")})`;
      assert.ok(painted.some((pixel) => PALETTE.includes(pixel) && rgb(pixel) === all[index][1]));
    }
  },
);

pageTest(
  "long names are told apart in tables, the legend and the title",
  job,
  async (page) => {
    /** The ends of the cut names under `selector` that lie within their boxes. */
    const endings = (selector) =>
      page.$$eval(`${selector} .cuttable[title^="void"]`, (all) =>
        all
          .filter(
            (name) =>
              name.lastChild.getBoundingClientRect().right <=
              name.parentNode.getBoundingClientRect().right + 1,
          )
          .map((name) => name.lastChild.textContent),
      );
    await table(page, "Device commands");
    for (const selector of ["tbody", "#legend-colours"]) {
      const seen = await endings(selector);
      assert.equal(new Set(seen).size, 3, `${selector}: ${seen}`);
      assert.ok(seen.some((ending) => ending.startsWith("MulF")));
    }
    await page.locator("td").getByText("MulFunctor").click();
    await page.getByRole("tab", { name: "Selection" }).click();
    assert.match(String(await endings(".caption")), /^MulFunctor/);
    await page.keyboard.press("Escape");
    await go(page, "view=engines&from=400000&to=700000");
    assert.ok(
      (await page
        .locator(".vis-item")
        .getByText(/MulFunctor/)
        .count()) > 0,
    );
  },
  LAPTOP,
);

/** A stock kernel, which signals a request's end only once someone listens. */
const stock = reported("stock", [], {
  input: spawn(join(buildDir, "bench/gen_kernel"), "-n 400 -a 0.5 lazy".split(" ")).stdout,
});

pageTest(
  "a load that is known only within bounds is shown as those, and drawn as a band",
  stock,
  async (page) => {
    const { duration_ns, engines } = stock.summary;
    const engine = engines.find(({ busy_ns }) => busy_ns === null);
    const [least, greatest] = [engine.busy_min_ns, engine.busy_max_ns].map(
      (ns) => (100 * ns) / duration_ns,
    );
    const rough = `${Math.floor(least)}–${Math.ceil(greatest)}%`;
    assert.match(await page.textContent("#facts"), /GPU [\d.]+–[\d.]+% busy/);
    assert.equal(
      await page.locator(".band", { hasText: engine.name }).locator(".load").textContent(),
      rough,
    );
    assert.ok((await page.textContent(".bars")).includes(`${engine.name}${rough}`));

    const { y, height } = await page.locator(".band.plot").first().boundingBox();
    const pixels = await pixelsOf(page, { y, width: 1000, height });
    assert.ok(pixels.filter((pixel) => pixel === "#7286a6").length > 1200, "more than a line");

    await page.locator(".band", { hasText: engine.name }).locator(".load").click();
    await ready(page);
    const shares = await page.locator(".band:has(.share)").allInnerTexts();
    assert.ok(shares.length > 0 && !shares.join().includes("%"), "a share would be a guess");

    await go(page, `range=0.${duration_ns}`);
    const shown = await page
      .locator("tr", { hasText: engine.name })
      .first()
      .locator("td")
      .last()
      .textContent();
    const [low, high] = shown.split("–").map(parseFloat);
    assert.ok(Math.abs(low - least) < 0.2 && Math.abs(high - greatest) < 0.2, shown);
  },
);

const recordings = ["first", "second"].map((name) => `${name}.record`);
for (const name of recordings) copyFileSync(sample("oa/tgl.record"), join(folder, name));
const oa = reported("oa", recordings, { cwd: folder });

pageTest("OA metrics have every digit and a unit", oa, async (page) => {
  await table(page, "Metrics");
  const rows = await page.locator("tbody tr").allInnerTexts();
  const shown = (name) =>
    rows
      .find((row) => row.startsWith(`${name}\t`))
      .split("\t")
      .slice(1)
      .join(" ");
  const digits = (name) => Math.round(oa.summary.metrics[name]).toLocaleString("en");
  assert.equal(shown("AvgGpuCoreFrequency"), `${digits("AvgGpuCoreFrequency")} Hz`);
  assert.equal(shown("GpuTime"), `${digits("GpuTime")} ns`);
  assert.ok(oa.summary.metrics.AvgGpuCoreFrequency > 1e8);
});

pageTest("an OA context has one name, and each plot says whose it is", oa, async (page) => {
  await page.click("#expand");
  await ready(page);
  const plots = (await bands(page)).filter((text) => /up to/.test(text) && !/^GPU /.test(text));
  assert.ok(
    plots.length > 2 && plots.every((text) => /first|second/.test(text.replaceAll(" ", ""))),
    String(plots),
  );
  await table(page, "Metrics by hardware context");
  await page.locator("tbody tr").first().click();
  await ready(page);
  const { context } = oa.summary.context_metrics[0];
  assert.ok((await page.textContent("tr.current")).includes(context));
  assert.match(await page.textContent(".band.current .title"), new RegExp(`context ${context}$`));
});
