// perf.data and trace.dat, read directly. What perf script and trace-cmd report print is the oracle.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { corpusDir, findingTotal, needsCorpus, output, run, sample } from "./support.mjs";
import { scratchDir, spansOf, spawn, summaryOf } from "./support.mjs";
import { perfData, request, traceDat, u16, u32, u64 } from "./support_captures.mjs";

const dir = scratchDir();
const needsTools = {
  skip: ["perf", "trace-cmd"].some((tool) => spawnSync(tool, ["--version"]).error) && "no tools",
};

function saved(bytes, name = "capture") {
  writeFileSync(join(dir, name), bytes);
  return join(dir, name);
}

function printed(path) {
  const perf = "script --ns --show-lost-events --hide-call-graph --force -F +pid -i".split(" ");
  const { status, stdout, stderr } = readFileSync(path).includes("PERFILE2")
    ? spawn("perf", [...perf, path])
    : spawn("trace-cmd", ["report", "-t", "-i", path]);
  assert.equal(status, 0, stderr);
  return stdout;
}

const results = (input, args = []) => ({
  spans: output(["-f", "csv", ...args], { input }),
  summary: summaryOf(args, { input }),
});

const requests = (count) => Array.from({ length: count }, (_, n) => request(n + 1)).flat();
const at = (us, name, fields, more) => ({
  name,
  ns: 813e9 + us * 1000,
  cpu: 0,
  tid: 41,
  fields,
  ...more,
});
const fence = { driver: "i915", timeline: "x".repeat(130), context: 9, seqno: 1 };
const job = { dev: "0000:03:00.0", seqno: 5, lrc_seqno: 5, guc_id: 2, ctx: 99, fence: 0xffff8880 };
const switchTo = { prev_comm: "demo", prev_pid: 41, next_comm: "late one", next_pid: 77 };

const I915 = [
  { comm: "demo", ns: 1, cpu: 0, tid: 41 },
  ...requests(150),
  { lost: 37, ns: 813e9, cpu: 0, tid: 41 },
  at(1, "softirq_entry", {}),
  at(2, "dma_fence_init", fence),
  at(3, "i915_request_add", { ctx: 9, seqno: 1, class: 2, instance: 1 }),
  at(50, "dma_fence_signaled", fence, { cpu: 1 }),
  at(60, "console", { msg: "i915 0000:00:02.0: [drm] GPU HANG: ecode 9:1:85dffffb, in demo [41]" }),
  at(70, "sched_switch", { ...switchTo, prev_state: 1 }),
  ...request(1, 77, 814e9),
];
const XE = [
  { comm: "demo", ns: 1, cpu: 0, tid: 41 },
  at(1, "xe_hw_fence_create", job),
  at(2, "xe_sched_job_exec", job),
  at(3, "xe_sched_job_run", job, { cpu: 1 }),
  at(8, "xe_sched_job_set_error", { ...job, error: -62 }),
  at(9, "xe_hw_fence_signal", job),
];

const isOfFence = ({ name }) => /fence|_in$/.test(name);
const LAYOUTS = [
  [perfData, {}],
  [perfData, { shift: 24, round: 1000 }],
  [perfData, { callGraphs: true }],
  [perfData, { pipe: true }],
  [perfData, { compressed: true }],
  [perfData, { compressed: true, pipe: true }],
  [traceDat, { version: 6, shift: 24 }],
  [traceDat, { version: 6, inInstance: isOfFence }],
  [traceDat, { offsetNs: 5000 }],
  [traceDat, { compression: "zstd", inInstance: isOfFence }],
];

for (const [write, options] of LAYOUTS)
  test(`${write.name} ${Object.keys(options)} gives what its tool's text does`, needsTools, () => {
    for (const events of [I915, XE]) {
      const bytes = write(events, options);
      assert.deepEqual(results(bytes), results(printed(saved(bytes))));
    }
  });

test("layouts that the tools here may not read give the same as the plain one", () => {
  for (const [write, options] of [
    [perfData, { compressed: "padded" }],
    [perfData, { counters: true, callGraphs: true }],
    [traceDat, { compression: "zlib" }],
  ])
    assert.deepEqual(results(write(I915, options)), results(write(I915)));
});

