// Which calls failed, where a log stops, and what leaked: in loader, UR and sycl-trace logs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, findingTotal, needsCorpus, summaryOf } from "./support.mjs";
import {
  allocate,
  at,
  call,
  close,
  codes,
  counts,
  entry,
  inputOf,
  message,
  open,
  summarise,
  version,
} from "./support_loader.mjs";

const grave = (summary) => summary.findings.filter((f) => f.severity !== "info").map((f) => f.code);
const failed = (ms, name, result, values = "") => [
  entry(ms, name),
  at(ms, `ERROR (${result}) in ${name}(${values})`),
];
const ur = (name, result = "SUCCESS", inside = [], values = "") => [
  `   ---> ${name}`,
  ...inside,
  `   <--- ${name}(${values}) -> UR_RESULT_${result};`,
];

test("answers and probes for features are no failures", () => {
  const summary = summarise(
    failed(0, "zeGraphIsEmptyExt", 0x78000022),
    failed(1, "zeGraphIsEmptyExt", "ZE_RESULT_QUERY_FALSE"),
    failed(2, "zeDriverGetExtensionFunctionAddress", "ZE_RESULT_ERROR_INVALID_ARGUMENT"),
    failed(3, "zesDeviceEnumPowerDomains", "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"),
    ur("urDeviceGetInfo", "ERROR_UNSUPPORTED_ENUMERATION"),
    ur("urProgramBuildExp", "ERROR_UNSUPPORTED_FEATURE"),
  );
  assert.deepEqual(
    [grave(summary), summary.errors, findingTotal(summary, "answered")],
    [[], [], 6],
  );
  assert.match(message(summary, "answered"), /ZE_RESULT_QUERY_TRUE/);
});

test("the same results fail a call that was meant to do something", () => {
  for (const lines of [
    failed(0, "zeImageCreate", "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE"),
    failed(0, "zeDeviceGetProperties", "ZE_RESULT_ERROR_DEVICE_LOST"),
    ur("urEnqueueUSMFill2D", "ERROR_UNSUPPORTED_FEATURE"),
  ])
    assert.deepEqual(grave(summarise(lines)), ["failed-call"], lines[0]);
});

test("the first failure is the innermost, and names its kernel", () => {
  const launch = failed(
    5,
    "zeCommandListAppendLaunchKernel",
    "ZE_RESULT_ERROR_UNKNOWN",
    "hCommandList=0x1, hKernel=0x20",
  );
  const kernel = (ms, name) =>
    call(ms, "zeKernelCreate", `desc={pKernelName="${name}"}, phKernel=0x20`);
  const summary = summarise(
    kernel(0, "blur"),
    ur("urEnqueueKernelLaunch", "ERROR_UNKNOWN", launch),
    ur("urEnqueueKernelLaunch", "ERROR_UNKNOWN"),
    kernel(9, "other"),
  );
  assert.match(
    message(summary, "failed-call"),
    /was zeCommandListAppendLaunchKernel \(blur\) inside urEnqueueKernelLaunch,/,
  );
  assert.deepEqual(
    summary.errors.map((row) => row.count),
    [1, 2],
  );
});

test("a failure that the runtime got over is tolerated, unless the device is lost", () => {
  const within = (result) =>
    summarise(
      ur("urUSMDeviceAlloc", "SUCCESS", failed(0, "zeMemAllocDevice", `ZE_RESULT_ERROR_${result}`)),
    );
  assert.deepEqual(grave(within("OUT_OF_DEVICE_MEMORY")), []);
  assert.equal(within("OUT_OF_DEVICE_MEMORY").errors.length, 1);
  assert.deepEqual(grave(within("DEVICE_LOST")), ["failed-call"]);
  const probe = ["UR <--- query(Device)(UR_RESULT_ERROR_UNSUPPORTED_FEATURE)"];
  assert.deepEqual(grave(summarise(ur("urDeviceGetInfo", "ERROR_UNSUPPORTED_FEATURE", probe))), []);
});

test("advice asks for nothing that the log shows to be set", () => {
  const advice = (...lines) =>
    summarise(lines)
      .findings.map((finding) => finding.message)
      .join(" ");
  const old = "[2025-11-03 08:15:42.007] [ze_loader] [trace] zeFenceReset(hFence)";
  assert.match(advice(ur("urAdapterGet")), /ZEL_ENABLE_LOADER_LOGGING/);
  assert.match(advice(old), /SUCCESS_PRINT/);
  for (const lines of [
    [ur("urAdapterGet", "SUCCESS", open)],
    [
      "[thread-id: 1] [trace] zeInit(flags)",
      "[thread-id: 1] [trace] SUCCESS (ZE_RESULT_SUCCESS) in zeInit()",
    ],
    ["# executed command: env ZEL_LOADER_LOGGING_ENABLE_SUCCESS_PRINT=1 ./a", old],
    [open, entry(9, "zeFenceHostSynchronize")],
    ["zeContextCreate = 1 \\---> zeContextDestroy = 0 ---> LEAK = 1"],
  ])
    assert.doesNotMatch(advice(lines), /=1|FILECHECK|before their context/);
});

