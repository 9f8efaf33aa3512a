// gtline record, with stand-ins for perf and tracefs.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, existsSync, mkdirSync } from "node:fs";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { command, run, scratchDir, spawn } from "./support.mjs";
import { perfData, request } from "./support_captures.mjs";

const CAPTURE = join(scratchDir(), "capture");
writeFileSync(CAPTURE, perfData(request(1)));
const WRITE_CAPTURE = `while [ "$1" != -o ]; do shift; done; command -p cat '${CAPTURE}' > "$2"`;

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

test("record asks for the events that the kernel has, on the monotonic clock, and reports", () => {
  const events = [...LOW_LEVEL, "xe/xe_sched_job_run", "xe/xe_hw_fence_try_signal"];
  events.push("i915/intel_pipe_update_end", "drm/drm_vblank_event");
  events.push("sched/sched_switch", "sched/sched_waking", "sched/sched_stat_runtime");
  events.push("printk/console");
  const here = machine({ perf: WRITE_CAPTURE }, events);
  const { status, stdout, stderr } = run(["record", "--", "demo", "-q", "a b"], here);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /rcs0/);
  assert.doesNotMatch(stderr, /LOW_LEVEL/);
  assert.deepEqual(argumentsOf(here, "record"), [
    ...["record", "-a", "-B", "-k", "CLOCK_MONOTONIC", "-e"],
    "i915:i915_request_add,i915:i915_request_in,i915:i915_request_retire," +
      "i915:intel_pipe_update_end,xe:xe_sched_job_run,dma_fence:dma_fence_signaled," +
      "drm:drm_vblank_event,sched:sched_switch,sched:sched_waking,printk:console",
    ...(process.getuid() ? [] : ["--mmap-pages=4M"]),
    ...["-o", "perf.data", "--", "demo", "-q", "a b"],
  ]);
});

test("--trace is record, and names the kernel option that is missing", () => {
  const here = machine({ perf: WRITE_CAPTURE }, STOCK_I915);
  const { status, stderr } = run(["--trace", "demo", "--html"], here);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS/);
  assert.deepEqual(argumentsOf(here, "record").slice(-2), ["demo", "--html"]);
});

test("record's -o names reports and the capture", () => {
  const here = machine({ perf: WRITE_CAPTURE }, LOW_LEVEL);
  assert.equal(run(["record", "-o", "run.data", "-o", "run.json", "demo"], here).status, 0);
  assert.ok(existsSync(join(here.cwd, "run.data")));
  assert.equal(JSON.parse(readFileSync(join(here.cwd, "run.json"))).busy_ns, 700);
  assert.equal(run(["record", "-o", "one", "-o", "two", "demo"], here).status, 2);
  assert.equal(run(["record"], here).status, 2);
});

test("record keeps every earlier capture, and checks its outputs before it starts", () => {
  const here = machine({ perf: WRITE_CAPTURE }, LOW_LEVEL);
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
  const here = machine({ perf: `${WRITE_CAPTURE}; ${script}` }, events);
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

test("record refuses a report that it could not write before it runs the command", () => {
  for (const options of ["--format htm", "--table nothing", "--table engines -o run.html"]) {
    const here = machine({ perf: WRITE_CAPTURE }, LOW_LEVEL);
    assert.equal(run(["record", ...options.split(" "), "--", "demo"], here).status, 2);
    assert.ok(!existsSync(join(here.cwd, "record.arguments")), options);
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
    const here = machine({ perf: `${WRITE_CAPTURE}; ${ending}` }, LOW_LEVEL);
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
    [{ perf: "exit 255" }, LOW_LEVEL, /status 255 and captured nothing/],
  ]) {
    const here = machine(tools, events);
    writeFileSync(join(here.cwd, "perf.data"), "earlier");
    assertFails(run(["record", "demo"], here), message);
    assert.equal(readFileSync(join(here.cwd, "perf.data"), "utf8"), "earlier");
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