// Only the records say whether a thread was woken by an interrupt. From text that is estimated.
const BY_WAKER = ["verdict", "critical_path", "late_frames"];

test(
  "captures from a real kernel give what their text does",
  needsCorpus.skip ? needsCorpus : needsTools,
  () => {
    for (const folder of ["lab", "layouts"].map((name) => join(corpusDir, "kernel", name)))
      for (const name of readdirSync(folder).filter((file) => /\.data?$/.test(file))) {
        const path = join(folder, name);
        const both = [readFileSync(path), printed(path)].map((input) => results(input));
        for (const { summary } of both) for (const key of BY_WAKER) delete summary[key];
        assert.deepEqual(both[0], both[1], name);
      }
  },
);

test("times, losses, failures and devices are read, with no tool on PATH", () => {
  for (const write of [perfData, traceDat]) {
    const options = { env: { PATH: dir } };
    const summary = summaryOf([saved(write(I915))], options);
    assert.equal(findingTotal(summary, "lost-events"), 37);
    assert.match(JSON.stringify(summary.findings), /hang/i);
    const first = spansOf([saved(write(I915))], options).find(({ phase }) => phase === "execute");
    assert.deepEqual([first.start_ns, first.end_ns], [812000010201n, 812000010901n]);
    assert.match(output(["-f", "csv"], { input: write(XE) }), /0000:03:00\.0/);
  }
});

test("a task has the name that it had then, or its parent's, or the scheduler's", () => {
  const namesIn = (input) =>
    summaryOf([], { input })
      .processes.map(({ name }) => name)
      .sort();
  const events = [
    { comm: "shell", ns: 1, cpu: 0, tid: 41 },
    { parent: 41, ns: 2, cpu: 1, tid: 42 },
    { parent: 41, ns: 3, cpu: 0, tid: 43 },
    { comm: "game", ns: 4, cpu: 1, tid: 43 },
    ...request(1, 42),
    ...request(2, 43),
    { comm: "too late", ns: 813e9, cpu: 1, tid: 42 },
  ];
  assert.deepEqual(namesIn(perfData(events)), ["game", "shell"]);
  assert.deepEqual(namesIn(traceDat(I915)), ["demo", "late one"]);
});

test("markers are read from a trace.dat", () => {
  const marks = [at(1, "print", { buf: "B|41|draw\n" }), at(9, "print", { buf: "E|41\n" })];
  const trace = output(["-f", "chrome"], { input: traceDat([...requests(1), ...marks]) });
  assert.equal(JSON.parse(trace).traceEvents.find(({ name }) => name === "draw").dur, 8);
});

test("a pipe that is recorded by its letter gets its number", () => {
  const update = (frame) => at(frame * 16667, "intel_pipe_update_end", { frame, pipe_name: 66 });
  const input = perfData([...requests(1), ...[1, 2, 3, 4].map(update)]);
  const [display] = summaryOf([], { input }).displays;
  assert.deepEqual([display.crtc, display.frames], [1, 4]);
});

test("a file, a pipe, gzip and an archive give the same, on any number of threads", () => {
  const events = requests(4000);
  for (const bytes of [
    perfData(events, { round: 3000 }),
    perfData(events, { round: 3000, pipe: true }),
    traceDat(events, { compression: "zlib" }),
  ]) {
    const times = (args, input) =>
      spansOf(args, { input })
        .map((span) => span.end_ns)
        .join();
    const expected = times(["-j1", saved(bytes)]);
    assert.equal(summaryOf([saved(bytes)]).busy_ns, 4000 * 700);
    assert.equal(spawn("tar", ["-C", dir, "-cf", join(dir, "a.tar"), "capture"]).status, 0);
    assert.equal(times(["-j7", saved(bytes)]), expected);
    assert.equal(times(["-j3"], bytes), expected);
    assert.equal(times([saved(gzipSync(bytes))]), expected);
    assert.equal(times([join(dir, "a.tar")]), expected);
  }
});

function assertRefused(bytes, message, options) {
  const { status, stdout, stderr } = run([], { input: bytes, ...options });
  assert.deepEqual([status, stdout], [1, ""]);
  assert.match(stderr, message);
}

