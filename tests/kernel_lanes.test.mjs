// Threads, markers and the clock in kernel traces.
import assert from "node:assert/strict";
import { test } from "node:test";

import { modelGame } from "../bench/gen_game.mjs";
import { output, parseCsv, spansOf } from "./support.mjs";
import { file, line, summarise, without, xeQueue } from "./support_traces.mjs";

const us = (ns) => Number(ns - 100_000_000_000n) / 1000;
const add = (at, seqno = 2, task = "game 9") =>
  line(at, `i915:i915_request_add: dev=0, engine=0:0, ctx=4, seqno=${seqno}`, task);
const signal = (at, seqno = 2) =>
  line(at, `dma_fence:dma_fence_signaled: driver=i915 timeline=x context=4 seqno=${seqno}`);
const spans = (lines, ...phases) =>
  parseCsv(
    output(["query", "--format", "csv", "SELECT * FROM spans", file("trace.txt", lines)]),
  ).filter(({ phase }) => phases.includes(phase));
const STATES = ["running", "runnable", "blocked"];

/** Makers of a switch and a wake-up, as each tool prints them. */
const FORMS = {
  kernel: [
    (a, p, state, b, q) =>
      `prev_comm=${a} prev_pid=${p} prev_prio=120 prev_state=${state} ==> ` +
      `next_comm=${b} next_pid=${q} next_prio=-1`,
    (a, p) => `sched_waking: comm=${a} pid=${p} prio=120 target_cpu=001`,
  ],
  plugin: [
    (a, p, state, b, q) => `${a}:${p} [-1] ${state} ==> ${b}:${q} [120]`,
    (a, p) => `sched_wakeup: ${a}:${p} [120] success=1 CPU:001`,
  ],
  raw: [
    (a, p, state, b, q) =>
      `prev_comm=${a} prev_pid=${p} prev_prio=120 prev_state=${{ S: "0x1", "R+": 256, R: 0 }[state]} ` +
      `next_comm=${b} next_pid=${q} next_prio=120`,
    (a, p) => `sched_wakeup_new: comm=${a} pid=${p} prio=120 target_cpu=1`,
  ],
};

for (const [form, [switchText, wakeText]] of Object.entries(FORMS)) {
  test(`a thread's states, and who held its CPU (${form})`, () => {
    const other = "a:1 b=[c]";
    const change = (at, ...args) => line(at, `sched:sched_switch: ${switchText(...args)}`);
    const lines = [
      change(0, "swapper/1", 0, "R", "game", 9),
      add(10),
      change(100, "game", 9, "R+", other, 50),
      change(400, other, 50, "S", "game", 9),
      change(450, "game", 9, "S", "swapper/1", 0),
      signal(900),
      line(901, `sched:${wakeText("game", 9)}`),
      change(910, "swapper/1", 0, "R", "game", 9),
      change(1000, "game", 9, "S", "swapper/1", 0),
    ];

    assert.deepEqual(
      spans(lines, ...STATES).map((s) => [s.phase, us(s.start_ns), s.engine, s.reason]),
      [
        ["running", 0, "cpu1", ""],
        ["runnable", 100, "", other],
        ["running", 400, "cpu1", ""],
        ["blocked", 450, "", ""],
        ["runnable", 901, "", ""],
        ["running", 910, "cpu1", ""],
        ["blocked", 1000, "", ""],
      ],
    );
    const [thread, ...others] = summarise(lines).threads;
    assert.deepEqual(others, []);
    assert.deepEqual(
      [thread.running_ns, thread.runnable_ns, thread.blocked_ns, thread.held_by],
      [240e3, 309e3, 451e3, other],
    );
  });
}

test("threads with no part in GPU work are left out", () => {
  for (const layout of ["perf", "tracefs"]) {
    const [quiet, noisy] = [0, 100].map((noise) => modelGame({ layout, noise, frames: 30 }).lines);
    const threads = (lines) => new Set(spans(lines, ...STATES).map(({ name }) => name));

    assert.ok(noisy.length > 20 * quiet.length);
    assert.deepEqual(threads(noisy), new Set(["compositor", "game", "kworker/u8:1"]));
  }
});

test("a process that holds a thread up for long is shown on the CPU, and only there", () => {
  const { lines } = modelGame({ frames: 10, stutters: { 3: "cpu-held" } });
  const turns = spans(lines, ...STATES).filter(({ name }) => name === "cc1plus");

  assert.deepEqual(
    turns.map(({ phase, context }) => [phase, context]),
    [["running", "cpu1"]],
  );
});

test("a thread that waits while its CPU is free is held by the one process that runs", () => {
  const change = (at, cpu, text) => line(at, `sched:sched_switch: ${text}`).replace("001", cpu);
  const lines = [
    change(0, "000", "swapper/0:0 [120] R ==> cc1plus:50 [120]"),
    add(1),
    change(5, "001", "game:9 [120] S ==> swapper/1:0 [120]"),
    line(10, "sched:sched_waking: comm=game pid=9 prio=120 target_cpu=000"),
    change(4010, "001", "swapper/1:0 [120] R ==> game:9 [120]"),
  ];

  assert.deepEqual(
    spans(lines, "runnable").map(({ reason, quality }) => [reason, quality]),
    [["cc1plus", "estimated"]],
  );
});

