// What lit and FileCheck say about tests, and the loader's lines inside their output.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  corpusDir,
  findingTotal,
  needsCorpus,
  run,
  sample,
  scratchDir,
  spansOf,
  spawn,
  summaryOf,
} from "./support.mjs";
import {
  allocate,
  at,
  call,
  close,
  codes,
  counts,
  entry,
  inputOf,
  llvm,
  message,
  open,
  spans,
  summarise,
} from "./support_loader.mjs";

test("each lit test has its status, complaint, last calls and error", () => {
  const summary = summaryOf([sample("loader/lit.log")]);
  assert.deepEqual(
    summary.tests.map((row) => Object.values(row).slice(0, 6)),
    [
      [
        "SYCL :: Basic/fence.cpp",
        "FAIL",
        3,
        "fence.cpp:20: CHECK: expected string not found in input",
        "zeFenceCreate, zeFenceReset, zeFenceHostSynchronize",
        "zeFenceHostSynchronize: ZE_RESULT_ERROR_DEVICE_LOST",
      ],
      [
        "SYCL :: Basic/wait.cpp",
        "TIMEOUT",
        2,
        "command reached timeout: True",
        "zeInit, zeEventHostSynchronize",
        null,
      ],
      ["SYCL :: Basic/copy.cpp", "PASS", 0, null, null, null],
    ],
  );
  assert.match(message(summary, "failed-test"), /stopped at input line 41, after zeFenceReset/);
  assert.match(message(summary, "fragment"), /fence\.cpp/);
  assert.equal(findingTotal(summary, "never-returned"), 1);
});

const complaint = [
  "t/a.cpp:3:8: error: CHECK: expected string not found in input",
  entry(0, "zeNeverRan"),
  "^",
];
const note = (number, line) => [`<stdin>:${number}:1: note: scanning from here`, line, "^"];
const dump = (first, lines) => [
  "<<<<<<",
  ...lines.map((line, i) => `  ${first + i}: ${line} `),
  ">>>>>>",
];

test("a quote counts only if the dump lacks its line, and a pattern never does", () => {
  const [a, b, c] = ["zeA1", "zeB2", "zeC3"].map((name, ms) => entry(ms, name));
  const notes = [complaint, note(90, c), note(2, a), note(2, a), note(10, b)];
  const names = (...lines) => spans(...lines).map((span) => span.name);
  assert.deepEqual(names(notes, dump(10, [b, b])), ["zeA1", "zeB2", "zeB2", "zeC3"]);
  assert.deepEqual(names(notes), ["zeA1", "zeB2", "zeC3"]);
  assert.deepEqual(
    summarise(notes).tests.map((row) => [row.name, row.status, row.calls]),
    [["a.cpp", "FAIL", 3]],
  );
});

test("a dump gives leaks only if it omits nothing", () => {
  const lines = [
    ...open,
    ...allocate(10, "0xa0", 64),
    ...call(20, "zeMemFree", "ptr=0xa8"),
    ...close,
  ];
  const whole = dump(1, lines);
  assert.deepEqual(summarise(complaint, whole).leaks, [{ kind: "memory", count: 1 }]);
  assert.deepEqual(
    summarise(
      complaint,
      whole.filter((line) => !/zeMemFree/.test(line)),
    ).leaks,
    [],
  );
  assert.deepEqual(summarise(complaint, whole.slice(0, -1), ".", ">>>>>>").leaks, []);
});

test("a box that lit cut short is a fragment, and an unannounced test is named by its program", () => {
  const summary = summarise(
    "# executed command: /b/Output/spin.cpp.tmp.out",
    "# .---redirected output from 'log'",
    open.map((line) => `# | ${line}`),
    `# | ${entry(5, "zeFenceReset")}`,
    "# `---data was truncated--------",
    "# error: command failed with exit status: 0xc0000409",
  );
  assert.deepEqual(codes(summary), ["failed-test", "fragment"]);
  assert.deepEqual([summary.tests[0].name, summary.tests[0].calls], ["spin.cpp", 2]);
});

const corpus = (name) => join(corpusDir, "ze", name);

test("a test that is cut short ends with its job or step", () => {
  const stamp = "2026-01-05T10:20:30.1234567Z";
  const failed = ["FAIL: SYCL :: a.cpp (1 of 2)", "# .---command stderr------------"];
  const endings = [
    [`# | ${entry(0, "zeInit")}`],
    ["# | <<<<<<", `# |    1: ${entry(0, "zeInit")}`],
    [`# | ${entry(0, "zeInit")}`, "# | a.cpp:3:1: error: CHECK: expected string not found"],
  ];
  const next = [
    entry(5, "zeFenceReset"),
    at(6, "ERROR (ZE_RESULT_ERROR_DEVICE_LOST) in zeFenceReset()"),
  ];
  const under = (columns, lines) => lines.map((line) => `${columns}${stamp} ${line}`);
  for (const ending of endings) {
    const cut = [...failed, ...ending];
    for (const lines of [
      [under("e2e (1)\tRun\t", cut), under("e2e (2)\tRun\t", next)],
      [under("linux  Run  ", cut), under("linux  Retry  ", next)],
      under("", [...cut, "##[group]Run ./retry", ...next]),
    ]) {
      const summary = summarise(lines);
      assert.deepEqual(
        summary.tests.map((row) => [row.calls, row.error]),
        [[1, null]],
      );
      assert.deepEqual(counts(summary.calls, "name"), { zeInit: 1, zeFenceReset: 1 });
    }
  }
});

