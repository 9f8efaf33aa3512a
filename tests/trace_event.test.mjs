// Trace-event JSON: what surrounds it in a stream, and the dialects other than PyTorch's.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  corpusDir,
  findingTotal,
  needsCorpus,
  output,
  parseCsv,
  run,
  sample,
  scratchDir,
  spansOf,
  summaryOf,
} from "./support.mjs";
import { edgesOf, total, worksOf } from "./support_events.mjs";
import {
  DEVICE,
  dumpOf,
  hostCalls,
  kernel,
  named,
  names,
  ranks,
  slice,
} from "./support_unitrace.mjs";

const TICK_NS = 53;
const guc = readFileSync(sample("kernel/guc.txt"), "utf8");
const onetrace = readFileSync(sample("unitrace/onetrace.json"), "utf8");
const formats = (input) =>
  summaryOf([], { input })
    .sources.map((source) => source.format)
    .sort();
const rows = (input) => output(["-f", "csv"], { input }).split("\n").slice(1, -1).sort();
const thread = (name, ts, dur, tid = 1, more = {}) => ({
  ph: "X",
  name,
  pid: 1,
  tid,
  ts,
  dur,
  ...more,
});

test("text before and after a trace is read, as is a second trace", () => {
  const filler = 'compiling [3/9] {"quiet": true}\n'.repeat(500);
  for (const json of [ranks, onetrace]) {
    const apart = [...rows(guc), ...rows(json)].sort();
    for (const input of [guc + json, json + guc, filler + json + guc])
      assert.deepEqual(rows(input), apart);
    assert.equal(findingTotal(summaryOf([], { input: json + guc }), "unreadable-records"), 0);
  }
  assert.deepEqual(rows(onetrace + ranks), [...rows(onetrace), ...rows(ranks)].sort());
});

test("a failure that is logged after a trace is a failure", () => {
  const failure =
    ">>>> [1] zeInit: flags = 0\n<<<< [9] zeInit [7 ns] -> ZE_RESULT_ERROR_DEVICE_LOST(0x1)\n";
  assert.equal(run(["--fail-on", "error"], { input: ranks + failure }).status, 3);
});

test("a trace far down a log is read if it has a record a line, and otherwise named", () => {
  const log = guc + "compiling\n".repeat(8000);
  assert.deepEqual(rows(log + ranks), [...rows(guc), ...rows(ranks)].sort());
  const pretty = JSON.stringify(JSON.parse(ranks), null, 2);
  assert.equal(findingTotal(summaryOf([], { input: log + pretty }), "unread-trace"), 1);
});

test("systemTraceEvents is read on the same clock, however long it is and wherever it stands", () => {
  const first = spansOf([], { input: guc })[0];
  const traceEvents = [thread("Swap", Number(first.start_ns / 1000n), 1)];
  for (const comments of [0, 20000]) {
    const systemTraceEvents = '# a "comment"\n'.repeat(comments) + guc;
    for (const envelope of [
      { traceEvents, systemTraceEvents },
      { systemTraceEvents, traceEvents },
    ]) {
      const input = JSON.stringify(envelope).replaceAll("<", "\\u003C");
      assert.deepEqual(
        rows(input).filter((row) => !row.includes("Swap")),
        rows(guc),
      );
      assert.equal(formats(input).length, 2);
      assert.equal(findingTotal(summaryOf([], { input }), "clocks-unrelated"), 0);
    }
  }
});

test("a dump that was pasted with no-break spaces keeps its ranks", () => {
  const expected = output(["-f", "csv"], { input: ranks });
  for (const input of [ranks.replaceAll(" ", "\u00a0"), ranks.replaceAll("RANK ", "RANK\\u00a0")])
    assert.equal(output(["-f", "csv"], { input }), expected);
});

