// Binary captures and gtline record, with stand-ins for perf, trace-cmd and tracefs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, closeSync, copyFileSync, existsSync, mkdirSync, openSync } from "node:fs";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import {
  command,
  corpusDir,
  findingTotal,
  needsCorpus,
  run,
  scratchDir,
  spansOf,
  spawn,
  summaryOf,
} from "./support.mjs";

const PERF_DATA = "PERFILE2 and so on";
const TRACE_DAT = "\x17\x08Dtracing6";
const REQUEST = "dev=0, engine=0:0, ctx=57, seqno=12";
const PRINT_TRACE = `
  echo 'demo 41 [003] 812.000000100: i915:i915_request_add: ${REQUEST}, tail=0'
  echo 'demo 41 [003] 812.000000200: i915:i915_request_in: ${REQUEST}, prio=0, port=0'
  echo 'demo 41 [003] 812.000000900: i915:i915_request_out: ${REQUEST}, completed?=1'`;
const WRITE_CAPTURE = `while [ "$1" != -o ]; do shift; done; echo '${PERF_DATA}' > "$2"`;
const perfThatRecords = (script) => `if [ "$1" = script ]; then ${PRINT_TRACE}; else ${script}; fi`;

const STOCK_I915 = ["i915/i915_request_add", "i915/i915_request_retire", "i915/i915_reg_rw"];
const LOW_LEVEL = [...STOCK_I915, "i915/i915_request_in", "dma_fence/dma_fence_signaled"];

/** A folder to work in, where only `tools` are installed and the kernel has only `events`. */
function machine(tools = {}, events = []) {
  const cwd = scratchDir();
  const env = { ...process.env, PATH: join(cwd, "bin"), GTLINE_TRACEFS: join(cwd, "tracing") };
  mkdirSync(env.PATH);
  for (const [name, script] of Object.entries(tools)) {
    const text = `#!/bin/sh\nprintf '%s\\n' "$@" > "$1.arguments"\n${script}\n`;
    writeFileSync(join(env.PATH, name), text, { mode: 0o755 });
  }
  for (const event of events) mkdirSync(join(cwd, "tracing/events", event), { recursive: true });
  return { cwd, env };
}

const contents = ({ cwd }, name) => readFileSync(join(cwd, name), "utf8");

const argumentsOf = (here, subcommand) =>
  contents(here, `${subcommand}.arguments`).trimEnd().split("\n");

function assertFails(result, message) {
  assert.equal(result.status, 1, result.stderr);
  assert.match(result.stderr, message);
  assert.equal(result.stdout, "");
}

for (const [tool, name] of [
  ["perf", "made-up.perf.data"],
  ["perf", "made-up-g.perf.data"],
  ["trace-cmd", "made-up.dat"],
]) {
  const skip = needsCorpus.skip || (spawnSync(tool, ["--version"]).error && `no ${tool}`);
  test(`the real ${tool} reads ${name}, to the nanosecond and with its losses`, { skip }, () => {
    const path = join(corpusDir, "kernel/layouts", name);
    const summary = summaryOf([path]);
    assert.equal(summary.sources[0].format, "i915-tracepoints");
    assert.ok(findingTotal(summary, "lost-events"));
    assert.ok(spansOf([path]).some((span) => span.end_ns % 1000n));

    const fd = openSync(path);
    assert.deepEqual(summaryOf([], { stdio: [fd] }).contexts, summary.contexts);
    closeSync(fd);
  });
}

test("a capture's name reaches its tool as a file name, whatever it holds", () => {
  const here = machine({ perf: PRINT_TRACE, "trace-cmd": PRINT_TRACE });
  for (const [bytes, subcommand] of [
    [PERF_DATA, "script"],
    [TRACE_DAT, "report"],
  ]) {
    const name = "--help; $(echo) 'a'";
    writeFileSync(join(here.cwd, name), bytes);
    assert.equal(summaryOf(["--", name], here).busy_ns, 700);
    assert.deepEqual(argumentsOf(here, subcommand).slice(-2), ["-i", `./${name}`]);
  }
});

