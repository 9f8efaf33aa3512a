// The command as users run it: inputs, outputs, options, and what it does when they are wrong.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import {
  command,
  findingTotal,
  output,
  parseCsv,
  run,
  sample,
  scratchDir,
  spansOf,
  spawn,
  summaryOf,
} from "./support.mjs";

const trace = sample("kernel/desktop.txt");
const text = fs.readFileSync(trace, "utf8");
const dir = scratchDir();
const shell = (script) => spawn("bash", ["-c", script, command, trace], { cwd: dir });
const piped = (input) => output(["-f", "csv"], { input });

test("the sample gives its expected summaries", () => {
  const expected = (name) => fs.readFileSync(sample(`kernel/desktop.${name}`), "utf8");
  assert.equal(output([trace]), expected("summary"));
  assert.equal(
    output(["-sc", "--gpu-timeline", "--avg-delay-stats", "-f", "classic", trace]),
    expected("classic"),
  );
});

const utf16 = Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
for (const [name, input] of Object.entries({
  gzip: gzipSync(text),
  zstd: spawn("zstd", ["-c", trace], { encoding: "buffer" }).stdout,
  "CR CR LF": text.replaceAll("\n", "\r\r\n"),
  "a byte order mark": `\ufeff${text}`,
  "UTF-16LE": utf16,
  "UTF-16BE": Buffer.from(utf16).swap16(),
  "colour codes": text.replaceAll(/(i915_\w+)/g, "\x1b[01;31m\x1b[K$1\x1b[m\x1b[K"),
  "a title and blank lines": `My trace\n\n${text.replaceAll("\n", "\n\n")}`,
  "NULs between lines": text.replaceAll("\n", "\n\0\0\0"),
  "no final newline": text.trimEnd(),
  "megabytes of other output first": "building...\n".repeat(200000) + text,
}))
  test(`${name} changes nothing`, () => assert.equal(piped(input), piped(text)));

test("a cut compressed file gives what can be read", () => {
  const input = gzipSync(text.repeat(8)).subarray(0, -2000);
  const summary = summaryOf([], { input });
  assert.ok(summary.engines[0].requests > 0 && findingTotal(summary, "cut-input") > 0);
});

test("folders and archives are read, skipping what is no trace", () => {
  shell('mkdir logs && gzip -c "$1" > logs/a.gz && echo hello > logs/b && tar cf logs.tar logs');
  for (const [path, source] of [
    ["logs", "logs/a.gz"],
    ["logs.tar", "logs.tar/logs/a.gz"],
  ]) {
    const summary = summaryOf([join(dir, path)]);
    assert.deepEqual(
      summary.sources.map((s) => s.path),
      [source],
    );
    assert.equal(findingTotal(summary, "no-trace"), 1);
  }
});

/** As `perf script --deltatime` prints it. */
function withGaps(input) {
  let previous;
  return input.replaceAll(/\d+\.\d{6}/g, (time) => {
    const gap = time - (previous ?? time);
    previous = time;
    return gap.toFixed(6);
  });
}

for (const [input, message] of [
  ["", /is empty\nTo capture a trace/],
  ["hello \x1b[2J\n", /begins "hello \\x1b\[2J"/],
  [Buffer.from([1, 0, 0, 7, 0, 0, 0, 0, 2]), /binary/],
  [Buffer.from(text, "utf16le"), /UTF-16 with no byte order mark/],
  ["demo i915:i915_request_add: dev=0, ctx=1, seqno=1\n", /-F time,event,trace/],
  [withGaps(text), /--deltatime/],
  [
    "<0> [7.1] demo-9 0.... 71us : __i915_request_submit: bcs0 fence 3:2 -> current 1\n",
    /GEM_TRACE/,
  ],
  ["demo-9 [000] 7.1: drm_run_job: entity=01, id=2, fence=02, ring=sdma0, job count:0\n", /vendor/],
  ['[{"period": {"duration": 9.0}, "engines": {"Video": {"busy": 1.0}}}]', /intel_gpu_top -J/],
  ['[{"frame": 3, "batches": [{"events": [{"event": "a", "time_ns": "1"}]}]}]', /u_trace/],
  ["xe_sched_job_exec: dev=0000:03:00.0, seqno=1, guc_id=4\n", /xe events without timestamps/],
  [Buffer.alloc(5000), /is empty/],
])
  test(`bad input exits 1: ${message}`, () => {
    const { status, stdout, stderr } = run([], { input });
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, message);
  });

for (const args of [
  ["--nope"],
  ["-f", "pdf"],
  ["-o", "x.pdf"],
  ["--from", "2"],
  ["-x", "box"],
  ["-j"],
  ["--from=2s", "--to=1s"],
  ["--fail-on", "typo"],
  ["--match", "("],
])
  test(`${args.join(" ")} is wrong usage`, () => assert.equal(run([trace, ...args]).status, 2));