test("the other events change nothing about the requests", () => {
  const { lines } = modelGame({ kernel: "stock", frames: 20, stutters: { 5: "engine-held" } });
  const renamed = lines.map((text) => text.replace(/ (sched_|drm_|tracing_mark)/, " other_"));
  const [all, bare] = [lines, renamed].map(summarise);
  const rows = (text) => spansOf([file("trace.txt", text)]).filter(({ phase }) => phase !== "call");
  const classic = (text) => output(["-f", "classic", file("trace.txt", text)]);

  for (const key of ["duration_ns", "engines", "phases", "processes", "contexts", "idle"])
    assert.deepEqual(all[key], bare[key], key);
  assert.deepEqual(rows(lines), rows(renamed));
  assert.equal(classic(lines), classic(renamed));
});

test("lines out of order, or missing, give no state that did not happen", () => {
  const { lines } = modelGame({ frames: 10, noise: 4 });
  const states = (text) => spans(text, ...STATES).map((s) => [s.name, s.phase, s.start_ns].join());
  const whole = new Set(states(lines));
  const thinned = states(lines.filter((text, i) => !/sched_switch/.test(text) || i % 7));

  assert.ok(thinned.length > whole.size / 2);
  for (const state of thinned.filter((s) => !/runnable/.test(s)))
    assert.ok(whole.has(state), state);
  assert.equal(summarise(without(/sched_waking/, lines)).threads.length, 2);
});

test("on xe, the path goes from a woken thread to the job whose signal woke it", () => {
  const queue = xeQueue({ id: 2, context: 40 });
  const change = (at, text) => line(at, `sched:sched_switch: ${text}`);
  const lines = [
    change(0, "swapper/1:0 [120] R ==> game:900 [120]"),
    queue.start(100, 1),
    change(110, "game:900 [120] S ==> swapper/1:0 [120]"),
    queue.end(5000, 1),
    line(5002, "sched:sched_waking: comm=game pid=900 prio=120 target_cpu=001"),
    change(5005, "swapper/1:0 [120] R ==> game:900 [120]"),
    queue.start(5100, 2),
    queue.end(6000, 2),
  ];

  assert.deepEqual(
    summarise(lines).critical_path.map((row) => [row.cause, row.subject, row.total_ns / 1000]),
    [
      ["gpu-work", "game", 5800],
      ["cpu-work", "game", 195],
      ["sync", "game", 5],
    ],
  );
});

const mark = (at, text, task = "game 9") =>
  line(at, `ftrace:print: tracing_mark_write: ${text}`, task);
const ranges = (lines) =>
  spans([add(0), lines, signal(9000)], "call", "range").map((s) => [
    s.name,
    s.context,
    us(s.start_ns),
    us(s.end_ns),
  ]);

test("atrace's ranges nest on their thread, or end on any", () => {
  assert.deepEqual(
    ranges([
      mark(1, "E|9"),
      mark(10, "B|9|frame|x"),
      mark(20, "B|9|draw"),
      mark(25, "B|9|load", "loader 10"),
      mark(30, "E"),
      mark(40, "E|9|frame"),
      mark(50, "S|9|upload|1"),
      mark(60, "S|9|upload|2"),
      mark(70, "F|9|upload|1", "loader 10"),
      mark(80, "level 2 begins"),
    ]),
    [
      ["frame|x", "9", 10, 40],
      ["draw", "9", 20, 30],
      ["load", "10", 25, 9000],
      ["upload", "asynchronous ranges", 50, 70],
      ["upload", "asynchronous ranges", 60, 9000],
      ["level 2 begins", "9", 80, 80],
    ],
  );
});

test("gpuvis's ranges", () => {
  assert.deepEqual(
    ranges([
      mark(10, "present (begin_ctx=7)"),
      mark(30, "done (end_ctx=7)"),
      mark(2000, "cull (duration=-1.5)"),
      mark(3000, "mix (duration=0.25)"),
      mark(4000, "sort (lduration=-2000)"),
      mark(5000, "skin (lduration=3000 tid=11 offset=-7000)"),
    ]),
    [
      ["present", "9", 10, 30],
      ["cull", "9", 500, 2000],
      ["mix", "9", 3000, 3250],
      ["sort", "9", 3998, 4000],
      ["skin", "11", 4993, 4996],
    ],
  );
});

test("counters become series", () => {
  const lines = [add(0), mark(10, "C|9|queue|3"), mark(20, "C|9|queue|-1.5"), signal(30)];
  const { traceEvents } = JSON.parse(output(["-f", "chrome", file("trace.txt", lines)]));

  assert.deepEqual(
    traceEvents.filter(({ ph }) => ph === "C").map(({ name, args }) => [name, args.value]),
    [
      ["queue (game)", 3],
      ["queue (game)", -1.5],
    ],
  );
});

test("the summary has the clock, weighted by time", () => {
  const clock = (at, mhz) => line(at, `i915:intel_gpu_freq_change: new_freq=${mhz}`);
  const [row] = summarise([clock(0, 300), add(500), clock(750, 1100), signal(1000)]).frequency;

  assert.deepEqual(
    [row.min_mhz, row.mean_mhz, row.busy_mean_mhz, row.max_mhz, row.changes],
    [300, 500, 700, 1100, 2],
  );
});
