// The text that unitrace, onetrace and cliloader write.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { sample, spansOf, summaryOf } from "./support.mjs";
import { brief, consoleLog, duration, executed } from "./support_unitrace.mjs";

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

test("a submission summary gives way to a timing summary", () => {
  const table = consoleLog.slice(consoleLog.indexOf("==="));
  const submission =
    '=== Kernel Submission Summary ===\n"k",  2,  5,  1.0,  6,  1.0,  700,  100.0\n';
  assert.equal(summaryOf([], { input: submission }).commands[0].total_ns, 700);
  assert.deepEqual(
    summaryOf([], { input: submission + table }).commands,
    summaryOf([], { input: table }).commands,
  );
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
