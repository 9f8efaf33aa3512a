// gtline diff as a command: its inputs, its formats, and the manual's examples.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { output, run, sample, sourceDir } from "./support.mjs";
import { folderWith, readJson } from "./support_batch.mjs";

const [before, after, pass, fail] = ["before.txt", "after.txt", "pass.log", "fail.log"].map(
  (name) => sample(`diff/${name}`),
);
const saved = (trace) => output(["-f", "json", trace]);
const reordered = (json) =>
  JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(json)).reverse()));
const diffOf = (args, options) => JSON.parse(output(["diff", "-f", "json", ...args], options));

test("the manual's examples print what it says", () => {
  const manual = readFileSync(join(sourceDir, "docs/diff.md"), "utf8");
  const examples = [...manual.matchAll(/```console\n\$ gtline (.*)\n([^`]*)```/g)];
  const results = examples.map(([, line]) => run(line.split(" "), { cwd: sample("diff") }));
  assert.deepEqual(
    results.map((result) => result.status),
    [3, 0],
  );
  assert.deepEqual(
    results.map((result) => result.stdout),
    examples.map((example) => example[2]),
  );
});

test("--threshold holds only for a slowdown beyond it", () => {
  const status = (...args) => run(["diff", ...args]).status;
  assert.equal(status(before, after), 0);
  assert.equal(status("--threshold", "10", before, after), 3);
  assert.equal(status("--threshold", "40", before, after), 0);
  assert.equal(status("--threshold", "10", after, before), 0);
  assert.equal(status("--threshold", "0", before, before), 0);
  assert.equal(status("--threshold", "10", "--match", "^comp", before, after), 0);
  assert.match(run(["diff", "--threshold", "10", pass, fail]).stderr, /nothing has enough/);
});

test("a summary stands for its trace, however it was stored", () => {
  for (const [first, second] of [
    [before, after],
    [pass, fail],
  ]) {
    const cwd = folderWith({
      "a.json": saved(first),
      "b.json.gz": gzipSync(reordered(saved(second))),
      "utf16.json": Buffer.from(`\ufeff${saved(second).replaceAll("\n", "\r\n")}`, "utf16le"),
    });
    output(["batch", "-o", "out", first], { cwd });
    const batched = join("out", readJson(cwd, "out/index.json").inputs[0].summary);
    const expected = diffOf([first, second]);
    assert.ok(expected.slower + expected.divergences.length > 0);
    for (const args of [
      ["a.json", "b.json.gz"],
      [first, "utf16.json"],
      [batched, second],
      ["-", second],
    ])
      assert.deepEqual(diffOf(args, { cwd, input: saved(first) }), expected, args.join(" "));
  }
});

test("leaks, tests, totals and names that come and go are compared", () => {
  const summary = (more) => JSON.stringify({ schema: 1, sources: [], ...more });
  const command = (name, count, total_ns) => ({ name, count, total_ns });
  const cwd = folderWith({
    a: summary({
      commands: [command("gone", 1, 50), command("often", 100, 1000), command("few", 2, 200)],
      leaks: [{ kind: "event", count: 1 }],
      tests: [{ name: "t", status: "PASS" }],
    }),
    b: summary({
      commands: [command("added", 1, 10), command("often", 300, 3000), command("few", 3, 900)],
      leaks: [{ kind: "event", count: 2 }],
      tests: [{ name: "t", status: "FAIL" }],
    }),
  });
  const diff = diffOf(["--threshold", "10", "a", "b"], { cwd });
  const brief = (rows) => rows.map((row) => `${row.name}: ${row.change ?? row.change_percent}`);
  assert.deepEqual(brief(diff.counts), ["often: more", "gone: vanished", "added: new"]);
  assert.deepEqual(brief(diff.problems), ["t FAIL: new", "event: more", "t PASS: vanished"]);
  assert.deepEqual(brief(diff.undecided), ["few: 200"]);
});

test("a call that never returned is where the runs diverge", () => {
  const line = (text) => `[2026-03-09 08:15:42.007] [thread-id: 1] [trace] ${text}\n`;
  const call = (name) => line(`${name}(a)`) + line(`SUCCESS (ZE_RESULT_SUCCESS) in ${name}()`);
  const wait = "zeEventHostSynchronize";
  const start = call("zeInit") + call(wait);
  const cwd = folderWith({
    ends: start,
    continues: start + call("zeEventHostReset"),
    hangs: call("zeInit") + line(`${wait}(a)`),
    "hangs later": start + line(`${wait}(a)`),
  });
  const next = (...sides) =>
    diffOf(sides, { cwd }).divergences.map((row) => [row.before_call, row.after_call]);
  assert.deepEqual(next("ends", "hangs"), [[wait, `${wait}=never-returned`]]);
  assert.deepEqual(next("continues", "hangs"), [[wait, `${wait}=never-returned`]]);
  assert.deepEqual(next("continues", "hangs later"), [
    ["zeEventHostReset", `${wait}=never-returned`],
  ]);
  assert.deepEqual(next("hangs", "hangs"), []);
});

test("other pids and hosts are no change", () => {
  const summary = (pid, host) => {
    const processes = [
      { name: `pid ${pid} on ${host}`, pid, rank: null, requests: 1 },
      { name: `rank 0 on ${host}`, pid: pid + 1, rank: 0, requests: 1 },
    ];
    const engines = [0, 1].map((n) => ({ device: `#${n} on ${host}`, name: "ccs0", requests: 1 }));
    return JSON.stringify({ schema: 1, sources: [], processes, engines });
  };
  const cwd = folderWith({ a: summary(10, "one"), b: summary(20, "two") });
  const { counts, compared } = diffOf(["a", "b"], { cwd });
  assert.deepEqual(counts, []);
  assert.deepEqual(
    compared.map((row) => row.name),
    ["ccs0", "unnamed", "rank 0"],
  );
});

