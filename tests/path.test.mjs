// The critical path against the spans that it runs through: gaps, waits and windows.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, sample, summaryOf } from "./support.mjs";
import { launch, profileSummary, slice, sumOf } from "./support_training.mjs";
import { command } from "./support_unitrace.mjs";

const US = 1000;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const rowsOf = ({ critical_path: rows }, cause, subject = /./) =>
  rows.filter((row) => row.cause === cause && subject.test(row.subject));
const pathNs = (...choice) => sumOf(rowsOf(...choice), "total_ns");
const onDevice = (name, ts, dur, stream = 7) => slice("kernel", name, ts, dur, {}, 0, stream);
const call = (name, ts, dur, correlation, tid = 7) =>
  slice("cuda_runtime", name, ts, dur, { correlation }, 7, tid);

test("gaps between commands whose launches were not recorded are the host's", () => {
  const summary = profileSummary(times(50, (i) => onDevice("k", i * 170, 100)));
  assert.equal(pathNs(summary, "gpu-work"), 50 * 100 * US);
  assert.equal(pathNs(summary, "unknown", /^host calls/), 49 * 70 * US);
});

test("gaps between commands that were launched long before are delays in starting them", () => {
  const summary = profileSummary(
    times(50, (i) => launch(i + 1, i * 6, "k", 400 + i * 170, 100)).flat(),
  );
  assert.equal(pathNs(summary, "gpu-work"), 50 * 100 * US);
  assert.equal(pathNs(summary, "unknown", /^delays/), (49 * 70 + 395) * US);
  assert.equal(pathNs(summary, "cpu-work"), 5 * US);
});

test("delays in starting work do not silence the verdict, as a program's own pauses do", () => {
  const commands = times(20, (i) => {
    const [start, work] = launch(i + 1, i * 6, "k", 200 + i * 200, 100);
    return [start, i % 2 ? work : { ...work, cat: "gpu_memcpy", name: "Memcpy HtoD" }];
  });
  const [line] = profileSummary(commands.flat()).verdict;
  assert.deepEqual([line.cause, line.cost_ns], ["transfer", 10 * 100 * US]);
});

test("a long delay before an engine's first work is told from a later one", () => {
  const summary = profileSummary([
    ...launch(1, 0, "a", 9005, 100),
    ...launch(2, 10, "b", 12105, 100),
  ]);
  assert.equal(pathNs(summary, "unknown", /first recorded work/), 9000 * US);
  assert.equal(pathNs(summary, "unknown", /^a dependency/), 3000 * US);
});

test("commands that overlap on one stream follow each other", () => {
  const summary = profileSummary(
    times(30, (i) => launch(i + 1, i * 6, "k", 200 + i * 990, 1000)).flat(),
  );
  assert.equal(pathNs(summary, "gpu-work"), summary.engines[0].busy_ns);
});

test("the path of a text timeline goes through every submission, and past barriers", () => {
  const list = (ns) =>
    command("gemm", ns, ns + 50 * US, ns + 3050 * US) +
    command("zeCommandListAppendBarrier", ns, ns + 51 * US, ns + 3052 * US);
  const input = times(4, (i) => list(1e9 + i * 5000 * US)).join("");
  for (const [args, gemmUs] of [
    [[], 4 * 3000],
    [["--from", "6ms", "--to", "7ms"], 1000],
  ])
    assert.equal(pathNs(summaryOf(args, { input }), "gpu-work", /^gemm$/), gemmUs * US);
});

