// The text that unitrace, onetrace and cliloader write.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findingTotal, run, sample, scratchDir, spansOf, summaryOf } from "./support.mjs";
import {
  brief,
  codes,
  command,
  consoleLog,
  duration,
  executed,
  ranks,
} from "./support_unitrace.mjs";

test("text is found among a program's own output", () => {
  const summary = summaryOf([], { input: consoleLog });
  assert.deepEqual(
    summary.commands.map((c) => [c.count, c.total_ns]),
    [
      [1, 1010000000],
      [1, 20052],
    ],
  );
  assert.deepEqual(
    summary.errors.map((e) => [e.call, e.result]),
    [["zeMemAllocDevice", "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"]],
  );
  assert.deepEqual(spansOf([], { input: consoleLog }).slice(0, 3).map(brief), [
    ["zeMemAllocDevice", 2500, "measured"],
    ["zeEventQueryStatus", 400, "measured"],
    ["zeContextDestroy", 0, "incomplete"],
  ]);
});

/** A timing table as unitrace prints it. Each row is a name, a count and the time of each. */
function table(kind, rows, runTime = 9e9) {
  const total = rows.reduce((sum, [, count, ns]) => sum + count * ns, 0);
  const line = ([name, count, ns]) =>
    `${name},  ${count},  ${count * ns},  ${((100 * count * ns) / total).toFixed(6)},  ${ns},  ${ns},  ${ns}\n`;
  return [
    `=== ${kind} Timing Summary ===\n\n  Total Execution Time (ns):  ${runTime}\n` +
      `  Total ${kind} Time for L0 backend (ns):  ${total}\n\n== L0 Backend ==\n\n`,
    ...rows.map(line),
  ];
}
const totals = (rows) => rows.map((row) => [row.name, row.count, row.total_ns]);
const alarms = (summary) => summary.findings.filter((f) => f.severity !== "info");
const read = (...parts) => summaryOf([], { input: parts.flat().join("") });

test("tables that ranks print at once are read as if they had taken turns", () => {
  const processes = [1, 2, 3].map((n) => [
    ...table("API", [
      ["zeEventHostSynchronize", 5, 70000 * n],
      ["zeCommandListAppendBarrier", 5, 310 + n],
    ]),
    ...table("Device", [
      ['"solve<float, 2>"', 4, 90000 * n],
      ["zeCommandListAppendBarrier", 5, 100 + n],
    ]),
    "=== Kernel Properties ===\n",
    '"solve<float, 2>",  JIT,  32,  3,  0,  0,  0,  128\n',
  ]);
  const inTurn = read(...processes);
  assert.deepEqual(totals(inTurn.commands), [
    ["solve<float, 2>", 12, 2160000],
    ["zeCommandListAppendBarrier", 15, 1530],
  ]);
  for (let seed = 1; seed <= 20; seed++) {
    const left = processes.map((lines) => [...lines]);
    const mixed = [];
    for (let random = seed; left.some((lines) => lines.length);) {
      random = (random * 48271) % 2147483647;
      mixed.push(left[random % 3].shift() ?? "");
    }
    const summary = read(mixed);
    assert.deepEqual(
      [summary.commands, summary.calls, summary.findings],
      [inTurn.commands, inTurn.calls, []],
    );
  }
});

test("rows that do not add up to the stated time are a finding", () => {
  const [heading, first, second] = table("Device", [
    ['"a"', 1, 5000],
    ['"b"', 2, 1000],
  ]);
  for (const rest of ["", second.replace(",", ""), second.slice(0, 12)])
    assert.match(alarms(read(heading, first, rest))[0].message, /5,000 of the stated 7,000 ns/);
});

test("a submission row that repeats a timing row is counted once", () => {
  const timing = table("Device", [['"k"', 2, 350]]);
  const submission = (name) =>
    `=== Kernel Submission Results: ===\nTotal Device Time (ns):  700\n${name},  2,  5,  100.00,  6,  100.00,  700,  100.00,\n`;
  assert.deepEqual(totals(read(submission("k")).commands), [["k", 2, 700]]);
  assert.deepEqual(read(submission("k"), timing).commands, read(timing).commands);
  assert.deepEqual(
    read(timing, timing, submission("k"), submission("k")).commands,
    read(timing, timing).commands,
  );
  assert.equal(read(timing, submission("other")).commands.length, 2);
});

