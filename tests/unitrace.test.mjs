// unitrace and its relatives, end to end.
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

const ranks = readFileSync(sample("unitrace/ranks.json"), "utf8");
const consoleLog = readFileSync(sample("unitrace/console.txt"), "utf8");
const duration = (span) => Number(span.end_ns - span.start_ns);
const executed = (input, args = []) =>
  spansOf(args, { input }).filter((s) => s.phase === "execute");
const brief = (span) => [span.name, duration(span), span.quality];
const command = (name, submit, start, end) =>
  `Thread 1 Device 2 : "${name}" [ns] ${submit} (append) ${submit} (submit) ${start} (start) ${end} (end)\n`;
const codes = (input, args = []) => summaryOf(args, { input }).findings.map((f) => f.code);

// Records of a JSON dump, with times in microseconds.
const DEVICE = 4294967295;
const dumpOf = (...records) => JSON.stringify({ traceEvents: records.flat(Infinity) });
const named = (name, pid, ts, text) => ({ ph: "M", name, pid, tid: pid, ts, args: { name: text } });
const names = (ts, pid = 50, host = "lab1") => [
  named("process_name", pid, 0, `HOST<${host}>`),
  named("process_name", DEVICE, ts, `DEVICE<${host}>0:0:2:0 #0`),
  named("thread_name", DEVICE, ts, `Thread ${pid} L0 Engine<0,0>`),
];
const slice = (cat, pid, name, ts, dur) => ({ ph: "X", cat, pid, tid: pid, name, ts, dur });
const kernel = (id, ts, dur, name = "k[1]") => ({
  ...slice("gpu_op", DEVICE, name, ts, dur),
  args: { id: `${id}` },
});
const flow = (ph, way, id, pid, ts) => ({
  ph,
  name: "dep",
  cat: `Flow_${way}_${id}_0`,
  pid,
  tid: pid,
  ts,
  id,
});
const hostCalls = (id, submit, waitEnd, pid = 50) => [
  slice("cpu_op", pid, "zeCommandListAppendLaunchKernel", submit, 5),
  flow("s", "H2D", id, pid, submit),
  slice("cpu_op", pid, "zeEventHostSynchronize", submit + 6, waitEnd - submit - 6),
  flow("t", "D2H", id, pid, submit + 6),
];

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

test("values beyond any clock are clamped and kept", () => {
  for (const [dur, raw] of [
    ["9223372036854776.000000", 9223372036854776000n],
    ["18446744073709214.741", 18446744073709214741n],
    ["-5", -5000n],
  ]) {
    const span = executed(ranks.replace("579358571.011000", dur))[1];
    assert.deepEqual([duration(span), span.quality, span.raw_duration_ns], [40502, "clamped", raw]);
  }
});

test("long and overlapping commands are left alone", () => {
  const input =
    command("warm", 1000, 2000, 7000) +
    command("warm", 9000, 10000, 600e9 + 10000) +
    command("zeCommandListAppendBarrier", 9500, 10500, 600e9 + 12000) +
    command("copy", 9900, 11000, 13000);
  assert.deepEqual(new Set(spansOf([], { input }).map((s) => s.quality)), new Set(["measured"]));
});

test("names written at a first flush do not end the run", () => {
  for (const records of [
    [names(5002e3), kernel(1, 1e3, 5e6), kernel(2, 5003e3, 5e6), kernel(3, 10004e3, 5e6)],
    [names(1100), kernel(1, 1e3, 80), kernel(2, 2e3, 5e6, "big[1]")],
    [names(5e3), [1e3, 2e3, 3e3, 4e3, 10e6, 20e6].map((ts, i) => kernel(i + 1, ts, 80))],
  ])
    assert.deepEqual(codes(dumpOf(records)), []);
});

