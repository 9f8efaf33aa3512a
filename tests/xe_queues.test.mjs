// Whose xe's jobs are, and on which engines they run.
import assert from "node:assert/strict";
import { test } from "node:test";

import { findingTotal, needsCorpus, summaryOf } from "./support.mjs";
import { casePath, findingsOf, line, summarise, without, xeQueue } from "./support_traces.mjs";

const QUEUE_EVENTS = /xe_exec_queue_/;
const loads = ({ engines }) => engines.map((e) => `${e.name} ${e.requests} ${e.busy_ns / 1000}`);
const owners = ({ processes }) => Object.fromEntries(processes.map((p) => [p.name, p.requests]));

test("a job on the kernel's queue belongs to the process that submitted it", () => {
  const queue = xeQueue({ id: 0, context: 5, engines: "3:0x1", flags: 3, name: "bcs0" });
  const lines = ["shell 800", "game 900", "game 900"].map((task, i) => [
    queue.start(100 * i, i + 1, task),
    queue.end(100 * i + 50, i + 1),
  ]);
  for (const trace of [lines, without(QUEUE_EVENTS, lines)]) {
    assert.deepEqual(owners(summarise(trace)), { shell: 1, game: 2 });
    assert.deepEqual(loads(summarise(trace)), ["bcs0 3 150"]);
  }
});

test("each tile has its own engines", () => {
  const [a, b] = [0, 1].map((gt) =>
    xeQueue({ id: 2, context: 90 + gt, engines: "5:0x1", gt, name: "ccs0" }),
  );
  const lines = [a.start(0, 1), b.start(10, 1), a.end(90, 1), b.end(95, 1)];
  for (const trace of [lines, without(QUEUE_EVENTS, lines)])
    assert.deepEqual(loads(summarise(trace)), ["ccs0 1 90", "ccs0 1 85"]);
});

test("a wide queue's job takes each of its engines", () => {
  const wide = xeQueue({ id: 2, context: 60, engines: "1:0x1", width: 2, name: "vcs0" });
  const single = xeQueue({ id: 3, context: 70, engines: "1:0x2", name: "vcs1" });
  const lines = [wide.start(0, 1), single.start(10, 1), wide.end(90, 1), single.end(120, 1)];
  for (const trace of [lines, without(QUEUE_EVENTS, lines), without(/dma_fence_/, lines)])
    assert.deepEqual(loads(summarise(trace)), ["vcs0 1 90", "vcs1 2 120"]);
});

test("load-balanced queues are not put on the engine that their fences are named after", () => {
  const [a, b] = [2, 3].map((id) =>
    xeQueue({ id, context: 10 * id, engines: "1:0x3", name: "vcs0" }),
  );
  const lines = [a.start(0, 1), b.start(10, 1), a.end(90, 1), b.end(95, 1)];
  for (const trace of [lines, without(QUEUE_EVENTS, lines)]) {
    const summary = summarise(trace);
    assert.deepEqual(loads(summary), ["vcs-virtual 2 95"]);
    assert.equal(findingTotal(summary, "missing-events"), trace === lines ? 0 : 1);
  }
});

test("a warning names the events that a capture lacks", () => {
  const queue = xeQueue({ id: 2, context: 7 });
  const lines = [1, 2].map((seqno) => queue.job(seqno * 100, "exec", seqno));
  assert.deepEqual(
    findingsOf(summarise(lines), "warning")
      .join()
      .match(/xe:\w+/g),
    ["xe:xe_sched_job_run", "xe:xe_hw_fence_signal", "xe:xe_exec_queue_submit"],
  );
});

test("TLB invalidations are not jobs, but the same bind on a second tile is one", () => {
  const job = (us, event, context) =>
    line(
      us,
      `gpu_scheduler:drm_sched_job_${event}: dev=0000:03:00.0, fence=${context}:1, ring=bcs4, ` +
        "job count:0, hw job count:0, client_id:7",
      "game 900",
    );
  const done = (us, context) =>
    line(us, `gpu_scheduler:drm_sched_job_done: fence=${context}:1 signaled`);
  const queued = [job(0, "queue", 21), job(1, "queue", 17), job(2, "queue", 19), job(9, "run", 21)];
  const after = [job(110, "run", 17), job(111, "run", 19), done(500, 17), done(500, 19)];
  const summary = summarise([queued, done(99, 21), after]);

  assert.deepEqual(loads(summary), ["bcs-virtual 1 90"]);
  assert.equal(findingTotal(summary, "tlb-invalidations"), 2);
  assert.deepEqual(owners(summarise([queued, after, done(600, 21)])), { game: 3 });
});

test("the queues among the cases", needsCorpus, () => {
  const read = (name) => summaryOf([casePath(`kernel/${name}.txt`)]);

  assert.deepEqual(owners(read("xe-migrate")), { game: 20, "gnome-shell": 1 });
  assert.deepEqual(loads(read("xe-tiles")), ["ccs0 5 44900", "ccs0 5 44900"]);
  assert.deepEqual(
    read("xe-wide").engines.map((e) => `${e.name} ${Math.round(e.busy_percent)}`),
    ["vcs0 92", "vcs1 92"],
  );
  assert.deepEqual(loads(read("sched-tlb")), ["bcs-virtual 3 270"]);
  assert.match(findingsOf(read("xe-exec-only"), "warning").join(), /xe_hw_fence_signal/);
});
