// gtline batch: which inputs it takes, what it writes for them, and what a rerun does.
import assert from "node:assert/strict";
import { spawn as start } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { command, output, run, spawn, summaryOf } from "./support.mjs";
import { folderWith, needsProgram, readJson } from "./support_batch.mjs";

/** A kernel trace of `count` requests. */
function trace(count) {
  const line = (us, event, seqno) =>
    `game 7 [000] ${(1 + us / 1e6).toFixed(6)}: i915:i915_request_${event}: ` +
    `dev=0, engine=0:0, ctx=5, seqno=${seqno}${{ in: ", port=0", out: ", completed?=1" }[event] ?? ""}\n`;
  const request = (_, i) => ["add", "in", "out"].map((e, n) => line(100 * i + 20 * n, e, i + 1));
  return Array.from({ length: count }, request).flat().join("");
}

const lossy = `${trace(2)}game 7 [000] 1.000300: PERF_RECORD_LOST lost 12\n`;
const broken = Buffer.concat([gzipSync(trace(1)).subarray(0, 10), Buffer.alloc(99, 0xff)]);

function batch(cwd, args, status = 0) {
  const result = run(["batch", "-o", "out", ...args], { cwd });
  assert.equal(result.status, status, result.stderr);
  return { ...result, ...readJson(cwd, "out/index.json") };
}

/** Each input as its path, then its number of requests or else its status. */
const listed = ({ inputs }) => inputs.map((i) => `${i.path} ${i.requests ?? i.status}`);
const filesUnder = (...path) => fs.readdirSync(join(...path), { recursive: true }).sort();
const inodes = (cwd) =>
  filesUnder(cwd, "out/reports").map((name) => {
    const { ino, ctimeMs } = fs.statSync(join(cwd, "out/reports", name));
    return `${name} ${ino} ${ctimeMs}`;
  });
const tar = (cwd, ...args) => assert.equal(spawn("tar", args, { cwd }).status, 0);

test("each input gets a report and its own summary, and the viewer is written once", () => {
  const cwd = folderWith({ "logs/a.txt": trace(1), "logs/sub/b.gz": gzipSync(trace(2)) });
  const index = batch(cwd, ["logs"]);
  assert.deepEqual(listed(index), ["logs/a.txt 1", "logs/sub/b.gz 2"]);
  const [viewer, ...others] = filesUnder(cwd, "out/reports").filter((n) => n.endsWith(".js"));
  assert.deepEqual(others, []);
  for (const input of index.inputs) {
    const { batch: note, ...summary } = readJson(cwd, "out", input.summary);
    assert.equal(note.layout, 1);
    assert.deepEqual(summary, summaryOf([input.path], { cwd }));
    assert.ok(fs.readFileSync(join(cwd, "out", input.report), "utf8").includes(viewer));
  }
});

test("a report opens with the shared viewer after a move", { skip: browserMissing }, async (t) => {
  const cwd = folderWith({ "a.txt": trace(3) });
  const [{ report }] = batch(cwd, ["a.txt"]).inputs;
  fs.renameSync(join(cwd, "out"), join(cwd, "moved #1"));
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(cwd, "moved #1", report));
  assert.equal(await page.getAttribute("html", "data-state"), "ready");
  assert.match(page.problems.join("\n"), /^file:\S+\/reports\/viewer-\w+\.js$/);
});

test("an empty input is no failure, and a broken one does not stop the rest", () => {
  const cwd = folderWith({ "a.gz": broken, "b.log": "secret\n", "c.log": "", "d.txt": trace(1) });
  assert.deepEqual(listed(batch(cwd, ["b.log", "c.log"])), ["b.log empty", "c.log empty"]);
  for (let round = 0; round < 2; round++) {
    const index = batch(cwd, ["a.gz", "d.txt"], 1);
    assert.deepEqual(listed(index), ["a.gz failed", "b.log empty", "c.log empty", "d.txt 1"]);
    assert.match(index.stderr, /a\.gz: cannot be unpacked/);
    assert.equal(index.inputs[1].message, "holds no GPU trace");
  }
});

test("a mistyped path fails this run only", () => {
  const cwd = folderWith({ "a.txt": trace(1) });
  assert.deepEqual(listed(batch(cwd, ["a.txt", "typo"], 1)), ["a.txt 1", "typo failed"]);
  assert.deepEqual(listed(batch(cwd, ["a.txt"])), ["a.txt 1"]);
});

test("inputs of one name stay apart, and no absolute path is stored", () => {
  const logs = folderWith({ "x/run/t.txt": trace(1), "y/run/t.txt": trace(2) });
  const cwd = folderWith({});
  const index = batch(cwd, [join(logs, "x/run/t.txt"), join(logs, "y/run/t.txt")]);
  assert.deepEqual(listed(index), ["x/run/t.txt 1", "y/run/t.txt 2"]);
  for (const name of filesUnder(cwd, "out").filter((n) => n !== "reports"))
    assert.ok(!fs.readFileSync(join(cwd, "out", name), "utf8").includes(logs), name);
});