test("line numbers and byte order marks beside gh's columns begin no step", () => {
  const lines = [...open, ...allocate(3, "0xa0", 8), ...close];
  const numbered = lines.map(
    (line, i) => `${i + 1}:linux\tRun\t${i ? "" : "\ufeff"}2026-01-05T10:20:30.1234567Z ${line}`,
  );
  assert.deepEqual(summarise(numbered), summarise(lines));
});

test("the corpus's lit log has six tests, with each line counted once", needsCorpus, () => {
  const truth = JSON.parse(readFileSync(corpus("lit-filecheck-22.json"))).tests;
  const summary = summaryOf([corpus("lit-filecheck-22.log")]);
  assert.equal(summary.tests.length, 6);
  for (const row of summary.tests) {
    const { status, visible_calls, processes = [] } = truth[row.name.replace("SYCL :: ", "")];
    // Loader 1.24.3, in the first of two runs, logs zeInit twice.
    const whole = processes.reduce((sum, one) => sum + one.total_calls, processes.length ? 1 : 0);
    assert.deepEqual([row.status, row.calls], [status, visible_calls ?? whole], row.name);
  }
});

test("the corpus's pasted issue is a fragment of eight calls", needsCorpus, () => {
  const summary = summaryOf([corpus("llvm-20385.txt")]);
  const found = spansOf([corpus("llvm-20385.txt")]);
  assert.deepEqual([found.length, found.at(-1).name, summary.leaks], [8, "zeEventCreate", []]);
  assert.equal(summary.tests[0].name, "Adapters/level_zero/queue_profiling.cpp");
  assert.equal(findingTotal(summary, "fragment"), 1);
  assert.match(message(summary, "failed-test"), /Matching stopped at input line 153/);
});

const column = (summary, key) => summary.tests.map((row) => row[key]);
const status = (word, name, place) => `${word}: S :: ${name} (${place} of 9)`;
const failing = (name, place, output = [], exit = "1") => [
  status("FAIL", name, place),
  `${"*".repeat(20)} TEST 'S :: ${name}' FAILED ${"*".repeat(20)}`,
  "# RUN: at line 1",
  "# .---command stderr------------",
  ...output.map((line) => `# | ${line}`),
  "# `-----------------------------",
  `# error: command failed with exit status: ${exit}`,
  "*".repeat(20),
];

test("a log of tests alone is a trace, which fails the gate only if a test failed", () => {
  const gate = (...lines) => run(["--fail-on", "error"], inputOf(lines)).status;
  assert.equal(gate(status("PASS", "a.cpp", 1)), 0);
  assert.equal(gate(status("PASS", "a.cpp", 1), failing("b.cpp", 2)), 3);
  assert.equal(gate("error: command failed with exit status: 1"), 1);
  const summary = summarise("FLAKYPASS: S :: d/a.cpp (1 of 9, 2 of 3 attempts)");
  assert.equal(summary.sources[0].format, "lit");
  const { path, suite, attempts } = summary.tests[0];
  assert.deepEqual([path, suite, attempts], ["d/a.cpp", "S", 2]);
});

