// gtline's trace-event export: what Perfetto needs of it, and that it reads back whole.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, output, run, sample, spansOf, summaryOf } from "./support.mjs";

const TIMELINE_KEYS = ["duration_ns", "busy_ns", "busy_min_ns", "busy_max_ns", "origin_ns"];
const TIMELINE_TABLES = ["engines", "phases", "processes", "commands", "calls", "transfers"];
/** Columns that name the file, or that are positions in the store. */
const INCIDENTAL = /^(source|input|slowest|.*_index|track|work)$/;

const plain = (row) =>
  Object.fromEntries(Object.entries(row).filter(([key]) => !INCIDENTAL.test(key)));
const exportOf = (args, options) => output(["-f", "chrome", ...args], options);

/** The events of an export, without what depends on how the store numbers things. */
function contentOf(exported) {
  const numbered = /^(work|engine|track|counts_for|thread|from|to|source|process|parent)$/;
  const { traceEvents } = JSON.parse(exported);
  const spanOf = new Map(traceEvents.filter((e) => e.args?.kind).map((e) => [e.args.work, e.args]));
  return traceEvents
    .filter((event) => event.ph !== "M")
    .map(({ ph, name, ts, dur, args = {} }) => [
      ph,
      name,
      ts,
      dur,
      ph === "s" && [spanOf.get(args.from).span, spanOf.get(args.to).span],
      Object.entries(args).filter(([key]) => !numbered.test(key)),
    ]);
}

function assertReadsBack(args) {
  const input = exportOf(args);
  const [before, after] = [summaryOf(args), summaryOf([], { input })];
  assert.deepEqual(spansOf([], { input }).map(plain), spansOf(args).map(plain), `${args}`);
  for (const key of TIMELINE_KEYS) assert.equal(after[key], before[key], `${args}: ${key}`);
  for (const key of TIMELINE_TABLES)
    assert.deepEqual(after[key]?.map(plain), before[key]?.map(plain), `${args}: ${key}`);
  assert.deepEqual(
    after.findings.filter((f) => !/^clock/.test(f.code) && f.severity !== "info"),
    [],
  );
  assert.deepEqual(contentOf(exportOf([], { input })), contentOf(input), `${args}`);
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath ?? entry.path, entry.name))
    .filter((path) => run(["-f", "csv", path]).status === 0);

test("every sample of every format reads back as the same timelines", () => {
  const folders = ["kernel", "xe", "loader", "mesa", "oa", "unitrace", "trace_event"];
  const files = folders.flatMap((folder) => filesIn(sample(folder)));
  assert.ok(files.length >= 15);
  for (const file of files) assertReadsBack([file]);
});

test("so do inputs on unrelated clocks, and inputs that an offset has joined", () => {
  const files = ["kernel/guc.txt", "unitrace/ranks.json", "unitrace/onetrace.json"].map(sample);
  assertReadsBack(files);
  assertReadsBack(["--offset", "1s", ...files.slice(1)]);
});

test("so do real profiles and captures", needsCorpus, () => {
  for (const name of ["pytorch/alexnet.json.gz", "kernel/real/gtv-h264enc-allevents.txt"])
    assertReadsBack([join(corpusDir, name)]);
});

test("slices nest on their rows, and each flow runs forwards between two of them", () => {
  for (const name of ["trace_event/cuda.json", "unitrace/ranks.json", "kernel/guc.txt"]) {
    const events = JSON.parse(exportOf([sample(name)])).traceEvents;
    const ns = (us) => Math.round(us * 1000);
    const slices = events.filter((e) => e.ph === "X");
    const open = new Map();
    for (const { tid, ts, dur } of slices) {
      const ends = (open.get(tid) ?? []).filter((end) => end > ns(ts));
      assert.ok(ends.every((end) => end >= ns(ts) + ns(dur)));
      open.set(tid, [...ends, ns(ts) + ns(dur)]);
    }
    const [starts, ends] = ["s", "f"].map((ph) => events.filter((e) => e.ph === ph));
    assert.ok(starts.length && starts.length === ends.length, name);
    starts.forEach((start, i) => {
      assert.ok(start.id === ends[i].id && start.ts <= ends[i].ts);
      for (const [end, work] of [
        [start, start.args.from],
        [ends[i], start.args.to],
      ])
        assert.ok(slices.some((s) => s.args.work === work && s.tid === end.tid && s.ts <= end.ts));
    });
  }
});

test("an argument keeps its type, and its key even if gtline uses that too", () => {
  const args = { quality: "high", _x: 1, ratio: 2.5, long: "é".repeat(900), list: [1, "a"] };
  const input = JSON.stringify([{ ph: "X", name: "f", pid: 1, tid: 1, ts: 1, dur: 2, args }]);
  const once = exportOf([], { input });
  for (const exported of [once, exportOf([], { input: once })]) {
    const { _quality, __x, ratio, long, list, quality } = JSON.parse(exported).traceEvents.find(
      (e) => e.ph === "X",
    ).args;
    assert.deepEqual(
      [_quality, __x, ratio, long, list, quality],
      ["high", 1, 2.5, args.long, '[1,"a"]', "measured"],
    );
  }
});

test("an export of one process names no other", () => {
  const exported = exportOf(["--process", "rank 1 on lab1", sample("unitrace/ranks.json")]);
  assert.match(exported, /rank 1/);
  assert.doesNotMatch(exported, /rank 0/);
});
