// unitrace and its relatives, end to end.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findingTotal, output, run, sample, scratchDir, spansOf, summaryOf } from "./support.mjs";
import {
  codes,
  command,
  consoleLog,
  dumpOf,
  duration,
  executed,
  hostCalls,
  kernel,
  names,
  ranks,
} from "./support_unitrace.mjs";

test("a merged dump has each rank's engines, links and repairs", () => {
  const summary = summaryOf([], { input: ranks });
  assert.deepEqual(
    summary.engines.map((e) => `${e.device}/${e.name}`),
    [
      "rank 0: Modelled GPU 0:3a:0:0 #0.0 on lab1/L0 Compute Engine<0,0>",
      "rank 0: Modelled GPU 0:3a:0:0 #0.0 on lab1/L0 Copy Engine<1,0>",
      "rank 1: Modelled GPU 0:3a:0:0 #0.1 on lab1/L0 Compute Engine<0,0>",
      "rank 1: Modelled GPU 0:3a:0:0 #0.1 on lab1/L0 Copy Engine<1,0>",
    ],
  );
  assert.deepEqual(
    summary.ranks.map((r) => [r.rank, r.busy_ns]),
    [
      [1, 50052],
      [0, 30052],
    ],
  );
  assert.deepEqual(
    summary.transfers.map((t) => [t.direction, t.bytes, t.total_ns]),
    [
      ["H2D", 524288, 40104],
      ["fill D", 8192, 40000],
    ],
  );
  assert.match(summary.findings.find((f) => f.code === "torn-end").message, /25\.31\.34666\.3/);
  const spans = spansOf([], { input: ranks });
  assert.deepEqual(
    spans.filter((s) => s.phase === "ready").map(duration),
    [30250, 40250, 29250, 39250],
  );
  const torn = spans.find((s) => s.quality === "recovered");
  assert.deepEqual([duration(torn), torn.raw_duration_ns], [10000, 579358571011n]);
  assert.equal(duration(executed(ranks, ["--raw"])[1]), 579358571011);
});

test("a dump reads the same however it was saved", () => {
  const expected = output(["-f", "csv"], { input: ranks });
  for (const input of [
    ranks.replaceAll("\n", "\r\n"),
    ranks.replaceAll("\n", ""),
    ranks.replaceAll(', "', ',\n    "').replaceAll(": ", " :\t"),
    `Nightly run "42": [lab1]\n\n${ranks}`,
    ranks.replace(/^/gm, "2026-01-02T03:04:05.0000000Z "),
    ranks.replace(/^/gm, "[2026-01-02T03:04:05.000Z] "),
    Buffer.from(`\ufeff${ranks}`, "utf16le"),
  ]) {
    assert.equal(output(["-f", "csv"], { input }), expected);
    assert.deepEqual(
      summaryOf([], { input }).findings.map((f) => f.code),
      ["torn-end"],
    );
  }
});

test("irregular dumps give what they hold, with a finding", () => {
  for (const [input, code] of [
    [ranks.replace("\n]", ",\n]"), "irregular-json"],
    [ranks.replace("zeEventHostSynchronize", 'operator""_x\\'), "irregular-json"],
    [ranks.replace(/^.*"ph": "M".*\n/gm, ""), "missing-names"],
    [ranks.replace('"dep", "cat": "Flow_H2D_1_0', '"de\n'), "unreadable-records"],
    [ranks.replace("\n]\n}", ","), "cut-input"],
  ]) {
    assert.ok(findingTotal(summaryOf([], { input }), code), code);
    assert.deepEqual(executed(input).map(duration), [20052, 10000, 20052, 30000]);
  }
});