test("a command written before one that ended by the flush had ended too", () => {
  const input = dumpOf(names(5e3), kernel(1, 1e3, 5e6, "big[1]"), kernel(2, 2e3, 80.052));
  assert.deepEqual(brief(executed(input)[0]), ["big[1]", 1e6, "estimated"]);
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

test("a last command's unwritten end is repaired on two signs, and pointed out on one", () => {
  const run = (name, n, ns) => command(name, n * 1e6, n * 1e6 + 8000, n * 1e6 + 8000 + ns);
  const usual = (from) => [0, 1, 2, 3, 4].map((n) => run("k", from + n, 10000)).join("");
  const last = (input) => brief(executed(input).at(-1)).slice(1);
  assert.deepEqual(last(usual(0) + run("k", 5, 796624733198)), [10000, "estimated"]);

  const wholeTicks = usual(0) + run("k", 11, 200e9);
  assert.deepEqual(last(wholeTicks), [200e9, "measured"]);
  assert.deepEqual(codes(wholeTicks), ["doubtful-end"]);

  const sameInstant = usual(0) + run("k", 5, 200e9 + 6e6) + usual(6) + run("k", 11, 200e9);
  assert.deepEqual(last(sameInstant), [10000, "estimated"]);
  assert.deepEqual(codes(sameInstant), ["impossible-end"]);
});

test("an end that holds the driver's marker was never written", () => {
  const packet = (start, end) =>
    `globalStartTS: ${start}, globalEndTS: ${end}, contextStartTS: 1, contextEndTS: 2\n`;
  for (const marker of [4294967295, 0, 1, 2]) {
    const input = packet(3e9, 3e9 + 192) + packet(3e9 + 1000, marker);
    const second = (text) => brief(executed(text, ["--tick-hz", "19200000"])[1]).slice(1);
    assert.deepEqual(second(input), [10000, "estimated"]);
    assert.deepEqual(second(input + packet(3e9 + 1000, 3e9 + 1384)), [20000, "measured"]);
  }
});

test("times that repeat another command's are stale, not recovered", () => {
  const wrap = 960767920.505;
  const records = (ts, dur) => [
    names(2e3),
    [10.052, 30.052, 20.052].map((us, i) => kernel(i + 1, 1e3 + 40 * i, us)),
    kernel(4, ts + wrap, dur),
  ];
  const outcome = (...parts) => {
    const input = dumpOf(parts);
    return [executed(input).find((s) => s.id === "4").quality, ...codes(input)];
  };
  assert.deepEqual(outcome(records(1080, 20.052)), ["estimated", "impossible-start"]);
  assert.deepEqual(outcome(records(1080, 20.052), hostCalls(4, 1120, 1200)), [
    "clamped",
    "impossible-start",
  ]);
  assert.deepEqual(outcome(records(1101, 20.052)), ["recovered", "late-start"]);
  assert.deepEqual(outcome(records(1080, 20.104)), ["recovered", "late-start"]);
});

test("lost wraps go to the wait or the run, as others of its name suggest", () => {
  const wrap = 343597383.68;
  const outcome = (others, us) => {
    const records = [...others, us].map((dur, i) => [
      kernel(i + 1, 1e3 * i + 20, dur),
      hostCalls(i + 1, 1e3 * i, 1e3 * i + 25 + dur + (i === others.length ? wrap : 0)),
    ]);
    return brief(executed(dumpOf(names(4e8), records)).at(-1)).slice(1);
  };
  const others = [150.08, 200.16, 320.24];
  assert.deepEqual(outcome(others, 19.04), [19040, "estimated"]);
  assert.deepEqual(outcome(others, 1e6), [344597383680, "recovered"]);
  assert.deepEqual(outcome([], 1e6), [344597383680, "estimated"]);
});

test("a maximum that is cut to the run takes its excess out of the total", () => {
  const input =
    "=== Device Timing Summary ===\nTotal Execution Time (ns): 90000000\n" +
    '"a",  3,  579358591011,  1.0,  1,  9000,  579358571011\n' +
    '"b",  3,  960767939984,  1.0,  1,  9000,  960767919984\n';
  assert.deepEqual(
    summaryOf([], { input }).commands.map((c) => [c.name, c.total_ns, c.max_ns]),
    [
      ["b", 90020000, 90000000],
      ["a", 30000, 10000],
    ],
  );
  assert.match(run([], { input }).stderr + output([], { input }), /otherwise cut/);
});

test("a long last command that may be healthy is only pointed out", () => {
  const copy = "zeCommandListAppendMemoryCopy(M2D)";
  const short = [1, 2, 3, 4];
  for (const input of [
    dumpOf(
      names(5e3),
      short.map((id) => kernel(id, id * 1e3, 80)),
      kernel(5, 6e3, 5e6),
    ),
    short.map((n) => command(copy, n * 1e6, n * 1e6, n * 1e6 + 2500)).join("") +
      command(copy, 5e6, 5e6, 3e9),
  ])
    assert.deepEqual(codes(input), ["doubtful-end"]);
});

test("text is found among a program's own output", () => {
  const summary = summaryOf([], { input: consoleLog });
  assert.deepEqual(
    summary.commands.map((c) => [c.count, c.total_ns]),
    [
      [1, 1010000000],
      [1, 20052],
    ],
  );
  assert.deepEqual(
    summary.errors.map((e) => [e.call, e.result]),
    [["zeMemAllocDevice", "ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY"]],
  );
  assert.deepEqual(spansOf([], { input: consoleLog }).slice(0, 3).map(brief), [
    ["zeMemAllocDevice", 2500, "measured"],
    ["zeEventQueryStatus", 400, "measured"],
    ["zeContextDestroy", 0, "incomplete"],
  ]);
});

test("a summary alone gives totals, and a torn maximum is decoded", () => {
  const table = consoleLog.slice(consoleLog.indexOf("==="));
  const input = `${table}fill<a, b>,    3,    ${2 * 579358561011 + 25000},  1.0,  1,  7000,   579358571011\n`;
  assert.deepEqual(
    summaryOf([], { input }).commands.map((c) => [c.name, c.total_ns, c.max_ns]),
    [
      ["blur<float, 3>", 1010000000, 1010000000],
      ["fill<a, b>", 25000, 10000],
      ["zeCommandListAppendMemoryCopy(H2D)", 20052, 20052],
    ],
  );
});

test("a submission summary gives way to a timing summary", () => {
  const table = consoleLog.slice(consoleLog.indexOf("==="));
  const submission =
    '=== Kernel Submission Summary ===\n"k",  2,  5,  1.0,  6,  1.0,  700,  100.0\n';
  assert.equal(summaryOf([], { input: submission }).commands[0].total_ns, 700);
  assert.deepEqual(
    summaryOf([], { input: submission + table }).commands,
    summaryOf([], { input: table }).commands,
  );
});

test("the torn end of a lone fill is decoded, and an unwritten one is bounded", () => {
  const fill = (ns) =>
    executed(command("zeCommandListAppendMemoryFill(D)[64]", 1000, 9000, 9000 + ns))[0];
  assert.deepEqual(brief(fill(579358571011)).slice(1), [10000, "recovered"]);
  for (const ns of [960767919984, 223696212812, 796624733198, 572928519917])
    assert.equal(fill(ns).quality, "clamped");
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

test("ticks are converted, and never shown as nanoseconds", () => {
  const input = readFileSync(sample("unitrace/cliloader-ticks.txt"));
  const hz = ["--tick-hz", "19200000"];
  assert.deepEqual(executed(input, hz).map(brief), [
    ["blur_rows", 10000, "estimated"],
    ["blur_columns", 20000, "estimated"],
    ["blur_rows", 10052, "estimated"],
  ]);
  const summary = summaryOf([], { input });
  assert.deepEqual([summary.duration_ns, summary.commands[0].total_ns], [null, null]);
  assert.match(summary.findings[0].message, /--tick-hz/);

  const packet = (start, end) =>
    `globalStartTS: ${start}, globalEndTS: ${end}, contextStartTS: 1, contextEndTS: 2\n`;
  const packets = `kernel id: 0, packet: 0, ${packet(2 ** 32 - 192, 0)}${packet(2 ** 32 - 192, 0)}[PID: 4] ${packet(192, 576)}`;
  const [first, second, ...rest] = executed(packets, hz);
  assert.deepEqual(
    [duration(first), Number(second.start_ns - first.end_ns), duration(second), rest],
    [10000, 10000, 20000, []],
  );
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

test("real timelines are unchanged", needsCorpus, () => {
  const folder = join(corpusDir, "unitrace/real");
  const spans = readdirSync(folder)
    .filter((name) => name.includes("timeline"))
    .flatMap((name) => spansOf([join(folder, name)]));
  assert.equal(spans.filter((s) => s.phase === "execute").length, 240);
  assert.deepEqual(
    spans.filter((s) => s.quality !== "measured"),
    [],
  );
});

for (const name of ["healthy", "lunar-lake", "mixed-faults"]) {
  test(`every command of ${name}.json is right`, needsCorpus, () => {
    const path = join(corpusDir, `unitrace/modelled/${name}.json`);
    const spans = spansOf([path]);
    const byId = (phase) => new Map(spans.filter((s) => s.phase === phase).map((s) => [s.id, s]));
    const [ready, executes] = [byId("ready"), byId("execute")];
    for (const truth of parseCsv(readFileSync(`${path}.truth.csv`, "utf8"))) {
      const span = executes.get(truth.id);
      const sameStart = Math.abs(Number(span.start_ns - truth.start_ns)) <= 300;
      const sameDuration = Math.abs(duration(span) - duration(truth)) <= 2;
      const bounded =
        sameStart && span.end_ns <= truth.latest_end_ns && /clamped|estimated/.test(span.quality);
      const right = {
        "": sameStart && sameDuration && span.quality === "measured",
        torn: sameStart && sameDuration && span.quality === "recovered",
        "start-late":
          sameDuration &&
          span.start_ns >= ready.get(truth.id).start_ns &&
          span.start_ns <= truth.latest_end_ns,
        "end-early": bounded,
        "no-end": bounded,
      };
      assert.ok(right[truth.fault], `${truth.id} ${truth.fault}`);
    }
  });
}
