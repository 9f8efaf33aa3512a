// Steps, collectives and ranks.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, summaryOf } from "./support.mjs";
import {
  jobSummary,
  launch,
  near,
  onRank,
  profileSummary,
  slice,
  sumOf,
} from "./support_training.mjs";

test("a step has its compute, communication and idle time, and is one row of calls", () => {
  const { steps, calls, pace } = jobSummary({ ranks: 2, noise: 0 });
  assert.deepEqual(
    steps.map(({ rank, step }) => [rank, step]),
    [0, 1].flatMap((rank) => [2, 3, 4, 5, 6, 7].map((step) => [rank, step])),
  );
  for (const step of steps) {
    assert.equal(step.compute_ns, 10 * 4e6 + 50 * 6e3);
    assert.deepEqual([step.communication_ns, step.overlap_ns], [6e6, 0]);
    assert.equal(step.idle_ns, step.duration_ns - step.compute_ns - 6e6 - 500e3);
  }
  assert.deepEqual(
    calls.filter((call) => /^ProfilerStep/.test(call.name)).map(({ name, count }) => [name, count]),
    [["ProfilerStep", 12]],
  );
  assert.deepEqual([pace[0].name, pace[0].count, pace[0].processes], ["step", 6, 2]);
});

test("a command belongs to the step that launched it, and may overlap communication", () => {
  const traceEvents = [
    slice("user_annotation", "ProfilerStep#1", 0, 100),
    slice("user_annotation", "ProfilerStep#2", 100, 100),
    ...launch(1, 10, "gemm", 90, 60, 7),
    ...launch(2, 20, "ncclKernel_AllReduce", 130, 50, 8),
  ];
  const { steps } = profileSummary(traceEvents);
  assert.deepEqual(
    steps.map((step) => [step.compute_ns, step.communication_ns, step.overlap_ns, step.idle_ns]),
    [
      [60e3, 50e3, 20e3, 90e3],
      [0, 0, 0, 20e3],
    ],
  );
});

test("commands that outlast several steps make each of them busy once", () => {
  const traceEvents = [
    ...[0, 1, 2, 3, 4].map((i) => slice("user_annotation", `ProfilerStep#${i}`, 100 * i, 100)),
    ...launch(1, 10, "long", 40, 220, 7),
    ...launch(2, 20, "inside", 50, 180, 8),
    ...launch(3, 30, "beyond", 150, 160, 9),
    ...launch(4, 380, "after", 390, 30, 7),
  ];
  const { steps } = profileSummary(traceEvents);
  assert.deepEqual(
    steps.map((step) => step.idle_ns),
    [40e3, 0, 0, 80e3, 80e3],
  );
});

test("without the profiler's marks, steps are the outermost range, or else the period", () => {
  const stepNs = jobSummary({ ranks: 1 }).pace[0].p50_ns;
  const [ranged] = jobSummary({ ranks: 1, marks: "range" }).pace;
  const [bare] = jobSummary({ ranks: 1, marks: "none" }).pace;
  assert.deepEqual([ranged.name, ranged.count, bare.name, bare.count], ["step", 6, "cycle", 5]);
  near(ranged.p50_ns, stepNs);
  near(bare.p50_ns, stepNs);
});

test("submissions that come at no steady pace have no steps", () => {
  const { steps } = jobSummary({ ranks: 1, marks: "none", loadUs: (_, step) => 3e4 * 3 ** step });
  assert.equal(steps, undefined);
});

for (const [where, changes, lateNs] of [
  ["device", { gemmUs: onRank(2, 5000, 4000) }, 10e6],
  ["host", { loadUs: onRank(2, 23000, 3000) }, 20e6],
])
  test(`the others wait for a rank that is slow on the ${where}`, () => {
    const { steps, ranks, collectives } = jobSummary({ ...changes, noise: 0 });
    for (const step of steps) near(step.wait_for_ranks_ns, step.rank === 2 ? 0 : lateNs);
    assert.equal(collectives.length, 6);
    for (const row of collectives) {
      assert.deepEqual([row.name, row.ranks, row.last_rank], ["allreduce", 4, 2]);
      near(row.wait_ns, lateNs);
      near(row.transfer_ns, 6e6);
    }
    assert.equal(ranks[0].rank, 2);
    assert.ok(ranks[0].above_mean_percent > 10 && ranks[1].above_mean_percent < 0);
    near(ranks[0].waited_for_ns, 6 * lateNs);
    near(ranks[1].busy_ns, 6 * (40e6 + 6e6 + 500e3 + 300e3));
  });

test("--rank shows one rank, and what it waited for is still true", () => {
  const { steps, verdict } = jobSummary({ gemmUs: onRank(2, 5000, 4000) }, ["--rank", "1"]);
  assert.deepEqual([...new Set(steps.map((step) => step.rank))], [1]);
  near(steps[0].wait_for_ranks_ns, 10e6, 0.03);
  assert.equal(verdict[0].rank, 2);
});

test("device time is listed by operator and by kernel", () => {
  const { operators, kernels } = jobSummary({ ranks: 1, noise: 0, frames: 3 });
  const row = ({ name, count, total_ns }) => [name, count, total_ns];
  assert.deepEqual(row(operators[0]), ["aten::mm", 60, 240e6]);
  assert.deepEqual(row(kernels[0]), ["gemm", 60, 240e6]);
});

test("a gap is in the innermost call that covers it", () => {
  const { idle_gaps: gaps } = jobSummary({ ranks: 1, marks: "range" });
  assert.equal(gaps[1].host_call, "load_batch");
});

// What Holistic Trace Analysis computes over all steps but the last.
for (const [name, rank, stepCount, computeUs, overlapPercent] of [
  ["v100-ns.json.gz", 0, 5, 374738],
  ["a100-nccl.json.gz", 3, 6, 234760, 47.03],
  ["two-ranks", 0, 2, 106252, 11.81],
  ["two-ranks", 1, 2, 135548, 20.05],
])
  test(`${name}, rank ${rank}, agrees with HTA`, needsCorpus, () => {
    const steps = summaryOf([join(corpusDir, "pytorch", name)]).steps.filter(
      (s) => s.rank === rank,
    );
    const counted = steps.slice(0, -1);
    assert.equal(steps.length, stepCount);
    near(sumOf(counted, "compute_ns"), computeUs * 1000);
    if (overlapPercent)
      near(
        (100 * sumOf(counted, "overlap_ns")) / sumOf(counted, "communication_ns"),
        overlapPercent,
        1 / overlapPercent,
      );
  });

test("an engine that is hardly used does not fill the list of gaps", needsCorpus, () => {
  const { idle_gaps: gaps } = summaryOf([join(corpusDir, "training/even.tar.xz")]);
  assert.equal(gaps.length, 200);
  assert.deepEqual(
    gaps.filter((gap) => /Copy/.test(gap.engine)),
    [],
  );
});