test("merged files whose pids collide read as they do apart", () => {
  const folder = scratchDir();
  const rows = (args, input) =>
    spansOf(args, { input, cwd: folder })
      .map((s) =>
        [s.process, s.device, s.engine, s.context, s.id, s.phase, s.start_ns, s.end_ns].join(),
      )
      .sort();
  for (const namesLast of [true, false]) {
    const owners = [
      [50, "a"],
      [51, "a"],
      [50, "b"],
      [50, "c"],
    ];
    const files = owners.map(([pid, host], n) => {
      const at = (id) => n * 1e7 + id * 1e3;
      const records = [1, 2].map((id) => [
        kernel(id, at(id) + 20 + n, 80),
        hostCalls(id, at(id), at(id) + 110, pid),
      ]);
      const file = [names(at(3), pid, host), records];
      if (namesLast) file.reverse();
      writeFileSync(join(folder, `${n}.json`), dumpOf(file));
      return file;
    });
    const merged = rows([], dumpOf(files));
    assert.deepEqual(merged, rows(files.map((_, n) => `${n}.json`)));
    assert.equal(merged.filter((row) => row.includes("ready")).length, 8);
    assert.deepEqual(codes(dumpOf(files)), []);
  }
});

test("a result folder counts nothing twice, in either order", () => {
  const folder = scratchDir();
  const files = {
    "call_logging.txt": consoleLog.replace(/^[^<].*\n/gm, ""),
    "chrome_trace.json": ranks,
    "device_timeline.txt": command("a", 1, 2, 9) + command("a", 10, 20, 2n ** 63n + 20n),
    "run_config.json": '{"unitrace version": "2.3.0"}',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const alone = summaryOf([], { input: ranks });
  for (const args of [["."], ["device_timeline.txt", "chrome_trace.json"]]) {
    const summary = summaryOf(args, { cwd: folder });
    assert.deepEqual([summary.commands, summary.calls], [alone.commands, alone.calls]);
    assert.equal(findingTotal(summary, "impossible-end"), 0);
  }
});

test("onetrace, cliloader and plain trace events", () => {
  const onetrace = readFileSync(sample("unitrace/onetrace.json"));
  assert.deepEqual(
    executed(onetrace).map((s) => [s.engine, s.id, duration(s)]),
    [
      ["queue 0x7c1000", "1.1", 41000],
      ["queue 0x7c1000", "2.1", 57000],
    ],
  );
  assert.deepEqual(summaryOf([], { input: onetrace }).findings, []);
  const stage = (name, ts) =>
    `{"ph":"X","pid":5,"tid":7.1,"name":"k (${name})","ts":${ts},"dur":2.5,"args":{"id":7}}`;
  const staged = `[${stage("Queued", 1)},${stage("Submitted", 4)},${stage("Execution", 9)}]`;
  assert.deepEqual(
    spansOf([], { input: staged }).map((s) => [s.name, s.phase, duration(s)]),
    [
      ["k", "queued", 3000],
      ["k", "ready", 5000],
      ["k", "execute", 2500],
    ],
  );
  const plain =
    '[{"ph":"B","name":"a","ts":1,"pid":1,"tid":"io"},{"ph":"E","ts":3,"pid":1,"tid":"io"}]';
  assert.deepEqual(
    spansOf([], { input: plain }).map((s) => [s.context, s.phase, duration(s)]),
    [["io", "call", 2000]],
  );
});

test("a protobuf trace is refused by name", () => {
  const { status, stderr } = run([], { input: Buffer.from([10, 2, 8, 1, 10, 2, 80, 1]) });
  assert.equal(status, 1);
  assert.match(stderr, /pftrace.*--output-format json/);
});

test("exported slices nest on their tracks, and read back", () => {
  for (const input of [ranks, consoleLog]) {
    const exported = output(["-f", "chrome"], { input });
    const ends = new Map();
    for (const { ph, tid, ts, dur } of JSON.parse(exported).traceEvents) {
      if (ph !== "X") continue;
      assert.ok(ts >= (ends.get(tid) ?? 0));
      ends.set(tid, ts + dur);
    }
    assert.deepEqual(
      summaryOf([], { input: exported }).commands,
      summaryOf([], { input }).commands,
    );
  }
});
