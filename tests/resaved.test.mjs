// Inputs that passed through another program on their way: a spreadsheet, pandas, an MPI launcher.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { run, sample, spansOf, summaryOf } from "./support.mjs";
import { entry } from "./support_loader.mjs";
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
    const summary = summarise(dump.replace(/("[pt]?id":\d+)(?=[,}])/g, "$1.0"));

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

const STAMPS = {
  Actions: "2026-03-01T10:00:00.1234567Z ",
  gh: "e2e (linux, L0)\tRun tests\t2026-03-01T10:00:00.1234567Z ",
  Jenkins: "[2026-03-01T10:00:00.123Z] ",
  "Jenkins's short": "10:00:00 ",
};
const indented = (json) => JSON.stringify(JSON.parse(json), null, 2);
const profile = readFileSync(sample("trace_event/cuda.json"), "utf8");
const kernels = Array.from({ length: 5000 }, (_, i) => kernel(i + 1, 20 + 100 * i, 50));

for (const [name, stamp] of Object.entries(STAMPS))
  test(`indented JSON with ${name} stamps is read as it is without them`, () => {
    for (const json of [indented(profile), indented(dumpOf(names(900000), ...kernels))]) {
      const log = eachLine(`$ cat trace.json\n${json}\nDone.`, (row) => stamp + row);

      assert.ok(summarise(json).engines.length);
      assert.deepEqual(summarise(log), summarise(json));
      assert.deepEqual(summarise(log.replaceAll("\n", "\r\n")), summarise(json));
    }
  });

test("indented JSON with any other prefix is refused, with the cause and the cure", () => {
  const input = eachLine(indented(dumpOf(kernel(1, 20, 50))), (row) => `worker-1 | ${row}`);

  assert.match(run([], { input }).stderr, /no whole slice.*prefixes.*taken off/);
});

/** Two ranks are in a call at once, and the one that began first fails. */
const SYCL_LINES = [
  [0, "[UR] urQueueFinish("],
  [0, " .hQueue = 0x10)"],
  [1, "[UR] urEventWait("],
  [1, " .numEvents = 1)"],
  [0, "---> UR_RESULT_ERROR_DEVICE_LOST"],
  [0, ""],
  [1, "---> UR_RESULT_SUCCESS"],
];
const labelled = (label, lines) =>
  lines.map(([rank, row]) => `${label.replace("N", rank)}${row}\n`).join("");

for (const label of ["[N] ", "[1,N]<stdout>:", "[rankN]:"])
  test(`sycl-trace's lines with the label "${label}" go to their ranks`, () => {
    const input = labelled(label, SYCL_LINES);

    assert.deepEqual(
      spansOf([], { input }).map((span) => [span.process, span.name, span.detail]),
      [
        ["rank 0", "urQueueFinish", "UR_RESULT_ERROR_DEVICE_LOST"],
        ["rank 1", "urEventWait", ""],
      ],
    );
    assert.deepEqual(summaryOf(["--rank", "1"], { input }).calls.length, 1);
  });

test("srun's labels could be line numbers, so a doubtful pairing behind them is said", () => {
  const { calls, findings } = summarise(labelled(" N: ", SYCL_LINES));

  assert.deepEqual(calls.map((row) => row.name).sort(), ["urEventWait", "urQueueFinish"]);
  assert.match(findings.find((f) => f.code === "runtime-error").message, /several were open/);
});

test("a rank's label joins the loader's lines to the runtime's", () => {
  const lines = [
    [1, "   ---> urQueueFinish"],
    [0, entry(1, "zeEventQueryStatus")],
    [1, entry(2, "zeCommandQueueSynchronize")],
  ];
  const spans = spansOf([], { input: labelled("[1,N]<stderr>:", lines) });

  assert.deepEqual(spans.map((span) => `${span.process} ${span.name}`).sort(), [
    "rank 0 zeEventQueryStatus",
    "rank 1 urQueueFinish",
    "rank 1 zeCommandQueueSynchronize",
  ]);
});

test("a PyTorch profile's ids may have become floats or strings", () => {
  const ids = /("(?:correlation|External id|stream|wait_on_\w+)": ?)(\d+)/g;

  assert.match(profile, ids);
  for (const spelling of ["$1$2.0", '$1"$2"'])
    assert.deepEqual(summarise(profile.replace(ids, spelling)), summarise(profile));
});

test("Mesa's header alone is refused, with the cause", () => {
  assert.match(run([], { input: draws.split("\n")[0] }).stderr, /header, but no row/);
});

test("sycl-trace's output may be indented, as in a pasted report", () => {
  const log = "[UR] urQueueFinish(\n .hQueue = 0x10)\n---> UR_RESULT_ERROR_DEVICE_LOST\n";

  assert.deepEqual(summarise(eachLine(log, (row) => `    ${row}`)).errors, [
    { call: "urQueueFinish", result: "UR_RESULT_ERROR_DEVICE_LOST", count: 1 },
  ]);
});