test("dumps on unrelated clocks share no engine", () => {
  const folder = scratchDir();
  for (const [name, ts, dur] of [
    ["a.json", 1.7e15, 100],
    ["b.json", 5e6, 1000],
  ]) {
    const records = [...names(0).map((record) => ({ ...record, ts })), kernel(1, ts, dur)];
    writeFileSync(join(folder, name), dumpOf(records));
  }
  assert.deepEqual(
    summaryOf([folder]).engines.map((e) => e.busy_percent),
    [100, 100],
  );
});

test("a launch on two tiles is one command, and each tile an engine", () => {
  const launch = (id) =>
    [9, 1].map((dur, tile) =>
      kernel(id, id * 10, dur, `Tile #${tile}: k[SIMD16 {4; 2; 1} {8; 1; 1}]`),
    );
  const input = dumpOf(names(40), [1, 2, 3].map(launch));
  const summary = summaryOf([], { input });
  assert.deepEqual(
    summary.engines.map((e) => [e.device, e.requests, e.busy_ns]),
    [
      ["0:0:2:0 #0.0 on lab1", 3, 27000],
      ["0:0:2:0 #0.1 on lab1", 3, 3000],
    ],
  );
  assert.deepEqual(
    [total(summary.commands), summary.processes[0].requests, summary.findings],
    [3, 3, []],
  );
});

test("tiles that partly overlap, which unitrace puts on two tracks, are one launch", () => {
  const [, , track] = names(40);
  const launch = (id) => [
    kernel(id, id * 10, 6, "Tile #0: k[1]"),
    { ...kernel(id, id * 10 + 1, 6, "Tile #1: k[1]"), tid: track.tid - 1 },
  ];
  const input = dumpOf(names(40), { ...track, tid: track.tid - 1 }, [1, 2, 3].map(launch));
  const { commands, engines } = summaryOf([], { input });
  assert.deepEqual([total(commands), ...engines.map((e) => e.busy_ns)], [3, 18000, 18000]);
});

test("unitrace's names give roles and arguments, and its flows edges", () => {
  const ranges = ["app::step", "MPI::MPI_Allreduce", "MPI::MPI_Comm_rank", "PyTorch::aten::mm"];
  const gemm = "gemm<a[2]>[SIMD16 {4; 2; 1} {8; 1; 1}]";
  const copy = "zeCommandListAppendMemoryCopy(M2D)[4096]";
  const input = dumpOf(
    names(900),
    named("process_name", DEVICE + 1, 900, "DEVICE<lab1>0:0:2:0 #0.1"),
    ranges.map((name, i) => slice("cpu_op", 50, name, 100 * i, 90)),
    [
      kernel(1, 20, 5, gemm),
      hostCalls(1, 10, 30),
      kernel(2, 120, 5, "sync"),
      hostCalls(2, 110, 130),
    ],
    { ...kernel(3, 500, 5, copy), pid: DEVICE + 1 },
  );
  const works = worksOf(input);
  assert.deepEqual(
    [...ranges, "zeEventHostSynchronize", gemm, "sync", copy].map((name) => works[name].role),
    ["range", "communication", "api", "operator", "sync", "compute", "communication", "copy"],
  );
  assert.deepEqual([works[gemm].kernel, works[gemm].grid], ["gemm<a[2]>", "4,2,1"]);
  assert.deepEqual([works[copy].direction, works[copy].bytes, works[copy].tile], ["M2D", 4096, 1]);
  assert.ok(edgesOf(input).includes("wait: sync > zeEventHostSynchronize"));
});

