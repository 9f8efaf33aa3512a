// What is done with impossible GPU timestamps, and that nothing is done to sound ones.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, needsCorpus, output, parseCsv, run, spansOf, summaryOf } from "./support.mjs";
import {
  brief,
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

test("the torn end of a lone fill is decoded, and an unwritten one is bounded", () => {
  const fill = (ns) =>
    executed(command("zeCommandListAppendMemoryFill(D)[64]", 1000, 9000, 9000 + ns))[0];
  assert.deepEqual(brief(fill(579358571011)).slice(1), [10000, "recovered"]);
  for (const ns of [960767919984, 223696212812, 796624733198, 572928519917])
    assert.equal(fill(ns).quality, "clamped");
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
