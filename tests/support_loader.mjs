// Makers of loader logs, and ways to look at what gtline makes of them.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { spansOf, summaryOf } from "./support.mjs";

/** The folder of an LLVM that has lit and FileCheck, if one is installed. */
export const llvm = (existsSync("/usr/lib") ? readdirSync("/usr/lib") : [])
  .filter((name) => /^llvm-\d+$/.test(name))
  .map((name) => join("/usr/lib", name))
  .find((root) => existsSync(join(root, "build/utils/lit/lit.py")));

export const inputOf = (lines) => ({ input: `${lines.flat(2).join("\n")}\n` });
export const summarise = (...lines) => summaryOf([], inputOf(lines));
export const spans = (...lines) => spansOf([], inputOf(lines));
export const counts = (rows, key) => Object.fromEntries(rows.map((row) => [row[key], row.count]));
export const codes = (summary) => summary.findings.map((finding) => finding.code);
export const message = (summary, code) => summary.findings.find((f) => f.code === code).message;
export const lengthMs = (span) => Number(span.end_ns - span.start_ns) / 1e6;

export const at = (ms, text, thread = 7, level = "trace") =>
  `[2026-03-09 08:15:42.${String(ms).padStart(3, "0")}] [thread-id: ${thread}] [${level}] ${text}`;
export const version = (ms, thread) => at(ms, "Loader Version 1.29.0 abc", thread, "info");
export const entry = (ms, name, thread) => at(ms, `${name}(hThing, desc)`, thread);
export const success = (ms, name, values, thread) =>
  at(ms, `SUCCESS (ZE_RESULT_SUCCESS) in ${name}(${values})`, thread);
export const call = (ms, name, values = "", thread) => [
  entry(ms, name, thread),
  success(ms + 1, name, values, thread),
];
export const open = [version(0), ...call(0, "zeContextCreate", "hDriver=0x1, phContext=0xc0")];
export const close = call(900, "zeContextDestroy", "hContext=0xc0");
export const allocate = (ms, pointer, size, thread) =>
  call(ms, "zeMemAllocDevice", `hContext=0xc0, size=${size}, hDevice=0x2, pptr=${pointer}`, thread);
