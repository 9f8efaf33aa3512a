// The corpus's captures of a real stock kernel over mock engines, against what the engines recorded.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  corpusDir,
  findingTotal,
  needsCorpus,
  output,
  parseCsv,
  spansOf,
  summaryOf,
} from "./support.mjs";
import {
  assertBoundsHold,
  assertBusyIsNear,
  busyFigures,
  shareRight,
  shareWithinBounds,
} from "./support_kernel.mjs";

/** `right` is a share of the requests and a tolerance; `widest` is for rcs0's bounds, in points. */
const captures = {
  "transcode1-stock.data": { right: [0.99, 25000] },
  "transcode4-stock.data": { right: [0.99, 25000] },
  "fanout-probed.dat": { right: [0.99, 25000] },
  "desktop-polled.dat": { right: [0.99, 250000] },
  "game-polled.dat": { right: [0.85, 250000] },
  "fanout-stock.dat": { right: [0.99, 25000], widest: 1 },
  "desktop-stock.data": { widest: 77.3 - 14.5 + 2 },
  "game-stock.data": { widest: 32.5 - 19.2 + 2 },
};

const labPath = (name) => join(corpusDir, "kernel/lab", name);

for (const [name, { right, widest }] of Object.entries(captures))
  test(name, needsCorpus, (t) => {
    const [spans, summary] = [spansOf([labPath(name)]), summaryOf([labPath(name)])];
    const truth = parseCsv(fs.readFileSync(labPath(`${name}.truth.csv`), "utf8"));
    // The mock engines' own names are not the tracepoints'.
    for (const row of truth) delete row.engine;
    const figures = busyFigures(summary, spans, truth);
    t.diagnostic(JSON.stringify(figures.engines));
    assertBoundsHold(figures, 0.3);
    assert.ok(shareWithinBounds(spans, truth) >= 0.99);
    if (right) assert.ok(shareRight(spans, truth, right[1]) >= right[0]);
    if (widest) assert.ok(figures.engines[0].max - figures.engines[0].min <= widest);
    else assertBusyIsNear(figures, 0.5);
  });

test("fanout-stock.dat says that a dependency of bcs0 may be unseen", needsCorpus, () => {
  const { findings } = summaryOf([labPath("fanout-stock.dat")]);
  const unseen = findings.filter(({ code }) => code === "unseen-dependencies");
  assert.deepEqual(
    unseen.map(({ message }) => /of (\w+0)/.exec(message)[1]),
    ["bcs0"],
  );
  for (const name of ["transcode1-stock.data", "transcode4-stock.data"])
    assert.equal(findingTotal(summaryOf([labPath(name)]), unseen[0].code), 0);
});

const casesDir = join(corpusDir, "../cases/kernel");
const needsCases = { skip: !fs.existsSync(casesDir) && "no cases" };

test("the cases of prompt and late signals", needsCases, () => {
  const summary = (name) => summaryOf([join(casesDir, `${name}.txt`)]);
  assert.equal(Math.round(summary("i915-prompt").engines[0].busy_percent), 6);
  for (const name of ["i915-late", "i915-wait-after-signal"]) {
    const [{ busy_ns, busy_min_ns, busy_max_ns }] = summary(name).engines;
    assert.ok(busy_ns === null && busy_min_ns <= 60e6 && busy_max_ns >= 60e6, name);
  }
  const frames = summary("vblank-frames");
  assert.deepEqual([frames.duration_ns, frames.engines[0].busy_percent], [100e6, 18]);
  assert.equal(summary("only-pending").busy_ns, null);
  assert.doesNotMatch(output(["-f", "classic", join(casesDir, "only-pending.txt")]), /% idle/);
});
