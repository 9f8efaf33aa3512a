// gtline batch over many nights: which logs are new runs, and which the folder has already.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { output, run, sample, spawn } from "./support.mjs";
import { folderWith, readJson } from "./support_batch.mjs";

/** A loader's log of `count` calls. */
const log = (count, day = 1) =>
  Array.from(
    { length: count },
    (_, i) => `[2027-03-0${day} 10:00:${10 + i}.000] [ze_loader] [trace] zeInit(flags)\n`,
  ).join("");

const batch = (cwd, ...args) => JSON.parse(output(["batch", "-f", "json", ...args], { cwd }));
const listed = ({ inputs }) => inputs.map((i) => `${i.path} ${i.calls ?? i.status}`);
const runs = (cwd, ...paths) => listed(batch(cwd, "-o", "out", ...paths));
const write = (cwd, name, contents) => fs.writeFileSync(join(cwd, name), contents);
const tar = (cwd, ...args) => assert.equal(spawn("tar", args, { cwd }).status, 0);

test("a new log at an old path is a new run, and the old one keeps its report", () => {
  const cwd = folderWith({ "logs/a.log": log(3) });
  const [first] = batch(cwd, "-o", "out", "logs").inputs;
  const report = fs.readFileSync(join(cwd, "out", first.report));
  write(cwd, "logs/a.log", log(3, 2));
  runs(cwd, "logs");
  write(cwd, "logs/a.log", log(5, 3));
  for (let round = 0; round < 2; round++) {
    const { inputs } = batch(cwd, "-o", "out", "logs");
    assert.deepEqual(
      inputs.map((input) => `${input.run} ${input.time} ${input.calls}`),
      ["1 2027-03-01T10:00:10 3", "2 2027-03-02T10:00:10 3", "3 2027-03-03T10:00:10 5"],
    );
    assert.deepEqual(fs.readFileSync(join(cwd, "out", inputs[0].report)), report);
  }
});

test("a log that only grew is the same run, compressed or not", () => {
  for (const pack of [(text) => text, gzipSync]) {
    const cwd = folderWith({});
    const reports = ["", log(2).slice(0, -40), log(2), log(4), log(4)].map((text) => {
      write(cwd, "a", pack(text));
      const { inputs } = batch(cwd, "-o", "out", "a");
      assert.equal(inputs.length, 1);
      return inputs[0].summary;
    });
    assert.equal(new Set(reports).size, 1);
    assert.deepEqual(runs(cwd, "a"), ["a 4"]);
  }
});

test("a change far into a long log is seen", () => {
  const long = log(1) + "noise\n".repeat(200000);
  const cwd = folderWith({ a: `${long}one\n` });
  runs(cwd, "a");
  write(cwd, "a", `${long}one\nmore\n`);
  assert.equal(runs(cwd, "a").length, 1);
  write(cwd, "a", `${long}two\nmore\nand more\n`);
  assert.equal(runs(cwd, "a").length, 2);
});

test("equal bytes are two runs in two files, or when another night came between", () => {
  const cwd = folderWith({ "1/logs/a": log(1), "2/logs/a": log(1) });
  fs.linkSync(join(cwd, "1/logs/a"), join(cwd, "1/logs/b"));
  for (const night of ["1", "2", "1", "2"]) batch(join(cwd, night), "-o", "../out", "logs");
  assert.deepEqual(listed(readJson(cwd, "out/index.json")), ["logs/a 1", "logs/a 1", "logs/b 1"]);

  const other = folderWith({});
  for (const text of [log(2), log(1, 2), log(2)]) {
    write(other, "a", text);
    runs(other, "a");
  }
  assert.equal(runs(other, "a").length, 3);
});