test("one file is one input, however often and in whatever way it is named", () => {
  const cwd = folderWith({ "logs/a.txt": trace(1) });
  const ways = ["logs", "./logs//a.txt", join(fs.realpathSync(cwd), "logs/")];
  for (const args of [ways, ...ways.map((way) => [way])])
    assert.deepEqual(listed(batch(cwd, args)), ["logs/a.txt 1"]);
});

test("members are inputs of their own, and their names lead nowhere", () => {
  const cwd = folderWith({ "deep/a": trace(1), "deep/b": trace(2), "deep/c": broken });
  const deep = join(cwd, "deep");
  tar(deep, "-cPf", "t.tar", "--transform", "s,^a,../../up,;s,^b,/top\\n<b>,", "a", "b", "c");
  tar(deep, "-rPf", "t.tar", "--transform", "s,^b,../../up,", "b");
  assert.deepEqual(listed(batch(deep, ["t.tar"], 1)).sort(), [
    "t.tar/../../up 1",
    "t.tar/../../up 2",
    "t.tar/c failed",
    "t.tar/top\\x0a<b> 2",
  ]);
  const outside = filesUnder(cwd).filter((name) => !name.startsWith("deep/out"));
  assert.deepEqual(outside, ["deep", "deep/a", "deep/b", "deep/c", "deep/t.tar"]);
  for (const name of filesUnder(deep, "out/reports")) assert.match(name, /^\w[\w-]*\.[a-z]+$/);
});

const download = {
  "run/e2e/1_Set up job.txt": "setting up\n",
  "run/e2e/2_Test.txt": trace(3),
  "run/0_e2e.txt": `setting up\n${trace(3)}`,
  "run/1_cut short.txt": "nothing\n",
  "run/cut short/1_Test.txt": trace(2),
  "run/steps only/1_Test.txt": trace(1),
};
const downloaded = [
  "0_e2e.txt 3",
  "1_cut short.txt empty",
  "cut short/1_Test.txt 2",
  "steps only/1_Test.txt 1",
];

