// A stock i915, which signals few requests promptly: bounds against the truth, and in every output.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { buildDir, findingTotal, output, parseCsv, spansOf, spawn, summaryOf } from "./support.mjs";
import {
  assertBoundsHold,
  assertBusyIsNear,
  busyFigures,
  shareRight,
  shareWithinBounds,
} from "./support_kernel.mjs";

// The model's engines rest for 5 us at each switch, which no trace shows.
const SWITCHING_POINTS = 1;

function modelled(options, args = []) {
  const generate = (more) =>
    spawn(join(buildDir, "bench/gen_kernel"), `${options} ${more}`.split(" ")).stdout;
  const input = generate("lazy");
  const [truth, spans] = [parseCsv(generate("-T lazy")), spansOf([], { input })];
  const summary = summaryOf(args, { input });
  return { input, truth, spans, summary, figures: busyFigures(summary, spans, truth) };
}

for (const [seed, load] of [0.1, 0.3, 0.5, 0.8].entries()) {
  const workload = `-s ${seed + 1} -l ${load} -t ${seed % 2 ? "perf" : "trace-cmd"}`;

  test(`lazy and late signals at a load of ${load} give bounds that hold`, () => {
    const { figures, spans, truth } = modelled(workload);
    assertBoundsHold(figures, SWITCHING_POINTS);
    assert.equal(shareWithinBounds(spans, truth), 1);
    assert.ok(figures.engines.every(({ min, truth }) => min > truth / 3));
    assertBoundsHold(modelled(workload, ["--from", "30ms", "--to", "90ms"]).figures, 1.5);
  });

  test(`the probe and polling at a load of ${load} place nearly every request`, () => {
    const { figures, spans, truth, summary } = modelled(`${workload} -U -K -R`);
    assertBoundsHold(figures, SWITCHING_POINTS);
    assert.equal(shareWithinBounds(spans, truth), 1);
    assert.ok(shareRight(spans, truth, 125000) >= 0.99);
    assert.ok(summary.findings.every(({ severity }) => severity === "info"));
    if (load < 0.2) assertBusyIsNear(figures, 0.5);
  });
}

test("the bounds of busy time survive preemption and timeslicing", () => {
  for (const options of ["-P", "-S", "-P -S -U -K -R"])
    assertBoundsHold(modelled(options).figures, SWITCHING_POINTS);
});

test("a dependency that may be unseen is reported, unless the probe shows it", () => {
  const unseen = (options) => findingTotal(modelled(options).summary, "unseen-dependencies");
  assert.ok(unseen("-U") > 0);
  assert.equal(unseen("-U -K"), 0);
});

test("probe values that match no request are ignored", () => {
  const { input } = modelled("-K");
  const wrong = input.replaceAll(/(i915_submit: \S+ ctx=)/g, "$1777");
  const without = input.replaceAll(/^.*i915_submit:.*\n/gm, "");
  assert.equal(findingTotal(summaryOf([], { input }), "stray-probes"), 0);
  assert.equal(findingTotal(summaryOf([], { input: wrong }), "stray-probes"), 1000);
  assert.deepEqual(spansOf([], { input: wrong }), spansOf([], { input: without }));
});

const line = (ms, event) => `app 10 [000] ${(100 + ms / 1000).toFixed(6)}: ${event}\n`;
const request = (ms, name, context, seqno) =>
  line(ms, `i915:i915_request_${name}: dev=0, engine=0:0, ctx=${context}, seqno=${seqno}`);
const fence = (ms, name, context, seqno) =>
  line(ms, `dma_fence:dma_fence_${name}: driver=i915 timeline=x context=${context} seqno=${seqno}`);
const vblank = (ms) => line(ms, "drm:drm_vblank_event: crtc=0, seq=1");

// In 100 ms: context 5 may have run from 10 to 40, and the engine was surely busy from 30 to 40.
const input = [
  vblank(0),
  request(10, "add", 5, 2),
  request(30, "add", 6, 2),
  fence(30.1, "enable_signal", 6, 2),
  fence(40, "signaled", 6, 2),
  request(90, "retire", 5, 2),
  vblank(100),
].join("");