test("logs are counted once from any working folder, through a link, and after a move", () => {
  const cwd = folderWith({ "ci/run1/a": log(1), b: log(2) });
  tar(cwd, "-cf", "ci/run1/t.tar", "b");
  fs.symlinkSync("run1", join(cwd, "ci/latest"));
  const count = (from, ...args) => batch(join(cwd, from), "-o", ...args).inputs.length;
  assert.deepEqual(listed(batch(join(cwd, "ci"), "-o", "out", "latest", "run1", "run1/a")), [
    "run1/a 1",
    "run1/t.tar/b 2",
  ]);
  assert.equal(count(".", "ci/out", "ci/run1"), 2);
  assert.equal(count("ci/run1", "../out", "."), 2);
  assert.equal(count("ci/out", ".", join(cwd, "ci/latest")), 2);
  fs.cpSync(join(cwd, "ci"), join(cwd, "copy"), { recursive: true });
  assert.equal(count("copy", "out", "run1"), 2, "the whole tree was copied");
  fs.renameSync(join(cwd, "copy/out"), join(cwd, "moved"));
  assert.equal(count("copy", "../moved", "run1"), 2, "the folder was moved");
});

test("rotated logs are counted once", () => {
  const cwd = folderWith({ "logs/a": log(1) });
  for (const night of [2, 3]) {
    runs(cwd, "logs");
    if (night > 2) fs.renameSync(join(cwd, "logs/a.1"), join(cwd, "logs/a.2"));
    fs.renameSync(join(cwd, "logs/a"), join(cwd, "logs/a.1"));
    write(cwd, "logs/a", log(night, night));
  }
  assert.deepEqual(runs(cwd, "logs"), ["logs/a 3", "logs/a.1 2", "logs/a.2 1"]);
});

test("the members of an archive are runs by the same rule", () => {
  const cwd = folderWith({ same: log(1), grows: log(2), changes: log(3), goes: log(4) });
  tar(cwd, "-czf", "t.tgz", "same", "grows", "changes", "goes");
  runs(cwd, "t.tgz");
  write(cwd, "grows", log(5));
  write(cwd, "changes", log(6, 2));
  tar(cwd, "-czf", "t.tgz", "changes", "grows", "same");
  const expected = ["changes 3", "changes 6", "goes 4", "grows 5", "same 1"];
  for (let round = 0; round < 2; round++)
    assert.deepEqual(
      runs(cwd, "t.tgz"),
      expected.map((row) => `t.tgz/${row}`),
    );
});

test("a log that cannot be read costs no run, and is listed until it can be", () => {
  const cwd = folderWith({ a: log(2) });
  runs(cwd, "a");
  write(cwd, "a", Buffer.concat([gzipSync("").subarray(0, 10), Buffer.alloc(99, 0xff)]));
  assert.equal(run(["batch", "-o", "out", "a"], { cwd }).status, 1);
  assert.deepEqual(listed(readJson(cwd, "out/index.json")).sort(), ["a 2", "a failed"]);
  write(cwd, "a", log(3));
  assert.deepEqual(runs(cwd, "a"), ["a 3"]);
});

test("absolute paths give names that show the night, in one batch or in several", () => {
  const names = (nights, together) => {
    const logs = folderWith(Object.fromEntries(nights.map((n) => [`${n}/logs/a`, log(1)])));
    const paths = nights.map((night) => join(logs, night, "logs"));
    const cwd = folderWith({});
    if (!together) for (const path of paths) runs(cwd, path);
    return runs(cwd, "--raw", ...(together ? paths : [paths[1]]));
  };
  for (const together of [false, true])
    for (const nights of [
      ["2027-03-01", "2027-03-02"],
      ["nightly-20270301", "nightly-20270302"],
      ["2027/03/01", "2027/03/02"],
    ])
      assert.deepEqual(
        names(nights, together),
        nights.map((night) => `${night}/logs/a 1`),
      );
  assert.deepEqual(names(["41", "42", "43"], false), ["42/logs/a 1", "43/logs/a 1", "logs/a 1"]);
});

test("a run's time is the log's own, or else the day in its name, or else its file's", () => {
  const undated = "ZE ---> zeInit(L0InitFlags)\n";
  const cwd = folderWith({
    "2027-01-01/a": `\ufeff2027-04-05T06:07:08.1234567Z ${undated}`,
    "2027-01-02/b": `built 2020-01-01 00:00:00\n${undated}`,
    "20279999/c": undated,
  });
  fs.utimesSync(join(cwd, "20279999/c"), 1800000000, 1800000000);
  const times = () => batch(cwd, "-o", "out", ".").inputs.map((input) => input.time);
  const expected = ["2027-04-05T06:07:08", "2027-01-02", "2027-01-15T08:00:00"];
  assert.deepEqual(times(), expected);
  fs.utimesSync(join(cwd, "20279999/c"), 1900000000, 1900000000);
  assert.deepEqual(times(), expected, "touching a file changes nothing");
});