test("cliloader: stages keep their queues, overhead is no call, and a CPU is no GPU", () => {
  const title = (n) => ({
    ...named("thread_name", 1, 0, `IOQ ${n} Chip (CL_DEVICE_TYPE_CPU)`),
    tid: n + 0.1,
  });
  const read = "clEnqueueReadBuffer( 64 bytes )";
  const input = JSON.stringify([
    named("clintercept_start_time", 1, 0, ""),
    title(1),
    title(2),
    thread("k GWS[ 8 x 4 ] (Execution)", 10, 5, 1.1, { args: { id: 1 } }),
    thread(`${read} (Execution)`, 20, 5, 2.1, { args: { id: 2 } }),
    thread("clFinish", 12, 15),
    thread("(device timing overhead)", 28, 1),
  ]);
  const summary = summaryOf([], { input });
  assert.deepEqual(
    summary.engines.map((e) => [e.device, e.name[4], e.requests]),
    [["CPU", "1", 2]],
  );
  assert.deepEqual(
    summary.calls.map((call) => call.name),
    ["clFinish"],
  );
  assert.deepEqual(
    summary.transfers.map((t) => [t.direction, t.bytes]),
    [["D2H", 64]],
  );
  assert.equal(worksOf(input)["k GWS[ 8 x 4 ]"].grid, "8,4");
  assert.ok(edgesOf(input).includes(`wait: ${read} > clFinish (estimated)`));
  assert.match(output([], { input }), /The device was busy/);
});

test("in any other file, tracks named as a GPU's are engines, and flows are edges", () => {
  const flow = (ph, pid, ts, more) => ({ ph, cat: "c", id: "0x1f", pid, tid: 1, ts, ...more });
  const inputFor = (name) =>
    JSON.stringify([
      thread("outer", 0, 50),
      thread("submit", 10, 5),
      { ...thread("draw", 20, 30), pid: 9 },
      thread("present", 60, 5),
      flow("s", 1, 12),
      flow("t", 9, 25),
      flow("f", 1, 55),
      named("process_name", 9, 0, name),
    ]);
  for (const name of ["GPU Engines", "GPU node7, pid 31", "/device:GPU:0"]) {
    const input = inputFor(name);
    assert.deepEqual(
      summaryOf([], { input }).engines.map((e) => [e.device, e.busy_ns]),
      [[name, 30000]],
    );
    assert.deepEqual(edgesOf(input), ["dependency: draw > present", "submit: submit > draw"]);
  }
  for (const name of ["GPU Process", "CPU node7, pid 31", "GPUVis"])
    assert.equal(summaryOf([], { input: inputFor(name) }).engines?.length ?? 0, 0, name);
});

test("JSON that is no trace gives none, and no warning in a folder", () => {
  const folder = scratchDir();
  const others = [
    '[\n{\n"period": {"duration": 1}\n}\n]',
    '{"unitrace version": "2.3.0", "pid": "1"}',
  ];
  for (const input of others) assert.equal(run([], { input }).status, 1);
  writeFileSync(join(folder, "run_config.json"), others[1]);
  writeFileSync(join(folder, "chrome_trace.json"), onetrace);
  assert.deepEqual(summaryOf([folder]).findings, []);
});

test("what the real tools wrote agrees with the programs' own records", needsCorpus, () => {
  const tools = join(corpusDir, "tools");
  const traces = readdirSync(tools, { recursive: true }).filter((name) => name.endsWith(".json"));
  let checked = 0;
  for (const name of traces.filter((name) => !/run_config|aborted|fault-/.test(name))) {
    const summary = summaryOf([join(tools, name)]);
    assert.deepEqual(
      summary.findings.filter((f) => f.severity !== "info"),
      [],
      name,
    );
    if (/merged|result-dir|opencl-calls|sycl-calls/.test(name)) continue;
    const truth = parseCsv(
      readFileSync(join(tools, name.replace(".json", ".truth.csv")), "utf8"),
    ).filter((row) => !(name.includes("2.0.3") && Object.values(row).includes("reduce")));
    // The simulated driver's own record is on its own clock.
    const simulated = (name.includes("rank2") ? 48730468 : 18070468) - (44 - truth.length) * 512500;
    const sum = name.startsWith("unitrace")
      ? simulated
      : truth.reduce((ns, row) => ns + (row.end - row.start), 0);
    const slack = /onetrace|2\.0\.3/.test(name) ? 1000 * truth.length : TICK_NS * truth.length;
    assert.equal(total(summary.commands), truth.length, name);
    assert.ok(
      Math.abs(summary.commands.reduce((ns, c) => ns + c.total_ns, 0) - sum) <= slack,
      name,
    );
    checked++;
  }
  assert.ok(checked >= 20);
});