test("the way in which a program died is quoted", () => {
  for (const [output, exit, expected] of [
    [
      ["t: a.cpp:4: int main(): Assertion `x == 1' failed."],
      "-6",
      /`x == 1' failed.*-6 \(SIGABRT\)$/,
    ],
    [["Assertion failed: x == 2, file a.cpp, line 4"], "0xc0000409", /x == 2.*0xc0000409 \(abort/],
    [["a.cpp:9: f(): global id: [0,0,0], local id: [0,0,0] Assertion `i` failed."], "1", /`i`/],
    [
      ["terminate called after throwing an instance of 'E'", "  what():  no room"],
      "-6",
      /'E': no room; /,
    ],
    [["SUMMARY: AddressSanitizer: heap-use-after-free a.cpp:3"], "1", /heap-use-after-free.*: 1$/],
    [[], "139", /^command failed with exit status: 139 \(SIGSEGV\)$/],
  ])
    assert.match(summarise(failing("a.cpp", 1, output, exit)).tests[0].complaint, expected);
});

test("an abort that an earlier RUN line expected is no complaint", () => {
  const lines = failing("a.cpp", 1, ["t: a.cpp:4: f: Assertion `meant' failed."], "-6");
  lines.splice(-1, 0, "# RUN: at line 2", "# error: command failed with exit status: 3");
  assert.equal(summarise(lines).tests[0].complaint, "command failed with exit status: 3");
});

test("the closing list names the tests that an excerpt lacks, and completes the others", () => {
  const summary = summarise(
    complaint,
    "*".repeat(20),
    "Timed Out Tests (2):",
    "  S :: t/a.cpp",
    "  S :: b.cpp",
  );
  assert.deepEqual(column(summary, "name"), ["S :: t/a.cpp", "S :: b.cpp"]);
  assert.deepEqual(column(summary, "status"), ["TIMEOUT", "TIMEOUT"]);
  assert.match(summary.tests[0].complaint, /^a\.cpp:3: CHECK/);
});

test("failures after a lost device are its victims, until a test passes", () => {
  const lost = [
    entry(0, "zeFenceReset"),
    at(1, "ERROR (ZE_RESULT_ERROR_DEVICE_LOST) in zeFenceReset()"),
  ];
  const caught = ["caught: 20 (UR_RESULT_ERROR_DEVICE_LOST)"];
  const victims = (workers) =>
    column(
      summarise(
        `-- Testing: 9 tests, ${workers} workers --`,
        failing("before", 1),
        failing("culprit", 2, lost),
        failing("no device", 3),
        failing("device works", 4, [...open, ...close]),
        status("PASS", "passes", 5),
        failing("unrelated", 6),
        failing("lost again", 7, caught),
      ),
      "victim_of",
    );
  assert.deepEqual(victims(1), [null, null, "S :: culprit", null, null, null, null]);
  assert.deepEqual(victims(4), [null, null, "S :: culprit", null, null, "S :: culprit", null]);
});

test("a failed call is an error unless lit shows it in a test that passed", () => {
  const lines = [entry(0, "zeMemFree"), at(1, "ERROR (ZE_RESULT_ERROR_UNKNOWN) in zeMemFree()")];
  const inside = summarise(status("PASS", "a", 1), "Exit Code: 0", lines);
  assert.deepEqual(
    [findingTotal(inside, "failed-call"), findingTotal(inside, "tolerated-failure")],
    [0, 1],
  );
  assert.equal(inside.failed_processes, undefined);
  const after = summarise(status("PASS", "a", 1), lines);
  assert.equal(findingTotal(after, "failed-call"), 1);
  assert.deepEqual(after.failed_processes, [
    { process: "process 1", call: "zeMemFree", result: "ZE_RESULT_ERROR_UNKNOWN" },
  ]);
});

test("every output mode of the real lit gives the same tests", { skip: !llvm && "no lit" }, () => {
  const dir = scratchDir();
  writeFileSync(
    join(dir, "abort"),
    `echo "t: a.c:3: f: Assertion 'c == 7' failed." >&2; kill -6 $$`,
  );
  const tests = {
    both: [`RUN: sh ${dir}/abort | FileCheck --allow-empty %s\nCHECK: bye`, "FAIL"],
    flaky: [`ALLOW_RETRIES: 1\nRUN: sh -c "rm %t || ! touch %t"`, "FLAKYPASS"],
    pass: ["RUN: true", "PASS"],
    unresolved: ["", "UNRESOLVED"],
    unsupported: ["REQUIRES: nothing\nRUN: true", "UNSUPPORTED"],
    xfail: ["XFAIL: *\nRUN: echo a | FileCheck %s\nCHECK: b", "XFAIL"],
  };
  mkdirSync(join(dir, "d"));
  for (const [name, [text]] of Object.entries(tests))
    writeFileSync(join(dir, `d/${name}.t`), `${text}\n`);
  writeFileSync(
    join(dir, "lit.cfg"),
    `import lit.formats
config.name = "S"
config.suffixes = [".t"]
config.test_format = lit.formats.ShTest("external" in lit_config.params)
config.environment["PATH"] += ":${llvm}/bin"\n`,
  );
  for (const mode of ["-j1", "-v", "-a", "-sv", "-q", "-v -Dexternal"]) {
    const lit = spawn("python3", [join(llvm, "build/utils/lit/lit.py"), ...mode.split(" "), dir]);
    const summary = summaryOf([], { input: lit.stdout });
    const named = Object.entries(tests).filter(
      ([, [, word]]) => !/^-[sq]/.test(mode) || /^(FAIL|UNRES)/.test(word),
    );
    assert.deepEqual(
      summary.tests.map((row) => [row.path, row.status]).sort(),
      named.map(([name, [, word]]) => [`d/${name}.t`, word]),
      mode,
    );
    if (mode !== "-q") assert.equal(summary.test_runs[0].passed, 3, mode);
    if (!/[va]/.test(mode)) continue;
    const both = summary.tests.find((row) => row.path === "d/both.t");
    assert.match(both.complaint, /Assertion 'c == 7' failed.*both\.t:2: CHECK: expected/, mode);
    assert.equal(both.expected, "CHECK: bye");
    assert.equal(column(summary, "complaint").filter(Boolean).length, 2, mode);
  }
});