test("only what must be sought in, and cannot be, needs a temporary file", () => {
  const env = { TMPDIR: join(dir, "missing") };
  assert.ok(summaryOf([saved(perfData(I915))], { env }).sources.length);
  assert.ok(summaryOf([], { env, input: perfData(I915, { pipe: true }) }).sources.length);
  assertRefused(perfData(I915), /cannot be copied to .*missing.*set TMPDIR/, { env });
});

test("a cut capture gives what comes before the cut", () => {
  const events = requests(600).map((event) => ({ ...event, cpu: 0 }));
  for (const [bytes, share] of [
    [perfData(events, { pipe: true }), 0.7],
    [perfData(events, { pipe: true, compressed: true }), 0.7],
    [perfData(events), 0.9999],
    [traceDat(events, { version: 6 }), 0.7],
    [traceDat(events), 0.7],
    [traceDat(events, { compression: "zstd" }), 0.4],
  ]) {
    const input = bytes.subarray(0, Math.floor(bytes.length * share) | 1);
    const summary = summaryOf([], { input });
    assert.ok(findingTotal(summary, "cut-input"));
    assert.ok(spansOf([], { input }).filter(({ phase }) => phase === "execute").length > 100);
  }
});

test("a perf.data that lost its descriptions says so, and does not stop its folder", () => {
  const cut = perfData(I915).subarray(0, 20000);
  assertRefused(cut, /is a perf.data that is cut.*describes the events at the end/);
  assertRefused(traceDat(I915).subarray(0, 900), /is a trace.dat that is cut before its first/);
  const folder = scratchDir();
  writeFileSync(join(folder, "a.data"), cut);
  writeFileSync(join(folder, "b.dat"), traceDat(requests(2)));
  const summary = summaryOf([folder]);
  assert.deepEqual([summary.busy_ns, findingTotal(summary, "cut-input")], [1400, 1]);
});

const patched = (bytes, offset, patch) =>
  Buffer.concat([bytes.subarray(0, offset), patch, bytes.subarray(offset + patch.length)]);

test("reading goes on after damage", () => {
  const events = requests(600);
  for (const [bytes, offset] of [
    [perfData(events), 50000],
    [perfData(events, { pipe: true }), 50000],
    [traceDat(events), 5 * 4096],
    [traceDat(events, { compression: "zlib" }), 4096 + 20],
  ]) {
    const input = patched(bytes, offset, Buffer.alloc(200, 0xff));
    assert.ok(findingTotal(summaryOf([], { input }), "unreadable-records"));
    assert.ok(spansOf([], { input }).some((span) => span.end_ns === 812006000901n));
  }
});

test("a capture with no GPU events lists those that it has", () => {
  for (const write of [perfData, traceDat]) {
    assertRefused(
      write([at(1, "softirq_entry", {})]),
      /no GPU requests. Its events: softirq_entry/,
    );
  }
  assertRefused(perfData([], { pipe: true }), /is a perf.data in which no event was recorded/);
});

test("what gtline does not read is refused by name", () => {
  const [perf, dat] = [perfData(I915), traceDat(I915)];
  for (const [bytes, offset, patch, message] of [
    [perf, 0, "2ELIFREP", /perf.data from a big-endian machine/],
    [perf, 0, "PERFFILE", /perf.data of version 1/],
    [dat, 10, "8", /trace.dat of neither version 6 nor 7/],
    [dat, 12, "\x01", /trace.dat from a big-endian machine/],
    [dat, 18, "lzma", /compressed with neither zstd nor zlib/],
  ])
    assertRefused(patched(bytes, offset, Buffer.from(patch)), message);
});

test("no size or count in a header crashes gtline or takes it long", () => {
  for (const name of ["small.data", "small.dat"]) {
    const bytes = readFileSync(sample(`captures/${name}`));
    for (let offset = 8; offset < 104; offset += 8)
      for (const patch of [u64(-1), u32(2 ** 31 - 1), u16(0)]) {
        const { status } = run([saved(patched(bytes, offset, patch))], { timeout: 60000 });
        assert.ok(status === 0 || status === 1, `${name} at ${offset}`);
      }
  }
});
