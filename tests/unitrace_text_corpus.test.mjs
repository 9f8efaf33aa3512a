// The right answers for the text files of unitrace, onetrace and cliloader in the corpus.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, spansOf, summaryOf } from "./support.mjs";

const sum = (rows, key) => (rows ?? []).reduce((total, row) => total + row[key], 0);
const alarms = (summary) => summary.findings.filter((f) => f.severity !== "info");

// Commands, their time, calls, and the warnings and errors. The simulated device's times are whole
// ticks in the files and nanoseconds in the truth, so a time may be off by a tick for each command.
const TICK_NS = 53;
for (const [file, commands, ns, calls, ...codes] of [
  ["tools/unitrace/l0-timing.txt", 44, 18070468, 111],
  ["tools/unitrace/l0-timeline.txt", 44, 18070468, 0],
  ["tools/unitrace/l0-calls.txt", 0, 0, 111, "failed-call"],
  ["tools/unitrace/l0-calls-timeline.txt", 44, 18070468, 111, "failed-call"],
  ["tools/unitrace/result-dir", 44, 18070468, 111, "failed-call"],
  ["tools/unitrace/mpi-timing-interleaved.txt", 176, 102941872, 444],
  ["tools/unitrace/fault-unwritten-timing.txt", 44, 18070468 - 10220000, 0, "impossible-total"],
  ["tools/unitrace/opencl-calls.txt", 0, 0, 321, "failed-call"],
  ["tools/unitrace-2.0.3/fault-torn-timing.txt", 40, 16020468, 0, "impossible-total"],
  ["tools/cliloader/timeline.txt", 45, 13571778, 0],
  ["tools/cliloader/report.txt", 45, 17273801, 321],
  ["tools/cliloader/calls.txt", 0, 0, 322, "failed-call"],
  ["tools/onetrace/timeline.txt", 45, 18011078, 0],
  ["tools/onetrace/timing.txt", 45, 18778183, 320],
  ["tools/onetrace/calls.txt", 0, 0, 346, "failed-call"],
  ["../cases/compute/ccl.txt", 0, 0, 200],
  ["../cases/compute/onetrace-calls.txt", 0, 0, 12],
  ["../cases/compute/onetrace-submission.txt", 4, 4000000, 0],
  ["../cases/compute/missing-comma-row.txt", 1, 2000, 0, "summary-mismatch"],
  ["../cases/compute/wrapping-ticks.txt", 6, 0, 0, "raw-ticks"],
  ["../cases/ci/unitrace-c-failed.txt", 0, 0, 1, "failed-call"],
]) {
  test(file, needsCorpus, () => {
    const summary = summaryOf([join(corpusDir, file)]);
    assert.deepEqual(
      [
        sum(summary.commands, "count"),
        sum(summary.calls, "count"),
        alarms(summary).map((f) => f.code),
      ],
      [commands, calls, codes],
    );
    assert.ok(Math.abs(sum(summary.commands, "total_ns") - ns) <= TICK_NS * commands);
  });
}

test("the cases' particulars", needsCorpus, () => {
  const path = (name) => join(corpusDir, "../cases", name);
  const message = (name) => alarms(summaryOf([path(name)]))[0].message;
  const [ccl] = summaryOf([path("compute/ccl.txt")]).calls;
  assert.deepEqual([ccl.name, ccl.count, ccl.total_ns], ["oneCCL::allreduce", 100, 4e9]);
  assert.deepEqual(summaryOf([path("compute/onetrace-calls.txt")]).errors ?? [], []);
  assert.match(message("compute/missing-comma-row.txt"), /2,000 of the stated 3,000 ns/);
  assert.match(message("ci/unitrace-c-failed.txt"), /my_kernel/);
  assert.deepEqual(
    spansOf(["--tick-hz", "19200000", path("compute/wrapping-ticks.txt")])
      .filter((s) => s.phase === "execute")
      .map((s) => Number(s.end_ns - s.start_ns)),
    [1e6, 2e6, 3e6, 4e6, 5e6, 6e6],
  );
});

test("no report from a real GPU has a warning", needsCorpus, () => {
  const folder = join(corpusDir, "unitrace/real");
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".txt")))
    assert.deepEqual(alarms(summaryOf([join(folder, name)])), [], name);
});