test("a missing, failing or silent tool is named", () => {
  for (const [tools, bytes, message] of [
    [{}, PERF_DATA, /capture: needs perf, which is not installed/],
    [{}, TRACE_DAT, /capture: needs trace-cmd, which is not installed/],
    [{ perf: "echo too new >&2; exit 3" }, PERF_DATA, /perf script exited with status 3: too new/],
    [
      { perf: `printf "%9999s\\n"; ${PRINT_TRACE}; kill $$` },
      PERF_DATA,
      /perf script was ended by signal 15/,
    ],
    [{ "trace-cmd": "echo cpus=2; exit 1" }, TRACE_DAT, /trace-cmd report exited with status 1/],
    [{ perf: "" }, PERF_DATA, /perf script finds no events/],
  ]) {
    const here = machine(tools);
    writeFileSync(join(here.cwd, "capture"), bytes);
    const result = run(["capture"], here);
    assertFails(result, message);
    assert.doesNotMatch(result.stderr, /To capture/);
  }
});

test("a tool whose output is refused is stopped, and is not blamed", () => {
  const here = machine({ perf: 'while :; do printf "%99999s" x; done' });
  writeFileSync(join(here.cwd, "capture"), PERF_DATA);
  assertFails(run(["capture"], here), /capture: has a line or record of more than/);
});

test("a capture in a pipe or compressed gets a message that says what to do", () => {
  assertFails(run([], { input: PERF_DATA }), /is a perf.data.*run gtline on that file/);
  assertFails(run([], { input: gzipSync(TRACE_DAT) }), /is a trace.dat.*unpack it/);
});

test("record asks for the events that the kernel has, on the monotonic clock, and reports", () => {
  const events = [...LOW_LEVEL, "xe/xe_sched_job_run", "xe/xe_hw_fence_try_signal"];
  events.push("i915/intel_pipe_update_end", "drm/drm_vblank_event");
  events.push("sched/sched_switch", "sched/sched_waking", "sched/sched_stat_runtime");
  const here = machine({ perf: perfThatRecords(WRITE_CAPTURE) }, events);
  const { status, stdout, stderr } = run(["record", "--", "demo", "-q", "a b"], here);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /rcs0/);
  assert.doesNotMatch(stderr, /LOW_LEVEL/);
  assert.deepEqual(argumentsOf(here, "record"), [
    ...["record", "-a", "-B", "-k", "CLOCK_MONOTONIC", "-e"],
    "i915:i915_request_add,i915:i915_request_in,i915:i915_request_retire," +
      "i915:intel_pipe_update_end,xe:xe_sched_job_run,dma_fence:dma_fence_signaled," +
      "drm:drm_vblank_event,sched:sched_switch,sched:sched_waking",
    ...(process.getuid() ? [] : ["--mmap-pages=4M"]),
    ...["-o", "perf.data", "--", "demo", "-q", "a b"],
  ]);
});

test("--trace is record, and names the kernel option that is missing", () => {
  const here = machine({ perf: perfThatRecords(WRITE_CAPTURE) }, STOCK_I915);
  const { status, stderr } = run(["--trace", "demo", "--html"], here);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS/);
  assert.deepEqual(argumentsOf(here, "record").slice(-2), ["demo", "--html"]);
});

test("record's -o names reports and the capture", () => {
  const here = machine({ perf: perfThatRecords(WRITE_CAPTURE) }, LOW_LEVEL);
  assert.equal(run(["record", "-o", "run.data", "-o", "run.json", "demo"], here).status, 0);
  assert.ok(existsSync(join(here.cwd, "run.data")));
  assert.equal(JSON.parse(readFileSync(join(here.cwd, "run.json"))).busy_ns, 700);
  assert.equal(run(["record", "-o", "one", "-o", "two", "demo"], here).status, 2);
  assert.equal(run(["record"], here).status, 2);
});