test("what cannot be compared is refused with its cause", () => {
  const cwd = folderWith({
    "a.json": saved(before),
    "cut.json": saved(before).slice(0, 200),
    "later.json": '{"schema": 2, "sources": []}',
    "index.json": '{"schema": 1, "inputs": []}',
    "notes.txt": "hello\n",
    "titled.json": 'Run gtline\n{ "schema": 1, "sources": [] }',
    "nights/1.json": '{ "schema": 1, "sources": [] }',
    "nights/2.json": '{ "schema": 1, "sources": [] }',
  });
  const refusals = [
    [["a.json"], 2, /two traces or summaries/],
    [["-", "-"], 2, /only one/],
    [["-f", "csv", "a.json", after], 2, /text, markdown, json or html/],
    [["-o", "a.json", "a.json", after], 2, /a\.json is an input/],
    [["--from", "1ms", "a.json", after], 2, /a\.json is a summary/],
    [["cut.json", after], 1, /cut\.json: is a damaged summary/],
    [["titled.json", after], 1, /titled\.json: holds a gtline summary below other text/],
    [["a.json", "nights"], 1, /nights: no file in this folder/],
    [["later.json", after], 1, /later gtline/],
    [["index.json", after], 1, /not the summary of a trace/],
    [["a.json", "notes.txt"], 1, /notes\.txt: holds no GPU trace/],
  ];
  for (const [args, status, message] of refusals) {
    const result = run(["diff", ...args], { cwd });
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, message);
  }
});

test("Markdown and the page show the changes", { skip: browserMissing }, async (t) => {
  const cwd = folderWith({});
  output(["diff", "-o", "d.md", "-o", "d.html", before, after], { cwd });
  assert.match(readFileSync(join(cwd, "d.md"), "utf8"), /\| process \| ffmpeg \| slower \|/);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(cwd, "d.html"));
  assert.match(
    await page.locator("section", { hasText: "Slower or faster" }).innerText(),
    /ffmpeg\s+slower/,
  );
  assert.deepEqual(page.problems, []);
});
