// OA recordings through the command: against the corpus, IGT's reader, and a kernel trace.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  buildDir,
  corpusDir,
  findingTotal,
  needsCorpus,
  output,
  sample,
  scratchDir,
  spansOf,
  spawn,
  summaryOf,
} from "./support.mjs";

const IDLE = 0xffffffff;
const scratch = scratchDir();
const needsReader = { skip: spawnSync("i915-perf-reader").error && "no i915-perf-reader" };

function generate(name, ...args) {
  const path = join(scratch, name);
  writeFileSync(path, spawn(join(buildDir, "bench/gen_oa"), args, { encoding: null }).stdout);
  return path;
}

const corpusFiles = (ending) =>
  readdirSync(join(corpusDir, "oa"))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(corpusDir, "oa", name));

function assertNear(actual, expected, tolerance, what) {
  const distance = Math.abs(Number(actual) - Number(expected));
  assert.ok(actual !== null && distance <= tolerance, `${what}: ${actual}, not ${expected}`);
}

/** `expected` has `context`, `cpu_ns` and `metrics` for each span, idle ones too. */
function assertAgrees(path, expected) {
  const running = expected.filter(({ context }) => context !== IDLE);
  const spans = spansOf([path]);
  assert.deepEqual(
    spans.map((span) => Number(span.context)),
    running.map((span) => span.context),
  );
  spans.forEach((span, i) => {
    assertNear(span.start_ns, running[i].cpu_ns[0], 100, "start");
    assertNear(span.end_ns, running[i].cpu_ns[1], 100, "end");
  });
  assertMetricsAgree(summaryOf([path]).metrics, expected);
}

function assertMetricsAgree(metrics, expected) {
  const sum = (of) => expected.reduce((total, span) => total + of(span.metrics), 0);
  const shares = /^(GpuBusy|(Eu|Xve)(Active|Stall))$/;
  for (const name of Object.keys(expected[0].metrics).filter((key) => shares.test(key))) {
    const mean = sum((m) => m[name] * m.GpuCoreClocks) / sum((m) => m.GpuCoreClocks);
    assertNear(metrics[name], mean, 1e-3, name);
  }
  for (const name of ["GpuCoreClocks", "VsThreads", "CsThreads", "PsThreads"]) {
    const total = sum((m) => m[name]);
    assert.equal(metrics[name], total, name);
  }
  const time = sum((m) => m.GpuTime);
  assertNear(metrics.GpuTime, time, expected.length, "GpuTime");
}

function readersSpans(path) {
  const { stdout } = spawn("i915-perf-reader", ["-c", "all", path]);
  const spans = stdout.split(/^Time: /m).slice(1);
  return spans.map((text) => ({
    context: Number(/hw_id=(\w+)/.exec(text)[1]),
    cpu_ns: /CPU=(\w+)-(\w+)/.exec(text).slice(1).map(Number),
    metrics: Object.fromEntries([...text.matchAll(/^ +(\w+): (\S+)/gm)].map((m) => [m[1], +m[2]])),
  }));
}

test("the corpus has its right answers", needsCorpus, () => {
  const paths = corpusFiles(".record");
  assert.ok(paths.length);
  for (const path of paths) {
    const truth = JSON.parse(readFileSync(`${path}.json`, "utf8"));
    const summary = summaryOf([path]);
    assert.deepEqual(summary.counters, truth.totals);
    assert.deepEqual(summary.findings, []);
    assertAgrees(path, truth.spans);
  }
});

test("the samples have the generator's right answers", () => {
  for (const [gpu, format] of [
    ["tgl", "i915-oa"],
    ["lnl", "xe-oa"],
  ]) {
    const path = sample(`oa/${gpu}.record`);
    const { sources, counters } = summaryOf([path]);
    const lines = [
      ...Object.entries(counters).map((counter) => `counter,${counter}`),
      ...spansOf([path]).map((span) => `span,${span.context},${span.start_ns},${span.end_ns}`),
    ];
    const truth = readFileSync(`${path}.truth.csv`, "utf8").trimEnd().split("\n");
    assert.equal(sources[0].format, format);
    assert.equal(lines.length, truth.length);
    truth.forEach((line, i) => {
      const [expected, actual] = [line.split(","), lines[i].split(",")];
      assert.deepEqual(actual.slice(0, 2), expected.slice(0, 2));
      for (let field = 2; field < expected.length; field++)
        assertNear(actual[field], expected[field], expected[0] === "span" ? 100 : 0, line);
    });
  }
});

test("IGT's reader agrees on the corpus", { skip: needsCorpus.skip || needsReader.skip }, () => {
  const paths = corpusFiles("-none.record");
  assert.ok(paths.length);
  for (const path of paths) assertAgrees(path, readersSpans(path));
});

