// Level Zero loader logs, and what lit and FileCheck say about them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  corpusDir,
  findingTotal,
  needsCorpus,
  run,
  sample,
  spansOf,
  summaryOf,
} from "./support.mjs";

const inputOf = (lines) => ({ input: `${lines.flat(2).join("\n")}\n` });
const summarise = (...lines) => summaryOf([], inputOf(lines));
const spans = (...lines) => spansOf([], inputOf(lines));
const counts = (rows, key) => Object.fromEntries(rows.map((row) => [row[key], row.count]));
const codes = (summary) => summary.findings.map((finding) => finding.code);
const message = (summary, code) => summary.findings.find((f) => f.code === code).message;
const lengthMs = (span) => Number(span.end_ns - span.start_ns) / 1e6;

const at = (ms, text, thread = 7, level = "trace") =>
  `[2026-03-09 08:15:42.${String(ms).padStart(3, "0")}] [thread-id: ${thread}] [${level}] ${text}`;
const version = (ms, thread) => at(ms, "Loader Version 1.29.0 abc", thread, "info");
const entry = (ms, name, thread) => at(ms, `${name}(hThing, desc)`, thread);
const success = (ms, name, values, thread) =>
  at(ms, `SUCCESS (ZE_RESULT_SUCCESS) in ${name}(${values})`, thread);
const call = (ms, name, values = "", thread) => [
  entry(ms, name, thread),
  success(ms + 1, name, values, thread),
];
const open = [version(0), ...call(0, "zeContextCreate", "hDriver=0x1, phContext=0xc0")];
const close = call(900, "zeContextDestroy", "hContext=0xc0");
const allocate = (ms, pointer, size, thread) =>
  call(ms, "zeMemAllocDevice", `hContext=0xc0, size=${size}, hDevice=0x2, pptr=${pointer}`, thread);

test("results pair with entries by thread, and only they give durations", () => {
  const found = spans(
    entry(0, "zeEventHostSynchronize", 1),
    entry(5, "zeEventHostSynchronize", 2),
    at(30, "ERROR (ZE_RESULT_NOT_READY) in zeEventHostSynchronize(hEvent=0x1)", 1),
    entry(40, "zeFenceReset", 1),
  );
  assert.deepEqual(
    found.map((span) => [span.context, lengthMs(span), span.quality, span.detail]),
    [
      ["1", 30, "measured", "ZE_RESULT_NOT_READY"],
      ["2", 0, "incomplete", ""],
      ["1", 0, "incomplete", ""],
    ],
  );
  assert.equal(found[0].start_ns, BigInt(Date.UTC(2026, 2, 9, 8, 15, 42)) * 1000000n);
});

test("a log without durations names the variable, and NOT_READY is no failure", () => {
  const summary = summarise(
    entry(0, "zeEventQueryStatus"),
    at(1, "ERROR (ZE_RESULT_NOT_READY) in zeEventQueryStatus(hEvent=0x1)"),
    entry(2, "zetMetricGet"),
    at(3, "ERROR (2147483646) in zetMetricGet(hMetricGroup=0x1)"),
  );
  assert.deepEqual(summary.errors, [{ call: "zetMetricGet", result: "2147483646", count: 1 }]);
  assert.match(message(summary, "no-durations"), /ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT=1/);
  assert.equal(findingTotal(summary, "not-ready"), 1);
});

test("messages that resemble calls are not calls", () => {
  const summary = summarise(
    at(0, "zeInit succeeded", 7, "info"),
    at(0, "check_drivers(flags=0(ZE_INIT_ALL_DRIVER_TYPES_ENABLED))"),
    at(0, "zeContextCreate: Context Count=1, handle=0x5", 7, "debug"),
    "[2026-02-13 10:00:00.123456] [0x00007f00aa] [info] zeFenceReset(hFence)",
    "calling zeCommandListAppendMemoryCopy() with ZeEvent 46407432",
    "// CHECK: zeFenceDestroy(hFence)",
    at(1, "zerGetDefaultContext()"),
  );
  assert.deepEqual(counts(summary.calls, "name"), { zerGetDefaultContext: 1 });
  assert.equal(run([], { input: "I think it is in\nzeInit(flags)\n" }).status, 1);
});

