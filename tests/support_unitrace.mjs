// Small unitrace dumps and timelines for tests to build on.
import { readFileSync } from "node:fs";
import { sample, spansOf, summaryOf } from "./support.mjs";

export const ranks = readFileSync(sample("unitrace/ranks.json"), "utf8");
export const consoleLog = readFileSync(sample("unitrace/console.txt"), "utf8");
export const duration = (span) => Number(span.end_ns - span.start_ns);
export const executed = (input, args = []) =>
  spansOf(args, { input }).filter((s) => s.phase === "execute");
export const brief = (span) => [span.name, duration(span), span.quality];
export const command = (name, submit, start, end) =>
  `Thread 1 Device 2 : "${name}" [ns] ${submit} (append) ${submit} (submit) ${start} (start) ${end} (end)\n`;
export const codes = (input, args = []) => summaryOf(args, { input }).findings.map((f) => f.code);

// Records of a JSON dump, with times in microseconds.
export const DEVICE = 4294967295;
export const dumpOf = (...records) => JSON.stringify({ traceEvents: records.flat(Infinity) });
export const named = (name, pid, ts, text) => ({
  ph: "M",
  name,
  pid,
  tid: pid,
  ts,
  args: { name: text },
});
export const names = (ts, pid = 50, host = "lab1") => [
  named("process_name", pid, 0, `HOST<${host}>`),
  named("process_name", DEVICE, ts, `DEVICE<${host}>0:0:2:0 #0`),
  named("thread_name", DEVICE, ts, `Thread ${pid} L0 Engine<0,0>`),
];
export const slice = (cat, pid, name, ts, dur) => ({ ph: "X", cat, pid, tid: pid, name, ts, dur });
export const kernel = (id, ts, dur, name = "k[1]") => ({
  ...slice("gpu_op", DEVICE, name, ts, dur),
  args: { id: `${id}` },
});
export const flow = (ph, way, id, pid, ts) => ({
  ph,
  name: "dep",
  cat: `Flow_${way}_${id}_0`,
  pid,
  tid: pid,
  ts,
  id,
});
export const hostCalls = (id, submit, waitEnd, pid = 50) => [
  slice("cpu_op", pid, "zeCommandListAppendLaunchKernel", submit, 5),
  flow("s", "H2D", id, pid, submit),
  slice("cpu_op", pid, "zeEventHostSynchronize", submit + 6, waitEnd - submit - 6),
  flow("t", "D2H", id, pid, submit + 6),
];
