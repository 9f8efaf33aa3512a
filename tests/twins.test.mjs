// One run of cliloader, in several of the forms that it writes.
import assert from "node:assert/strict";
import { test } from "node:test";

import { findingTotal, summaryOf } from "./support.mjs";
import { total } from "./support_events.mjs";
import { file } from "./support_traces.mjs";
import { dumpOf } from "./support_unitrace.mjs";

const DURATIONS_US = [31, 47, 12];
const LAUNCH = "clEnqueueNDRangeKernel";

const json = (name) =>
  file(name, [
    dumpOf(
      DURATIONS_US.map((dur, id) => [
        { ph: "X", pid: 8, tid: 8, name: LAUNCH, ts: id * 100, dur: 4, args: { id } },
        { ph: "X", pid: 8, tid: 1.1, name: "blur", ts: id * 100 + 10, dur, args: { id } },
      ]),
    ),
  ]);
const timeline = (durationsUs) =>
  durationsUs.map((us, id) => {
    const ns = 9e12 + id * 1e5;
    return (
      `Device Timeline for blur (enqueue ${id}) = ${ns} ns (queued), ${ns + 1} ns (submit), ` +
      `${ns + 9} ns (start), ${ns + 9 + us * 1000} ns (end)`
    );
  });
const calls = (count) =>
  Array(count).fill([`>>>> ${LAUNCH}( blur ): queue = 0x10`, `<<<< ${LAUNCH} -> CL_SUCCESS`]);
const report = (count, ns) => [
  "Device Performance Timing Results for GPU:",
  `Total Time (ns): ${ns}`,
  `   blur,  ${count},  ${ns},  100.00%,  1,  1,  1`,
];
const counts = (...files) => {
  const summary = summaryOf(files);
  return [total(summary.commands), total(summary.calls)];
};

test("a log and a JSON trace of one run count once", () => {
  const log = file("log.txt", [calls(3), timeline(DURATIONS_US), report(3, 90000)]);

  assert.deepEqual(counts(log, json("run.json")), [3, 3]);
  assert.deepEqual(counts(json("run.json"), log), [3, 3]);
});

test("those of different runs are added up", () => {
  const log = file("log.txt", [calls(2), timeline([33, 47])]);

  assert.deepEqual(counts(log, json("run.json")), [5, 5]);
});

test("under cliloader's own names, the fuller file is counted", () => {
  const log = file("clintercept_log.txt", calls(4));

  assert.deepEqual(counts(log, json("clintercept_trace.json")), [3, 4]);
});

test("a report that is given twice counts once, and another run's is added", () => {
  const first = file("report.txt", report(3, 90000));

  assert.deepEqual(counts(first, file("stderr.txt", ["done", report(3, 90000)])), [3, 0]);
  assert.deepEqual(counts(file("both.txt", [report(3, 90000), report(3, 90000)])), [3, 0]);
  assert.deepEqual(counts(first, file("other.txt", report(3, 90001))), [6, 0]);
});

test("a report with more commands than the timeline is not dropped unsaid", () => {
  const left = (count) =>
    findingTotal(
      summaryOf([json("run.json"), file("r.txt", report(count, 9))]),
      "uncounted-totals",
    );

  assert.deepEqual([left(3), left(10)], [0, 7]);
});

test("timeline lines call a device a GPU only where they show that it is one", () => {
  const onetrace = (word) =>
    `Device Timeline (queue: 0x10): k<1> [ns] = 10 (${word}) 20 (submit) 30 (start) 40 (end)`;
  const device = (lines) => summaryOf([file("log.txt", [lines])]).engines[0].device;

  assert.deepEqual([timeline([5]), onetrace("queued"), onetrace("append")].map(device), [
    "OpenCL device",
    "OpenCL device",
    "GPU",
  ]);
});
