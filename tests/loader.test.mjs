// Level Zero loader logs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findingTotal, run, sample, spansOf, summaryOf } from "./support.mjs";
import {
  allocate,
  at,
  call,
  close,
  codes,
  counts,
  entry,
  inputOf,
  lengthMs,
  message,
  open,
  spans,
  success,
  summarise,
  version,
} from "./support_loader.mjs";

test("each of many leak tables in a row is another process's", () => {
  const table = "zeEventCreate = 2 \\---> zeEventDestroy = 0 ---> LEAK = 2";
  const { leaks } = summarise([version(0), ...Array(40).fill(table)]);
  assert.equal(
    leaks.reduce((sum, row) => sum + row.count, 0),
    80,
  );
});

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
      ["0xa0", 879, "measured", "0xc0"],
    ],
  );
  assert.deepEqual(
    lives.map((span) => span.reason.split(":")[0]),
    ["", "leaked"],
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

test("a time with a zone is converted to UTC, even when the zone changes during a call", () => {
  const lines = [
    "[2026-10-25 02:59:59.900 +02:00] [12] zeInit(flags)",
    "[2026-10-25 02:00:00.100 +01:00] [12] SUCCESS (ZE_RESULT_SUCCESS) in zeInit(flags=0)",
  ];
  for (const args of [[], ["--log-pattern", "[%Y-%m-%d %T.%e %z] [%t] %v"]]) {
    const [span] = spansOf(args, inputOf(lines));
    assert.deepEqual(
      [Number(span.start_ns / 1000000n), lengthMs(span)],
      [Date.UTC(2026, 9, 25, 0, 59, 59, 900), 200],
    );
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