test("a launch on two tiles is one launch", () => {
  const rows = [0, 1].map((tile) => [`Tile #${tile}: "fft"`, 3, 4000 - tile]);
  const summary = read(table("Device", rows));
  assert.deepEqual([totals(summary.commands), summary.findings], [[["fft", 3, 23997]], []]);

  const launch = (at) =>
    command("fft", at, at + 50, at + 4050) + command("fft", at, at + 60, at + 4059);
  const timeline = read(launch(1e4), launch(2e4), launch(3e4));
  assert.deepEqual([totals(timeline.commands), timeline.engines.length], [[["fft", 3, 23997]], 2]);
  const batch = command("fft", 10, 50, 90) + command("fft", 10, 90, 130);
  assert.deepEqual(totals(read(batch).commands), [["fft", 2, 80]]);
});

test("each process's last CCL table counts, beside whatever else is there", () => {
  const ccl = (pid, count) => [
    `****\n*  Process ID : ${pid} | Rank ID : ${pid % 2}\n****\n`,
    table("API", [["oneCCL::bcast", count, 900]])[1],
  ];
  const call = "<<<< [500] zeInit [20 ns] -> ZE_RESULT_SUCCESS(0x0)\n";
  for (const before of [call, table("API", [["zeInit", 1, 20]])])
    assert.deepEqual(totals(read(before, ccl(10, 3), ccl(11, 5), ccl(10, 4), ccl(11, 5)).calls), [
      ["oneCCL::bcast", 9, 8100],
      ["zeInit", 1, 20],
    ]);
});

const cliloaderReport = `Host Performance Timing Results:

Total Time (ns): 1000

           Function Name,  Calls,  Time (ns), Time (%),  Average (ns),  Min (ns),  Max (ns)
(device timing overhead),      2,        100,   10.00%,            50,        40,        60
                clFinish,      1,        900,   90.00%,           900,       900,       900

Device Performance Timing Results for Some GPU (8CUs, 900MHz):

Total Time (ns): 640

    blur,      2,        640,  100.00%,           320,       300,       340
`;

test("cliloader's report gives totals, without its own overhead", () => {
  for (const before of ["", ">>>> clFinish: queue = 0x1\n<<<< clFinish -> CL_SUCCESS\n"]) {
    const summary = read(before, cliloaderReport);
    assert.deepEqual(
      [totals(summary.calls), totals(summary.commands), summary.findings],
      [[["clFinish", 1, 900]], [["blur", 2, 640]], []],
    );
  }
});

test("cliloader's calls have durations only if its lines have times", () => {
  const log = (enter, exit) =>
    `>>>> ${enter}clReleaseKernel( blur ): kernel = 0x1; EnqueueCounter: 3\n---- note\n` +
    `<<<< ${exit}clReleaseKernel: [ ref count = 0 ] -> CL_SUCCESS\n`;
  const timeline =
    "Device Timeline for k = 100000 ns (queued), 110000 ns (submit), 150000 ns (start), 190000 ns (end)\n";
  assert.deepEqual(totals(read(log("", "")).calls), [["clReleaseKernel", 1, null]]);
  assert.deepEqual(alarms(read(log("", ""), timeline)), []);
  assert.deepEqual(
    totals(read(log("Time: 5 TID = 7 TNum = 0 ", "Time: 9 TID = 7 TNum = 0 ")).calls),
    [["clReleaseKernel", 1, 4000]],
  );
});

test("the ids on onetrace's exit lines are no part of the name", () => {
  const summary = read(
    ">>>> [10] zeCommandQueueExecuteCommandLists: hCommandQueue = 0x1\n",
    "50%<<<< [90] zeCommandQueueExecuteCommandLists(1.1,2.1) [70 ns] -> ZE_RESULT_SUCCESS (0)\n",
  );
  assert.deepEqual(
    [totals(summary.calls), alarms(summary)],
    [[["zeCommandQueueExecuteCommandLists", 1, 70]], []],
  );
});

