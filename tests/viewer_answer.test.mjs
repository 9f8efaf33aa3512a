// The page opens on the verdict, and leads from it, and from a late frame or step, to the evidence.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ready } from "./browser.mjs";
import { sample } from "./support.mjs";
import { jobFolder } from "./support_training.mjs";
import {
  LAPTOP,
  assertLinkShowsTheSame,
  go,
  isInSight,
  pageTest,
  pixelsOf,
  pointAt,
  reported,
  tab,
  table,
  viewOf,
} from "./support_viewer.mjs";

const PATH_COLOUR = "#c4157f";
const LATE_COLOUR = "201,37,45,255";

const game = reported("game", [sample("kernel/game.txt")]);
const hangs = reported("hangs", [sample("xe/failures.txt")]);
/** Rank 5 computes slowly, and in the third step every rank waits for its batch. */
const job = reported("job", [
  jobFolder({
    ranks: 8,
    gemmUs: (rank) => (rank === 5 ? 5000 : 4000),
    loadUs: (_, step) => (step === 2 ? 20000 : 3000),
  }),
]);

const lines = (page) => page.locator("#verdict .line");
const selected = async (page) => {
  await tab(page, "Selection");
  return (await page.innerText("#details")).replace(/\s+/g, " ");
};

/** The colours of the picture from the top of a band to its bottom, at a time. */
async function coloursAt(page, ns, band) {
  const [x] = await pointAt(page, ns, band);
  const [picture, { y, height }] = [
    await page.locator("#picture").boundingBox(),
    await band.boundingBox(),
  ];
  return pixelsOf(page, { x: Math.round(x - picture.x), y: y + 1, width: 1, height });
}

/** The runs of pixel columns in which the strip of frames or steps has the colour of a late one. */
const lateBars = (page) =>
  page.$eval(
    ".cycles canvas",
    (canvas, colour) => {
      const pen = new OffscreenCanvas(canvas.width, 1).getContext("2d");
      pen.drawImage(canvas, 0, 1 - canvas.height);
      const { data } = pen.getImageData(0, 0, canvas.width, 1);
      const isLate = (x) => String(data.slice(4 * x, 4 * x + 4)) === colour;
      return [...Array(canvas.width).keys()].filter((x) => isLate(x) && !isLate(x - 1));
    },
    LATE_COLOUR,
  );

for (const [name, report] of [
  ["a game", game],
  ["8 ranks", job],
  ["GPU hangs", hangs],
  ["failed tests", reported("lit", [sample("loader/lit.log")])],
])
  pageTest(
    `the whole verdict on ${name} is on the first screen`,
    report,
    async (page) => {
      const messages = report.summary.verdict.map(({ message }) => message);
      assert.ok(messages.length > 1);
      assert.deepEqual(
        await lines(page).evaluateAll((all) => all.map(({ title }) => title)),
        messages,
      );
      const { y, height } = await page.locator("#verdict").boundingBox();
      assert.ok(y + height <= LAPTOP.viewport.height);
      if (report !== job) return;
      assert.match(await page.textContent("#verdict h2"), /^[\d.]+ ms a step, 8 ranks\./);
      assert.ok(await isInSight(page.locator(".band.rank").last()));
    },
    LAPTOP,
  );

pageTest(
  "a line draws its path and dims the rest, in a link too, until Esc",
  game,
  async (page) => {
    const [{ at_ns }] = game.summary.late_frames.filter(({ cause }) => cause === "engine-held");
    const rcs0 = page.locator(".band", { hasText: "rcs0" });
    await lines(page).filter({ hasText: "engine-held" }).click();
    const { from, to, path, width } = await viewOf(page);
    assert.ok(path && from < at_ns && at_ns < to && width < 100e6);
    const item = await page.locator(".vis-selected").boundingBox();
    const picture = await page.locator("#picture").boundingBox();
    const held = from + (width * (item.x + item.width / 2 - picture.x)) / picture.width;
    const lit = await coloursAt(page, held, rcs0);
    assert.ok(lit.includes(PATH_COLOUR));
    const band = await rcs0.boundingBox();
    const row = () => pixelsOf(page, { y: band.y + 8 });
    const dimmed = await row();
    await assertLinkShowsTheSame(page, game);

    // The path's strip goes too, and the lanes move up.
    await page.keyboard.press("Escape");
    assert.equal((await viewOf(page)).path, undefined);
    assert.ok(await page.isHidden("#path"));
    band.y = (await rcs0.boundingBox()).y;
    const plain = await row();
    const xOf = (ns) => Math.round(((ns - from) / width) * picture.width);
    const isPalerAt = (x) => dimmed[x] > plain[x];
    assert.ok([...plain.keys()].slice(xOf(at_ns)).some(isPalerAt), "the next frame was dimmed");
    assert.ok(lit.includes(plain[xOf(held)]), "the work on the path was not");
    assert.ok(!(await coloursAt(page, held, rcs0)).includes(PATH_COLOUR));
  },
  LAPTOP,
);