test("other writers may land on the same line", () => {
  const summary = summarise(
    `Running... ${entry(0, "zeInit")}done`,
    at(1, "SUCCESS (ZE_RESULT_SUCCESS) in zeInit(flags=0)") + entry(2, "zeDriverGet"),
    `prog.exe : ${success(4, "zeDriverGet", "pCount=1")}`,
  );
  assert.deepEqual(
    summary.calls.map((row) => [row.name, row.total_ns]),
    [
      ["zeDriverGet", 2e6],
      ["zeInit", 1e6],
    ],
  );
});

test("only a thread's last call can be one that never returned", () => {
  const hung = summarise(
    open,
    at(5, "zerGetDefaultContext()", 9),
    entry(9, "zeEventHostSynchronize"),
  );
  assert.equal(findingTotal(hung, "never-returned"), 1);
  assert.match(message(hung, "never-returned"), /^zeEventHostSynchronize/);

  const lost = summarise(open, allocate(3, "0xa0", 8), entry(9, "zeMemFree"), close);
  assert.deepEqual(codes(lost), ["unreadable-records", "fragment"]);
  assert.deepEqual(lost.leaks, []);
});

test("a log that is cut in a line says so", () => {
  for (const rest of ["[2026-03-09 08:1", at(5, "SUCC"), at(5, "zeMemFr"), at(5, "zeMemFree(hCo")])
    assert.equal(findingTotal(summarise(open, rest), "cut-input"), 1, rest);
});

test("a clock that goes back gives no negative length", () => {
  const [span] = spans(entry(500, "zeInit"), success(100, "zeInit", "flags=0"));
  assert.deepEqual([lengthMs(span), span.quality], [0, "clamped"]);
});

test("an address is followed through reuse, even when its free is logged late", () => {
  const log = [
    open,
    allocate(10, "0xa0", 1000),
    entry(20, "zeMemFree"),
    allocate(21, "0xa0", 2000, 8),
    success(30, "zeMemFree", "hContext=0xc0, ptr=0xa0"),
    close,
  ];
  const lives = spans(...log).filter((span) => span.name === "allocation");
  assert.deepEqual(
    lives.map((span) => [span.id, lengthMs(span), span.quality, span.context]),
    [
      ["0xa0", 9, "measured", "0xc0"],
      ["0xa0", 879, "incomplete", "0xc0"],
    ],
  );
  assert.match(message(summarise(...log), "leak"), /^1 allocation from zeMemAllocDevice leaked/);
});

test("objects that are alive where a log stops are not leaks", () => {
  const summary = summarise(open, allocate(10, "0xa0", 64));
  assert.deepEqual(summary.leaks, []);
  assert.match(message(summary, "still-alive"), /1 context, 1 allocation/);
});

test("a log that stops inside a destroying call shows no leaks", () => {
  for (const ending of [close[0], [entry(8, "zeMemFree", 9), ...close]]) {
    const summary = summarise(open, allocate(3, "0xa0", 8), ending);
    assert.deepEqual(summary.leaks, []);
    assert.deepEqual(
      codes(summary).filter((code) => code !== "log-stops"),
      ["never-returned", "still-alive"],
    );
    assert.match(message(summary, "still-alive"), /1 allocation/);
  }
});

test("launches are named by their kernels, on the lanes of their lists", () => {
  const found = spans(
    open,
    call(2, "zeKernelCreate", 'hModule=0xd0, desc={pKernelName="f<a=1, (b)>"}, phKernel=0xe0'),
    call(4, "zeCommandListAppendLaunchKernel", "hCommandList=0xf0, hKernel=0xe0, x={y=1}"),
    call(6, "zeCommandQueueExecuteCommandLists", "hCommandQueue=0xf8, numCommandLists=1"),
  ).filter((span) => span.phase === "append");
  assert.deepEqual(
    found.map((span) => [span.context, span.name]),
    [
      ["0xf0", "f<a=1, (b)>"],
      ["0xf8", "zeCommandQueueExecuteCommandLists"],
    ],
  );
});

test("runs appended to one file are separate processes, and their leaks add up", () => {
  const once = [...open, ...allocate(10, "0xa0", 64), ...close];
  const killed = `${open.join("\n")}\n${at(9, "zeMemFr")}${once.join("\n")}`;
  assert.equal(new Set(spans(killed, once).map((span) => span.process)).size, 3);
  assert.deepEqual(summarise(killed, once).leaks, [{ kind: "memory", count: 2 }]);
});