test("a failed call is an error that names its kernel", () => {
  for (const input of [
    ">>>> [1] zeCommandListAppendLaunchKernel: hKernel = 0x2 (blur(int)) pLaunchFuncArgs = 0x3\n" +
      "<<<< [9] zeCommandListAppendLaunchKernel [5 ns] -> ZE_RESULT_ERROR_DEVICE_LOST(0x1879048193)\n",
    ">>>> clEnqueueNDRangeKernel( blur(int) ): queue = 0x1\n" +
      "<<<< clEnqueueNDRangeKernel -> CL_OUT_OF_RESOURCES\n",
  ]) {
    const [finding, ...others] = alarms(read(input));
    assert.deepEqual([finding.code, others], ["failed-call", []]);
    assert.match(finding.message, /Kernel \(blur\(int\)\), with/);
    assert.equal(run(["--fail-on", "error"], { input }).status, 3);
  }
});

test("a failure in a call log stands when the JSON's calls are kept instead", () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "chrome_trace.json"), ranks);
  writeFileSync(
    join(cwd, "call_logging.txt"),
    "<<<< [9] zeInit [5 ns] -> ZE_RESULT_ERROR_UNKNOWN(0x2147483646)\n",
  );
  for (const args of [["."], ["chrome_trace.json", "call_logging.txt"]])
    assert.equal(findingTotal(summaryOf(args, { cwd }), "failed-call"), 1);
});

test("a log that stops names the last call of each thread", () => {
  for (const input of [
    ">>>> [1] <TID:7> clWaitForEvents: n = 1\n>>>> [2] <TID:8> clFlush: q = 1\n" +
      "<<<< [4] <TID:8> clFlush [1 ns] -> CL_SUCCESS (0)\n",
    ">>>> TID = 7 clWaitForEvents: n = 1\n>>>> TID = 8 clFlush: q = 1\n" +
      "<<<< TID = 8 clFlush -> CL_SUCCESS\n",
  ]) {
    const summary = read(input);
    assert.deepEqual(
      summary.last_calls.map((row) => [row.thread, row.call, row.returned]),
      [
        ["7", "clWaitForEvents", "no"],
        ["8", "clFlush", "yes"],
      ],
    );
    assert.deepEqual(
      alarms(summary).map((f) => f.code),
      ["never-returned"],
    );
  }
});

test("values that wrap are ticks", () => {
  const line = (at) =>
    `Device Timeline for k = ${["queued", "submit", "start", "end"]
      .map((stage, i) => `${(at + 9600 * i) % 2 ** 32} ns (${stage})`)
      .join(", ")}\n`;
  for (const first of [2 ** 32 - 25000, 2 ** 32 - 35000]) {
    const input = line(first) + line(first + 48000);
    assert.deepEqual([codes(input), read(input).commands[0].total_ns], [["raw-ticks"], null]);
    assert.deepEqual(executed(input, ["--tick-hz", "19200000"]).map(duration), [500000, 500000]);
  }
  assert.deepEqual(codes(line(2 ** 31) + line(2 ** 31 + 48000)), []);
});

test("ticks are converted, and never shown as nanoseconds", () => {
  const input = readFileSync(sample("unitrace/cliloader-ticks.txt"));
  const hz = ["--tick-hz", "19200000"];
  assert.deepEqual(executed(input, hz).map(brief), [
    ["blur_rows", 10000, "estimated"],
    ["blur_columns", 20000, "estimated"],
    ["blur_rows", 10052, "estimated"],
  ]);
  const summary = summaryOf([], { input });
  assert.deepEqual([summary.duration_ns, summary.commands[0].total_ns], [null, null]);
  assert.match(summary.findings[0].message, /--tick-hz/);

  const packet = (start, end) =>
    `globalStartTS: ${start}, globalEndTS: ${end}, contextStartTS: 1, contextEndTS: 2\n`;
  const packets = `kernel id: 0, packet: 0, ${packet(2 ** 32 - 192, 0)}${packet(2 ** 32 - 192, 0)}[PID: 4] ${packet(192, 576)}`;
  const [first, second, ...rest] = executed(packets, hz);
  assert.deepEqual(
    [duration(first), Number(second.start_ns - first.end_ns), duration(second), rest],
    [10000, 10000, 20000, []],
  );
});
