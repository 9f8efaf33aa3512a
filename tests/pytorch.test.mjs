// PyTorch's profiles, end to end. The export shows the roles, arguments and edges.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, sample, scratchDir, spansOf, summaryOf } from "./support.mjs";
import { edgesOf, total, worksOf } from "./support_events.mjs";

const cuda = readFileSync(sample("trace_event/cuda.json"), "utf8");
const BASE = 1759300074000000000n;

const host = (cat, name, ts, dur, args = {}, pid = 900) => {
  return { ph: "X", cat, name, pid, tid: pid, ts, dur, args };
};
const device = (cat, name, ts, dur, args) => {
  return { ph: "X", cat, name, pid: 0, tid: 64, ts, dur, args: { "sycl queue": 64, ...args } };
};
const profile = (events, rank = 0, base = BASE) =>
  `{"schemaVersion":1,"distributedInfo":{"rank":${rank}},"baseTimeNanoseconds":${base},` +
  `"traceEvents":${JSON.stringify(events, null, 2).replace(/"(\d{19})"/g, "$1")}}`;

test("streams are engines, and only kernels, copies and fills are work", () => {
  const summary = summaryOf([], { input: cuda });
  assert.deepEqual(
    summary.engines.map((e) => [e.device, e.name, e.requests, e.busy_ns]),
    [
      ["rank 2: GPU 0 Modelled GPU", "stream 7", 6, 235000],
      ["rank 2: GPU 0 Modelled GPU", "stream 20", 1, 200000],
    ],
  );
  assert.deepEqual([summary.duration_ns, summary.busy_ns], [1000000, 395000]);
  assert.equal(summary.origin_ns, `${BASE + 50000n}`);
  assert.deepEqual(summary.findings, []);
  assert.ok(!summary.calls.some((call) => /Profiler \(|Buffer Request|Sync$/.test(call.name)));
  assert.deepEqual(
    summary.transfers.map((t) => [t.direction, t.bytes, t.total_ns]),
    [
      ["D2H", 4096, 40000],
      ["fill D", 512, 5000],
    ],
  );
});

test("calls and commands have roles and arguments", () => {
  const works = worksOf(cuda);
  const roles = {
    "ProfilerStep#3": "step",
    "train.py(9): step": "frame",
    "aten::mm": "operator",
    "c10d::allreduce_": "communication",
    cudaGraphLaunch: "api",
    cudaStreamSynchronize: "sync",
    "Activity Buffer Request": "overhead",
    gemm: "compute",
    ncclDevKernel_Generic: "communication",
    "Memset (Device)": "fill",
    "Memcpy DtoH (Device -> Pageable)": "copy",
  };
  for (const [name, role] of Object.entries(roles)) assert.equal(works[name].role, role, name);
  const { kernel, grid, block, correlation } = works.gemm;
  assert.deepEqual([kernel, grid, block, correlation], ["gemm", "16,2,1", "128,1,1", 11]);
  const { collective, bytes } = works.ncclDevKernel_Generic;
  assert.deepEqual([collective, bytes, works["ProfilerStep#3"].step], ["allreduce", 2048, 3]);
  assert.equal(works["aten::mm"]["Input Dims"], "[[8,4],[4,2]]");
});

test("launches, waits, events and autograd give edges", () => {
  const copy = "Memcpy DtoH (Device -> Pageable)";
  assert.deepEqual(
    edgesOf(cuda).filter((edge) => !edge.startsWith("order")),
    [
      "dependency: aten::mm > MmBackward0",
      "dependency: gemm > ncclDevKernel_Generic",
      "submit: MmBackward0 > Memset (Device) (estimated)",
      "submit: cudaGraphLaunch > node_a",
      "submit: cudaGraphLaunch > node_b",
      "submit: cudaLaunchKernel > gemm",
      "submit: cudaLaunchKernel > ncclDevKernel_Generic",
      "submit: cudaLaunchKernel > tail",
      `submit: cudaMemcpy > ${copy}`,
      `wait: ${copy} > cudaMemcpy (estimated)`,
      "wait: node_b > cudaStreamSynchronize",
      "wait: tail > cudaDeviceSynchronize (estimated)",
    ],
  );
  assert.ok(edgesOf(cuda).includes("order: node_a > node_b (estimated)"));
});

test("XPU's appended and submitted are read in both of their forms", () => {
  for (const [appended, submitted] of [
    ["128.000", "130.250"],
    [`${BASE + 128000n}`, `${BASE + 130250n}`],
  ]) {
    const input = profile([
      device("kernel", "k", 160, 80, { correlation: 4, appended, submitted }),
    ]);
    assert.deepEqual(
      spansOf([], { input }).map((s) => [s.engine, s.phase, s.start_ns - BASE]),
      [
        ["queue 64", "queued", 128000n],
        ["queue 64", "ready", 130250n],
        ["queue 64", "execute", 160000n],
      ],
    );
  }
});

test("on XPU, communication is known by its operator, and metrics are no work", () => {
  const input = profile([
    host("cpu_op", "c10d::allreduce_", 100, 50),
    host("xpu_runtime", "urEnqueueKernelLaunch", 110, 10, { correlation: 1 }),
    host("xpu_driver", "zeCommandListAppendLaunchKernel", 112, 5, { correlation: 1 }),
    device("kernel", "invoke_barrier()", 130, 100, { correlation: 1 }),
    device("kernel", "metrics: invoke_barrier()", 130, 100, { correlation: 1 }),
    host("xpu_runtime", "urEnqueueKernelLaunch", 160, 10, { correlation: 2 }),
    device("kernel", "relu", 230, 10, { correlation: 2 }),
    device("gpu_memcpy", "Memcpy M2D (MEMORY -> DEVICE)", 300, 10, { correlation: 3, bytes: 64 }),
    { ...host("xpu_sync", "zeEventHostSynchronize", 180, 65, { Type: "HOST_EVENT" }), pid: -1 },
  ]);
  const works = worksOf(input);
  assert.deepEqual(
    [works["invoke_barrier()"].role, works["invoke_barrier()"].collective, works.relu.role],
    ["communication", "allreduce", "compute"],
  );
  assert.ok(edgesOf(input).includes("submit: urEnqueueKernelLaunch > invoke_barrier()"));
  assert.ok(edgesOf(input).includes("wait: relu > zeEventHostSynchronize (estimated)"));
  const summary = summaryOf([], { input });
  assert.deepEqual([total(summary.commands), summary.transfers[0].direction], [3, "M2D"]);
  assert.equal(summary.sources[0].variant, "PyTorch, XPU");
});

test("a host process whose pid is a device's index stays a host process", () => {
  const kernel = { ...device("kernel", "k", 5, 2, { correlation: 1 }), pid: 7, tid: 7 };
  const input = profile([
    host("cuda_runtime", "cudaLaunchKernel", 1, 2, { correlation: 1 }, 7),
    kernel,
  ]);
  assert.deepEqual(
    spansOf([], { input }).map((s) => [s.phase, s.engine]),
    [
      ["call", ""],
      ["ready", "stream 7"],
      ["execute", "stream 7"],
    ],
  );
});

test("ranks are one run on one clock, whatever their bases, in a folder or one stream", () => {
  const folder = scratchDir();
  const files = [
    profile([device("kernel", "k", 1000, 100, { correlation: 1 })], 0),
    profile([device("kernel", "k", 50, 100, { correlation: 1 })], 1, BASE + 1000000n),
  ];
  files.forEach((text, rank) => writeFileSync(join(folder, `rank${rank}.json`), text));
  for (const summary of [summaryOf([folder]), summaryOf([], { input: files.join("") })]) {
    assert.deepEqual([summary.duration_ns, summary.findings], [150000, []]);
    assert.deepEqual(
      summary.engines.map((e) => e.device),
      ["rank 0: GPU 0", "rank 1: GPU 0"],
    );
  }
});

test("a rank is found after a list of devices that fills the first chunks", () => {
  const devices = Array.from({ length: 9000 }, (_, id) => ({ id, name: `Modelled ${id}` }));
  const input = cuda.replace(
    /"deviceProperties": .*/,
    `"deviceProperties": ${JSON.stringify(devices)},`,
  );
  assert.equal(summaryOf([], { input }).engines[0].device, "rank 2: GPU 0 Modelled 0");
});

test("real profiles have the commands and busy time that were counted in them", needsCorpus, () => {
  for (const [name, commands, busy] of [
    ["v100-ns", 6095, 472454441],
    ["a100-nccl", 9450, 388587000],
    ["two-ranks/rank0", 1204, 547656000],
    ["two-ranks/rank1", 1154, 580050000],
    ["alexnet", 98, 66141000],
    ["mi250", 16, 149042],
  ]) {
    const summary = summaryOf([join(corpusDir, `pytorch/${name}.json.gz`)]);
    assert.deepEqual([total(summary.commands), summary.busy_ns], [commands, busy], name);
    assert.deepEqual(
      summary.findings.filter((f) => f.severity !== "info"),
      [],
    );
  }
  const slow = summaryOf([join(corpusDir, "tools/pytorch/slow")]);
  assert.equal(Math.round(slow.duration_ns / 1000), 281593);
});
