// Hangs, resets, faults and timeouts, from tracepoints and from the kernel log.
import assert from "node:assert/strict";
import { test } from "node:test";

import { findingTotal, needsCorpus, run, summaryOf } from "./support.mjs";
import {
  casePath,
  file,
  findingsOf,
  line,
  summarise,
  without,
  xeQueue,
} from "./support_traces.mjs";

const errorsOf = (summary) => findingsOf(summary, "error");
const I915 = "i915 0000:00:02.0: [drm]";
const XE = "xe 0000:03:00.0: [drm]";
const HANG = [
  `${I915} GPU HANG: ecode 12:1:85dffffb, in Web Content [77]`,
  `${I915} Web Content[77] context reset due to GPU hang`,
];
const HUNG = "gpu-hang (1): Web Content (PID 77) hung the GPU";

test("a hang is read behind any prefix", () => {
  for (const prefix of [
    "",
    "[  900.100000] ",
    "<6>[900.100000] [  T210] ",
    "[Sat Apr 26 22:40:53 2025] ",
    "kern  :info  : [  +0.000004] ",
    "6,1021,900100000,-;",
    "May 02 12:14:37 box kernel: ",
    "2026-09-13T22:23:00.123456+00:00 box kernel: [  900.100000] ",
    "2026-01-05T10:20:30.1234567Z [  900.100000] ",
    "\x1b[32m[  900.100000] \x1b[0m",
  ])
    assert.deepEqual(
      errorsOf(summarise(HANG.map((message) => prefix + message))),
      [`${HUNG} on 0000:00:02.0.`],
      prefix,
    );
});

test("each kind of message is a finding", () => {
  for (const [message, expected] of [
    [
      "[drm] GPU HANG: ecode 9:0:0x85dffffb, in Web Content [77], reason: Hang on rcs0, action: reset",
      `${HUNG}.`,
    ],
    [
      `${I915} Resetting vcs1 for preemption time out`,
      "queue-reset (1): Work on vcs1 was stopped by a reset.",
    ],
    [
      `${I915} GT0: Resetting chip for stopped heartbeat on rcs0`,
      "gpu-reset (1): The GPU on 0000:00:02.0 was reset.",
    ],
    [
      `${I915} *ERROR* GT0: GUC: TLB invalidation response timed out for seqno 309`,
      "tlb-timeout (1): A TLB invalidation on 0000:00:02.0 timed out.",
    ],
    [
      `${XE} Tile0: GT0: Engine reset: engine_class=ccs, logical_mask: 0x2, guc_id=9, state=0x29`,
      "queue-reset (1): Queue 9 on ccs1 was reset.",
    ],
    [
      `${XE} Tile0: GT0: Engine memory CAT error [18]: class=bcs, logical_mask: 0x1, guc_id=4`,
      "memory-fault (1): Queue 4 on bcs0 had a memory fault.",
    ],
    [
      `${XE} GT0: Timedout job: seqno=5, lrc_seqno=5, guc_id=9, flags=0x0 in python [2693]`,
      "job-timeout (1): Queue 9 of python (PID 2693) on 0000:03:00.0 had a job time out.",
    ],
    [
      `${XE} *ERROR* CRITICAL: Xe has declared device 0000:03:00.0 as wedged.`,
      "gpu-wedged (1): The GPU on 0000:03:00.0 is wedged: the driver has given up on it.",
    ],
  ])
    assert.deepEqual(errorsOf(summarise([`[   12.000001] ${message}`])), [expected]);
});

test("a healthy log, or another driver's, is no trace", () => {
  const path = file("dmesg.txt", [
    `[    3.000000] ${I915} GT0: GUC: submission enabled`,
    "[    3.100000] xe 0000:03:00.0: vgaarb: deactivate vga console",
    `[    3.200000] ${I915} Resetting the link for a retrain`,
    "[    3.300000] amdgpu 0000:09:00.0: [drm] Resetting gfx0 for a timeout",
  ]);
  assert.match(run([path]).stderr, /^gtline: .*dmesg.txt: (?!is a kernel trace)/);
});

test("a hang counts once, whichever inputs tell of it, and two hangs count twice", () => {
  const log = file("dmesg.txt", HANG);
  const request = "dev=0, engine=0:0, ctx=7, seqno=2";
  const trace = file("hang.txt", [
    line(0, `i915:i915_request_add: ${request}`, "Web Content 77"),
    HANG.map((message) => line(9e6, `printk:console: ${message}`)),
    line(9.1e6, `i915:i915_request_retire: ${request}`),
  ]);
  for (const inputs of [[trace], [trace, log], [log, trace]])
    assert.deepEqual(errorsOf(summaryOf(inputs)), [`${HUNG} on rcs0.`]);
  assert.equal(findingTotal(summarise([HANG, HANG]), "gpu-hang"), 2);
  assert.equal(run(["--fail-on", "error", log]).status, 3);
});