for (const [args, message] of [
  [["bacth", "--shard", "1/2", "-o", "out", trace], /did you mean "gtline batch"/],
  [["dif", trace, trace], /did you mean "gtline diff"/],
  [["-q", "-j", "1", "batch", "-o", "out", trace], /goes before the options.*"gtline batch"/],
  [["-m", "0", trace], /--max-requests takes a number/],
])
  test(`wrong usage is explained: ${message}`, () => {
    const { status, stderr } = run(args, { cwd: dir });
    assert.match(stderr, message);
    assert.equal(status, 2);
  });

test("a file that is named like a subcommand is read", () =>
  assert.equal(shell('cp "$1" bath && $0 bath').status, 0));

test("a terminal on standard input gets the usage", () => {
  const { status, stdout } = shell('script -qec "$0" /dev/null');
  assert.equal(status, 2);
  assert.match(stdout, /Usage: /);
});

test("-o picks each format from its extension", () => {
  assert.equal(output([trace, "-o", "r.csv", "-o", "r.json", "-o", "r.txt"], { cwd: dir }), "");
  for (const [extension, format] of [
    ["csv", "csv"],
    ["json", "json"],
    ["txt", "text"],
  ])
    assert.equal(
      fs.readFileSync(join(dir, `r.${extension}`), "utf8"),
      output(["-f", format, trace]),
    );
});

test("an input is never overwritten", () => {
  shell('cp "$1" own.txt && ln -s own.txt link.txt');
  for (const script of [
    "$0 -o own.txt own.txt",
    "$0 -o link.txt own.txt",
    "$0 -o own.txt < own.txt",
  ])
    assert.equal(shell(script).status, 2);
  assert.equal(fs.readFileSync(join(dir, "own.txt"), "utf8"), text);
});

test("a failed write exits 1 and leaves what was there", () => {
  assert.equal(
    shell('mkdir out && echo old > out/r.csv && ulimit -f 4 && $0 -o out/r.csv "$1"').status,
    1,
  );
  assert.deepEqual(fs.readdirSync(join(dir, "out")), ["r.csv"]);
  assert.equal(fs.readFileSync(join(dir, "out/r.csv"), "utf8"), "old\n");
  assert.match(shell('$0 "$1" > /dev/full').stderr, /cannot write standard output: No space/);
  assert.equal(run([trace, "-o", "/nowhere/r.csv"]).status, 1);
  assert.equal(run([join(dir, "missing")]).status, 1);
});

test("--from and --to keep the spans that touch the window, on either clock", () => {
  const all = spansOf([trace]);
  const from = BigInt(summaryOf([trace]).origin_ns) + 10_000_500n;
  const expected = all.filter((span) => span.end_ns > from && span.start_ns < from + 5_000_000n);
  assert.ok(expected.length > 0 && expected.length < all.length);
  assert.deepEqual(spansOf([trace, "--from", "10.0005ms", "--to", "15000.5us"]), expected);
  assert.deepEqual(spansOf([trace, `--from=${from}`, `--to=${from + 5_000_000n}`]), expected);
  assert.equal(summaryOf([trace, "--from=10ms", "--to=15ms"]).duration_ns, 5e6);
  assert.equal(run([trace, "--from=1min"]).status, 1);
});

test("an engine that is idle for the whole window is still shown", () => {
  const { engines, idle_gaps } = summaryOf([trace, "--from=33ms", "--to=41ms"]);
  assert.deepEqual([engines[0].name, engines[0].busy_percent], ["rcs0", 0]);
  assert.deepEqual([idle_gaps[0].engine, idle_gaps[0].duration_ns], ["rcs0", 8e6]);
});

test("trace.pl's flags leave things out", () => {
  const engines = (...args) => summaryOf([trace, ...args]).engines.map((engine) => engine.name);
  assert.deepEqual(engines("-i", "2", "--ignore-ring=1:0", "-i", "vcs1"), ["rcs0"]);
  const all = spansOf([trace]);
  const kept = all.filter((span) => !/queued|ready/.test(span.phase));
  assert.ok(kept.length > 0 && kept.length < all.length);
  assert.deepEqual(spansOf([trace, "-x", "queue", "-x", "ready"]), kept);
  assert.equal(new Set(spansOf([trace, "-m", "7"]).map((s) => `${s.context}/${s.id}`)).size, 7);
});

test("--process and --match narrow the output", () => {
  const expected = spansOf([trace]).filter((span) => span.process === "ffmpeg");
  assert.ok(expected.length > 0);
  for (const args of [
    ["--process", "ffmpeg"],
    ["--process", "2002"],
    ["--match", "^ffm"],
  ])
    assert.deepEqual(spansOf([trace, ...args]), expected);
  assert.equal(findingTotal(summaryOf([trace, "--process", "nobody"]), "unmatched-option"), 1);
});

test("--fail-on exits 3 for a code or a severity", () => {
  const status = (condition) =>
    run(["--fail-on", condition], { input: `CPU:0 [3 EVENTS DROPPED]\n${text}` }).status;
  assert.deepEqual(
    ["lost-events", "cut-input,warning", "info", "error", "cut-input"].map(status),
    [3, 3, 3, 0, 0],
  );
});