test("IGT's reader agrees on modelled recordings", needsReader, () => {
  for (const gpu of ["bdw", "skl"]) {
    const path = generate(gpu, gpu, "0.1");
    assertAgrees(path, readersSpans(path));
  }
  // It takes no notice of the valid bit on these, so its spans are not the true ones.
  for (const gpu of ["hsw", "tgl", "dg2"]) {
    const path = generate(gpu, gpu, "0.02");
    assertMetricsAgree(summaryOf([path]).metrics, readersSpans(path));
  }
});

/** A kernel trace with a request for each span, from a process named after its context. */
function kernelTrace(spans, { device = 0, engine = "0:0", lateNs = 0n } = {}) {
  const line = (span, ns, event, extras, seqno) => {
    const time = String(ns + lateNs).replace(/\d{9}$/, ".$&");
    const request = `dev=${device}, engine=${engine}, ctx=${span.context}, seqno=${seqno}`;
    return `app${span.context} ${span.context} [000] ${time}: i915:${event}: ${request}, ${extras}\n`;
  };
  return spans
    .flatMap((span, i) => [
      line(span, span.start_ns, "i915_request_add", "tail=0", i + 1),
      line(span, span.start_ns, "i915_request_submit", "tail=0", i + 1),
      line(span, span.start_ns, "i915_request_in", "prio=0, port=0", i + 1),
      line(span, span.end_ns, "i915_request_out", "completed?=1", i + 1),
    ])
    .join("");
}

test("counters go to the requests and processes that ran at the time", () => {
  const path = generate("attributed", "tgl", "0.05");
  const spans = spansOf([path]);
  const summary = summaryOf([path, "-"], { input: kernelTrace(spans) });
  assert.equal(summary.request_metrics.length, spans.length);
  assert.equal(summary.process_metrics.length, 4);
  for (const context of summary.context_metrics) {
    const process = summary.process_metrics.find(({ name }) => name === `app${context.context}`);
    for (const name of ["GpuTime", "GpuBusy", "EuActive", "EuStall"])
      assertNear(process[name], context[name], 1e-6, name);
  }
  assert.equal(findingTotal(summary, "oa-attributed"), 1);
});

test("a request far shorter than the distance between samples has only its time", () => {
  const path = generate("coarse", "tgl", "0.05");
  const [span] = spansOf([path]);
  const input = kernelTrace([{ ...span, end_ns: span.start_ns + 1000n }]);
  const [request] = summaryOf([path, "-"], { input }).request_metrics;
  assert.deepEqual([request.GpuTime > 0, request.GpuBusy, request.EuActive], [true, null, null]);
});

test("of two cards, the counters go to the one that was busy when they say", () => {
  const path = generate("two-cards", "tgl", "0.05");
  const spans = spansOf([path]);
  const endless = { context: 7, start_ns: spans[0].start_ns, end_ns: spans.at(-1).end_ns };
  const input = kernelTrace([endless]) + kernelTrace(spans, { device: 1 });
  const { process_metrics } = summaryOf([path, "-"], { input });
  assert.deepEqual(process_metrics.map(({ pid }) => pid).sort(), [160, 32, 64, 896]);
});

test("counters go to no other engine and no other time", () => {
  const path = generate("unrelated", "tgl", "0.05");
  for (const options of [{ engine: "2:0" }, { lateNs: 10n ** 9n }]) {
    const summary = summaryOf([path, "-"], { input: kernelTrace(spansOf([path]), options) });
    assert.deepEqual(summary.process_metrics, []);
    assert.equal(findingTotal(summary, "oa-not-attributed"), 1);
  }
});

test("a GPU is known by an id outside its family's usual range", () => {
  const DEVICE_ID_AT = 32;
  const input = readFileSync(sample("oa/tgl.record"));
  for (const [id, name] of [
    [0xb640, /ARL/],
    [0x0b69, /PVC/],
    [0x0be5, /PVC/],
  ]) {
    input.writeUInt32LE(id, DEVICE_ID_AT);
    assert.match(summaryOf([], { input }).sources[0].variant, name);
  }
});

test("the summary rounds the bounds of busy time outwards, as its table does", () => {
  const path = sample("oa/tgl.record");
  const { busy_min_ns, duration_ns } = summaryOf([path]);
  const least = (100 * busy_min_ns) / duration_ns;

  assert.ok(least > 0.15 && least < 0.2, `${least}`);
  assert.match(output([path]), /between 0\.1% and 100\.0%[^]* 0\.1-100% /);
});