pageTest(
  "a straggler's line marks its kernel on its rank, and a row of the path its own part",
  job,
  async (page) => {
    const rank = (number) => page.locator(".band", { hasText: `Rank ${number}` }).last();
    const ownShare = async (band) => {
      const { y, height } = await band.boundingBox();
      const floor = await pixelsOf(page, { y: y + height - 1 });
      return floor.filter((pixel) => pixel === PATH_COLOUR).length / floor.length;
    };
    await lines(page).filter({ hasText: "Rank 5 is waited for" }).click();
    const { width } = await viewOf(page);
    assert.ok(Math.abs((await ownShare(rank(5))) * width - 10 * 5e6) < 2e6, "a step's 10 gemms");
    assert.equal(await ownShare(rank(4)), 0);

    await go(page, "table=critical_path");
    await page.locator("tbody tr", { hasText: "communication" }).click();
    const view = await viewOf(page);
    assert.match(view.path, /^critical_path\.\d+$/);
    const band = page.locator('.band:not(.heading):has([aria-expanded="true"])');
    assert.ok(Math.abs((await ownShare(band)) * view.width - 6e6) < 0.5e6, "its transfer");
    await page.click("#hide-path");
    await ready(page);
    assert.equal(await ownShare(band), 0);
  },
  LAPTOP,
);

pageTest(
  "the strip marks the late frames, and each leads to its cause",
  game,
  async (page) => {
    const { late_frames: late, displays } = game.summary;
    assert.equal(
      await page.textContent(".cycles > span"),
      `${displays[0].frames} frames${late.length} late ›`,
    );
    const strip = page.locator(".cycles canvas");
    await go(page, "from=0&to=8000000000");
    const { width } = await strip.boundingBox();
    const bars = await lateBars(page);
    assert.equal(bars.length, late.length);
    late.forEach(({ at_ns }, i) => assert.ok(Math.abs(bars[i] - (at_ns / 8e9) * width) < 10));
    await go(page, "from=0&to=900000000");
    await page.mouse.move(...(await pointAt(page, late[0].at_ns - 1e6, strip)));
    assert.match(
      await page.innerText("#tip"),
      new RegExp(`^Frame ${late[0].sequence} .*cpu-held`, "s"),
    );
    await page.mouse.click(...(await pointAt(page, late[0].at_ns - 1e6, strip)));
    assert.ok((await selected(page)).includes(`CPU held by ${late[0].subject}`));
    for (const { at_ns, subject } of late.slice(1)) {
      await page.getByText("late ›").click();
      const { from, to } = await viewOf(page);
      assert.ok(from < at_ns && at_ns < to && to - from < 100e6);
      assert.ok((await selected(page)).includes(subject), subject);
      assert.ok(await isInSight(page.locator(".vis-selected")));
    }
    await go(page, "from=0&to=900000000");
    await page.mouse.click(...(await pointAt(page, late[0].at_ns + 1e6, strip)));
    const { range, path } = await viewOf(page);
    assert.deepEqual([Number(range.split(".")[0]), path], [late[0].at_ns, undefined]);
  },
  LAPTOP,
);

/** The sample game, after which its display shows a frame on each of 100,000 vblanks. */
const longGame = reported("long", [], {
  input: [
    readFileSync(sample("kernel/game.txt"), "utf8"),
    ...Array.from(
      { length: 100000 },
      (_, i) =>
        `<idle>-0 [000] ${(101 + i / 60).toFixed(6)}: drm_vblank_event_delivered: file=00000000c0ffee00, crtc=0, seq=${1060 + i}\n`,
    ),
  ].join(""),
});

pageTest(
  "the strip reaches the last of 100,000 frames",
  longGame,
  async (page) => {
    const strip = page.locator(".cycles canvas");
    assert.match(await page.textContent(".cycles > span"), /^100,0\d\d frames/);
    assert.equal((await lateBars(page)).length, 1);
    const endNs = longGame.summary.duration_ns;
    await go(page, `from=${endNs - 1e8}&to=${endNs}`);
    await page.mouse.move(...(await pointAt(page, endNs - 5e6, strip)));
    assert.match(await page.innerText("#tip"), /^Frame 101059 · 16\.7 ms/);
  },
  LAPTOP,
);

pageTest(
  "a slow step leads to what grew in it",
  job,
  async (page) => {
    await page.getByText("1 slow ›").click();
    const { at_ns, duration_ns } = job.summary.steps[2];
    const { from, to } = await viewOf(page);
    assert.ok(from < at_ns && at_ns + duration_ns < to && to - from < 1.5 * duration_ns);
    assert.match(await page.textContent(".vis-selected"), /load_batch/);
  },
  LAPTOP,
);

pageTest(
  "a failure leads to the job that it hit, if it hit one",
  hangs,
  async (page) => {
    assert.equal(
      await lines(page)
        .first()
        .evaluate(({ tagName }) => tagName),
      "DIV",
    );
    await lines(page).filter({ hasText: "memory fault" }).click();
    assert.equal((await viewOf(page)).path, undefined);
    assert.match(await page.textContent(".vis-selected"), /^blur/);
  },
  LAPTOP,
);

pageTest(
  "Selection shows a call's arguments, and that an object leaked",
  reported("leaks", [sample("loader/results.log")]),
  async (page) => {
    await table(page, "Leaked objects");
    await page.locator("tbody tr").first().click();
    assert.match(await selected(page), /Reason leaked: /);
    await go(page, "q=zeMemAllocDevice");
    await page.locator("tbody tr", { hasText: "call" }).first().click();
    await selected(page);
    assert.match(await page.innerText("#arguments"), /hContext\s+0x[\da-f]+.*bytes\s+4096/s);
  },
  LAPTOP,
);