// test-data/batch/0.1.0 has logs/, and the reports/ that 0.1.0 wrote for them, less their pages.
function oldFolder() {
  const cwd = folderWith({});
  fs.cpSync(sample("batch/0.1.0/logs"), join(cwd, "logs"), { recursive: true });
  fs.cpSync(sample("batch/0.1.0/reports"), join(cwd, "out/reports"), { recursive: true });
  return cwd;
}
const oldRuns = ["logs/fail.log 2", "logs/pass.log empty", "logs/run.tar/0_e2e.txt 2"];

/** The stamp that 0.1.0 would have noted for the file as it is here. It depends on the ctime. */
function oldStamp(cwd, name) {
  const { size, mtimeNs, ctimeNs } = fs.statSync(join(cwd, name), { bigint: true });
  const time = (ns) => `${ns / 10n ** 9n}.${ns % 10n ** 9n}`;
  const facts = Buffer.from(`${name} viewer-0.js 0 ${size} ${time(mtimeNs)} ${time(ctimeNs)}`);
  const mix = (hash, word) => {
    const product = BigInt.asUintN(64, (hash ^ word) * 0x9e3779b97f4a7c15n);
    return product ^ (product >> 29n);
  };
  let hash = BigInt(facts.length);
  for (let i = 0; i + 8 < facts.length; i += 8) hash = mix(hash, facts.readBigUInt64LE(i));
  hash = mix(mix(hash, facts.readBigUInt64LE(facts.length - 8)), 0n);
  return `0.1.0 ${hash.toString(16).padStart(16, "0")}`;
}

test("a folder by 0.1.0 opens whole, and goes on accumulating", () => {
  const cwd = oldFolder();
  const opened = JSON.parse(output(["index", "-f", "json", "out"], { cwd }));
  assert.deepEqual(listed(opened), oldRuns);
  const failing = fs.readFileSync(join(cwd, "logs/fail.log"), "utf8");
  write(cwd, "logs/fail.log", failing.replaceAll("2027-01-04", "2027-01-05"));
  write(cwd, "logs/pass.log", log(7));
  write(cwd, "0_e2e.txt", log(8));
  tar(cwd, "-cf", "logs/run.tar", "0_e2e.txt");
  const added = ["logs/fail.log 2", "logs/pass.log 7", "logs/run.tar/0_e2e.txt 8"];
  for (let round = 0; round < 2; round++)
    assert.deepEqual(
      runs(cwd, "logs"),
      [...oldRuns, ...added].sort((a, b) => a.split(" ")[0].localeCompare(b.split(" ")[0])),
    );
});

test("logs that 0.1.0 converted are not counted again, from any working folder", () => {
  for (const [from, ...args] of [
    [".", "out", "logs"],
    ["logs", "../out", "."],
  ]) {
    const cwd = oldFolder();
    write(cwd, "out/reports/viewer-0.js", "");
    for (const name of fs.readdirSync(join(cwd, "out/reports")).filter((n) => /json$/.test(n))) {
      const summary = readJson(cwd, "out/reports", name);
      if (summary.batch.stamp) summary.batch.stamp = oldStamp(cwd, summary.batch.path);
      write(cwd, `out/reports/${name}`, JSON.stringify(summary));
    }
    const { inputs } = batch(join(cwd, from), "-o", ...args);
    assert.deepEqual(
      inputs.map((input) => input.run),
      [1, 1, 1],
    );
  }
});

test("so are copies of them that kept their times", () => {
  const cwd = oldFolder();
  for (const name of ["fail.log", "run.tar"]) fs.utimesSync(join(cwd, "logs", name), 1e9, 1e9);
  assert.equal(runs(cwd, "logs/fail.log", "logs/run.tar").length, 3);
});
