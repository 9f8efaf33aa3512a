// What is done with impossible GPU timestamps, and that nothing is done to sound ones.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, findingTotal, needsCorpus, parseCsv, spansOf, summaryOf } from "./support.mjs";
import {
  brief,
  codes,
  command,
  dumpOf,
  duration,
  executed,
  hostCalls,
  kernel,
  names,
  ranks,
} from "./support_unitrace.mjs";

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

test("being long is never enough: such a command is pointed out, and left alone", () => {
  const run = (name, n, ns) => command(name, n * 1e6, n * 1e6 + 8000, n * 1e6 + 8000 + ns);
  const usual = (name, from) => [0, 1, 2, 3, 4].map((n) => run(name, from + n, 10052)).join("");
  const short = [1, 2, 3, 4].map((id) => kernel(id, id * 1e3, 80.052));
  const copy = "zeCommandListAppendMemoryCopy(M2D)[4096]";
  for (const input of [
    usual("k", 0) + run("k", 5, 200e9),
    usual("k", 0) + run("k", 5, 796624733198),
    usual("k", 0) + run("k", 5, 30e9) + usual("other", 6),
    usual(copy, 0) + run(copy, 5, 150e9),
    // A finite buffer is first flushed, and the names written, while the long kernel runs.
    dumpOf(names(6e3), short, kernel(5, 5e3, 9e6)),
    dumpOf(
      names(6e3),
      short,
      kernel(5, 5e3, 9e6),
      [1, 2, 3, 4].map((id) => hostCalls(id, id * 1e3 - 20, id * 1e3 + 90)),
      hostCalls(5, 4980, 0).slice(0, 2),
    ),
  ]) {
    assert.deepEqual(new Set(executed(input).map((s) => s.quality)), new Set(["measured"]));
    assert.deepEqual(codes(input), ["doubtful-end"]);
  }
});

test("a long command that later work follows is in no doubt", () => {
  const short = (from, at) => [0, 1, 2].map((n) => kernel(from + n, at + n * 1e3, 80.052));
  const input = dumpOf(names(5e3), short(1, 1e3), kernel(4, 4e3, 9e6), short(5, 9005e3));
  assert.deepEqual(codes(input), []);
});

test("a command listed before one that a wait saw complete had ended too", () => {
  const input = dumpOf(
    names(5e3),
    [kernel(1, 1e3, 80.052), kernel(2, 2e3, 134e6), kernel(3, 3e3, 80.052)],
    hostCalls(3, 2990, 3100),
  );
  assert.deepEqual(brief(executed(input)[1]), ["k[1]", 80052, "estimated"]);
  assert.deepEqual(codes(input), ["impossible-end"]);
});

test("a wait of one wrap in a long queue is no late start", () => {
  const wrap = 223696213333;
  const input = command("a", 0, 9000, wrap + 5000) + command("b", 10000, wrap + 6000, wrap + 16052);
  assert.deepEqual(codes(input), []);
  const alone = command("a", 0, 9000, 19052) + command("b", 30000, wrap + 26000, wrap + 36000);
  assert.deepEqual(brief(executed(alone)[1]), ["b", 10000, "recovered"]);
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

test("a start one wrap late is recovered only if its times are known to be its own", () => {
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
  const calls = hostCalls(4, 1120, 1200);
  assert.deepEqual(outcome(records(1101, 20.052), calls), ["recovered", "late-start"]);
  assert.deepEqual(outcome(records(1080, 20.104), calls), ["recovered", "late-start"]);
  assert.deepEqual(outcome(records(1080, 20.052), calls), ["clamped", "impossible-start"]);
  assert.deepEqual(outcome(records(1101, 20.052), kernel(5, 1200, 10.052)), [
    "estimated",
    "impossible-start",
  ]);
  assert.deepEqual(outcome(records(1079, 20.052)), ["measured", "doubtful-start"]);
});

test("wraps that a run or a wait lost are pointed out, and given to neither", () => {
  const wrap = 343597383.68;
  const records = [150.08, 200.16, 320.24, 1e6].map((dur, i) => [
    kernel(i + 1, 1e3 * i + 20, dur),
    hostCalls(i + 1, 1e3 * i, 1e3 * i + 25 + dur + (i === 3 ? wrap : 0)),
  ]);
  const input = dumpOf(names(4e8), records);
  assert.deepEqual(brief(executed(input)[3]), ["k[1]", 1e9, "measured"]);
  assert.deepEqual(codes(input), ["lost-wrap"]);
});

test("a summary row that is longer than the run is decoded, or else unknown", () => {
  const input =
    "=== Device Timing Summary ===\nTotal Execution Time (ns): 90000000\n" +
    '"one torn",  3,  579358591011,  1.0,  1,  9000,  579358571011\n' +
    `"all torn",  2,  ${2 * 579358561011 + 17000},  1.0,  1,  1,  579358571011\n` +
    '"unwritten",  3,  960767939984,  1.0,  1,  9000,  960767919984\n' +
    '"overlapping",  3,  240000000,  1.0,  1,  80000000,  80000000\n';
  const rows = (args) =>
    summaryOf(args, { input }).commands.map((c) => [c.name, c.count, c.total_ns, c.max_ns]);
  assert.deepEqual(rows([]), [
    ["overlapping", 3, 240000000, 80000000],
    ["one torn", 3, 30000, null],
    ["all torn", 2, 17000, 10000],
    ["unwritten", 3, null, null],
  ]);
  assert.deepEqual(rows(["--raw"])[1], ["unwritten", 3, 960767939984, 960767919984]);
  assert.equal(findingTotal(summaryOf([], { input }), "impossible-total"), 3);
});

test("a lone command is decoded if its end is torn, and never if it is unwritten", () => {
  const fill = (ns) => command("zeCommandListAppendMemoryFill(D)[64]", 1000, 9000, 9000 + ns);
  assert.deepEqual(brief(executed(fill(579358571011))[0]).slice(1), [10000, "recovered"]);
  for (const ns of [960767919984, 223696212812])
    assert.deepEqual(codes(fill(ns)), ["impossible-end"]);
  for (const ns of [796624733198, 572928519917])
    assert.deepEqual(codes(fill(ns)), ["doubtful-end"]);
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

for (const [file, id, quality, trueNs, tolerance] of [
  ["unitrace/fault-torn.json", "18", "estimated", 10799, 200],
  ["unitrace/fault-late.json", "17", "recovered", 423624, 100],
  ["unitrace/fault-unwritten.json", "22", "estimated", 2000000, 100000],
  ["unitrace-2.0.3/fault-torn.json", "18", "recovered", 10799, 1000],
  ["unitrace-2.0.3/fault-late.json", "17", "recovered", 423624, 1000],
]) {
  test(`only the planted fault of ${file} is changed`, needsCorpus, () => {
    const changed = spansOf([join(corpusDir, "tools", file)]).filter(
      (s) => s.phase === "execute" && s.quality !== "measured",
    );
    assert.deepEqual(
      changed.map((s) => [s.id, s.quality]),
      [[id, quality]],
    );
    assert.ok(Math.abs(duration(changed[0]) - trueNs) <= tolerance);
  });
}