test("concurrent runs are told apart by process id, or else reported", () => {
  const one = [...open, ...allocate(10, "0xa0", 64), ...close];
  const mix = (first, second) => one.flatMap((line) => [first(line), second(line)]);
  const withPid = (pid) => (line) => line.replace("[thread-id", `[${pid}] [thread-id`);
  const known = summarise(mix(withPid(100), withPid(200)));
  assert.deepEqual([known.leaks, codes(known)], [[{ kind: "memory", count: 2 }], ["leak", "leak"]]);

  const unknown = summarise(mix(String, (line) => line.replace("id: 7", "id: 8")));
  assert.deepEqual([unknown.leaks, codes(unknown)], [[], ["mixed-processes"]]);
  assert.equal(counts(unknown.calls, "name").zeMemAllocDevice, 2);
});

test("a layer that failed to load explains a log without calls", () => {
  const absent = "libze_intel_npu.so.1";
  const routine = at(
    0,
    `Load Library of ${absent} failed with ${absent}: No such file or directory`,
  );
  const layer = "Load Library of libze_validation_layer.so.1 failed with libm.so.7: missing";
  const summary = summarise(
    version(0),
    routine,
    `ZE_LOADER_DEBUG_TRACE:${layer}`,
    at(0, layer),
    at(1, "0 Drivers Discovered", 7, "error"),
  );
  assert.deepEqual(
    summary.findings.map((finding) => [finding.code, finding.count]),
    [
      ["no-driver", 1],
      ["load-failed", 1],
      ["driver-absent", 1],
    ],
  );
  assert.equal(run([], inputOf([version(0), routine])).status, 1);
});

/** A call on thread 12 from 23:59:59.250 to .750, with each line laid out by `layout`. */
const laidOut = (layout) =>
  inputOf([
    layout("250", "zeInit(flags)"),
    layout("750", "SUCCESS (ZE_RESULT_SUCCESS) in zeInit(flags=0)"),
  ]);

test("common patterns need no option", () => {
  for (const layout of [
    (ms, text) => `[2026-03-09 23:59:59.${ms}000] [34:12] [trace] ${text}`,
    (ms, text) => `[34] [2026-03-09 23:59:59.${ms}] [thread-id: 12] [trace] ${text}`,
    (ms, text) => `[2026-03-09 23:59:59.${ms}] [pid: 34] [tid: 12] [my-app] [T] ${text}`,
    (ms, text) => `[23:59:59.${ms}] [34] [12] ${text}`,
    (ms, text) => `2026-03-09T23:59:59.${ms}000000+01:00 12 trace: ${text}`,
    (ms, text) => `23:59:59.${ms}|34|12|   trace|${text}`,
    (ms, text) => `1773100799.${ms} 34 12 - ${text}`,
  ]) {
    const found = spansOf([], laidOut(layout)).map((span) => [span.context, lengthMs(span)]);
    assert.deepEqual(found, [["12", 500]], layout("250", "%v"));
  }
});

test("any other pattern is read with --log-pattern", () => {
  for (const [pattern, layout] of [
    ["%t@%P %d.%m.%Y %T,%e >> %v", (ms, text) => `12@34 09.03.2026 23:59:59,${ms} >> ${text}`],
    ["%v {%-6t|%D %r|%f}", (ms, text) => `${text} {12    |03/09/26 11:59:59 PM|${ms}000}`],
    [
      "[%Y-%m-%dT%X.%eZ] %8l%%%t %v",
      (ms, text) => `[2026-03-09T23:59:59.${ms}Z]    trace%12 ${text}`,
    ],
    ["%E.%f: %l: %t %v", (ms, text) => `1773100799.${ms}000: trace: 12 ${text}`],
    ["L0 %E+%F #%t %^%L%$ %v", (ms, text) => `L0 1773100799+${ms}000000 #12 T ${text}`],
  ]) {
    const [span] = spansOf(["--log-pattern", pattern], laidOut(layout));
    assert.deepEqual(
      [span.context, span.start_ns, lengthMs(span)],
      ["12", 1773100799250000000n, 500],
      pattern,
    );
  }
  const unaided = summaryOf(
    [],
    laidOut((ms, text) => `L0 #12 ${ms} >> ${text}`),
  );
  assert.deepEqual([unaided.calls[0].count, codes(unaided)], [1, ["unknown-pattern", "log-stops"]]);

  const refused = run(["--log-pattern", "[%t]"], { input: "" });
  assert.deepEqual([refused.status, /needs %v/.test(refused.stderr)], [2, true]);
});