test("a log that just stops names the last call of each thread", () => {
  const stops = (...lines) =>
    summarise(lines).last_calls?.map((row) => [row.thread, row.call, row.returned]);
  assert.deepEqual(
    stops(
      entry(0, "zeInit", 1),
      entry(1, "zeFenceReset", 2),
      entry(2, "zeFenceHostSynchronize", 1),
    ),
    [
      ["2", "zeFenceReset", "unknown"],
      ["1", "zeFenceHostSynchronize", "unknown"],
    ],
  );
  assert.deepEqual(stops(...open, entry(5, "zeFenceHostSynchronize", 8)), [
    ["7", "zeContextCreate", "yes"],
    ["8", "zeFenceHostSynchronize", "no"],
  ]);
  assert.equal(stops(...open, ...close), undefined);
  assert.equal(stops(ur("urAdapterGet"), ur("urAdapterRelease")), undefined);
});

test("a hang or an assertion outside any test is a failed process", () => {
  assert.deepEqual(summarise(open, entry(5, "zeFenceHostSynchronize")).failed_processes, [
    { process: "process 1", call: "zeFenceHostSynchronize", result: "never-returned" },
  ]);
  const assertion = "t: a.cpp:4: f: Assertion `x' failed.";
  assert.deepEqual(grave(summarise(open, assertion)), ["aborted"]);
  assert.equal(summarise(open, assertion).failed_processes[0].result, assertion);
  assert.deepEqual(grave(summarise(open, assertion, close)), []);
});

test("sycl-trace's three formats give the same calls and failures", () => {
  const values = ".hQueue = 0x10, .blocking = 0)";
  const inner = (heading, result) => [
    ...heading,
    "*     hFence: 0x1",
    `*  ) ---> ZE_RESULT_${result}`,
    "*  ",
  ];
  const lost = "---> UR_RESULT_ERROR_DEVICE_LOST";
  const classic = ["---> urQueueFinish(", values, lost];
  const compact = [
    "[UR] urQueueFinish(",
    " {",
    ...inner(["*  [L0] zeFenceReset("], "ERROR_DEVICE_LOST"),
    `} ${values}`,
    lost,
  ];
  const verbose = [
    "[UR:TID 140:a.cpp:3]",
    "urQueueFinish(",
    ...inner(
      ["*  [L0:TID 140:<unknown>:0]", "*  zeFenceReset("],
      "ERROR_DEVICE_LOST (device hung, reset)",
    ),
    `} ${values}`,
    lost,
    "urNoCall(",
  ];
  assert.deepEqual(counts(summarise(classic).errors, "call"), { urQueueFinish: 1 });
  for (const lines of [compact, verbose]) {
    const summary = summarise(lines);
    assert.deepEqual(counts(summary.calls, "name"), { urQueueFinish: 1, zeFenceReset: 1 });
    assert.match(
      message(summary, "failed-call"),
      /zeFenceReset inside urQueueFinish, with ZE_RESULT_ERROR_DEVICE_LOST\./,
    );
  }
  assert.match(message(summarise(compact.slice(0, 3)), "never-returned"), /^urQueueFinish/);
});

test("a failure that could be either of two open calls' says so", () => {
  const summary = summarise(
    "[UR] urEventWait(",
    "[UR] urQueueFlush(",
    "---> UR_RESULT_ERROR_UNKNOWN",
    "---> UR_RESULT_SUCCESS",
  );
  assert.match(message(summary, "runtime-error"), /several were open/);
});

test("leaked objects have their handle, creating call, line and test", () => {
  const summary = summarise("FAIL: S :: a.cpp (1 of 1)", open, allocate(10, "0xa0", 64), close);
  assert.deepEqual(summary.leaked_objects.map(Object.values), [
    ["memory", 1, "0xa0", "zeMemAllocDevice", 5, "S :: a.cpp", "S :: a.cpp"],
  ]);
});

test("errors and leaks follow the selection", () => {
  const input = inputOf([
    open,
    failed(5, "zeFenceReset", "ZE_RESULT_ERROR_UNKNOWN"),
    allocate(500, "0xa0", 64),
    close,
    version(950, 8),
    failed(960, "zeInit", "ZE_RESULT_ERROR_UNKNOWN").map((line) => line.replace(": 7]", ": 8]")),
    "zeEventCreate = 2 \\---> zeEventDestroy = 0 ---> LEAK = 2",
  ]);
  for (const [args, errors, leaks] of [
    [[], ["zeFenceReset", "zeInit"], ["event", "memory"]],
    [["--match", "Fence|AllocDevice"], ["zeFenceReset"], ["memory"]],
    [["--match", "^event$"], [], ["event"]],
    [["--process", "process 2"], ["zeInit"], ["event"]],
    [["--to", "100ms"], ["zeFenceReset"], []],
    [["--from", "930ms"], ["zeInit"], ["event"]],
  ]) {
    const summary = summaryOf(args, input);
    const found = [summary.errors.map((row) => row.call), summary.leaks.map((row) => row.kind)];
    assert.deepEqual(found, [errors, leaks], args.join(" "));
  }
});

test("the corpus's SYCL runs have their calls, and only the true failure", needsCorpus, () => {
  for (const [name, calls, errors] of [
    ["ur-healthy.txt", 279, []],
    ["sycl-trace.txt", 279, []],
    ["ur-all-fail.txt", 305, ["urEnqueueKernelLaunch"]],
  ]) {
    const summary = summaryOf([join(corpusDir, "tools/sycl", name)]);
    assert.equal(
      summary.calls.reduce((sum, row) => sum + row.count, 0),
      calls,
      name,
    );
    assert.deepEqual(
      summary.errors.map((row) => row.call),
      errors,
      name,
    );
    assert.deepEqual(
      grave(summary),
      errors.map(() => "failed-call"),
      name,
    );
    assert.ok(!codes(summary).includes("log-stops"), name);
  }
});