test("an Actions download's steps count only where no job file has them", () => {
  const names = Object.keys(download);
  for (const members of [names, names.toReversed()]) {
    const cwd = folderWith(download);
    tar(cwd, "-czf", "t.tgz", ...members);
    const index = batch(cwd, ["-j", "4", "t.tgz"]);
    assert.deepEqual(
      listed(index),
      downloaded.map((row) => `t.tgz/run/${row}`),
    );
    assert.match(index.stderr, /repeat their job's file: 2/);
  }
  assert.deepEqual(
    listed(batch(folderWith(download), ["run"])),
    downloaded.map((row) => `run/${row}`),
  );
});

test("a report and a diff count a download once too", () => {
  const names = Object.keys(download);
  const cwd = folderWith(download);
  const json = (args, input) => JSON.parse(run([...args, "-f", "json"], { cwd, input }).stdout);
  const figures = (summary) => [
    summary.engines.reduce((sum, engine) => sum + engine.requests, 0),
    summary.findings.some((finding) => finding.code === "duplicate-records"),
  ];
  assert.deepEqual(figures(json(["run"])), [6, true]);
  for (const members of [names, names.toReversed()]) {
    tar(cwd, "-czf", "t.tgz", ...members);
    assert.deepEqual(figures(json(["t.tgz"])), [6, true]);
    assert.deepEqual(figures(json(["-"], fs.readFileSync(join(cwd, "t.tgz")))), [6, true]);
  }
  tar(cwd, "-czf", "once.tgz", ...names.filter((name) => !name.startsWith("run/e2e/")));
  assert.deepEqual(figures(json(["once.tgz"])), [6, false]);
  assert.deepEqual(json(["diff", "once.tgz", "t.tgz"]).counts, []);
});

test("the same holds for a zip", needsProgram("zip"), () => {
  const cwd = folderWith(download);
  spawn("zip", ["-qr", "../t.zip", "."], { cwd: join(cwd, "run") });
  assert.deepEqual(
    listed(batch(cwd, ["t.zip"])),
    downloaded.map((row) => `t.zip/${row}`),
  );
});

test("a rerun skips what is unchanged, and only that", () => {
  const cwd = folderWith({ "in/a.txt": trace(1), "in/empty.log": "\n", b: trace(2), c: trace(3) });
  tar(cwd, "-cf", "in/t.tar", "b", "c");
  const first = batch(cwd, ["in"]);
  const written = inodes(cwd);
  const skipped = (args) => Number(/skipped: (\d+)/.exec(batch(cwd, args).stderr)?.[1] ?? 0);
  assert.equal(skipped(["-j", "3", "-f", "markdown", "in"]), 4);
  assert.deepEqual(inodes(cwd), written);
  assert.deepEqual(readJson(cwd, "out/index.json").inputs, first.inputs);

  fs.rmSync(join(cwd, "out", first.inputs[3].report));
  assert.equal(skipped(["in"]), 2);
  assert.ok(fs.existsSync(join(cwd, "out", first.inputs[3].report)));

  const summary = join(cwd, "out", first.inputs[0].summary);
  fs.writeFileSync(summary, fs.readFileSync(summary, "utf8").replace('"stamp":"', "$&0.0."));
  assert.equal(skipped(["in"]), 3, "another version wrote it");
  fs.writeFileSync(summary, "{");
  assert.equal(skipped(["in"]), 3, "it is damaged");
  assert.equal(skipped(["--raw", "in"]), 0);
});

test("the folder's own files are never inputs, and no input is overwritten", () => {
  const cwd = folderWith({ "a.txt": trace(1), "out/b.txt": trace(2) });
  for (let round = 0; round < 2; round++)
    assert.deepEqual(listed(batch(cwd, ["."])), ["a.txt 1", "out/b.txt 2"]);

  const other = folderWith({ "index.json": trace(1) });
  const { status, stderr } = run(["batch", "-o", ".", "."], { cwd: other });
  assert.equal(status, 2);
  assert.match(stderr, /index\.json is an input/);
  assert.deepEqual(filesUnder(other), ["index.json"]);
});

test("--fail-on sees skipped inputs too, and a failed input outranks it", () => {
  const cwd = folderWith({ "a.txt": lossy, "b.txt": trace(1), "c.gz": broken });
  batch(cwd, ["a.txt", "b.txt"]);
  assert.match(batch(cwd, ["--fail-on", "warning", "a.txt"], 3).stderr, /lost-events in a\.txt/);
  batch(cwd, ["--fail-on", "warning", "b.txt"]);
  batch(cwd, ["--fail-on", "error", "a.txt"]);
  batch(cwd, ["--fail-on", "lost-events", "a.txt", "c.gz"], 1);
  assert.equal(run(["index", "--fail-on", "lost-events", "out"], { cwd }).status, 3);
});

function manyInputs() {
  const files = Array.from({ length: 20 }, (_, i) => [`in/${i % 3}/${i}.txt`, trace(i)]);
  const cwd = folderWith({ ...Object.fromEntries(files), ...download });
  tar(cwd, "-czf", "in/t.tgz", "run");
  output(["batch", "-j", "1", "-o", "one", "in", "run"], { cwd });
  return cwd;
}

function assertSameIndex(cwd, folder) {
  output(["index", folder], { cwd });
  for (const name of ["index.json", "index.html"])
    assert.equal(...[folder, "one"].map((dir) => fs.readFileSync(join(cwd, dir, name), "utf8")));
}

test("shards under GNU parallel give the index of one run", needsProgram("parallel"), () => {
  const cwd = manyInputs();
  const job = [command, "batch", "-o", "out", "--shard", "{}/4", "in", "run"];
  const result = spawn("parallel", ["-q", "-j", "4", ...job, ":::", "1", "2", "3", "4"], { cwd });
  assert.equal(result.status, 0, result.stderr);
  assertSameIndex(cwd, "out");
});

test("shards in folders of their own can be copied together, or merged where they are", () => {
  const cwd = manyInputs();
  for (const shard of [1, 2, 3]) {
    output(["batch", "-o", `apart/${shard}`, "--shard", `${shard}/3`, "run", "in"], { cwd });
    fs.cpSync(join(cwd, `apart/${shard}`), join(cwd, "together"), { recursive: true });
  }
  assertSameIndex(cwd, "together");
  const merged = JSON.parse(output(["index", "-f", "json", "apart"], { cwd }));
  assert.deepEqual(listed(merged), listed(readJson(cwd, "one/index.json")));
  for (const { report } of merged.inputs.filter((input) => input.status === "ok"))
    assert.ok(fs.existsSync(join(cwd, "apart", report)));
});

test("a killed run leaves whole files, and the next one completes it", async () => {
  const long = trace(1000);
  const cwd = folderWith(
    Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`in/${i}`, long])),
  );
  const child = start(command, ["batch", "-o", "out", "in"], { cwd, stdio: "ignore" });
  const ended = once(child, "exit");
  const begun = () => fs.existsSync(join(cwd, "out/reports")) && filesUnder(cwd, "out").length > 5;
  while (!begun() && child.exitCode === null) await setTimeout(1);
  child.kill("SIGKILL");
  await ended;
  const read = (name) => fs.readFileSync(join(cwd, "out/reports", name));
  const left = filesUnder(cwd, "out/reports").map((name) => [name, read(name)]);
  fs.renameSync(join(cwd, "out"), join(cwd, "killed"));
  const whole = batch(cwd, ["in"]);
  for (const [name, bytes] of left) assert.ok(bytes.equals(read(name)), name);
  assert.deepEqual(
    JSON.parse(output(["batch", "-f", "json", "-o", "killed", "in"], { cwd })).inputs,
    whole.inputs,
  );
});

test("wrong usage and a folder that cannot be written are told apart", () => {
  const cwd = folderWith({ a: trace(1) });
  const wrong = [["a"], ["-o", "out"], ["-o", "out", "-"], ["-o", "out", "-f", "csv", "a"]];
  for (const args of wrong) assert.equal(run(["batch", ...args], { cwd }).status, 2);
  const { status, stderr } = run(["batch", "-o", "a/out", "a"], { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /cannot make the folder a\/out/);
  assert.deepEqual(filesUnder(cwd), ["a"]);
});