for (const gt of [0, null]) {
  const queue = xeQueue({ id: 5, context: 50, gt });
  const inFlight = [queue.start(0, 1), queue.start(10, 2)];
  const ended = (state, error) => [
    queue.job(900, "timedout", 1, { state }),
    queue.job(910, "set_error", 1, { state, error }),
    queue.job(911, "set_error", 2, { state, error: -125 }),
    queue.end(920, 1),
    queue.end(920, 2),
  ];
  const who = "Queue 5 (context 50) of game (PID 900) on rcs0";

  test(`an exit with work in flight is no error (gt ${gt})`, () => {
    const killed = [inFlight, queue.queue(800, "kill"), ended(0x283, -62)];
    const log = file("dmesg.txt", [
      `${XE} GT0: Timedout job: seqno=1, lrc_seqno=1, guc_id=5, flags=0x0 in game [900]`,
    ]);
    for (const lines of [
      killed,
      without(/xe_exec_queue_kill/, killed),
      [inFlight, queue.queue(800, "kill"), queue.queue(850, "reset"), ended(3, -62)],
    ]) {
      const summary = summaryOf([log, file("exit.txt", lines)]);
      assert.deepEqual(errorsOf(summary), []);
      assert.equal(findingTotal(summary, "cancelled-jobs"), 2);
    }
  });

  test(`a timeout, and a fault with its reset, name their queue (gt ${gt})`, () => {
    const causes = (lines) => errorsOf(summarise(lines)).filter((e) => !/^job-error/.test(e));
    assert.deepEqual(causes([inFlight, ended(3, -62), queue.queue(990, "kill")]), [
      `job-timeout (1): ${who} had a job time out.`,
    ]);
    assert.deepEqual(
      causes([
        inFlight,
        queue.queue(700, "memory_cat_error"),
        queue.queue(800, "reset"),
        ended(0x241, -5),
      ]),
      [`memory-fault (1): ${who} had a memory fault.`, `queue-reset (1): ${who} was reset.`],
    );
  });
}

test("a trace with a failure and no jobs is a report", () => {
  const summary = summarise([
    line(0, "xe:xe_tlb_inval_fence_send: dev=0000:03:00.0, fence=0xa0, seqno=1"),
    line(4e6, "xe:xe_tlb_inval_fence_timeout: dev=0000:03:00.0, fence=0xa0, seqno=1"),
  ]);
  assert.equal(summary.duration_ns, 4e9);
  assert.equal(findingTotal(summary, "tlb-timeout"), 1);
});

test("a trace with no GPU work is refused with the events that it has and those to record", () => {
  const { status, stderr } = run([
    file("cpu.txt", [
      line(0, "sched:sched_switch: prev_comm=a prev_pid=1"),
      line(1, "irq:irq_handler_entry: irq=9 name=acpi"),
      line(2, "sched:sched_switch: prev_comm=b prev_pid=2"),
    ]),
  ]);
  assert.equal(status, 1);
  assert.match(stderr, /events: sched_switch, irq_handler_entry\. Record i915:i915_request_/);
});

test("the failures among the cases", needsCorpus, () => {
  const read = (...names) => summaryOf(names.map((name) => casePath(`kernel/${name}.txt`)));
  const codes = (summary) => errorsOf(summary).map((error) => error.split(":")[0]);

  for (const names of [["i915-hang-trace"], ["i915-hang-dmesg", "i915-hang-trace"]])
    assert.match(errorsOf(read(...names)).join(), /^gpu-hang \(1\): app \(PID 1234\)[^,]*$/);
  assert.deepEqual(codes(read("xe-kill")), []);
  assert.equal(findingTotal(read("xe-kill"), "cancelled-jobs"), 1);
  assert.deepEqual(codes(read("xe-fault-tail")), [
    "memory-fault (1)",
    "queue-reset (1)",
    "job-error (1)",
  ]);
  assert.equal(read("xe-fault-tail").duration_ns, 25_005_000);
  assert.deepEqual(codes(read("xe-tlb-timeout")), ["tlb-timeout (1)"]);
  assert.equal(read("xe-tlb-timeout").duration_ns, 4.5e9);
  assert.match(findingsOf(read("xe-queue-killed"), "info").join(), /Queue 9 on ccs0 was killed/);
  for (const name of ["gem-trace-dump", "amd-sched-old", "xe-no-timestamps"])
    assert.equal(run([casePath(`input/${name}.txt`)]).status, 1, name);
});

test("a request that i915's watchdog cancels is a timeout", () => {
  const summary = summarise([
    "[ 95.2] Fence expiration time out i915-0000:03:00.0:train[4242]:1a!",
  ]);

  assert.deepEqual(findingsOf(summary, "error"), [
    "job-timeout (1): A queue of train (PID 4242) on 0000:03:00.0 had a job time out.",
  ]);
});

test("a log alone has no timeline, and is not said to lack timestamps", () => {
  const { stdout } = run([file("dmesg.txt", HANG)]);

  assert.match(stdout, /The input has no timeline\./);
  assert.doesNotMatch(stdout, /timestamps/);
});