test("a command that is appended but not yet submitted waits for the host", () => {
  const input =
    command("a", 1e9, 1e9 + 10 * US, 1e9 + 100 * US) +
    command("b", 1e9 + 5000 * US, 1e9 + 5010 * US, 1e9 + 5100 * US).replace(/\d+(?= \(app)/, 1e9);
  assert.equal(pathNs(summaryOf([], { input }), "unknown", /^host calls/), 4900 * US);
});

test("a call that its own command blocked is no host work", () => {
  const copy = { ...launch(2, 0, "Memcpy HtoD", 9010, 22)[1], cat: "gpu_memcpy" };
  for (const blocked of [
    // By the device's clock, the copy ends just after its call.
    [...launch(1, 0, "k", 10, 9000), call("hipMemcpyWithStream", 20, 9010, 2), copy],
    [call("cudaLaunchKernel", 0, 9030, 1), launch(1, 0, "k", 10, 9000)[1]],
  ]) {
    const summary = profileSummary([...blocked, ...launch(3, 9100, "next", 9110, 100)]);
    assert.equal(pathNs(summary, "gpu-work", /^k$/), 9000 * US);
  }
});

test("a wait for work that was not recorded is no host work", () => {
  const summary = profileSummary([
    call("cudaDeviceSynchronize", 0, 8000, 1),
    ...launch(2, 8010, "k", 8020, 1000),
  ]);
  assert.equal(pathNs(summary, "unknown", /^a wait/), 8000 * US);
  assert.deepEqual(summary.verdict, []);
});

test("a backward pass that ends with a bare call is still waited for", () => {
  const summary = profileSummary([
    slice("user_annotation", "backward", 0, 9000),
    slice("cpu_op", "MmBackward", 100, 8500, {}, 7, 8),
    call("cudaEventRecord", 8610, 5, 1, 8),
    ...launch(2, 9010, "k", 9020, 100),
  ]);
  assert.equal(pathNs(summary, "cpu-work", /^MmBackward$/), 8500 * US);
});

test("time between calls names the Python function that most of it is in", () => {
  const calls = [...launch(1, 0, "k", 10, 100), ...launch(2, 9000, "k", 9010, 100)];
  const functions = [
    slice("python_function", "main", 0, 9100),
    slice("python_function", "decode", 500, 8000),
    slice("python_function", "read", 600, 1000),
  ];
  const messageOf = (events) => profileSummary(events).verdict[0].message;
  assert.match(messageOf([...calls, ...functions]), /thread 7 runs Python, longest in decode\./);
  assert.match(messageOf(calls), /while thread 7 is outside any recorded call/);
});

const event = (us, name, fields, pid = 10) =>
  `app${pid} ${pid} [000] ${(100 + us / 1e6).toFixed(6)}: i915:i915_request_${name}: dev=0, engine=0:0, ${fields}\n`;

test("requests that were never seen to end ask for completions", () => {
  const input = event(0, "add", "ctx=5, seqno=1") + event(9000, "retire", "ctx=5, seqno=1");
  assert.equal(pathNs(summaryOf([], { input }), "unknown", /^completions/), 9000 * US);
});

test("a request that is submitted just before another's ends does not end the path", () => {
  const request = (pid, seqno, addUs, inUs, outUs) => {
    const id = `ctx=${pid}, seqno=${seqno}`;
    return [
      [addUs, "add", id],
      [addUs, "submit", id],
      [inUs, "in", `${id}, prio=0, port=0`],
      [outUs, "out", `${id}, completed?=1`],
    ].map(([us, name, fields]) => ({ us, line: event(us, name, fields, pid) }));
  };
  const input = [
    ...request(10, 1, 0, 0, 3000),
    ...request(20, 1, 4000, 4000, 5001),
    ...request(10, 2, 5000, 5001, 6001),
  ]
    .sort((a, b) => a.us - b.us)
    .map(({ line }) => line)
    .join("");
  assert.equal(pathNs(summaryOf([], { input }), "gpu-work", /^app10/), 4000 * US);
});

test("a lost buffer is not blamed on the host", () => {
  const summary = summaryOf([sample("oa/tgl.record")]);
  const [{ busy_min_ns: leastNs, busy_max_ns: mostNs }] = summary.engines;
  assert.equal(pathNs(summary, "unknown", /events were lost/), mostNs - leastNs);
});

/** Launches, copies and waits at random on three streams. Some launches are not recorded. */
function randomProfile(seed) {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const anyUs = () => 1 + below([10, 100, 3000][below(3)]);
  const [freeUs, ranUs, unrecorded] = [[0, 0, 0], new Map(), [0, 1, 4][below(3)]];
  let hostUs = 0;
  const events = times(60, (i) => {
    const [stream, name, dur] = [below(3), ["a", "b", "c", "H2D"][below(4)], anyUs()];
    const start = Math.max((hostUs += 5 + anyUs()) + 5, freeUs[stream]) + anyUs();
    const [launching, work] = launch(2 * i + 1, hostUs, name, start, dur, stream);
    freeUs[stream] = start + dur;
    ranUs.set(name, (ranUs.get(name) ?? 0) + dur);
    if (name === "H2D") Object.assign(work, { cat: "gpu_memcpy", name: "Memcpy HtoD" });
    if (below(4) < unrecorded) return [work];
    if (below(8)) return [launching, work];
    const waitUs = hostUs + 6;
    hostUs = Math.max(...freeUs) + 3;
    return [launching, work, call("cudaDeviceSynchronize", waitUs, hostUs - waitUs, 2 * i + 2)];
  });
  return { input: JSON.stringify({ schemaVersion: 1, traceEvents: events.flat() }), ranUs };
}

function timeByRow(...summaries) {
  const sums = {};
  for (const { cause, subject, total_ns: ns } of summaries.flatMap((s) => s.critical_path))
    sums[`${cause}: ${subject}`] = (sums[`${cause}: ${subject}`] ?? 0) + ns;
  return sums;
}

/** The summary of the whole run, after checking it against those of its two parts. */
function checkedSummary(args, options, label) {
  const whole = summaryOf(args, options);
  const cut = `${Math.round(whole.duration_ns * 0.4)}ns`;
  const parts = ["--to", "--from"].map((side) => summaryOf([side, cut, ...args], options));
  for (const { critical_path: rows, verdict, duration_ns: durationNs } of [whole, ...parts]) {
    assert.equal(sumOf(rows, "total_ns"), durationNs, label);
    for (const line of verdict) assert.ok(line.cost_ns <= durationNs, label);
  }
  assert.deepEqual(timeByRow(...parts), timeByRow(whole), label);
  return whole;
}

test("no command has more of the path than it ran, and windows divide the path", () => {
  for (let seed = 1; seed <= 30; seed++) {
    const { input, ranUs } = randomProfile(seed * 7919);
    const summary = checkedSummary([], { input }, `seed ${seed}`);
    for (const row of [...rowsOf(summary, "gpu-work"), ...rowsOf(summary, "transfer")])
      assert.ok(row.total_ns <= ranUs.get(row.subject) * US, `seed ${seed}: ${row.subject}`);
  }
});

function checkDeviceTime(path) {
  const summary = checkedSummary([path], {}, path);
  const deviceNs = pathNs(summary, "gpu-work") + pathNs(summary, "transfer");
  assert.ok(deviceNs <= sumOf(summary.engines, "busy_max_ns"), path);
  return deviceNs / Math.max(...summary.engines.map((engine) => engine.busy_ns));
}

test("the same holds for kernel traces, Mesa and OA recordings", () => {
  for (const name of ["kernel/execlists.txt", "kernel/game.txt", "mesa/draws.csv", "oa/tgl.record"])
    checkDeviceTime(sample(name));
});

test("the path of a real timeline has its busy time", needsCorpus, () => {
  const folder = join(corpusDir, "unitrace/real");
  for (const name of readdirSync(folder).filter((name) => name.endsWith("timeline.txt")))
    assert.ok(checkDeviceTime(join(folder, name)) > 0.9, name);
});