test("a task's name stays text", () => {
  const input = Buffer.from(text.replaceAll("ffmpeg", '=A1,"\x07\xff|<b>'), "latin1");
  assert.ok(spansOf([], { input }).some((span) => span.process === `'=A1,"\\x07\\xff|<b>`));
  assert.ok(
    summaryOf([], { input }).contexts.some((context) => context.process === '=A1,"\\x07\\xff|<b>'),
  );
  assert.ok(output(["-f", "markdown"], { input }).includes("xff\\|\\<b\\>"));
});

test("no output or message holds a command for a CI runner, and JSON keeps the text", () => {
  const names = ["::error::a", "\u3000 ::add-mask::b", "c ##[error]d", "##vso[task.complete]"];
  // Enough to fill the output's buffer several times, so that some lie across its end.
  const traceEvents = Array.from({ length: 20000 }, (_, i) => ({
    ...{ ph: "X", pid: 1, tid: 1, cat: "gpu_op" },
    ...{ name: names[i % names.length], ts: i * 10, dur: 5 },
  }));
  const file = "::warning::##[group].json";
  fs.writeFileSync(join(dir, file), JSON.stringify({ traceEvents }).slice(0, -9));
  const formats = ["text", "markdown", "json", "html"];
  const env = { ...process.env, GITHUB_ACTIONS: "true" };
  for (const [args, input] of [
    ...[...formats, "csv", "chrome", "classic"].map((format) => [["-f", format, file]]),
    ...formats.map((format) => [["diff", "-f", format, file, trace]]),
    ...formats.map((format) => [["batch", "-o", "ci", "-f", format, file]]),
    [[], "##[error]no trace"],
  ]) {
    const { stdout, stderr } = run(args, { cwd: dir, input, env });
    assert.ok(input ? stderr.includes("error]no trace") : stdout, stderr);
    assert.equal(`${stdout}\n${stderr}`.match(/^\s*::.*|##[a-z]*\[.*/m)?.[0], undefined, `${args}`);
  }
  const events = JSON.parse(output(["-f", "chrome", file], { cwd: dir })).traceEvents;
  assert.ok(events.some((event) => event.name === names[2]));
});

test("CSV is exact unless a runner reads it, and no line of it begins with a command", () => {
  const names = ["::error::a", "c ##[error]d", "##vso[task.complete]"];
  const traceEvents = names.map((name, ts) => ({ ph: "X", cat: "gpu_op", name, ts, dur: 1 }));
  const namesIn = (csv) => parseCsv(csv).map((span) => span.name);
  for (const file of ["::warning::.json", "\u3000 ::a::.json", "##[group].json"]) {
    fs.writeFileSync(join(dir, file), JSON.stringify({ traceEvents }));
    const csv = output(["-f", "csv", file], { cwd: dir });
    assert.deepEqual(namesIn(csv), names);
    assert.equal(parseCsv(csv)[0].source, file);
    assert.doesNotMatch(csv, /^\s*(::|##)/m);
    for (const runner of ["GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"]) {
      const options = { cwd: dir, env: { ...process.env, [runner]: "1" } };
      const logged = output(["-f", "csv", "-o", "exact.csv", "-o", "-", file], options);
      assert.equal(namesIn(logged)[1], "c ##\\u005berror]d");
      assert.equal(fs.readFileSync(join(dir, "exact.csv"), "utf8"), csv);
    }
  }
});

test("inputs on one clock line up, and --offset shifts one", () => {
  shell('cp "$1" later.txt');
  const later = join(dir, "later.txt");
  const { duration_ns } = summaryOf([trace]);
  const together = summaryOf([trace, later]);
  assert.deepEqual(
    [together.duration_ns, findingTotal(together, "clock-assumed")],
    [duration_ns, 1],
  );
  for (const offset of ["later.txt=2ms", `${later}=2ms`, "2ms"])
    assert.equal(summaryOf([trace, later, "--offset", offset]).duration_ns, duration_ns + 2e6);
  assert.equal(spansOf([later, "--offset=-1us"])[0].start_ns, spansOf([later])[0].start_ns - 1000n);
  assert.equal(run([trace, "--offset", "other.txt=1ms"]).status, 1);
});

test("unrelated clocks are not lined up, and each input keeps its own figures", () => {
  const input = text.replaceAll(/(\d+)\.(\d{6}):/g, "7$1$2000:");
  const [alone, both] = [summaryOf([trace]), summaryOf([trace, "-"], { input })];
  assert.equal(findingTotal(both, "clocks-unrelated"), 1);
  assert.ok(both.duration_ns > 2 * alone.duration_ns && both.duration_ns < 3 * alone.duration_ns);
  assert.deepEqual(both.engines, [
    ...alone.engines,
    ...alone.engines.map((e) => ({ ...e, source: "stdin" })),
  ]);
  assert.deepEqual(spansOf([trace, "-"], { input }), [
    ...spansOf([trace]),
    ...spansOf([], { input }),
  ]);
});
