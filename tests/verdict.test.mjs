// The critical path, and the verdict's predictions against runs in which the cause was mended.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { train } from "../bench/training.mjs";
import { corpusDir, needsCorpus, sample, summaryOf } from "./support.mjs";
import {
  jobSummary,
  launch,
  near,
  onRank,
  profileSummary,
  slice,
  sumOf,
} from "./support_training.mjs";

const lineOf = (summary, cause) => summary.verdict.find((line) => line.cause === cause);
const ofCorpus = (path) => summaryOf([join(corpusDir, path)]);

const slowThirdStep = (_, step) => (step === 3 ? 8000 : 4000);

for (const [cause, subject, rank, ailing, mended] of [
  ["straggler", "gemm", 1, { gemmUs: onRank(1, 5200, 4000) }, {}],
  ["straggler", "load_batch", 3, { loadUs: onRank(3, 30000, 3000) }, {}],
  ["communication", "allreduce", null, {}, { transferUs: 0 }],
  ["launch-bound", "Optimizer.step", null, { updates: 200 }, { updates: 200, launchUs: 7 }],
  ["cpu-work", "load_batch", null, {}, { loadUs: () => 0 }],
  ["transfer", "H2D", null, { copyUs: 9000 }, { copyUs: 0 }],
  ["gpu-work", "gemm", null, { gemmUs: slowThirdStep }, {}],
])
  test(`${cause} of ${subject} costs what mending it gains`, () => {
    const line = lineOf(jobSummary(ailing), cause);
    assert.deepEqual([line.subject, line.rank], [subject, rank]);
    near(line.cost_ns, train(ailing).durationNs - train(mended).durationNs, 0.05);
  });

test("a straggler and its excess are the same in any window of over two steps", () => {
  const job = { gemmUs: onRank(1, 5200, 4000) };
  const stepNs = jobSummary(job).steps[0].duration_ns;
  for (let tenths = 0; tenths < 10; tenths++) {
    const [from, to] = [0, 2.4].map((steps) => `${Math.round((steps + tenths / 10) * stepNs)}ns`);
    const line = lineOf(jobSummary(job, ["--from", from, "--to", to]), "straggler");
    assert.match(line?.message ?? "", /gemm takes 30% longer/, from);
  }
});

test("a run that only computes has no verdict, and its path is that work", () => {
  const summary = jobSummary({ loadUs: () => 20, copyUs: 10, transferUs: 10, updates: 1 });
  const [first] = summary.critical_path;
  assert.deepEqual(summary.verdict, []);
  assert.deepEqual([first.cause, first.subject], ["gpu-work", "gemm"]);
  assert.ok(first.percent > 99);
});

test("a rank that is late once, or by chance, is no straggler", () => {
  const once = (rank, step) => (rank === 1 && step === 2 ? 50000 : 3000);
  assert.equal(lineOf(jobSummary({ loadUs: once }), "straggler"), undefined);
  for (const seed of [1, 2, 3])
    assert.equal(
      lineOf(jobSummary({ seed, noise: 0.5, ranks: 8, steps: 10 }), "straggler"),
      undefined,
    );
});

test("two stragglers do not excuse each other", () => {
  const gemmUs = (rank) => (rank % 4 === 1 ? 5200 : 4000);
  const lines = jobSummary({ ranks: 8, steps: 12, gemmUs }).verdict.filter(
    (line) => line.cause === "straggler",
  );
  assert.deepEqual(lines.map((line) => line.rank).sort(), [1, 5]);
  near(sumOf(lines, "cost_ns"), 12 * 12e6, 0.05);
});

test("the host's wait costs the time until it submits again", () => {
  const { verdict } = profileSummary(
    Array.from({ length: 20 }, (_, i) => [
      ...launch(i + 1, i * 1000, "sum", i * 1000 + 10, 700),
      slice("cpu_op", "aten::item", i * 1000 + 20, 710),
      slice("cuda_runtime", "cudaStreamSynchronize", i * 1000 + 25, 700),
    ]).flat(),
  );
  assert.deepEqual(
    verdict.map((line) => [line.cause, line.subject, line.cost_ns]),
    [["sync", "aten::item", 19 * 300e3 + 15e3]],
  );
});

test("one thread can be both launch-bound and busy elsewhere", () => {
  const times = Array.from({ length: 100 }, (_, i) => i * 50 + (i < 50 ? 0 : 3000));
  const { verdict } = profileSummary(times.flatMap((ts, i) => launch(i + 1, ts, "k", ts + 10, 4)));
  assert.deepEqual(
    verdict.map((line) => line.cause),
    ["launch-bound", "cpu-work"],
  );
  assert.equal(verdict[0].subject, verdict[1].subject);
});

test("a command that starts as another stream's ends waited for it", () => {
  const { critical_path: rows } = profileSummary([
    ...launch(1, 0, "long", 10, 5000, 7),
    ...launch(2, 20, "beside", 30, 100, 8),
    ...launch(3, 40, "after", 5015, 100, 9),
  ]);
  assert.deepEqual([rows[0].cause, rows[0].subject, rows[0].total_ns], ["gpu-work", "long", 5e6]);
});

test("a failure comes first, and names its subject", () => {
  const [first] = summaryOf([sample("loader/lit.log")]).verdict;
  assert.equal(first.cause, "failure");
  assert.ok(first.message.includes(first.subject), first.message);
});

test("the path of every real profile adds up", needsCorpus, () => {
  const files = (folder) => readdirSync(join(corpusDir, folder)).map((name) => join(folder, name));
  const tools = ["unitrace", "cliloader", "onetrace"].flatMap((tool) => files(`tools/${tool}`));
  for (const path of [
    ...files("pytorch").filter((path) => !/LICENSE|README/.test(path)),
    ...files("tools/pytorch"),
    ...files("kernel/real").filter((path) => path.endsWith(".txt")),
    ...tools.filter((path) => path.endsWith(".json")),
  ]) {
    const { critical_path: rows, duration_ns: durationNs, engines, steps } = ofCorpus(path);
    if (engines.length || steps) assert.equal(sumOf(rows, "total_ns"), durationNs, path);
  }
});

test("the planted causes of the corpus's jobs are named", needsCorpus, () => {
  const [straggler] = ofCorpus("training/straggler.tar.xz").verdict;
  assert.deepEqual(
    [straggler.cause, straggler.rank, straggler.subject],
    ["straggler", 5, "gemm_kernel"],
  );
  near(straggler.cost_ns, 8 * 18.8e6, 0.15);
  const [slow] = ofCorpus("tools/pytorch/slow").verdict;
  assert.deepEqual([slow.cause, slow.rank, slow.subject], ["straggler", 2, "load_batch"]);
  assert.equal(lineOf(ofCorpus("tools/unitrace/mpi"), "straggler").rank, 2);
  assert.equal(ofCorpus("pytorch/two-ranks").ranks[0].rank, 1);
  assert.equal(ofCorpus("training/more-launches.tar.xz").verdict[0].cause, "launch-bound");
  for (const path of [
    "training/even.tar.xz",
    "training/even-again.tar.xz",
    "tools/pytorch/healthy",
  ])
    assert.equal(lineOf(ofCorpus(path), "straggler"), undefined, path);
});

test("a transcode with one frame in flight is serialised", needsCorpus, () => {
  const line = lineOf(ofCorpus("kernel/lab/transcode1-stock.data"), "serialised");
  assert.equal(line.subject, "vcs1");
  near(line.cost_ns, 0.7e9, 0.1);
  assert.deepEqual(ofCorpus("kernel/lab/transcode4-stock.data").verdict, []);
});