test("bounds that are far apart are a range in every output", () => {
  const summary = summaryOf([], { input });
  const ms = (row) => [row.busy_ns, row.busy_min_ns / 1e6, row.busy_max_ns / 1e6];
  assert.equal(summary.duration_ns, 100e6);
  assert.deepEqual([summary, ...summary.engines, ...summary.contexts].map(ms), [
    [null, 10, 30],
    [null, 10, 30],
    [null, 0, 30],
    [null, 0, 10],
  ]);
  assert.deepEqual(
    summary.idle.map((row) => [row.cause, row.idle_ns, row.idle_max_ns, row.idle_percent]),
    [
      ["nothing submitted", 70e6, 90e6, null],
      ["unknown", 20e6, null, null],
    ],
  );
  assert.deepEqual([summary.phases, summary.slowest[0].execute_ns], [[], null]);
  for (const format of ["text", "markdown"]) {
    const text = output(["-f", format], { input });
    assert.match(text, /busy for between 10\.0% and 30\.0% of the time/);
    assert.match(text, /rcs0[ |]+2[ |]+10-30%/);
    assert.match(text, /gtline record/);
  }
  assert.equal(
    output(["-f", "classic"], { input }),
    "GPU: unknown idle, unknown busy (33.33% to 100.00%)\n" +
      "Ring0:0: 2 batches, unknown avg batch us, unknown idle, unknown busy (33.33% to 100.00%), " +
      "unknown runnable, 0.00% queued, 0.00% wait\n",
  );
  assert.deepEqual(
    spansOf([], { input }).map((span) => [span.phase, span.earliest_end_ns, span.latest_end_ns]),
    [
      ["pending", 100010000000n, 100040000000n],
      ["execute", 100040000000n, 100040000000n],
    ],
  );
});

test("a capture in which nothing ends says what to record", () => {
  const summary = summaryOf([], { input: request(0, "add", 5, 2) + request(9, "add", 5, 4) });
  assert.deepEqual([summary.busy_ns, findingTotal(summary, "missing-events")], [null, 1]);
});

test("bounds follow a window, a selection and an offset", () => {
  const range = (...args) => {
    const [engine] = summaryOf(args, { input }).engines;
    return [engine.busy_percent, engine.busy_min_ns / 1e6, engine.busy_max_ns / 1e6];
  };
  assert.deepEqual(range("--from", "20ms", "--to", "35ms"), [null, 5, 15]);
  assert.deepEqual(range("--from", "32ms", "--to", "52ms"), [40, 8, 8]);
  assert.deepEqual(range("--match", "^5$"), [null, 0, 30]);
  assert.deepEqual(range("--offset", "7s"), [null, 10, 30]);
});

test("a second request that may wait for the same fence is not surely busy meanwhile", () => {
  const add = (ms, engine, context) => request(ms, "add", context, 2).replace("0:0", engine);
  const trace = (secondTask) =>
    [
      vblank(0),
      add(10, "2:0", 5),
      fence(10.1, "init", 6, 2),
      fence(10.2, "enable_signal", 5, 2),
      add(10.3, "0:0", 6),
      (fence(11, "init", 7, 2) + add(11, "1:0", 7)).replaceAll("app 10", secondTask),
      fence(12, "enable_signal", 6, 2),
      fence(12, "enable_signal", 7, 2),
      fence(50, "signaled", 5, 2),
      fence(55, "signaled", 7, 2),
      fence(60, "signaled", 6, 2),
      vblank(100),
    ].join("");
  const copying = (task) =>
    summaryOf([], { input: trace(task) })
      .engines.filter(({ name }) => name === "bcs0")
      .flatMap((engine) =>
        [engine.busy_min_ns, engine.busy_max_ns].map((ns) => Math.round(ns / 1e6)),
      );

  assert.deepEqual(copying("app 10"), [5, 44]);
  assert.deepEqual(copying("other 20"), [44, 44]);
});

test("classic calls nothing idle where there are no engines", () => {
  const log = "[ 9.1] i915 0000:00:02.0: [drm] GPU HANG: ecode 12:1:85dffffb, in app [10]\n";
  assert.equal(
    output(["-q", "-f", "classic"], { input: log }),
    "GPU: unknown idle, unknown busy\n",
  );
});
