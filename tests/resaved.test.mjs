// Inputs that passed through another program on their way: a spreadsheet, pandas, an MPI launcher.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { run, sample, summaryOf } from "./support.mjs";
import { dumpOf, hostCalls, kernel, names } from "./support_unitrace.mjs";

const summarise = (input) => summaryOf([], { input });
const eachLine = (text, change) => `${text.trimEnd().split("\n").map(change).join("\n")}\n`;

const draws = readFileSync(sample("mesa/draws.csv"), "utf8");
const NOTES = ["notes", '"slow, see 12"', "", "7", "ok"];
const sheets = {
  semicolons: (row) => row.replaceAll(",", ";"),
  "semicolons and decimal commas": (row) => row.replaceAll(",", ";").replaceAll(".", ","),
  tabs: (row) => row.replaceAll(",", "\t"),
  "quoted tabs": (row) => `"${row.replaceAll(",", '"\t"')}"`,
  "a last column of notes": (row, i) => `${row},${NOTES[i] ?? ""}`,
  "a first column of notes": (row, i) => `${i ? "scene" : "where"},${row}`,
};

for (const [name, change] of Object.entries(sheets))
  test(`Mesa's CSV with ${name}`, () => {
    assert.equal(summarise(draws).engines[0].requests, 6);
    assert.deepEqual(summarise(eachLine(draws, change)), summarise(draws));
  });

test("Mesa's CSV with rounded timestamps is refused, with the cause", () => {
  const { status, stderr } = run([], { input: draws.replace(/^\d+/gm, "9.6E+07") });

  assert.equal(status, 1);
  assert.match(stderr, /no exponent/);
});

test("ids that were written as floats are the same ids", () => {
  const queue = { ph: "X", pid: 7101, tid: 1.1, name: "k", ts: 20, dur: 5, args: { id: 1 } };
  const call = {
    ph: "X",
    pid: 7101,
    tid: 7110,
    name: "clFinish",
    ts: 10,
    dur: 30,
    args: { id: 2 },
  };

  for (const dump of [
    dumpOf(names(900), hostCalls(1, 10, 90), kernel(1, 20, 50)),
    dumpOf(queue, call),
  ]) {
    const summary = summarise(dump.replace(/("[pt]id":\d+)(?=[,}])/g, "$1.0"));

    assert.deepEqual(summary, summarise(dump));
    assert.equal(summary.engines.length, 1);
    assert.ok([50, 7101].includes(summary.processes[0].pid));
  }
});

const TIMING = `=== Device Timing Summary ===
    Total Execution Time (ns):   9000
    Total Device Time for L0 backend (ns):   4000
   Kernel,  Calls,  Time (ns),  Time (%),  Average (ns),  Min (ns),  Max (ns)
  "sweep",      3,       3000, 75.000000,          1000,      1000,      1000
   "halo",      1,       1000, 25.000000,          1000,      1000,      1000
`;

for (const label of ["[N] ", " N: ", "[1,N]<stderr>:", "[rankN]:"])
  test(`two ranks' summaries with the label "${label}"`, () => {
    const { commands, findings } = summarise(
      eachLine(TIMING, (row) => [0, 1].map((rank) => label.replace("N", rank) + row).join("\n")),
    );

    assert.deepEqual(
      commands.map((row) => [row.name, row.count, row.total_ns]),
      [
        ["sweep", 6, 6000],
        ["halo", 2, 2000],
      ],
    );
    assert.deepEqual(findings, []);
  });

test("indented JSON with CI stamps is refused, with the cause", () => {
  const json = JSON.stringify(JSON.parse(dumpOf(kernel(1, 20, 50))), null, 2);
  const input = eachLine(json, (row) => `2026-03-01T10:00:00.1234567Z ${row}`);

  assert.match(run([], { input }).stderr, /no whole slice.*CI stamps/);
});

test("sycl-trace's output may be indented, as in a pasted report", () => {
  const log = "[UR] urQueueFinish(\n .hQueue = 0x10)\n---> UR_RESULT_ERROR_DEVICE_LOST\n";

  assert.deepEqual(summarise(eachLine(log, (row) => `    ${row}`)).errors, [
    { call: "urQueueFinish", result: "UR_RESULT_ERROR_DEVICE_LOST", count: 1 },
  ]);
});