test("record keeps every earlier capture, and checks its outputs before it starts", () => {
  const here = machine({ perf: perfThatRecords(WRITE_CAPTURE) }, LOW_LEVEL);
  for (const [args, status] of [
    [["-o", "report.htm"], 2],
    [["-o", "missing/r.html"], 1],
    [["-o", "missing/r.data"], 1],
  ])
    assert.equal(run(["record", ...args, "demo"], here).status, status);
  assert.deepEqual(readdirSync(here.cwd), ["bin", "tracing"]);

  for (const earlier of ["first", "second"]) {
    writeFileSync(join(here.cwd, "perf.data"), earlier);
    assert.match(run(["record", "demo"], here).stderr, /kept the earlier perf.data as/);
  }
  assert.equal(contents(here, "perf.data.old"), "second");
  assert.equal(contents(here, "perf.data.old.1"), "first");
});

const KPROBES = "tracing/kprobe_events";
const DROP_CACHES = "dri/1/i915_gem_drop_caches";
const USERS_PROBE = "p:mine/open do_sys_openat2\n";
const PROBE =
  "p:gtline/i915_submit __i915_request_submit ctx=+32($arg1):u64 seqno=+40($arg1):u64\n";
const REMOVAL = "-:gtline/i915_submit\n";
const AWAIT_POLL = `until [ -s ${DROP_CACHES} ]; do :; done`;

/** A stock i915, whose kprobe list and debugfs are plain files. They keep what is written. */
function stockMachine(script, files = {}, events = STOCK_I915) {
  const here = machine({ perf: perfThatRecords(`${WRITE_CAPTURE}; ${script}`) }, events);
  const all = { [KPROBES]: USERS_PROBE, [DROP_CACHES]: "", ...files };
  for (const [name, text] of Object.entries(all).filter(([, text]) => text !== null)) {
    mkdirSync(dirname(join(here.cwd, name)), { recursive: true });
    writeFileSync(join(here.cwd, name), text);
  }
  return { ...here, timeout: 120000 };
}

const recordsProbe = (here) => argumentsOf(here, "record").join().includes("gtline:i915_submit");

test("on a stock i915, record adds its probe and polls each GPU once, with DROP_RETIRE only", () => {
  const threadNames = 'for task in /proc/$PPID/task/*; do read -r n < $task/comm; echo "$n"; done';
  const renderNode = "dri/128/i915_gem_drop_caches";
  const here = stockMachine(`${AWAIT_POLL}; ${threadNames} > threads`, { [renderNode]: "" });
  const { status, stderr } = run(["record", "demo"], here);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /adding.*kprobe[^]*every 100 us.*--passive[^]*of one CPU/);
  assert.ok(recordsProbe(here));
  assert.equal(contents(here, KPROBES), USERS_PROBE + PROBE + REMOVAL);
  assert.deepEqual(new Set(contents(here, DROP_CACHES).split("\n")), new Set(["4", ""]));
  assert.equal(contents(here, renderNode), "");
  assert.match(contents(here, "threads"), /^gtline-poll$/m);
});

for (const signal of ["INT", "TERM", "HUP", "QUIT"])
  test(`SIG${signal} ends perf, and the probe is removed`, () => {
    const here = stockMachine(`kill -${signal} $PPID; while :; do :; done`);
    assert.match(run(["record", "demo"], here).stdout, /rcs0/);
    assert.equal(contents(here, KPROBES), USERS_PROBE + PROBE + REMOVAL);
  });

test("the probe is removed even if gtline is killed", () => {
  const here = stockMachine("kill -KILL $PPID");
  // Whatever inherits a fourth pipe keeps the run from counting as over.
  const { signal } = run(["record", "demo"], { ...here, stdio: Array(4).fill("pipe") });
  assert.equal(signal, "SIGKILL");
  assert.equal(contents(here, KPROBES), USERS_PROBE + PROBE + REMOVAL);
});