test("a leading time in whole seconds may be Jenkins's, and needs --log-pattern", () => {
  const lines = [
    "23:59:50 [1] [trace] zeEventHostSynchronize(a)",
    "23:59:55 [1] [trace] SUCCESS (ZE_RESULT_SUCCESS) in zeEventHostSynchronize(hEvent=0x1)",
  ];
  assert.deepEqual(spans(lines).map(lengthMs), [0]);
  assert.match(message(summarise(lines), "unknown-pattern"), /Jenkins.*%T.*--log-pattern/);
  const told = spansOf(["--log-pattern", "%T [%t] [%l] %v"], inputOf(lines));
  assert.deepEqual(told.map(lengthMs), [5000]);
});

test("calls with no prefix at all keep their order and their errors", () => {
  const found = spans(
    "zeInit(flags)",
    "zeDriverGet(pCount)",
    "Error (ZE_RESULT_ERROR_UNKNOWN) in zeInit",
  );
  assert.deepEqual(
    found.map((span) => span.detail),
    ["ZE_RESULT_ERROR_UNKNOWN", ""],
  );
  assert.ok(found[0].start_ns < found[1].start_ns);
});

test("times without a date run on through midnight", () => {
  const [span] = spans(
    "[23:59:59.900] [1] zeInit(flags)",
    "[00:00:00.100] [1] SUCCESS (ZE_RESULT_SUCCESS) in zeInit(flags=0)",
  );
  assert.equal(lengthMs(span), 200);
});

test("Unified Runtime's lines keep their order, and the balance table gives the leaks", () => {
  const path = sample("loader/runtime.log");
  const found = spansOf([path]).sort((a, b) => Number(a.start_ns - b.start_ns));
  assert.deepEqual(
    found.map((span) => span.name),
    ["urAdapterGet", "zeInit", "urQueueFinish", "zeCommandListCreate", "zeFenceReset"],
  );
  const summary = summaryOf([path]);
  assert.equal(summary.duration_ns, null);
  assert.deepEqual(counts(summary.errors, "call"), { urQueueFinish: 1, zeFenceReset: 1 });
  assert.deepEqual(counts(summary.leaks, "kind"), { memory: 3, command_list: 1 });
  assert.equal(findingTotal(summary, "negative-balance"), 2);
  assert.equal(findingTotal(summary, "runtime-error"), 1);
});

test("the older one-line form of those may be split by other output", () => {
  const summary = summarise(
    "---> urQueueFlush(.hQueue = 0x1) -> UR_RESULT_SUCCESS;",
    "---> urQueueFinishZE ---> zeFenceReset(Fence)",
    "(.hQueue = 0x1) -> UR_RESULT_ERROR_UNKNOWN;",
  );
  assert.deepEqual(counts(summary.calls, "name"), {
    urQueueFlush: 1,
    urQueueFinish: 1,
    zeFenceReset: 1,
  });
  assert.deepEqual(counts(summary.errors, "call"), { urQueueFinish: 1 });
  assert.equal(findingTotal(summary, "never-returned"), 0);
});

test("that line may be split anywhere after its name", () => {
  const rest = "(.hQueue = 0x1, .count = 12) -> UR_RESULT_ERROR_UNKNOWN;";
  const inner = "---> urEventRelease(.hEvent = 0x2) -> UR_RESULT_SUCCESS;";
  for (let cut = 0; cut <= rest.indexOf("->"); cut++) {
    for (const between of [[], [inner]]) {
      const first = `---> urQueueFinish${rest.slice(0, cut)}ZE ---> zeFenceReset(a)`;
      const summary = summarise(first, between, rest.slice(cut));
      assert.deepEqual(
        summary.errors,
        [{ call: "urQueueFinish", result: "UR_RESULT_ERROR_UNKNOWN", count: 1 }],
        first,
      );
      assert.equal(findingTotal(summary, "never-returned"), 0, first);
    }
  }
  assert.match(message(summarise(inner, rest), "runtime-error"), /UR_RESULT_ERROR_UNKNOWN/);
});

test("a call that both the loader and the runtime log is counted once", () => {
  const summary = summarise(
    entry(0, "zeInit"),
    at(1, "Error (ZE_RESULT_ERROR_UNINITIALIZED) in zeInit"),
    "ZE ---> zeInit(Flags)",
    "Error (ZE_RESULT_ERROR_UNINITIALIZED) in zeInit",
  );
  assert.deepEqual([summary.calls[0].count, summary.errors[0].count], [1, 1]);
});

test("each lit test has its status, complaint, last calls and error", () => {
  const summary = summaryOf([sample("loader/lit.log")]);
  assert.deepEqual(summary.tests.map(Object.values), [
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
  ]);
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