test("record changes nothing with --passive, or where there is no need", () => {
  for (const [args, files, events] of [
    [["--passive"], {}, STOCK_I915],
    [[], {}, LOW_LEVEL],
    [[], { [DROP_CACHES]: null, "dri/0/name": "xe" }, [...STOCK_I915, "xe/xe_sched_job_run"]],
  ]) {
    const here = stockMachine(":", files, events);
    const { status, stderr } = run(["record", ...args, "demo"], here);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /probe|poll/);
    assert.ok(!recordsProbe(here));
    assert.equal(contents(here, KPROBES), USERS_PROBE);
    assert.ok(DROP_CACHES in files || !contents(here, DROP_CACHES));
  }
});

test("a probe that was there before stays, and is recorded only if it is the same", () => {
  for (const probe of [PROBE, "p:gtline/i915_submit i915_request_retire\n"]) {
    const here = stockMachine(":", { [KPROBES]: probe });
    assert.equal(run(["record", "demo"], here).status, 0);
    assert.equal(recordsProbe(here), probe === PROBE);
    assert.equal(contents(here, KPROBES), probe);
  }
});

test("record goes on without what the kernel refuses, and says what that costs", () => {
  const noKprobes = stockMachine(AWAIT_POLL, { [KPROBES]: null });
  const noDebugfs = stockMachine(":", { [DROP_CACHES]: null });
  const failing = stockMachine(":", { [DROP_CACHES]: null, "dri/1/name": "i915" });
  symlinkSync("/dev/full", join(failing.cwd, DROP_CACHES));
  const verbose = stockMachine(":", {
    [`sys/kernel/debug/${DROP_CACHES}`]: "",
    "sys/module/drm/parameters/debug": "14\n",
  });
  verbose.env.GTLINE_DEBUGFS = join(verbose.cwd, "sys/kernel/debug");
  for (const [here, message] of [
    [noKprobes, /cannot add the submit probe .*CONFIG_KPROBE_EVENTS.*, so a request/],
    [noDebugfs, /cannot poll i915 .*only bounds/],
    [failing, /polling stopped early/],
    [verbose, /cannot poll i915 \(drm.debug/],
  ]) {
    const { status, stderr } = run(["record", "demo"], here);
    assert.match(stderr, message);
    assert.equal(status, 0);
    assert.equal(recordsProbe(here), here !== noKprobes);
  }
});

test("record reports on a command that failed or was interrupted", () => {
  for (const [ending, message] of [
    ["exit 7", /demo or perf exited with status 7/],
    ["kill -INT $PPID $$", /signal 2/],
  ]) {
    const here = machine({ perf: perfThatRecords(`${WRITE_CAPTURE}; ${ending}`) }, LOW_LEVEL);
    const { stdout, stderr } = run(["record", "demo"], here);
    assert.match(stderr, message);
    assert.match(stdout, /rcs0/);
  }
});

test("record explains what stands in its way, and never reports on an old capture", () => {
  for (const [tools, events, message] of [
    [{}, [], /mount -t tracefs.*CONFIG_EVENT_TRACING/],
    [{}, ["dma_fence/dma_fence_init"], /no i915 or xe tracepoints/],
    [{}, LOW_LEVEL, /recording needs perf, which is not installed/],
    [{ perf: perfThatRecords("exit 255") }, LOW_LEVEL, /status 255 and captured nothing/],
  ]) {
    const here = machine(tools, events);
    writeFileSync(join(here.cwd, "perf.data"), PERF_DATA);
    assertFails(run(["record", "demo"], here), message);
    assert.equal(readFileSync(join(here.cwd, "perf.data"), "utf8"), PERF_DATA);
  }
});

test("record explains a missing permission", () => {
  const here = machine({}, LOW_LEVEL);
  const copy = join(here.cwd, "gtline");
  // Root may read anything, so it runs a copy as the user nobody.
  const user = process.getuid() ? {} : { uid: 65534 };
  copyFileSync(command, copy);
  chmodSync(here.cwd, 0o755);
  chmodSync(here.env.GTLINE_TRACEFS, 0);
  const result = spawn(copy, ["record", "demo"], { ...here, ...user });
  chmodSync(here.env.GTLINE_TRACEFS, 0o755);
  assertFails(result, /no permission to read the tracepoints.*run as root/);
});
